// A report that oah did not see being made counts only if no file has changed since its run began.
import { dirname } from "pathe";
import { lstat } from "../../platform/files.ts";
import { type Git, isAbsent, splitNul } from "../../platform/git.ts";
import { isWithin } from "../../platform/paths.ts";
import type { Snapshot } from "../../platform/snapshot.ts";
import { unique } from "../../platform/text.ts";

/** A file that is gone changed its folder. */
function changedAt(path: string): number {
  const info = lstat(path);
  if (!info) return changedAt(dirname(path));
  const [written, touched] = [info.mtime?.getTime() ?? Infinity, info.ctime?.getTime() ?? 0];
  // A move or `cp -p` shows only in the inode's time, which Deno gives in whole seconds.
  return touched > written ? touched + 999 : written;
}

/** Each commit that was checked out at `time` or later. The reflog, newest first, counts in whole seconds. */
async function headsSince(git: Git, time: number): Promise<string[]> {
  const log = await git.ask([
    "log",
    "-g",
    "--no-show-signature",
    "--date=unix",
    "--format=%H %gd",
    "-n",
    "100",
    "HEAD",
    "--",
  ]);
  const entries = [...(log ?? "").matchAll(/^(\w+) .*\{(\d+)\}$/gm)];
  const then = entries.findIndex(([, , seconds]) => (Number(seconds) + 1) * 1000 < time);
  return entries.slice(0, then < 0 ? undefined : then + 1).map(([, commit]) => commit!);
}

/** The files that were written or deleted after `time`, those in the folders of `paperwork` aside. */
export async function changedSince(
  git: Git,
  snapshot: Snapshot,
  time: number,
  paperwork: string[],
): Promise<string[]> {
  const [tracked, heads] = await Promise.all([
    git.run(["ls-files", "-z", "--recurse-submodules"]),
    headsSince(git, time),
  ]);
  const deleted = new Set<string>();
  for (const head of unique([snapshot.head, ...heads])) {
    for (const { path, blob } of await git.changes(head, snapshot.tree)) {
      if (isAbsent(blob)) deleted.add(path);
    }
  }
  const present = [...splitNul(tracked), ...snapshot.untracked].filter((path) => lstat(`${git.cwd}/${path}`));
  return [...present, ...deleted].filter((path) =>
    !paperwork.some((folder) => isWithin(folder, path)) && changedAt(`${git.cwd}/${path}`) > time
  );
}
