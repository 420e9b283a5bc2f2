// A linked worktree is a folder whose `.git` file names a record in the git folder, and that record names the folder.
// Hooks load this, so it starts no git. Nor could `git worktree repair` serve: in a copy, it takes the original's worktrees.
import { dirname, resolve } from "pathe";
import { exists, listFolder, stat, writeText } from "./files.ts";

export function samePlace(a: string, b: string): boolean {
  return a === b || (exists(a) && exists(b) && Deno.realPathSync(a) === Deno.realPathSync(b));
}

function pathIn(file: string): string | null {
  const text = stat(file)?.isFile ? Deno.readTextFileSync(file).replace(/^gitdir:/, "").trim() : "";
  return text ? resolve(Deno.realPathSync(dirname(file)), text) : null;
}

/** What the folder's `.git` file names, which may be gone. */
export const recordOf = (folder: string): string | null => pathIn(`${folder}/.git`);

/** The folder that a record names, which may be gone. */
export function folderOf(record: string): string | null {
  const dotGit = pathIn(`${record}/gitdir`);
  return dotGit && dirname(dotGit);
}

export const recordsIn = (commonDir: string): string[] =>
  listFolder(`${commonDir}/worktrees`).map(({ name }) => `${commonDir}/worktrees/${name}`);

/** The git folder of the repository that has a working checkout in `folder`, if any has. */
export function ownerOf(folder: string): string | null {
  const record = recordOf(folder);
  if (!record) return exists(`${folder}/.git/HEAD`) ? `${folder}/.git` : null;
  // That of a submodule, or one that was made with `--separate-git-dir`.
  if (exists(`${record}/objects`)) return record;
  const named = folderOf(record);
  return named && samePlace(named, folder) ? dirname(dirname(record)) : null;
}

export function isCheckoutOf(commonDir: string, folder: string): boolean {
  const owner = ownerOf(folder);
  return owner !== null && samePlace(owner, commonDir);
}

/** Whether the folder that a record names still leads back to it. */
export function isInUse(record: string): boolean {
  const folder = folderOf(record);
  const back = folder && recordOf(folder);
  return back ? samePlace(back, record) : false;
}

export function link(record: string, folder: string): void {
  writeText(`${record}/gitdir`, `${resolve(Deno.realPathSync(folder))}/.git\n`);
  writeText(`${folder}/.git`, `gitdir: ${record}\n`);
}
