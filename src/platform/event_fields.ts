// The fields without which a stored event is damaged. Hooks load this, so it is plain data.
// A field that an older store may lack is not listed. scripts/event_types.ts holds the table to the events' types.
// A mode lists the fields of its own events.

/** Names of fields. One that holds an object, a list of objects or null may come with the fields of those. */
export type Fields = readonly (string | { readonly [field: string]: Fields })[];

const RULES = ["config", "gates", "policy", "fromCheckout"] as const;
const BEFORE = ["head", "tree", "untracked"] as const;
const END = [{ end: ["reply", "model", "usd", "tokens", "ms", { failure: ["kind", "message"] }] }] as const;
const FINDING = ["severity", "title", "detail", "path", "line", "in_scope", "fix_kind"] as const;
const ROUND = [
  ...["round", "base", "head", "content", "intent", "engine", "independent", "authors", "summary"],
  ...["confidence", "outcome", "reasons", "touchedChecks", "reversed"],
  { findings: ["id", ...FINDING] },
] as const;

export const EVENT_FIELDS = {
  "opened": [{
    origin: [
      ...["name", "request", "own", "checkout", "worktree", "branch", "base", "start"],
      ...["settings", "kept", "content", "remarks"],
      { target: ["remote", "branch"], rules: RULES },
    ],
  }],
  "closed": [{ ending: ["how"] }],
  "took-over": ["pid", "startedAt", "command"],
  "let-go": [{ refusal: ["code", "message"] }],
  "spawned": ["pid", "startedAt", "what"],
  "progress": ["text", "ok"],
  "noted": ["text"],
  "floored": ["floor"],
  "budgeted": ["limits"],
  "waited": ["ms"],
  "command-started": [{ command: ["what", { before: BEFORE }] }],
  "command-ended": ["content"],
  "configured": ["settings", "setupChanged", { rules: RULES }],
  "prepared": ["content", "kept"],
  "moved": [{ places: ["checkout", "worktree", "corner", "branch", { target: ["remote", "branch"] }] }],
  "set-up": ["tree", "content", "installed", "ms"],
  "revision-asked": ["text"],
  "revised": [{ revision: ["packet", "ledger", "changes", "rebuilds"] }],
  "reproduced": [{ trials: ["finding", "on", "outcome", "why", "output"] }],
  "drafted": ["packet", "ledger"],
  "accepted": [{ acceptance: ["revision", "digest", "title", "intent", "packet", "packetScope"] }],
  "ledger-approved": ["ledger", "gates"],
  "scoped": ["scope"],
  "kept": ["kept"],
  "undone": ["paths", "from", "content"],
  "lease": ["reason", { lease: ["task", "agent", "scope", "worktree", "takenAt", "expiresAt"] }],
  "call-started": [{
    call: ["number", "stage", "engine", "label", "content", { purpose: ["kind"], before: BEFORE }],
  }],
  "call-returned": END,
  "call-finished": END,
  "edited": ["author", "content", "touched"],
  "adopted": ["author", "content", "commits"],
  "baselined": ["outcomes"],
  "green-seen": ["gates"],
  "red-adopted": ["gates"],
  "gate-ran": ["gate", "ref", "outcome", "ms"],
  "set-up-started": ["before"],
  "room-used": ["label", "ms"],
  "probed": [{ probes: ["subject", "from", "tests", "newTests", "oldTests", "removed", "skipped"] }],
  "mutated": [{ mutation: ["subject", "noticed", "unnoticed", "untried"] }],
  "hollow-excused": ["gates", "how", "text"],
  "fix-named": ["path"],
  "test-changes-kept": ["key"],
  "check-ended": ["leftovers"],
  "waived": ["gate", "ref", "reason"],
  "remarked": [{ remark: ["verb", "by", "text"] }],
  "recorded": ["path", "blob", "digest"],
  "committed": ["head", "content"],
  "commit-failed": ["content", "output"],
  "commit-guided": ["subject"],
  "panel-called": ["triggers", "seats", { first: ROUND }],
  "voted": [{ ballot: ["seat", "engine", "summary", "approves", { findings: FINDING }] }],
  "panel-adjourned": [{ failure: ["kind", "message"] }],
  "reviewed": [{ round: ROUND }],
  "decided": [{ decision: ["text", "then"] }],
  "extended": ["what"],
  "feedback": ["text"],
  "finished": ["head", { gates: ["id", "title", "covers", "state", "output"] }],
  "sync-started": ["onto", "from", "head"],
  "sync-continued": ["tree"],
  "sync-conflicted": ["paths", "tree"],
  "sync-dropped": ["content"],
  "based": ["base", "kept", "content", { rules: RULES }],
  "pushed": ["head"],
  "inherited": ["from", "rounds", "findings", "open", "waivers", "onBase", "remarks", "spend", "implemented"],
  "landing": ["head", { checks: ["check", "state", "note"] }],
  "ci-excepted": ["head", "reason"],
  "noticed": ["code", "text"],

  "lane-opened": ["lane", { place: ["worktree", "start", "scope"] }],
  "in-lane": ["lane", { event: ["type"] }],
  "pull-seen": [{ pull: ["number", "url"] }],
  "objected": ["head", { objections: ["id", "key", "source", "title", "detail"] }],
  "threads-resolved": ["keys"],
  "issue-taken": ["number"],
  "issue-asked": ["subject"],
  "issue-heard": ["how", "replies"],

  "evidence": ["outcome", "why", "output", "ms", "flaky"],
  "known-failures": ["tests"],
  "step-lease": ["task", "step", "scope"],
  "follow-up-closed": [],
  "lesson": [
    "cause",
    { lesson: ["key", "kind", "level", "repeats", "seen", "paths"], evidence: ["detail", "paths"] },
  ],
} as const satisfies Record<string, Fields>;

type Needed<T> = { [K in keyof T]-?: undefined extends T[K] ? never : K }[keyof T];
type Item<T> = T extends (infer Each)[] ? Each : NonNullable<T>;
type FieldsOf<T> =
  readonly (Needed<T> | { [K in keyof T]?: K extends Needed<T> ? FieldsOf<Item<T[K]>> : never })[];
/** Has each of these events that has fields, and names only fields that are required. */
export type FieldTable<Event extends { type: string }> = {
  [E in Event as Needed<E> extends "type" ? never : E["type"]]: FieldsOf<E>;
};

type Stored = Record<string, unknown>;

function lackedIn(value: unknown, fields: Fields): string | null {
  for (const item of Array.isArray(value) ? value : [value]) {
    for (const field of fields) {
      if (typeof field === "string") {
        if ((item as Stored | null)?.[field] === undefined) return field;
        continue;
      }
      for (const name in field) {
        const inner = (item as Stored | null)?.[name];
        if (inner === undefined) return name;
        const lacked = inner === null ? null : lackedIn(inner, field[name]!);
        if (lacked) return `${name}.${lacked}`;
      }
    }
  }
  return null;
}

/** The first field that the event should have and has not. */
export function lackedField(event: { type: string; event?: { type: string } }): string | null {
  const fields = (EVENT_FIELDS as Record<string, Fields>)[event.type];
  const lacked = Array.isArray(fields) ? lackedIn(event, fields) : null;
  return lacked ?? (event.event ? lackedField(event.event) : null);
}
