// Writing a large checkout takes seconds, and installing its packages longer. So a reviewer's copy is kept, and is
// brought up to the next commit.
//
// A copy is a folder with the files in `tree`, and `index`, by which git finds each file that was changed since.
import { dirname } from "pathe";
import { exists, ifReadable, listFolder, lstat, makeFolder, removeAnyway } from "../platform/files.ts";
import { tryLock } from "../platform/locks.ts";
import { SPARES_FOLDER } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { copyIndex } from "../platform/snapshot.ts";

/** A smaller copy is written as fast as it is checked. */
export const MIN_SPARE_FILES = 2000;
/** A panel's reviewers read at once. */
export const MAX_SPARES = 3;

export const shelfOf = (corner: string): string => `${corner}/${SPARES_FOLDER}`;

export const copyLock = ({ stateDir }: Session, slot: number | string): string =>
  `${stateDir}/locks/copy-${slot}.lock`;

/** The first copy that nobody has. It stays in its place, which a virtualenv needs. */
export function takeCopy(session: Session, corner: string): Disposable & { slot: number; folder: string } {
  for (let slot = 0;; slot++) {
    const lock = tryLock(copyLock(session, slot));
    if (lock) return Object.assign(lock, { slot, folder: `${shelfOf(corner)}/${slot}` });
  }
}

/** Removes all but these files, their folders and what is `spared`. No link is followed. */
function sweep(tree: string, files: string[], spared: string[]): true {
  const [isFile, isSpared, isFolder] = [
    new Set(files),
    new Set(spared),
    new Set([...files, ...spared].map(dirname)),
  ];
  for (const folder of isFolder) isFolder.add(dirname(folder));
  const visit = (prefix: string) => {
    for (const { name, isDirectory } of listFolder(`${tree}/${prefix}`)) {
      const path = prefix + name;
      if (isSpared.has(path)) continue;
      if (!(isDirectory ? isFolder : isFile).has(path)) removeAnyway(`${tree}/${path}`);
      else if (isDirectory) visit(`${path}/`);
    }
  };
  visit("");
  return true;
}

/**
 * Takes away whatever the last reviewer added, and the repository that it had. git then restores what it changed.
 * False where the copy has to be made anew.
 */
export function renewSpare(copy: string, files: string[], spared: string[]): boolean {
  const tree = `${copy}/tree`;
  if (!exists(`${copy}/index`) || !lstat(tree)?.isDirectory) return false;
  if (!ifReadable(() => sweep(tree, files, spared))) return false;
  // Moved, so that a crash leaves no index that tells of other files.
  Deno.renameSync(`${copy}/index`, `${makeFolder(`${tree}/.git`)}/index`);
  return true;
}

/** Notes how the copy stands before any reviewer has seen it. */
export const markAsSpare = (copy: string): void => copyIndex(`${copy}/tree/.git/index`, `${copy}/index`);
