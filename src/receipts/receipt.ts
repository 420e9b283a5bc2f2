// What one person states about one commit. A receipt from a remote is anybody's text, so it is read strictly.
import * as v from "valibot";
import { encode, linesOf } from "../platform/text.ts";
import { SHOWN } from "../task/proof_state.ts";

export const RECEIPT_VERSION = 1;
const MAX_RECEIPT_BYTES = 256 << 10;
export const MAX_TEXT = 500;
export const MAX_DETAIL = 2000;

/** One line that holds no terminal escape, and nothing that changes the direction of what follows. */
export const plainLine = (text: string): string =>
  text.toWellFormed().replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ").trim();

const textUpTo = (max: number) => v.pipe(v.string(), v.maxLength(max), v.transform(plainLine));
const text = textUpTo(MAX_TEXT);
const list = <S extends v.GenericSchema>(item: S, max = 1000) => v.pipe(v.array(item), v.maxLength(max));
export const objectId = v.pipe(v.string(), v.regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/));
export const isObjectId = (text: string): boolean => v.is(objectId, text);
const path = v.pipe(v.string(), v.maxLength(4096), v.regex(/^\P{Cc}*$/u));
const digest = v.pipe(v.string(), v.regex(/^(sha256:)?[0-9a-f]{64}$/));
const whole = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const findingId = v.pipe(v.string(), v.regex(/^[A-Za-z][\w.-]{0,39}$/));

const gate = v.object({
  id: text,
  title: text,
  /** Of the gate's whole definition, so a weaker gate under the same id is another gate. */
  digest,
  /** `attested` is a manual gate that a person saw hold. Whatever is neither met nor waived is `unmet`. */
  state: v.picklist(["met", "attested", "waived", "unmet"]),
  /** What was seen, for an attestation; why, for a waiver. */
  said: v.nullable(text),
  /** Who said it, where that is not the receipt's author. */
  by: v.optional(text),
  on_base: v.nullable(v.picklist(["passed", "failed", "timeout", "unrunnable"])),
  flaky: v.boolean(),
  /** How many of its tests fail as they do on the base, which the author accepted. */
  known: v.optional(whole),
});

const proof = v.object({
  conditions: list(v.object({ id: text, shown: v.picklist(SHOWN), why: text })),
  removed_tests: list(text),
  skipped_tests: list(text),
  broken_tests: list(text),
  /** So that CI can try the same: the commit with the old code, and the files that only look like tests. */
  from: objectId,
  fix: list(path),
});

const finding = v.object({
  id: findingId,
  severity: v.picklist(["P0", "P1", "P2", "P3"]),
  title: text,
  /** Empty unless the finding still waits for a correction, which needs it. */
  detail: textUpTo(MAX_DETAIL),
  path: v.nullable(text),
  line: v.nullable(whole),
  in_scope: v.boolean(),
  fix_kind: v.picklist(["local", "design", "stored-format"]),
  repeats: v.nullable(findingId),
  reproduced: v.optional(v.boolean()),
  fate: v.picklist(["open", "dismissed", "corrected", "none"]),
});

const reviewer = {
  engine: text,
  model: v.nullable(text),
  independent: v.picklist(["yes", "no", "unknown"]),
  confidence: v.pipe(v.number(), v.minValue(0), v.maxValue(1)),
};

const panel = v.object({
  triggers: list(v.picklist(["policy", "confidence", "spec"])),
  seats: whole,
  votes: list(v.object({ ...reviewer, seat: whole, approves: v.boolean() }), 100),
});

const round = v.object({
  round: whole,
  base: objectId,
  head: objectId,
  content: digest,
  intent: digest,
  ...reviewer,
  authors: list(text, 100),
  panel: v.optional(panel),
  outcome: v.picklist(["converged", "changes-requested", "needs-decision"]),
  findings: list(findingId),
});

const flow = v.object({
  name: text,
  /** The content that the browser was run against. */
  content: digest,
  entrypoint: text,
  account: v.nullable(text),
  assertions: whole,
  artifacts: list(v.object({ name: text, sha256: digest }), 100),
});

const schema = v.object({
  version: v.literal(RECEIPT_VERSION),
  task: v.pipe(v.string(), v.regex(/^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/)),
  /** git's `user.name`. It is a claim, as the author of a commit is. */
  by: text,
  /** The branch that the task lands on. */
  target: text,
  base: objectId,
  head: objectId,
  content: digest,
  /** Null until the intent in the task's packet is accepted. */
  intent: v.nullable(v.object({ title: text, revision: whole, digest, scope: list(path) })),
  /** The task's packet and ledger, where the commit does not hold them. They are read as committed ones are. */
  paperwork: v.optional(v.object({ packet: v.string(), ledger: v.string() })),
  /** Guarded files, and files outside the scope, whose content in this commit the author let in. */
  kept: list(path),
  /** The task's page in the wiki, where it is as oah wrote it, and what was settled for that page to say. */
  page: v.nullable(path),
  remarks: list(v.object({
    verb: v.picklist(["Decided", "Dismissed", "Asked", "Waived", "Noted"]),
    by: text,
    text,
    about: v.optional(text),
  })),
  gates: list(gate),
  proof: v.optional(proof),
  rounds: list(round, 200),
  findings: list(finding),
  /** Those who approved exactly this commit. */
  reviewers: list(v.object({ engine: text, model: v.nullable(text) }), 100),
  flows: list(flow, 200),
  spend: v.object({
    calls: whole,
    usd: v.pipe(v.number(), v.finite(), v.minValue(0)),
    unpriced: whole,
    estimated: v.optional(v.boolean()),
  }),
  implemented: v.boolean(),
  finished: v.boolean(),
});

export type Receipt = v.InferOutput<typeof schema>;
export type ReceiptGate = Receipt["gates"][number];

/** The receipts of one commit, oldest first. */
export interface Receipts {
  receipts: Receipt[];
  /** Why each other line of the note does not count. */
  ignored: string[];
}

/** The receipt in one line of a note, or why that is none for `head`. The reason quotes nothing of the line. */
export function parseReceipt(line: string, head: string): Receipt | string {
  if (line.length > MAX_RECEIPT_BYTES || encode(line).length > MAX_RECEIPT_BYTES) {
    return `it is larger than ${MAX_RECEIPT_BYTES >> 10} KiB`;
  }
  let value: { version?: unknown } | null;
  try {
    value = JSON.parse(line);
  } catch {
    return "it is not JSON";
  }
  if (typeof value?.version === "number" && value.version > RECEIPT_VERSION) return "a newer oah wrote it";
  const read = v.safeParse(schema, value, { abortEarly: true });
  if (!read.success) return `its ${v.getDotPath(read.issues[0]) ?? "shape"} is not valid`;
  // `git notes copy`, and a rebase under notes.rewriteRef, carry a note to a commit that it says nothing about.
  return read.output.head === head ? read.output : "it is about another commit";
}

/** A note holds one receipt on each line. */
export function parseNote(note: string, head: string): Receipts {
  const read = linesOf(note.replace(/^\ufeff/, "")).filter((line) => line.trim()).map((line) =>
    parseReceipt(line, head)
  );
  return {
    receipts: read.filter((each) => typeof each !== "string"),
    ignored: read.filter((each) => typeof each === "string"),
  };
}

/** Each person's last word on each task, oldest first. */
export function standingReceipts(receipts: Receipt[]): Receipt[] {
  return receipts.filter((receipt) =>
    receipts.findLast(({ by, task }) => by === receipt.by && task === receipt.task) === receipt
  );
}
