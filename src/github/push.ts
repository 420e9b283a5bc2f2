import { oah } from "../platform/advice.ts";
import { checked, insist, refuse } from "../platform/errors.ts";
import { readText } from "../platform/files.ts";
import { type Git, splitNul } from "../platform/git.ts";
import { type Target, targetName, targetRef } from "../platform/remote.ts";
import { gitFolder } from "../platform/snapshot.ts";
import { lastLines, shortSha } from "../platform/text.ts";
import { listWorktrees, type Registered } from "../platform/worktrees.ts";
import type { Task } from "../task/task.ts";
import { withdrawInitFiles } from "../worktree/init_files.ts";
import { rebaseFolders } from "../worktree/pending.ts";
import { fetchTip, pushingGit } from "../worktree/target.ts";
import { workflowRefusal } from "./workflow_right.ts";

/** Pushes one commit to one branch, and only if that branch still is `expected` (empty: does not exist). */
export async function pushIf(git: Git, remote: string, branch: string, commit: string, expected: string) {
  const ref = `refs/heads/${branch}`;
  const pushed = await git.attempt([
    "push",
    "--quiet",
    "--no-follow-tags",
    `--force-with-lease=${ref}:${expected}`,
    "--",
    remote,
    `${commit}:${ref}`,
  ], { env: { [OWN_PUSH]: commit } });
  insist(workflowRefusal(pushed));
  return pushed;
}

export function refuseMoved(task: Task): never {
  refuse(
    "OAH_LAND_BASE_MOVED",
    `${targetName(task.state.target)} moved while oah was checking. Nothing landed.`,
    {
      next: oah`sync ${task.name}`,
    },
  );
}

/** Where the git folder lies apart from its checkout, as a submodule's does, git lists that folder. */
async function listCheckouts(git: Git): Promise<Registered[]> {
  return (await listWorktrees(git)).map((each) =>
    each.path === gitFolder(git.cwd) ? { ...each, path: git.cwd } : each
  );
}

/** The checkout that has `branch` checked out, if any. */
export async function checkoutOf(git: Git, branch: string): Promise<string | null> {
  return (await listCheckouts(git)).find((each) => each.branch === branch)
    ?.path ?? null;
}

/** The checkout in which `branch` is being rebased. git lists it as detached, and an abort would undo any move. */
export async function rebaseOf(git: Git, branch: string): Promise<string | null> {
  const isAtIt = (path: string) =>
    rebaseFolders(path).some((folder) => readText(`${folder}/head-name`)?.trim() === `refs/heads/${branch}`);
  return (await listCheckouts(git)).find(({ path }) => isAtIt(path))?.path ?? null;
}

/** Moves a local branch forward from `from`. Returns git's complaint if it will not. */
export async function fastForward(
  git: Git,
  branch: string,
  from: string,
  to: string,
): Promise<string[] | null> {
  const checkout = await checkoutOf(git, branch);
  if (!checkout) {
    const rebasing = await rebaseOf(git, branch);
    if (rebasing) return [`${branch} is being rebased in ${rebasing}. Finish or abort that first.`];
    const moved = await git.attempt(["update-ref", "-m", "oah land", `refs/heads/${branch}`, to, from]);
    return moved.ok ? null : lastLines(moved.stderr, 8);
  }
  const withdrawn = await withdrawInitFiles(git.at(checkout), to);
  const merged = await git.at(checkout).attempt([
    "merge",
    "--quiet",
    "--ff-only",
    "--no-autostash",
    "--no-overwrite-ignore",
    to,
  ]);
  if (merged.ok) return null;
  withdrawn.putBack();
  return lastLines(merged.stderr, 8);
}

async function pushTarget(
  task: Task,
  target: Target & { remote: string },
  tip: string,
  head: string,
): Promise<void> {
  const git = await pushingGit(task, target.remote);
  const pushed = await pushIf(git, target.remote, target.branch, head, tip);
  if (pushed.ok) {
    // A clone of one branch, as every shallow one is, has git track no other.
    return void await git.attempt(["update-ref", "-m", "oah land", targetRef(target), head, tip]);
  }
  // An error can also come after the remote took the commit, so the remote is asked.
  const details = lastLines(pushed.stderr, 8);
  const now = await checked(() => fetchTip(task));
  if (now.problem) {
    refuse(
      "OAH_LAND_OUTCOME_UNCERTAIN",
      `The push failed, and ${target.remote} cannot be asked whether it arrived.`,
      { details },
    );
  }
  if (await git.contains(now.value, head)) return;
  if (now.value !== tip) refuseMoved(task);
  // A rule that asks for a pull request and no approval shows only here, to those who are not administrators.
  if (/^remote: .*Changes must be made through (a pull request|the merge queue)/m.test(pushed.stderr)) {
    task.record({ type: "pull-demanded" });
    refuse("OAH_LAND_PULL_REQUIRED", `${targetName(target)} takes only pull requests. Nothing landed.`, {
      next: oah`land ${task.name} --push`,
    });
  }
  refuse("OAH_LAND_PUSH_FAILED", `${targetName(target)} did not take ${shortSha(head)}.`, { details });
}

/** Fast-forwards the target to `head`, provided that it still is `tip`, the commit that was just checked. */
export async function moveTarget(task: Task, tip: string, head: string): Promise<void> {
  const { remote, branch } = task.state.target;
  const { git } = task.session;
  if (await git.contains(tip, head)) return;
  if (remote) return await pushTarget(task, { remote, branch }, tip, head);
  if (await git.commitOf(`refs/heads/${branch}`) !== tip) refuseMoved(task);
  const details = await fastForward(git, branch, tip, head);
  if (details) {
    refuse("OAH_LAND_PUSH_FAILED", `${branch} could not be fast-forwarded. Nothing landed.`, { details });
  }
}

export async function workflowFiles(git: Git, commit: string): Promise<string[]> {
  return splitNul(await git.remember(["ls-tree", "-z", "--name-only", commit, "--", ".github/workflows/"]))
    .filter((path) => /\.ya?ml$/.test(path));
}

export const hasWorkflows = async (git: Git, commit: string): Promise<boolean> =>
  (await workflowFiles(git, commit)).length > 0;

/** Names the commit that `oah land` is pushing, which it has just checked and scanned. */
export const OWN_PUSH = "OAH_PUSHING";
