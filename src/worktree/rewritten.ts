// What is done about the tracked files that set-up rewrites. `src/task/rewrites.ts` keeps them out of the work.
import { basename, dirname } from "pathe";
import { joinNul } from "../platform/git.ts";
import { isWithin } from "../platform/paths.ts";
import { restorePaths, type Snapshot } from "../platform/snapshot.ts";
import { among } from "../platform/text.ts";
import type { Before, Rewrites } from "../task/events.ts";
import { manifestOf } from "../task/lock_files.ts";
import { stillRewritten } from "../task/rewrites.ts";
import type { Task } from "../task/task.ts";
import { putBack } from "./overwrite.ts";

async function unstage({ git }: Task, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const args = ["--literal-pathspecs", "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"];
  await git.run(args, { input: joinNul(paths) });
}

/** Sorts what a set-up did to tracked files. Gives a new look, and what is to be passed over from now on. */
export async function settleRewrites(
  task: Task,
  before: Before,
  after: Snapshot,
): Promise<{ after: Snapshot; created: string[]; rewrites?: Rewrites }> {
  const tree = after.rewritten?.tree ?? after.tree;
  const [changed, uncommitted, work] = await Promise.all([
    task.git.pathsBetween(before.tree, tree),
    task.git.pathsBetween(before.head, before.tree),
    task.git.pathsBetween(task.state.base, before.tree),
  ]);
  const isAsLastTime = among(after.rewritten?.paths ?? []);
  // The lock of a dependency that the work has added belongs to the work, whoever writes it.
  const followsWork = (path: string) =>
    manifestOf(path) !== null && !isAsLastTime(path) &&
    work.some((each) =>
      basename(each) === manifestOf(path) && (dirname(path) === "." || isWithin(dirname(path), each))
    );
  const setUps = changed.filter((path) => !followsWork(path));
  const isUncommitted = among(uncommitted);
  // A file cannot hold both a change that is to be committed and one that is not.
  await putBack(task, tree, before.tree, setUps.filter(isUncommitted));
  const paths = setUps.filter((path) => !isUncommitted(path));
  await unstage(task, paths.filter(among(after.staged)));
  const now = await task.snapshotAfter(before, { head: before.head, tree, paths });
  const { rewritten } = now.after;
  return { ...now, rewrites: rewritten && { head: before.head, ...rewritten } };
}

/** After a call. A worker's `git add -A` means nothing, unless the scope names the file by itself. */
export async function unstageRewrites(task: Task, now: Snapshot): Promise<boolean> {
  const { rewrites, scope, syncing } = task.state;
  const isStaged = among(now.staged);
  if (syncing || !rewrites?.paths.some(isStaged)) return false;
  const paths = await stillRewritten(task.git, rewrites, now);
  await unstage(task, paths.filter((path) => isStaged(path) && !scope.includes(path)));
  return true;
}

/** git neither rebases nor merges over uncommitted changes. Set-up then runs again, and makes them anew. */
export async function liftRewrites(task: Task): Promise<void> {
  if (!task.state.rewrites) return;
  const { head, rewritten } = await task.snapshot();
  await restorePaths(task.git, head, rewritten?.paths ?? []);
}
