// The one place to which oah takes a file that it would otherwise delete or overwrite. Nothing here is ever replaced.
import { dirname } from "pathe";
import { listFolder, lstat, makeFolder, removeAndPrune, rename } from "./files.ts";
import { capped } from "./text.ts";

export const ASIDE_FOLDER = "set-aside";
/** Stands in a task's place for what `init` and its kind replaced. No task can have this name. */
export const SETUP_SHELF = "_setup";

const CHUNK_BYTES = 1 << 16;

/** Whether two regular files hold the same bytes. */
export function isSameFile(one: string, other: string): boolean {
  const [a, b] = [lstat(one), lstat(other)];
  if (!a?.isFile || !b?.isFile || a.size !== b.size) return false;
  using first = Deno.openSync(one);
  using second = Deno.openSync(other);
  const [ours, theirs] = [new Uint8Array(CHUNK_BYTES), new Uint8Array(CHUNK_BYTES)];
  for (;;) {
    const size = first.readSync(ours);
    if (size !== second.readSync(theirs) || ours.some((byte, at) => byte !== theirs[at])) return false;
    if (size === null) return true;
  }
}

function copyTree(from: string, to: string): void {
  const info = Deno.lstatSync(from);
  if (info.isSymlink) Deno.symlinkSync(Deno.readLinkSync(from), to);
  else if (info.isFile) Deno.copyFileSync(from, to);
  else if (info.isDirectory) {
    makeFolder(to);
    for (const { name } of listFolder(from)) copyTree(`${from}/${name}`, `${to}/${name}`);
  }
}

/** Whether `path` can go into `folder` without replacing anything else, or passing through a file or a link. */
function hasRoom(folder: string, root: string, path: string): boolean {
  for (let above = dirname(path); above !== "."; above = dirname(above)) {
    if (lstat(`${folder}/${above}`)?.isDirectory === false) return false;
  }
  return !lstat(`${folder}/${path}`) || isSameFile(`${root}/${path}`, `${folder}/${path}`);
}

/** The newest numbered folder on the shelf, or else the next. So a higher number always holds the later version. */
export function folderFor(shelf: string, root: string, paths: string[]): string {
  const newest = listFolder(shelf).reduce((most, { name }) => Math.max(most, Number(name) || 0), 1);
  const fits = lstat(`${shelf}/${newest}`)?.isDirectory !== false &&
    paths.every((path) => hasRoom(`${shelf}/${newest}`, root, path));
  return `${shelf}/${fits ? newest : newest + 1}`;
}

/** Takes `paths` of `root` to the same paths in `folder`. `copy` is for files that the caller replaces next. */
export function putAside(folder: string, root: string, paths: string[], how: "move" | "copy"): void {
  // They may hold keys.
  Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const path of paths) {
    const [from, to] = [`${root}/${path}`, `${folder}/${path}`];
    // It may have gone with a folder before it.
    if (!lstat(from)) continue;
    makeFolder(dirname(to));
    if (!lstat(to) && (how === "copy" || !couldRename(from, to))) copyTree(from, to);
    if (how === "move") removeAndPrune(root, path);
  }
}

/** It cannot to another disk, nor out of a read-only folder. */
function couldRename(from: string, to: string): boolean {
  try {
    rename(from, to);
    return true;
  } catch {
    return false;
  }
}

export const asideMessage = (why: string, paths: string[], folder: string): string =>
  `${why}: ${capped(paths, 4).join(", ")}. Not committed, and moved to ${folder}`;
