// Snapshots on disk, so that one process can read and another edit. They are in the user's temp folder, the one
// place outside the worktree that an engine's sandbox may write, and hold fingerprints, never text.
//
// A snapshot is the number of lines and their fingerprints as doubles, then a byte for each line that was shown.
import { normalize } from "pathe";
import type { Env } from "../platform/context.ts";
import { listFolder, lstat, remove } from "../platform/files.ts";
import { encode } from "../platform/text.ts";
import { digest } from "./text/xxhash32.ts";
import type { ShownFile } from "./verify.ts";

/** Each snapshot counts as its size in these units, rounded up. */
const UNIT_BYTES = 32 << 10;
const KEPT_UNITS = 1024;
/** Pruning lists the folder, so it waits until this much has been added. */
const PRUNE_AFTER_UNITS = 256;
/** Its length is the units added since then. */
const TALLY = "tally";

const REV = /^[0-9a-z]{11}(?:[0-9a-z]{4})?$/;
const CONTENT_DIGITS = 11;

const unitsOf = (bytes: number): number => Math.ceil(bytes / UNIT_BYTES);

export function snapshotFolder(env: Env): string {
  return normalize(`${env.TMPDIR || env.TEMP || "/tmp"}/oah-snapshots-${Deno.uid() ?? "user"}`);
}

/** Null if it cannot be made, or if somebody else made it or may look into it. */
export function privateFolder(env: Env): string | null {
  const folder = snapshotFolder(env);
  return unlessFailing(() => {
    const found = lstat(folder);
    if (!found) unlessFailing(() => Deno.mkdirSync(folder, { mode: 0o700 }));
    const { isDirectory, uid, mode } = found ?? Deno.lstatSync(folder);
    // Windows has no owner to compare, and a temp folder for each user.
    return isDirectory && (uid === null || uid === Deno.uid() && (mode! & 0o077) === 0) ? folder : null;
  });
}

/** Snapshots are only a cache: without one, an edit of an unchanged file still works, and any other is refused. */
function unlessFailing<T>(use: () => T): T | null {
  try {
    return use();
  } catch {
    return null;
  }
}

function writeAt(file: Deno.FsFile, offset: number, bytes: Uint8Array): void {
  file.seekSync(offset, Deno.SeekMode.Start);
  for (let done = 0; done < bytes.length;) done += file.writeSync(bytes.subarray(done));
}

function prune(folder: string): void {
  remove(`${folder}/${TALLY}`);
  const snapshots = listFolder(folder).flatMap(({ name }) => {
    const info = name.includes("-") && lstat(`${folder}/${name}`);
    return info ? { name, units: unitsOf(info.size), usedAt: Number(info.mtime) } : [];
  });
  let units = 0;
  for (const each of snapshots.sort((a, b) => b.usedAt - a.usedAt)) {
    if ((units += each.units) > KEPT_UNITS) remove(`${folder}/${each.name}`);
  }
}

/** The snapshots of one file. */
export class Snapshots {
  readonly #folder: string | null;
  readonly #key: string;

  constructor(env: Env, path: string) {
    this.#folder = privateFolder(env);
    this.#key = digest(encode(path));
  }

  /** `current` stands in for a lost snapshot if the rev is the digest of exactly these lines. */
  load(rev: string, current: Float64Array): ShownFile | null {
    if (!REV.test(rev)) return null;
    const saved = this.#folder && unlessFailing(() => {
      const bytes = Deno.readFileSync(`${this.#folder}/${this.#key}-${rev}`);
      const { buffer } = bytes.byteOffset === 0 ? bytes : bytes.slice();
      const prints = new Float64Array(buffer, 8, new Float64Array(buffer, 0, 1)[0]);
      const shown = new Uint8Array(prints.length);
      shown.set(bytes.subarray(8 + prints.byteLength));
      return rev.startsWith(digest(prints)) ? { prints, shown } : null;
    });
    if (saved) return saved;
    return rev === digest(current)
      ? { prints: current, shown: new Uint8Array(current.length).fill(1) }
      : null;
  }

  /**
   * Returns the rev: the digest of the lines, and `branch`. What is shown under one rev adds up, since a file is
   * read in pages. Every write puts the same bytes in the same place, so processes need no lock.
   */
  save({ prints, shown }: ShownFile, branch = ""): string {
    const content = digest(prints);
    const folder = this.#folder;
    const saved = folder && unlessFailing(() => {
      const path = `${folder}/${this.#key}-${content}${branch}`;
      using file = Deno.openSync(path, { create: true, write: true, mode: 0o600 });
      const isNew = file.seekSync(0, Deno.SeekMode.End) === 0;
      writeAt(file, 0, new Uint8Array(Float64Array.of(prints.length).buffer));
      writeAt(file, 8, new Uint8Array(prints.buffer, prints.byteOffset, prints.byteLength));
      for (let from = shown.indexOf(1), to; from >= 0; from = shown.indexOf(1, to)) {
        to = shown.indexOf(0, from) < 0 ? shown.length : shown.indexOf(0, from);
        writeAt(file, 8 + prints.byteLength + from, shown.subarray(from, to));
      }
      if (isNew) {
        const units = new Uint8Array(unitsOf(8 + prints.byteLength + shown.length));
        Deno.writeFileSync(`${folder}/${TALLY}`, units, { append: true, mode: 0o600 });
        if ((lstat(`${folder}/${TALLY}`)?.size ?? 0) > PRUNE_AFTER_UNITS) prune(folder);
      }
      return true;
    });
    return saved ? content + branch : content;
  }
}

/**
 * After someone else's change, a caller goes on under revs of its own. Under the plain digest it would be
 * credited with the lines that the other one has read.
 */
export function branchOf(rev: string, changedByOthers: boolean): string {
  return changedByOthers ? digest(encode(rev)).slice(-4) : rev.slice(CONTENT_DIGITS);
}
