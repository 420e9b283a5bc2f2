import { dirname, resolve } from "pathe";
import type { Platform } from "./context.ts";
import { refuse } from "./errors.ts";
import { decode, linesOf } from "./text.ts";

/** The most that oah reads of a file that people write: config, policy, packet, ledger, plan or request. */
export const MAX_INPUT_BYTES = 1 << 20;

/** Ends the name of a file that `writeText` has not yet moved into place. */
export const DRAFT_SUFFIX = ".oah-draft";

const isMissing = (error: unknown): boolean =>
  error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory;

function unlessMissing<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (isMissing(error)) return null;
    throw error;
  }
}

export const stat = (path: string): Deno.FileInfo | null => unlessMissing(() => Deno.statSync(path));
export const lstat = (path: string): Deno.FileInfo | null => unlessMissing(() => Deno.lstatSync(path));
export const exists = (path: string): boolean => stat(path) !== null;

export function listFolder(path: string): Deno.DirEntry[] {
  return unlessMissing(() => [...Deno.readDirSync(path)]) ?? [];
}

/** `listFolder` for one that may be huge: it holds one entry at a time. */
export async function* streamFolder(path: string): AsyncGenerator<Deno.DirEntry> {
  try {
    yield* Deno.readDir(path);
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

export function checkSize(bytes: number, name: string): void {
  if (bytes > MAX_INPUT_BYTES) refuse("OAH_FILE_UNREADABLE", `${name} is larger than 1 MiB.`);
}

/** A text file without its byte order mark, or null where there is none. */
export function readText(path: string): string | null {
  const info = stat(path);
  if (!info) return null;
  if (!info.isFile) refuse("OAH_FILE_UNREADABLE", `${path} is not a regular file.`);
  checkSize(info.size, path);
  return checkText(decode(Deno.readFileSync(path)), path);
}

/** Text in another encoding would parse as noise, or as nothing at all, so it is refused. */
export function checkText(text: string, name: string): string {
  const at = text.search(/[\0\ufffd]/);
  if (at >= 0) {
    refuse(
      "OAH_FILE_UNREADABLE",
      `${name}:${linesOf(text.slice(0, at)).length}: this is not UTF-8 text. Save it as UTF-8.`,
    );
  }
  checkSize(text.length, name);
  return text;
}

export function requireText(path: string): string {
  return readText(path) ?? refuse("OAH_FILE_UNREADABLE", `${path} does not exist.`);
}

export function makeFolder(path: string): string {
  Deno.mkdirSync(path, { recursive: true });
  return path;
}

/** Access denied, a sharing violation and a lock violation, as Windows numbers them. */
const HELD_OPEN = /\(os error (5|32|33)\)/;
const RENAME_WAITS_MS = [10, 20, 50, 100, 200, 400, 800, 1600];

/** Windows refuses while anyone has the file open, as a virus scanner or an indexer briefly does. */
export function rename(from: string, to: string, platform: Platform = Deno.build.os): void {
  for (const ms of platform === "windows" ? RENAME_WAITS_MS : []) {
    try {
      return Deno.renameSync(from, to);
    } catch (error) {
      if (!HELD_OPEN.test(String(error))) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    }
  }
  Deno.renameSync(from, to);
}

/** Writes through a rename, so that a crash or a full disk leaves the old content. */
export function writeText(path: string, text: string, mode?: number): void {
  makeFolder(dirname(path));
  const draft = `${path}.${Deno.pid}${DRAFT_SUFFIX}`;
  try {
    Deno.writeTextFileSync(draft, text, { mode });
    rename(draft, path);
  } finally {
    remove(draft);
  }
}

/** A link that needs no special right. On Windows that is a junction or a hard link, or else a copy of the file. */
export function makeLink(target: string, path: string, platform: Platform = Deno.build.os): void {
  if (platform !== "windows") return Deno.symlinkSync(target, path);
  const full = resolve(dirname(path), target);
  if (!stat(full)?.isFile) return Deno.symlinkSync(full, path, { type: "junction" });
  try {
    Deno.linkSync(full, path);
  } catch {
    Deno.copyFileSync(full, path);
  }
}

/** Removes a file, a link or a folder. It never follows a link. */
export function remove(path: string): void {
  unlessMissing(() => Deno.removeSync(path, { recursive: true }));
}

function openUp(folder: string, deep: boolean): void {
  const info = lstat(folder);
  if (!info?.isDirectory || info.mode === null) return;
  if ((info.mode & 0o700) !== 0o700) Deno.chmodSync(folder, info.mode & 0o7777 | 0o700);
  for (const { name, isDirectory } of deep ? listFolder(folder) : []) {
    if (isDirectory) openUp(`${folder}/${name}`, true);
  }
}

/** `remove`, also through read-only folders. Go's module cache is made of those. */
export function removeAnyway(path: string, platform: Platform = Deno.build.os): void {
  try {
    remove(path);
  } catch (error) {
    if (!(error instanceof Deno.errors.PermissionDenied) || platform === "windows") throw error;
    openUp(dirname(path), false);
    openUp(path, true);
    remove(path);
  }
}

/** More would fill Deno's threads, and hold up whatever else waits for a file. */
const REMOVALS_AT_ONCE = 6;

/** The folders below `path`, down to `depth` levels, each after those that it holds. No link is followed. */
async function* foldersBelow(path: string, depth: number): AsyncGenerator<string> {
  for await (const { name, isDirectory } of depth === 0 ? [] : streamFolder(path)) {
    if (!isDirectory) continue;
    yield* foldersBelow(`${path}/${name}`, depth - 1);
    yield `${path}/${name}`;
  }
}

/** `remove` for a whole checkout. Deleting mostly waits for the disk, so several folders go at once. */
export async function removeCheckout(path: string): Promise<void> {
  const folders = foldersBelow(path, lstat(path)?.isDirectory ? 3 : 0);
  await Promise.allSettled(Array.from({ length: REMOVALS_AT_ONCE }, async () => {
    // What fails here fails again below, once nothing else is under way.
    for await (const folder of folders) await Deno.remove(folder, { recursive: true }).catch(() => {});
  }));
  removeAnyway(path);
}

/** Removes a file, and the folders below `root` that this leaves empty. */
export function removeAndPrune(root: string, path: string): void {
  removeAnyway(`${root}/${path}`);
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
    const full = `${root}/${folder}`;
    if (!lstat(full)?.isDirectory || listFolder(full).length > 0) return;
    Deno.removeSync(full);
  }
}

/** A private folder inside `parent` that is removed when its `using` scope ends. */
export function scratchFolder(parent: string): { path: string } & Disposable {
  const path = Deno.makeTempDirSync({ dir: makeFolder(parent) }).replaceAll("\\", "/");
  return { path, [Symbol.dispose]: () => removeAnyway(path) };
}

/** For paths from the environment, which may name anything. What cannot be read there is no reason to stop. */
export function ifReadable<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}
