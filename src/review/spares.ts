// Writing a large checkout takes seconds, and installing its packages longer. So a reviewer's copy is kept, and is
// brought up to the next commit.
//
// A copy is a folder with the files in `tree`, and `index`, by which git finds each file that was changed since.
import { exists, ifReadable, lstat, makeFolder, remove, removeAnyway } from "../platform/files.ts";
import { tryLock } from "../platform/locks.ts";
import { SPARES_FOLDER } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { copyIndex } from "../platform/snapshot.ts";
import { foldersOf, straysIn } from "../platform/strays.ts";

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

/** A folder's time changes with every entry that it gains or loses. */
const timesOf = (tree: string, folders: string[]): string =>
  folders.map((folder) => lstat(`${tree}/${folder}`)).map((info) => `${info?.ino} ${Number(info?.mtime)}`)
    .join();

function isUnchanged(copy: string): boolean {
  const noted = ifReadable(() => JSON.parse(Deno.readTextFileSync(`${copy}/folders`)));
  return noted !== null && timesOf(`${copy}/tree`, noted.folders) === noted.times;
}

/**
 * Takes away whatever the last reviewer added, and the repository that it had. git then restores what it changed.
 * False where the copy has to be made anew.
 */
export function renewSpare(copy: string, files: string[], spared: string[]): boolean {
  const tree = `${copy}/tree`;
  if (!exists(`${copy}/index`) || !lstat(tree)?.isDirectory) return false;
  const sweep = () => straysIn(tree, files, { spared }).map((path) => removeAnyway(`${tree}/${path}`));
  if (!isUnchanged(copy) && !ifReadable(sweep)) return false;
  removeAnyway(`${tree}/.git`);
  remove(`${copy}/folders`);
  // Moved, so that a crash leaves no index that tells of other files.
  Deno.renameSync(`${copy}/index`, `${makeFolder(`${tree}/.git`)}/index`);
  return true;
}

/** Notes how the copy stands before any reviewer has seen it. `onlyFiles` is given where it holds nothing else. */
export function markAsSpare(copy: string, onlyFiles: string[] | null): void {
  copyIndex(`${copy}/tree/.git/index`, `${copy}/index`);
  if (!onlyFiles) return;
  const folders = [".", ...foldersOf(onlyFiles)];
  Deno.writeTextFileSync(
    `${copy}/folders`,
    JSON.stringify({ folders, times: timesOf(`${copy}/tree`, folders) }),
  );
}
