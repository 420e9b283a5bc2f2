// What the user has asked for since the plan, and what the workers have said back.
import { unique } from "../platform/text.ts";
import type { CallEnd, CallStart, PlanStep, Purpose, TaskEvent } from "./events.ts";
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
  /** The user takes back their words since the plan. */
  | { type: "revision-dropped" }
  | { type: "request-undone" };

/** A worker's own words, which prove nothing. */
export interface Statement {
  /** The call, with its engine: `build (claude)`. */
  by: string;
  text: string;
}

export interface Conversation {
  /** How many of `said` the last plan knew. */
  planned: number;
  isRevisionDue: boolean;
  revision: Revision | null;
  /** The user has asked for a change that no check knows of. `excused` are the gates that failed before that. */
  unplanned: { excused: string[] } | null;
  failing: string[];
  /** The files before the last change that the user asked for. No other call may bring them back. */
  beforeRequest: string | null;
  /** The next build is one that the user asked for. */
  isRebuild: boolean;
  blocked: (Statement & { how: "said" | "idle" | "undid" }) | null;
  /** The last calls in a row that changed no file. */
  idleCalls: number;
  notes: Statement[];
  accounts: Statement[];
  hasBuilder: boolean;
}

export const noConversation = (): Conversation => ({
  planned: 0,
  isRevisionDue: false,
  revision: null,
  unplanned: null,
  failing: [],
  beforeRequest: null,
  isRebuild: false,
  blocked: null,
  idleCalls: 0,
  notes: [],
  accounts: [],
  hasBuilder: false,
});

const MAX_IDLE_CALLS = 2;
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

function hearWorker(
  { conversation: talk, reviews, adjustments }: TaskState,
  call: CallStart,
  { reply }: CallEnd,
): void {
  const { label: by, purpose, before } = call;
  const isTrial = purpose.kind === "build" && adjustments.buildsAreTrials;
  keepStatements(talk, isTrial ? { ...call, purpose: { kind: "free" } } : call, reply);
  const isAsked = purpose.kind === "fix"
    ? purpose.findings.some(isUsers) || reviews.decision?.then === "fix"
    : purpose.kind === "build" && talk.isRebuild;
  if (isAsked) talk.beforeRequest = before!.tree;
  // An experiment that finds nothing to try, and a conflict that needs no edit, have rules of their own.
  if (!isTrial && purpose.kind !== "free" && purpose.kind !== "resolve") talk.idleCalls++;
  const { blocked } = readReply(reply);
  talk.blocked = blocked
    ? { by, text: blocked, how: "said" }
    : talk.idleCalls >= MAX_IDLE_CALLS
    ? { by, text: reply, how: "idle" }
    : null;
  if (purpose.kind === "build" && !blocked) talk.isRebuild = false;
}

/** A blocked worker who has edited files may have done all that it could. The gates and the review will tell. */
function takeAsDone(state: TaskState, purpose: Purpose): void {
  const { conversation: talk, reviews } = state;
  if (purpose.kind === "build") {
    state.implemented = true;
    talk.isRebuild = false;
  }
  if (purpose.kind === "fix") {
    reviews.open = reviews.open.filter((id) => !id.startsWith("U") || !purpose.findings.includes(id));
  }
}

function wordsIn(event: TaskEvent): string | null {
  if (event.type === "decided") return event.decision.text;
  return event.type === "feedback" || event.type === "noted" || event.type === "revision-asked"
    ? event.text
    : null;
}

function takeUp(state: TaskState): void {
  const { conversation: talk } = state;
  if (talk.revision?.rebuilds) {
    Object.assign(state, { implemented: false, unheeded: null });
    talk.isRebuild = true;
    dropReviewersFindings(state.reviews);
  }
  Object.assign(talk, { revision: null, planned: state.said.length });
}

export function updateConversation(state: TaskState, event: TaskEvent): void {
  const { conversation: talk, openCall } = state;
  const words = wordsIn(event);
  if (words !== null) state.said.push(words);
  if (FRESH_STARTS.has(event.type)) startAfresh(talk);
  const asksForChange = words !== null && (event.type !== "decided" || event.decision.then === "fix");
  if (asksForChange) talk.unplanned ??= { excused: state.implemented ? talk.failing : [] };
  switch (event.type) {
    case "revision-asked":
      talk.isRevisionDue = true;
      Object.assign(state, { finishedAt: null, landing: null, unheeded: null });
      break;
    case "drafted":
      if (!state.draft) Object.assign(talk, { unplanned: null, revision: null, planned: state.said.length });
      break;
    case "revised": {
      const { packet, ledger, approach, changes, rebuilds } = event.revision;
      // A revision of a revision still owes the first one's work.
      const revision = { ...event.revision, rebuilds: rebuilds || talk.revision?.rebuilds === true };
      const isSettled = changes.length === 0 && !talk.revision;
      Object.assign(talk, { isRevisionDue: false, unplanned: null, revision });
      state.draft = { packet, ledger, approach: approach ?? state.draft?.approach, written: false };
      if (isSettled) takeUp(state);
      break;
    }
    case "checks-upheld":
      Object.assign(talk, { unplanned: null, planned: state.said.length });
      break;
    case "revision-dropped":
      state.said.length = Math.max(talk.planned, state.said.length - 1);
      Object.assign(talk, { revision: null, beforeRequest: null });
      break;
    case "accepted":
      // A task from another clone, or one made by hand, has the user's words in its packet alone.
      if (state.request === null) state.said = unique([...event.acceptance.said ?? [], ...state.said]);
      if (talk.revision) takeUp(state);
      break;
    case "gate-ran":
      talk.failing = talk.failing.filter((gate) => gate !== event.gate);
      if (event.outcome !== "passed" && state.started) talk.failing.push(event.gate);
      break;
    case "probed":
      if (state.control.unreadNotes.length === 0) talk.unplanned = null;
      break;
    case "based":
      talk.beforeRequest = null;
      break;
    case "call-finished":
      if (openCall?.before && !event.end.failure) hearWorker(state, openCall, event.end);
      break;
    case "edited":
      talk.idleCalls = 0;
      if (talk.blocked?.how === "idle") talk.blocked = null;
      if (talk.blocked && state.lastCall) takeAsDone(state, state.lastCall.purpose);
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
