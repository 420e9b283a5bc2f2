// Closing a task that will not land.
import { isUntouched } from "../leases/turn.ts";
import { messageOf } from "../platform/errors.ts";
import { lstat } from "../platform/files.ts";
import { isPaperwork, isWithin } from "../platform/paths.ts";
import { realPath } from "../platform/site.ts";
import { unpushedSubmodules } from "../platform/submodules.ts";
import { listWorktrees } from "../platform/worktrees.ts";
import type { Task } from "../task/task.ts";
import { discardWorktree } from "../worktree/remove_worktree.ts";
import { listOverlooked } from "../worktree/unseen.ts";

/** For what is good to do, and no reason to keep a task. */
export async function ifPossible(task: Task, what: string, act: () => Promise<unknown>): Promise<void> {
  try {
    await act();
  } catch (error) {
    task.session.signal.throwIfAborted();
    task.session.report({ kind: "did", ok: false, text: `could not ${what}: ${messageOf(error)}` });
  }
}

/** Removes oah's own worktree and branch if no work was begun in them. */
async function removeIfUnused(task: Task): Promise<void> {
  const { session: { git, cwd }, state: { own, worktree, branch, base, prepared } } = task;
  if (!own || !prepared || !lstat(worktree)?.isDirectory || !lstat(`${worktree}/.git`)?.isFile) return;
  const [registered, real] = [await listWorktrees(git), realPath(worktree)];
  const entry = registered.find(({ path }) => path === real);
  if (!entry || entry.locked || entry.branch !== branch || isWithin(real, realPath(cwd))) return;
  if (!await isUntouched(task)) return;
  const [{ dirty, staged, repositories }, overlooked, unpushed] = await Promise.all([
    task.snapshot(),
    listOverlooked(task.git),
    unpushedSubmodules(task.git),
  ]);
  if (staged.length + overlooked.length + unpushed.length > 0) return;
  await discardWorktree(task, [...dirty.filter(isPaperwork), ...repositories]);
  // It goes only from the base, so no commit goes with it.
  if (branch === `oah/${task.name}` && await git.commitOf(`refs/heads/${branch}`) === base) {
    // git refuses one that is checked out elsewhere, which then stays.
    await git.attempt(["branch", "--quiet", "-D", branch]);
  }
}

/** Closes a task that the caller holds, and that will not land. */
export async function abandon(task: Task, reason?: string): Promise<void> {
  task.record({ type: "lease", lease: null, reason: reason ? `abandoned: ${reason}` : "abandoned" }, {
    type: "closed",
    ending: { how: "abandoned" },
  });
  await ifPossible(task, "remove its worktree", () => removeIfUnused(task));
}
