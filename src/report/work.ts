import { checked } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import type { Task } from "../task/task.ts";

/** What an abandoned task's own worktree still holds, which may never have been committed. */
async function abandonedWork(task: Task): Promise<string | undefined> {
  const { ending, own, worktree } = task.state;
  if (ending?.how !== "abandoned" || !own || !exists(`${worktree}/.git`)) return;
  return (await checked(() => task.snapshot())).value?.tree;
}

/** A task's last commit, and the tree with all of its work. `snapshot` is that of an open task's worktree. */
export async function workOf(task: Task, snapshot: Snapshot | null) {
  const { ending, own, branch, finishedAt, reviews } = task.state;
  const head = snapshot?.head ?? (ending?.how === "landed" ? ending.head : null) ??
    (own ? await task.session.git.commitOf(`refs/heads/${branch}`) : null) ??
    finishedAt ?? reviews.rounds.at(-1)?.head ?? null;
  return { head, tree: snapshot?.tree ?? await abandonedWork(task) ?? head };
}
