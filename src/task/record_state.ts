import type { Change } from "../platform/git.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import { linesOf } from "../platform/text.ts";
import type { Acceptance, CallStart, Remark, Rules, TaskEvent } from "./events.ts";
import { isBlocking, type Reviews } from "./review_state.ts";

export const USER = "the user";
export const AGENT = "an agent";
/** How a worker states a decision in its reply, also as a list item or in bold. */
const DECISION_LINE = /^[\s*_>-]*Decision[*_]*:[*_]*\s+(\S.*)$/i;
/** Its clause may be in bold too, or on the next line. */
const SUPERSEDES = /(?:\r?\n){0,2}[ \t*_>-]{0,8}Supersedes[*_]{0,2}:[*_]{0,2}/g;
const DECISIONS_PER_CALL = 3;

/** What goes into the task's page in the wiki, and what oah has written there. */
export interface RecordState {
  openedAt: number;
  remarks: Remark[];
  /** What a conversation with the user came to. The page has it whole, in place of the packet's questions. */
  conversation?: { course: string[]; decided: string[]; assumed: string[]; hasRuling: boolean };
  /** Null until the page is first written. */
  path: string | null;
  /** The digest of the text that oah wrote last. */
  digest: string | null;
  /** `recordKey` at that time. */
  key: string | null;
  /** Each blob that is oah's own, and the digest of the text that it stands for. */
  versions: Record<string, string>;
}

export function noRecord(openedAt: number): RecordState {
  return { openedAt, remarks: [], path: null, digest: null, key: null, versions: {} };
}

function remarksIn(event: TaskEvent, call: CallStart | null, { rounds }: Reviews): Remark[] {
  switch (event.type) {
    case "decided": {
      const { text, then } = event.decision;
      const about = rounds.at(-1)?.findings.filter(isBlocking).map(({ title }) => title).join("; ");
      return [{ verb: then === "dismiss" ? "Dismissed" : "Decided", by: USER, text, about }];
    }
    case "call-finished":
      if (!call?.before || event.end.failure) return [];
      return linesOf(event.end.reply.replace(SUPERSEDES, " Supersedes:")).flatMap((line) =>
        DECISION_LINE.exec(line)?.[1] ?? []
      )
        .slice(0, DECISIONS_PER_CALL).map((text) => ({ verb: "Decided", by: call.engine, text }));
    default:
      return event.type === "remarked" ? [event.remark] : [];
  }
}

export function updateRecord(
  record: RecordState,
  event: TaskEvent,
  call: CallStart | null,
  reviews: Reviews,
): void {
  record.remarks.push(...remarksIn(event, call, reviews));
  if (event.type !== "recorded") return;
  record.path = event.path;
  record.key = event.key;
  record.digest = record.versions[event.blob] = event.digest;
}

/** A task that settled nothing is told by its commit alone. */
export const deservesPage = ({ record, rules }: { record: RecordState; rules: Rules }): boolean =>
  !rules.isPrivate &&
  (record.path !== null || record.remarks.length > 0 || record.conversation?.hasRuling === true);

/** Changes whenever there is something new for the page to say. */
export const recordKey = (
  { accepted, record }: { accepted: Acceptance | null; record: RecordState },
): string => `${accepted?.digest} ${record.remarks.length}`;

/** The digest of the text that a blob stands for, if it is one of oah's own. */
export const versionOf = ({ versions }: RecordState, blob: string | null): string | null =>
  blob !== null && Object.hasOwn(versions, blob) ? versions[blob]! : null;

/** A worktree's changes, with the task's page set apart. */
export interface Recording {
  snapshot: Snapshot;
  /** From the base to the files on disk. */
  changes: Change[];
  /** The page, where it is there exactly as oah wrote it. It is none of `changes` then. */
  recordBlob: string | null;
}

export function setRecordApart(
  { record }: { record: RecordState },
  all: Change[],
): Omit<Recording, "snapshot"> {
  const page = all.find(({ path, blob }) => path === record.path && versionOf(record, blob) !== null);
  return { changes: page ? all.filter((change) => change !== page) : all, recordBlob: page?.blob ?? null };
}
