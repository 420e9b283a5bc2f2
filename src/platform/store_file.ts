// The store's files, before SQLite opens them. It would take some kinds of damage for an empty store, and write over them.
import { DatabaseSync } from "node:sqlite";
import { refuse } from "./errors.ts";
import { DRAFT_SUFFIX, exists, remove, rename, stat } from "./files.ts";
import { lockBlocking } from "./locks.ts";

const SMALLEST_PAGE = 512;
/** The first three bytes of a write-ahead log. */
const LOG_MAGIC = [0x37, 0x7f, 0x06];

export const storeFile = (folder: string): string => `${folder}/state.db`;

/** The first bytes of the store's write-ahead log, which are none where it is missing or empty. */
function startOfLog(path: string): Uint8Array {
  const start = new Uint8Array(LOG_MAGIC.length);
  try {
    // SQLite's own locks are on the other two files, so closing this one drops none.
    using log = Deno.openSync(`${path}-wal`);
    return start.subarray(0, log.readSync(start) ?? 0);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return new Uint8Array();
    throw error;
  }
}

/** A store appears whole, by a rename. So one that is empty or has no format is damaged, and never new. */
function create(folder: string, schema: string): void {
  const path = storeFile(folder);
  using _lock = lockBlocking(`${folder}/locks/create.lock`);
  if (exists(path)) return;
  if (startOfLog(path).length > 0) {
    refuse("OAH_STATE_CORRUPT", `${path} is missing, but its -wal file is there.`);
  }
  const draft = path + DRAFT_SUFFIX;
  remove(draft);
  const db = new DatabaseSync(draft);
  try {
    db.exec(`PRAGMA journal_mode = MEMORY; BEGIN; ${schema} COMMIT; PRAGMA journal_mode = WAL`);
  } finally {
    db.close();
  }
  rename(draft, path);
}

/** Opens the folder's store, which is made with `schema` if there is none. */
export function openStoreFile(folder: string, schema: string): DatabaseSync {
  const path = storeFile(folder);
  const info = stat(path);
  if (!info) create(folder, schema);
  else if (!info.isFile || info.size < SMALLEST_PAGE) refuse("OAH_STATE_CORRUPT", `${path} holds no store.`);
  else if (startOfLog(path).some((byte, index) => byte !== LOG_MAGIC[index])) {
    refuse("OAH_STATE_CORRUPT", `${path}-wal, which holds the newest events, cannot be read.`, {
      next: "Move state.db-wal and state.db-shm aside to go on without those events.",
    });
  }
  return new DatabaseSync(path);
}
