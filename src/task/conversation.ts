// What the user has asked for since the plan, and what the workers have said back.
import { unique } from "../platform/text.ts";
import type { CallEnd, CallStart, PlanStep, TaskEvent } from "./events.ts";
import { readReply } from "./reply.ts";
import { dropReviewersFindings, isUsers } from "./review_state.ts";
import type { TaskState } from "./state.ts";

/** A plan that the planner has written anew, and that waits for the user's yes. */
export interface Revision {
  packet: string;
  ledger: string;
  approach?: string;
  steps?: PlanStep[];
  /** How it differs from the plan before. Empty where it does not. */
  changes: string[];
  /** The work so far was for another plan, so the builder is called again. */
  rebuilds: boolean;
}

export type ConversationEvent =
  | { type: "revision-asked"; text: string }
  | { type: "revised"; revision: Revision }
  /** The planner sees no need to change the checks that the user's change made fail. */
  | { type: "checks-upheld" }
  /** The user takes back the words that the revision follows. */
  | { type: "revision-dropped" }
  | { type: "request-undone" };

/** A worker's own words, which prove nothing. */
export interface Statement {
  /** The call, with its engine: `build (claude)`. */
  by: string;
  text: string;
}

export interface Conversation {
  isRevisionDue: boolean;
  /** `from` is the first of `said` that it follows. */
  revision: (Revision & { from: number }) | null;
  /** The user has asked, from that one of `said` on, for what no check knows of. `excused` failed before that. */
  unplanned: { from: number; excused: string[] } | null;
  failing: string[];
  /** The trees before and after each change that the user asked for. `to` is known once the next call begins. */
  askedEdits: { from: string; to: string | null }[];
  /** The next build is one that the user asked for. Unless the work may be done already, it must change something. */
  rebuild: { mayBeDone: boolean } | null;
  /** The last call edited files for the user, or before it was blocked. A revision may only catch up with it. */
  isAhead: boolean;
  blocked: (Statement & { how: "said" | "idle" | "undid" }) | null;
  /** The last calls in a row that changed no file. */
  idleCalls: number;
  notes: Statement[];
  accounts: Statement[];
  hasBuilder: boolean;
}

export const noConversation = (): Conversation => ({
  isRevisionDue: false,
  revision: null,
  unplanned: null,
  failing: [],
  askedEdits: [],
  rebuild: null,
  isAhead: false,
  blocked: null,
  idleCalls: 0,
  notes: [],
  accounts: [],
  hasBuilder: false,
});

const MAX_IDLE_CALLS = 2;
const MAX_ASKED_EDITS = 10;
const MAX_STATEMENTS = 30;
/** After any of these a worker has something new to go on. */
const FRESH_STARTS = new Set<TaskEvent["type"]>([
  "retried",
  "feedback",
  "objected",
  "decided",
  "revision-asked",
  "adopted",
  "waived",
  "ledger-approved",
]);

export function startAfresh(talk: Conversation): void {
  Object.assign(talk, { blocked: null, idleCalls: 0 });
}

const withNew = (old: Statement[], by: string, texts: string[]): Statement[] =>
  [
    ...old,
    ...texts.filter((text) => text && !old.some((each) => each.text === text)).map((text) => ({
      by,
      text,
    })),
  ]
    .slice(-MAX_STATEMENTS);

function keepStatements(talk: Conversation, { label, purpose }: CallStart, reply: string): void {
  const { notes, account } = readReply(reply);
  talk.notes = withNew(talk.notes, label, notes);
  talk.hasBuilder ||= purpose.kind === "build";
  // Of work that the user wrote, they must hear what was changed in it.
  const isCorrection = purpose.kind === "repair" || purpose.kind === "fix";
  const isAsked = purpose.kind === "fix" && purpose.findings.some(isUsers);
  if (purpose.kind === "build" || isAsked || (isCorrection && !talk.hasBuilder)) {
    talk.accounts = withNew(talk.accounts, label, [account]);
  }
}

function hearWorker(state: TaskState, call: CallStart, { reply }: CallEnd): void {
  const { conversation: talk, reviews, adjustments } = state;
  const { label: by, purpose, before, content } = call;
  const isTrial = purpose.kind === "build" && adjustments.buildsAreTrials;
  keepStatements(talk, isTrial ? { ...call, purpose: { kind: "free" } } : call, reply);
  const rebuild = purpose.kind === "build" && talk.rebuild;
  const isAsked = rebuild ||
    (purpose.kind === "fix" && (purpose.findings.some(isUsers) || reviews.decision?.then === "fix"));
  if (isAsked) {
    talk.askedEdits = [...talk.askedEdits.slice(1 - MAX_ASKED_EDITS), { from: before!.tree, to: null }];
  }
  // An experiment that finds nothing to try, and a conflict that needs no edit, have rules of their own.
  if (!isTrial && purpose.kind !== "free" && purpose.kind !== "resolve") talk.idleCalls++;
  const { blocked } = readReply(reply);
  talk.isAhead = false;
  talk.blocked = blocked
    ? { by, text: blocked, how: "said" }
    : talk.idleCalls >= MAX_IDLE_CALLS
    ? { by, text: reply, how: "idle" }
    : null;
  if (!rebuild || blocked) return;
  talk.rebuild = null;
  if (!rebuild.mayBeDone) state.unheeded = { content, reply };
}

