// What must be seen to in a worktree before other work can go on: a rebase under way, or its set-up.
import { exists } from "../platform/files.ts";
import { type Git, splitNul } from "../platform/git.ts";
import { gitFolder, type Snapshot } from "../platform/snapshot.ts";
import { among } from "../platform/text.ts";
import { manifestOf } from "../task/lock_files.ts";
import type { Task } from "../task/task.ts";

export const rebaseFolders = (worktree: string): string[] =>
  ["rebase-merge", "rebase-apply"].map((name) => `${gitFolder(worktree)}/${name}`);

export const isRebasing = (worktree: string): boolean => rebaseFolders(worktree).some(exists);

/** Conflicted files that still hold markers, or that nobody has touched: leaving one as it is would pick a side. */
export async function unresolvedFiles(
  git: Git,
  conflict: { paths: string[]; tree: string },
  snapshot: Snapshot,
): Promise<string[]> {
  const [marked, changes] = await Promise.all([
    git.ask(["--literal-pathspecs", "grep", "-z", "-l", "-E", "^(<{7}|>{7}) ", "--", ...conflict.paths]),
    git.changes(conflict.tree, snapshot.tree),
  ]);
  const hasMarkers = new Set(splitNul(marked ?? ""));
  const isUntouched = (path: string) =>
    snapshot.conflicted.includes(path) && !changes.some((change) => change.path === path);
  return conflict.paths.filter((path) => hasMarkers.has(path) || isUntouched(path));
}

export async function needsSetup(task: Task, snapshot: Snapshot): Promise<boolean> {
  const { own, setUpAt, rewrites } = task.state;
  const { setup, copy } = task.settings.worktree;
  if (!own || setup.length + copy.length === 0) return false;
  // What set-up made of a tracked file may have been undone, as by a sync.
  const isThere = among([...snapshot.rewritten?.paths ?? [], ...snapshot.dirty]);
  if (rewrites && !rewrites.paths.every(isThere)) return true;
  // Set-up may make something of a copied file, so it runs again when one is corrected.
  return setUpAt === null ||
    (await task.git.changes(setUpAt, snapshot.tree)).some(({ path }) => manifestOf(path)) ||
    (copy.length > 0 && await (await import("./copies.ts")).copiesAreBehind(task, snapshot));
}
