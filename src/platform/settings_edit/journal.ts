import * as v from "valibot";
import { remove, stat, writeText } from "../files.ts";
import { readJson } from "../schema.ts";
import type { Part } from "./part.ts";

/** One part of oah's in one of the user's files. */
export type SettingsChange = Part & {
  /** Relative to the checkout; or absolute, and then global unless it lies in the repository. */
  path: string;
  /** What it is for, in a few words. */
  about: string;
  /** It holds machine paths, so git is told to pass the file over and no task takes it along. */
  local?: boolean;
  /** On record, for a whole file: the digest of what a formatter leaves of it. */
  wording?: string;
};

/** Turns what `take` leaves into what was there before `put`. Null stands for no file. */
export interface UndoPatch {
  path: string;
  /** The digest of what `take` leaves. */
  left: string;
  from: number;
  to: number;
  put: string | null;
}

/** What oah has written in one project, or outside any. It holds no copy of a user's settings. */
export interface Journal {
  /** Oldest first. A whole file has the digest of its content in place of its text. */
  changes: SettingsChange[];
  mends: UndoPatch[];
  /** The folders that oah made, named as the changes name their files. */
  folders: string[];
}

const withPath = v.array(v.looseObject({ path: v.string() }));
const schema = v.object({ changes: withPath, mends: withPath, folders: v.array(v.string()) });

export function readJournal(folder: string): Journal {
  const name = `${folder}/changes.json`;
  if (!stat(name)) return { changes: [], mends: [], folders: [] };
  const source = { name, text: Deno.readTextFileSync(name), invalid: "OAH_JOURNAL_INVALID" } as const;
  return readJson(schema, source) as unknown as Journal;
}

export function writeJournal(folder: string, journal: Journal): void {
  if (journal.changes.length === 0) remove(`${folder}/changes.json`);
  else writeText(`${folder}/changes.json`, JSON.stringify(journal), 0o600);
}

/** Whether two changes are forms of the same part. */
export function isSamePart(a: SettingsChange, b: SettingsChange): boolean {
  const identity = (change: SettingsChange) =>
    JSON.stringify(
      change.kind === "file"
        ? null
        : change.kind === "block"
        ? change.begin
        : [change.at, change.kind === "item" && (change.mark ?? change.value)],
    );
  return a.path === b.path && identity(a) === identity(b);
}
