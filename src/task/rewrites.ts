// Set-up may rewrite tracked files, as `npm install` does a lock file. They stay so on disk, as they would in CI, but
// a look at the worktree shows them as committed for as long as nobody changes them further.
import type { Git } from "../platform/git.ts";
import { type Snapshot, writeTree } from "../platform/snapshot.ts";
import { among } from "../platform/text.ts";
import type { Rewrites } from "./events.ts";

/** Those of the rewritten files that are in `tree` as set-up left them, and in `head` as it found them. */
export async function stillRewritten(
  git: Git,
  rewrites: Rewrites,
  { head, tree }: Pick<Snapshot, "head" | "tree">,
): Promise<string[]> {
  const changes = await Promise.all([git.changes(rewrites.head, head), git.changes(rewrites.tree, tree)]);
  const isChanged = among(changes.flat().map(({ path }) => path));
  return rewrites.paths.filter((path) => !isChanged(path));
}

/** A file that somebody has staged is meant to be committed. */
export async function withoutRewrites(git: Git, seen: Snapshot, rewrites?: Rewrites): Promise<Snapshot> {
  const [isUnstaged, isStaged] = [among(seen.unstaged), among(seen.staged)];
  if (!rewrites?.paths.some(isUnstaged)) return seen;
  const rewritten = (await stillRewritten(git, rewrites, seen)).filter((path) =>
    isUnstaged(path) && !isStaged(path)
  );
  if (rewritten.length === 0) return seen;
  const isRewritten = among(rewritten);
  const others = (paths: string[]) => paths.filter((path) => !isRewritten(path));
  const status = {
    ...seen,
    dirty: others(seen.dirty),
    unstaged: others(seen.unstaged),
    deleted: others(seen.deleted),
  };
  const tree = status.dirty.length === 0 ? seen.head : await writeTree(git, status);
  return { ...status, tree, rewritten: { paths: rewritten, tree: seen.tree } };
}
