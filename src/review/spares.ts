// Writing and deleting a large checkout takes seconds, so a reviewer's copy is kept, and git brings it up to the
// next commit. Whoever moves a spare off the shelf has it alone, which needs no lock and survives any crash.
//
// A copy is a folder with the files in `tree`. As a spare it also has `index`, by which git finds each file that was
// changed since, and `shape`, which shows whether anything was added, removed or replaced.
import { exists, listFolder, makeFolder, remove, rename } from "../platform/files.ts";
import { SPARES_FOLDER } from "../platform/paths.ts";
import { copyIndex } from "../platform/snapshot.ts";

/** A smaller copy is written as fast as it is checked. */
export const MIN_SPARE_FILES = 2000;
/** A panel's reviewers read at once. */
const MAX_SPARES = 3;

export const shelfOf = (corner: string): string => `${corner}/${SPARES_FOLDER}`;

/** The name and kind of everything below `folder`. No link is followed. */
function shapeOf(folder: string, without = ""): string {
  return listFolder(folder).filter(({ name }) => name !== without).map(({ name, isFile, isDirectory }) =>
    isDirectory ? `${name}/${shapeOf(`${folder}/${name}`)}\0/` : isFile ? name : `/${name}`
  ).sort().join("\0");
}

/** False if somebody else was quicker, or if the system will not move it now. */
export function tryMove(from: string, to: string): boolean {
  try {
    rename(from, to);
    return true;
  } catch {
    return false;
  }
}

/** Moves a spare to `copy`, if there is one whose shape has held. The repository that its reviewer had is dropped. */
export function takeSpare(shelf: string, copy: string): void {
  if (!listFolder(shelf).some(({ name }) => tryMove(`${shelf}/${name}`, copy))) return;
  const tree = `${copy}/tree`;
  if (!isIntact(copy)) return remove(copy);
  remove(`${tree}/.git`);
  remove(`${copy}/shape`);
  rename(`${copy}/index`, `${makeFolder(`${tree}/.git`)}/index`);
}

function isIntact(copy: string): boolean {
  try {
    return Deno.lstatSync(`${copy}/tree`).isDirectory && exists(`${copy}/index`) &&
      Deno.readTextFileSync(`${copy}/shape`) === shapeOf(`${copy}/tree`, ".git");
  } catch {
    return false;
  }
}

/** Notes how the copy stands before any reviewer has seen it. */
export function markAsSpare(shelf: string, copy: string): void {
  makeFolder(shelf);
  copyIndex(`${copy}/tree/.git/index`, `${copy}/index`);
  Deno.writeTextFileSync(`${copy}/shape`, shapeOf(`${copy}/tree`, ".git"));
}

export function shelve(shelf: string, copy: string): void {
  if (exists(`${copy}/shape`) && listFolder(shelf).length < MAX_SPARES) {
    tryMove(copy, `${shelf}/${crypto.randomUUID()}`);
  }
}
