// Writing a large checkout takes seconds, and installing its packages longer. So a reviewer's copy is kept, and is
// brought up to the next commit.
//
// A copy is a folder with the files in `tree`, and `index`, by which git finds each file that was changed since.
import { exists, ifReadable, lstat, makeFolder, removeAnyway } from "../platform/files.ts";
import { tryLock } from "../platform/locks.ts";
import { SPARES_FOLDER } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { copyIndex } from "../platform/snapshot.ts";
import { straysIn } from "../platform/strays.ts";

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

/**
 * Takes away whatever the last reviewer added, and the repository that it had. git then restores what it changed.
 * False where the copy has to be made anew.
 */
export function renewSpare(copy: string, files: string[], spared: string[]): boolean {
  const tree = `${copy}/tree`;
  if (!exists(`${copy}/index`) || !lstat(tree)?.isDirectory) return false;
  const sweep = () => straysIn(tree, files, { spared }).map((path) => removeAnyway(`${tree}/${path}`));
  if (!ifReadable(sweep)) return false;
  // Moved, so that a crash leaves no index that tells of other files.
  Deno.renameSync(`${copy}/index`, `${makeFolder(`${tree}/.git`)}/index`);
  return true;
}

/** Notes how the copy stands before any reviewer has seen it. */
export const markAsSpare = (copy: string): void => copyIndex(`${copy}/tree/.git/index`, `${copy}/index`);
