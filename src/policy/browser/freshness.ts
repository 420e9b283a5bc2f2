// A report that oah did not see being made counts only if no file has changed since its run began.
import { dirname } from "pathe";
import { lstat } from "../../platform/files.ts";
import { type Git, isAbsent, splitNul } from "../../platform/git.ts";
import { isWithin } from "../../platform/paths.ts";
import type { Snapshot } from "../../platform/snapshot.ts";

/** The inode's time too, since a move or `cp -p` keeps the other. A file that is gone changed its folder. */
function changedAt(path: string): number {
  const info = lstat(path);
  return info
    ? Math.max(info.mtime?.getTime() ?? Infinity, info.ctime?.getTime() ?? 0)
    : changedAt(dirname(path));
}

/** The files that were written or deleted after `time`, those in the folders of `paperwork` aside. */
export async function changedSince(
  git: Git,
  snapshot: Snapshot,
  time: number,
  paperwork: string[],
): Promise<string[]> {
  const [tracked, headThen] = await Promise.all([
    git.run(["ls-files", "-z", "--recurse-submodules"]),
    git.commitOf(`HEAD@{${Math.floor(time / 1000) - 1}}`),
  ]);
  const deleted = (await git.changes(headThen ?? snapshot.head, snapshot.tree)).filter(({ blob }) =>
    isAbsent(blob)
  );
  const present = [...splitNul(tracked), ...snapshot.untracked].filter((path) => lstat(`${git.cwd}/${path}`));
  return [...present, ...deleted.map(({ path }) => path)].filter((path) =>
    !paperwork.some((folder) => isWithin(folder, path)) && changedAt(`${git.cwd}/${path}`) > time
  );
}