/** Whether the last call was one that the user asked for. */
export const wasAsked = ({ askedEdits }: Conversation): boolean => askedEdits.at(-1)?.to === null;

function wordsIn(event: TaskEvent): string | null {
  if (event.type === "decided") return event.decision.text;
  return event.type === "feedback" || event.type === "noted" || event.type === "revision-asked"
    ? event.text
    : null;
}

function takeUp(state: TaskState): void {
  const { conversation: talk, reviews } = state;
  if (talk.revision!.rebuilds) {
    Object.assign(state, { implemented: false, unheeded: null });
    talk.rebuild = { mayBeDone: talk.isAhead };
    dropReviewersFindings(reviews);
  } else if (talk.isAhead) {
    // Only a check stood in the worker's way.
    state.implemented = true;
    talk.rebuild = null;
    reviews.open = reviews.open.filter((id) => !id.startsWith("U"));
  }
  talk.revision = null;
}

function takeBack(state: TaskState): void {
  const { conversation: talk, reviews } = state;
  const words = state.said.splice(talk.revision?.from ?? state.said.length);
  for (const finding of reviews.findings.filter(({ id, detail }) => isUsers(id) && words.includes(detail))) {
    finding.dismissed = true;
    finding.history.push("The user took this back.");
    reviews.open = reviews.open.filter((id) => id !== finding.id);
  }
  Object.assign(talk, { revision: null, askedEdits: [] });
  state.unheeded = null;
}

export function updateConversation(state: TaskState, event: TaskEvent): void {
  const { conversation: talk, openCall } = state;
  const words = wordsIn(event);
  if (words !== null) state.said.push(words);
  if (FRESH_STARTS.has(event.type)) startAfresh(talk);
  const asksForChange = words !== null && (event.type !== "decided" || event.decision.then === "fix");
  if (asksForChange) {
    talk.unplanned ??= { from: state.said.length - 1, excused: state.implemented ? talk.failing : [] };
  }
  switch (event.type) {
    case "revision-asked":
      talk.isRevisionDue = true;
      Object.assign(state, { finishedAt: null, landing: null, unheeded: null });
      break;
    case "drafted":
      if (!state.draft) Object.assign(talk, { unplanned: null, revision: null });
      break;
    case "revised": {
      const { packet, ledger, approach, changes, rebuilds } = event.revision;
      // A revision of a revision still owes the first one's work.
      const from = talk.revision?.from ?? talk.unplanned?.from ?? state.said.length;
      const revision = { ...event.revision, from, rebuilds: rebuilds || talk.revision?.rebuilds === true };
      const isSettled = changes.length === 0 && !talk.revision;
      Object.assign(talk, { isRevisionDue: false, unplanned: null, revision });
      state.draft = { packet, ledger, approach: approach ?? state.draft?.approach, written: false };
      if (isSettled) takeUp(state);
      break;
    }
    case "checks-upheld":
      talk.unplanned = null;
      break;
    case "revision-dropped":
      takeBack(state);
      break;
    case "accepted":
      // A task from another clone, or one made by hand, has the user's words in its packet alone.
      if (state.request === null || (state.pushed !== null && !state.accepted)) {
        state.said = unique([...event.acceptance.said ?? [], ...state.said]);
      }
      if (talk.revision) takeUp(state);
      break;
    case "gate-ran":
      talk.failing = talk.failing.filter((gate) => gate !== event.gate);
      if (event.outcome !== "passed" && state.started) talk.failing.push(event.gate);
      break;
    case "probed":
      if (state.control.unreadNotes.length === 0) talk.unplanned = null;
      talk.isAhead = false;
      break;
    case "based":
      talk.askedEdits = [];
      break;
    case "call-started":
      for (const edit of talk.askedEdits) edit.to ??= event.call.before?.tree ?? null;
      break;
    case "call-finished":
      if (openCall?.before && !event.end.failure) hearWorker(state, openCall, event.end);
      break;
    case "edited":
      talk.idleCalls = 0;
      if (talk.blocked?.how === "idle") talk.blocked = null;
      talk.isAhead = talk.blocked !== null || wasAsked(talk);
      break;
    case "request-undone":
      talk.blocked = { by: state.lastCall!.label, text: state.lastCall!.reply, how: "undid" };
      break;
    case "in-lane": {
      const call = state.lanes?.byId.get(event.lane)?.own.openCall;
      const { event: inner } = event;
      if (inner.type === "call-finished" && call?.before && !inner.end.failure) {
        keepStatements(talk, call, inner.end.reply);
      }
    }
  }
}
