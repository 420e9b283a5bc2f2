import { isAbsolute } from "pathe";
import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import type { Git } from "../platform/git.ts";
import {
  fetchDefault,
  fetchTarget,
  renamedTo,
  type Target,
  targetName,
  targetRef,
} from "../platform/remote.ts";
import { linesOf } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { recordMove } from "./places.ts";

/** git reads a remote such as `../project.git` from the checkout that it runs in, so that must be the user's. */
function usersGit({ session: { git }, state: { checkout } }: Task): Git {
  return exists(`${checkout}/.git`) ? git.at(checkout) : git;
}

function retarget(task: Task, target: Target): void {
  const old = targetName(task.state.target);
  recordMove(task, { target });
  if (task.state.ending) return;
  task.notice("OAH_MOVE_FOLLOWED", `${old} was renamed, so the task now lands on ${targetName(target)}.`);
}

/** The commit that the task's target is at now. A default branch that was renamed is followed. */
export async function fetchTip(task: Task): Promise<string> {
  const { state: { target, base, isTargetNamed }, settings: { preflight } } = task;
  const git = usersGit(task);
  if (isTargetNamed) return await fetchTarget(git, target, preflight.fetch_timeout);
  const found = await fetchDefault(git, target, preflight);
  if (found.target.branch === target.branch) return found.tip;
  if (!await git.contains(found.tip, base)) {
    refuse(
      "OAH_TARGET_RENAMED",
      `${targetName(target)} was renamed or deleted, and ${targetName(found.target)} lacks the task's base.`,
      { next: oah`release ${task.name} --abandon`.after("Bring that branch back, or drop the task:") },
    );
  }
  retarget(task, found.target);
  return found.tip;
}

/** Follows a rename that this clone knows of already. */
export async function followTargetOffline(task: Task): Promise<void> {
  const { session: { git }, state: { target, base, isTargetNamed } } = task;
  if (isTargetNamed || await git.commitOf(targetRef(target))) return;
  const head = target.remote &&
    await git.ask(["symbolic-ref", "--quiet", `refs/remotes/${target.remote}/HEAD`]);
  const branch = target.remote
    ? head?.slice(`refs/remotes/${target.remote}/`.length)
    : await renamedTo(git, target.branch);
  if (!branch || task.settings.preflight.default_branch === target.branch) return;
  if (await git.contains(targetRef({ ...target, branch }), base)) retarget(task, { ...target, branch });
}

/** The task's worktree where the remote can be reached from there, so that a pre-push hook sees what is pushed. */
export async function pushingGit(task: Task, remote: string): Promise<Git> {
  // That hook has the token to push with, and in a factory's worktree it may be a worker's that nobody has seen.
  if (task.state.fromGitHub?.issue) return usersGit(task);
  const urls = linesOf(await task.git.ask(["remote", "get-url", "--push", "--all", "--", remote]) ?? "");
  const isRelative = (url: string) => !isAbsolute(url) && !/^(~|[^/]+:)/.test(url);
  return urls.some(isRelative) ? usersGit(task) : task.git;
}
