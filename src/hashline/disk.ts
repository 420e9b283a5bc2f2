import { dirname } from "pathe";
import type { Confined } from "../platform/confine.ts";
import { type Context, sleep } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { DRAFT_SUFFIX, lstat, makeFolder, remove, rename, stat } from "../platform/files.ts";
import { privateFolder } from "./snapshots.ts";
import { MAX_FILE_BYTES, TextFile } from "./text/text_file.ts";

const LOCK_WAIT_MS = 10_000;

function regularFile({ real, name }: Confined): Deno.FileInfo {
  const info = stat(real) ?? refuse("OAH_FILE_UNREADABLE", `${name} does not exist.`);
  if (!info.isFile) refuse("OAH_FILE_UNREADABLE", `${name || "."} is not a regular file.`);
  if (info.size > MAX_FILE_BYTES) refuse("OAH_FILE_UNREADABLE", `${name} is larger than 16 MiB.`);
  return info;
}

interface Loaded {
  file: TextFile;
  /** From just before it was read. */
  info: Deno.FileInfo;
}

export function load(path: Confined): Loaded {
  const info = regularFile(path);
  return { file: TextFile.parse(Deno.readFileSync(path.real), path.name), info };
}

/**
 * Makes the caller the file's one writer. The lock is on the file itself, so it also binds a writer in another
 * sandbox. On Windows that would shut readers out, so all writers there share one lock file.
 */
export async function lockForWriting(
  path: Confined,
  { env, platform, signal }: Pick<Context, "env" | "platform"> & { signal?: AbortSignal },
): Promise<Disposable> {
  const folder = platform === "windows" && privateFolder(env);
  const locked = folder ? `${folder}/lock` : path.real;
  for (const deadline = Date.now() + LOCK_WAIT_MS; Date.now() < deadline; await sleep(5, signal)) {
    regularFile(path);
    const handle = Deno.openSync(locked, { write: true, create: Boolean(folder) });
    // The last writer may have put a new file in this one's place.
    if (handle.tryLockSync(true) && handle.statSync().ino === stat(locked)?.ino) return handle;
    handle.close();
  }
  refuse("OAH_FILE_BUSY", `Another writer has held ${path.name} for ten seconds.`);
}

const stamp = (info: Deno.FileInfo | null) =>
  [info?.ino, info?.size, Number(info?.mtime), Number(info?.ctime)].join();

/** Replaces the file in one step, with its mode and owner. `info` is how it stood when it was read. */
export function replace({ real, name }: Confined, info: Deno.FileInfo, content: Uint8Array): void {
  if (content.length > MAX_FILE_BYTES) refuse("OAH_EDIT_INVALID", `${name} would be larger than 16 MiB.`);
  const draft = `${dirname(real)}/.${Deno.pid}-${Math.random().toString(36).slice(2)}${DRAFT_SUFFIX}`;
  try {
    Deno.writeFileSync(draft, content, { createNew: true, mode: 0o600 });
    if (info.uid !== null) {
      keepOwner(draft, info);
      Deno.chmodSync(draft, info.mode! & 0o7777);
    }
    // An editor takes no lock.
    if (stamp(stat(real)) !== stamp(info)) {
      refuse("OAH_FILE_BUSY", `${name} changed while it was being edited.`);
    }
    rename(draft, real);
  } catch (error) {
    remove(draft);
    throw error;
  }
}

function keepOwner(draft: string, { uid, gid }: Deno.FileInfo): void {
  try {
    // Only root may give a file away, but anyone may give it to a group of their own.
    Deno.chownSync(draft, Deno.uid() === 0 ? uid : null, gid);
  } catch { /* Then it is the writer's, as after any editor that saves by renaming. */ }
}

export function create({ real, name }: Confined, content: Uint8Array): void {
  const taken = () => refuse("OAH_FILE_EXISTS", `${name || "."} exists already.`);
  if (lstat(real)) taken();
  makeFolder(dirname(real));
  try {
    Deno.writeFileSync(real, content, { createNew: true });
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) taken();
    remove(real);
    throw error;
  }
}
