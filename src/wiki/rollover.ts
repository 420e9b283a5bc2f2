// Moves the log's oldest entries to a new archive in three writes: the journal, the archive, the log. After each
// of them, every entry is in the log or the archive.
import { basename } from "pathe";
import * as v from "valibot";
import { allLeases, leaseConflict } from "../leases/lease.ts";
import { oah } from "../platform/advice.ts";
import { insist, type Refusal, refuse } from "../platform/errors.ts";
import { exists, listFolder, MAX_INPUT_BYTES, remove, writeText } from "../platform/files.ts";
import { sectionStarts } from "../platform/markdown.ts";
import { readJson } from "../platform/schema.ts";
import { encode } from "../platform/text.ts";
import { covers, showPath } from "../task/scope.ts";
import type { Task } from "../task/task.ts";
import { ARCHIVE_NAME, logFile, placeOf, type Wiki } from "./pages.ts";
import { changeWiki, journalFile, lockWiki, readShared, withLineEndsOf } from "./shared_pages.ts";

/** So that an archive stays a page that search reads. */
const MAX_ARCHIVE_BYTES = MAX_INPUT_BYTES - 1024;

const journalSchema = v.object({ log: v.string(), archive: v.string(), kept: v.string(), moved: v.string() });
type Journal = v.InferOutput<typeof journalSchema>;

export interface Rollover {
  archive: string;
  entries: number;
  bytes: number;
}

/** Where to cut so that what is before it fits `targetBytes`: between whole entries, and after the newest. */
function cutPoint(log: string, targetBytes: number): number {
  let [cut, left, moved] = [log.length, encode(log).length, 0];
  for (const start of sectionStarts(log).slice(1).reverse()) {
    const size = encode(log.slice(start, cut)).length;
    if (left <= targetBytes || (moved > 0 && moved + size > MAX_ARCHIVE_BYTES)) break;
    [cut, left, moved] = [start, left - size, moved + size];
  }
  return cut;
}

export const isRolloverDue = (wiki: Wiki, log: string): boolean =>
  encode(log).length > wiki.rollover_trigger_bytes;

/** The rollovers that bring the log down to its target: one, unless an archive would be too large. */
function plan(wiki: Wiki): Journal[] {
  const { dir } = wiki;
  let log = readShared(wiki, logFile(dir)) ?? "";
  if (!isRolloverDue(wiki, log)) return [];
  const numbers = listFolder(placeOf(wiki, dir)).map(({ name }) => Number(ARCHIVE_NAME.exec(name)?.[1] ?? 0));
  const journals: Journal[] = [];
  for (let number = numbers.reduce((a, b) => Math.max(a, b), 0) + 1;; number++) {
    const cut = cutPoint(log, Math.min(wiki.rollover_target_bytes, wiki.rollover_trigger_bytes));
    if (cut === log.length) return journals;
    const archive = `${dir}/log_archive_${String(number).padStart(2, "0")}.md`;
    journals.push({ log: logFile(dir), archive, kept: log.slice(0, cut), moved: log.slice(cut) });
    log = log.slice(0, cut);
  }
}

/** Each write is on the disk before the next begins, or a power cut could keep the later one alone. */
function writeDurably(path: string, text: string): void {
  writeText(path, text);
  const file = Deno.openSync(path, { write: true });
  try {
    file.syncSync();
  } finally {
    file.close();
  }
}

const bare = (text: string): string => text.replaceAll("\r\n", "\n").trimEnd();

/**
 * The log as it should end up, or null if that cannot be told. Entries may have been added on top meanwhile, so
 * it goes by how the log ends. Entries can be alike, so the longer match is tried first.
 */
function afterCut(now: string, { kept, moved }: Journal): string | null {
  const remaining = kept.slice(sectionStarts(kept)[0]);
  if (!bare(now).endsWith(bare(remaining + moved))) return bare(now).endsWith(bare(remaining)) ? now : null;
  return now.slice(0, sectionStarts(now).at(-sectionStarts(moved).length));
}

/** Does whatever of a rollover is still to do. */
function complete(wiki: Wiki, journal: Journal): void {
  const { log, archive, moved } = journal;
  const conflict = (path: string) =>
    refuse("OAH_WIKI_RECOVERY_CONFLICT", `${path} has been edited since the rollover began.`, {
      details: [
        `It was moving the log's oldest entries to ${archive}. ${journalFile(wiki)} has a copy of them.`,
      ],
    });
  const [now, archived] = [readShared(wiki, log) ?? "", readShared(wiki, archive)];
  const shorter = afterCut(now, journal) ?? conflict(log);
  if (archived === null) {
    const title = `# Log archive ${ARCHIVE_NAME.exec(basename(archive))?.[1]}\n\n`;
    writeDurably(placeOf(wiki, archive), withLineEndsOf(moved, title) + moved);
  } else if (!bare(archived).includes(bare(moved))) conflict(archive);
  if (shorter !== now) writeDurably(placeOf(wiki, log), shorter);
  remove(journalFile(wiki));
}

const summaryOf = ({ archive, moved }: Journal): Rollover => (
  { archive, entries: sectionStarts(moved).length, bytes: encode(moved).length }
);

function whyNotHere({ session, dir }: Wiki, task: Task | null, paths: string[]): Refusal | null {
  if (task && !paths.every((path) => covers(task.state.scope, path))) {
    const flags = [...task.state.scope, dir].flatMap((path) => ["--scope", showPath(path)]);
    const next = oah`start ${task.name} ${flags}`.after("Run it outside the task, or widen the scope:");
    return { code: "OAH_SCOPE_EXCEEDED", message: `${dir} is outside the scope of ${task.name}.`, next };
  }
  return leaseConflict(task?.name ?? "", paths, allLeases(session), Date.now());
}

/** Without `apply` it only says what it would move. `task` is the one that the caller works in. */
export function rollOver(wiki: Wiki, apply: boolean, task: Task | null = null): Rollover[] {
  return changeWiki(wiki, () => {
    const journals = plan(wiki);
    for (const journal of apply ? journals : []) {
      insist(whyNotHere(wiki, task, [journal.log, journal.archive]));
      writeDurably(journalFile(wiki), JSON.stringify(journal));
      complete(wiki, journal);
    }
    return journals.map(summaryOf);
  });
}

/** Completes an interrupted rollover; null if there is none. `resolved` drops it, once a person has repaired the files. */
export function recoverRollover(wiki: Wiki, resolved: boolean): Rollover | "dropped" | null {
  using _lock = lockWiki(wiki);
  const name = journalFile(wiki);
  if (!exists(name)) return null;
  if (resolved) {
    remove(name);
    return "dropped";
  }
  const text = Deno.readTextFileSync(name);
  const journal = readJson(journalSchema, { name, text, invalid: "OAH_WIKI_RECOVERY_CONFLICT" }) as Journal;
  complete(wiki, journal);
  return summaryOf(journal);
}
