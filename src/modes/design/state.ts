import type { Recorded } from "../../platform/store.ts";
import type { TaskEvent } from "../../task/events.ts";
import type { TaskState } from "../../task/state.ts";
import { isClear } from "./ambiguity.ts";
import { assumptionLine, decisionLines, designLines, openQuestions, saidOn } from "./decisions.ts";

export type Dimension = "goal" | "constraints" | "success" | "context";
export type Clarity = Record<Dimension, number>;

/** oah's reading of the clarity that one plan states. */
export interface Score {
  clarity: Clarity;
  project: "new" | "existing";
  ambiguity: number;
  /** The dimensions that are below their floors. */
  weak: Dimension[];
}

export interface PlannersQuestion {
  question: string;
  why: string;
  recommended: string;
}

/** `take` is the recommendation on the user's word, and `assumed` the same on nobody's. */
export type DesignReply =
  | { kind: "say"; text: string }
  | { kind: "take" | "assumed" | "unknown" | "later" | "na" };

export type DesignEvent =
  /** The user asked for the conversation itself. */
  | { type: "design-begun" }
  /** `plan` is the planner's whole answer as JSON, which is drafted if nothing changes it. */
  | { type: "design-scored"; score: Score; plan: string; questions: PlannersQuestion[] }
  | { type: "design-answered"; number: number; question: string; reply: DesignReply }
  /** `--yes` takes the recommendation of each question that is due. */
  | { type: "design-assumed" }
  /** Words that are about no single question. */
  | { type: "design-clarified"; text: string }
  | { type: "design-reopened"; numbers: number[] }
  | { type: "design-overridden"; reason: string };

export interface DesignQuestion extends PlannersQuestion {
  /** From 1, in the order in which they first came. */
  number: number;
  /** It stays in force while the question is put again. */
  reply: DesignReply | null;
  /** What the user had said before they went back and changed it. */
  replaced: string[];
  isDue: boolean;
}

export interface DesignState {
  /** It began with `oah design`, so questions are asked however clear the first plan is. */
  isWanted: boolean;
  /** The finished design waits for the word to build it. */
  holds: boolean;
  scores: Score[];
  plan: string | null;
  /** In the order in which they are put. */
  questions: DesignQuestion[];
  lastNumber: number;
  clarifications: string[];
  /** What the last plan has not seen: answers that it had assumed, or some that may change it. */
  news: "none" | "expected" | "changes";
  /** `--yes` has taken recommendations, which it does once. */
  hasAssumed: boolean;
  /** The user has asked to see questions, so `--yes` leaves these to them. */
  isAttended: boolean;
  override: { reason: string } | null;
}

const noDesign = (): DesignState => ({
  isWanted: false,
  holds: false,
  scores: [],
  plan: null,
  questions: [],
  lastNumber: 0,
  clarifications: [],
  news: "none",
  hasAssumed: false,
  isAttended: false,
  override: null,
});

/** What was put off comes back after the new questions, for as long as the plan stays ambiguous. */
function startRound(design: DesignState, score: Score, asked: PlannersQuestion[]): void {
  const answered = design.questions.filter(({ reply }) => reply).map((each) => ({ ...each, isDue: false }));
  const putOff = isClear(score) ? [] : answered.filter(({ reply }) => reply!.kind === "later");
  // Those that come with a clear plan are assumptions, unless the user has come to be asked.
  const isDue = !isClear(score) || (design.isWanted && design.scores.length === 0);
  design.questions = [
    ...answered.filter((each) => !putOff.includes(each)),
    ...asked.map((each) => ({ ...each, number: ++design.lastNumber, reply: null, replaced: [], isDue })),
    ...putOff.map((each) => ({ ...each, isDue: true })),
  ];
  design.scores.push(score);
  Object.assign(design, { news: "none", isAttended: false });
}

const departs = (reply: DesignReply | null): boolean => reply?.kind === "say" || reply?.kind === "na";
const isRuling = (reply: DesignReply | null): boolean => departs(reply) || reply?.kind === "take";

function answer(design: DesignState, question: DesignQuestion, reply: DesignReply): void {
  const before = question.reply;
  question.isDue = false;
  if (JSON.stringify(before) === JSON.stringify(reply)) return;
  // Neither putting a question off nor `--yes` takes back an answer.
  if (before && before.kind !== "later" && (reply.kind === "later" || reply.kind === "assumed")) return;
  if (before?.kind === "say") question.replaced.push(before.text);
  question.reply = reply;
  if (departs(reply) || departs(before)) design.news = "changes";
  else if (reply.kind !== "later" && design.news === "none") design.news = "expected";
}

/** A draft, and the word to build in spite of doubts, were for the conversation as it stood. */
function reopen(state: TaskState, design: DesignState): void {
  state.draft = null;
  design.override = null;
}

/** An answer that the user took back must not bind anybody. */
function replaceSaid(state: TaskState, before: string | null, now: string | null): void {
  if (before === now) return;
  state.said = [...state.said.filter((each) => each !== before), ...now === null ? [] : [now]];
}

export function updateDesign(state: TaskState, event: Recorded<TaskEvent>): void {
  // A later `--yes` says to go on and build. That of `oah design` itself comes before the design.
  if (event.type === "trusted" && state.design) state.design.holds = false;
  // A team needs a plan in steps. This fold comes before the team's, so it sees whether the team is new.
  if (event.type === "teamed" && !state.team && state.design?.plan) {
    state.design.news = "changes";
    state.draft = null;
  }
  if (!event.type.startsWith("design-")) return;
  const design = state.design ??= noDesign();
  switch (event.type) {
    case "design-begun":
      design.isWanted = design.holds = true;
      break;
    case "design-scored":
      design.plan = event.plan;
      startRound(design, event.score, event.questions);
      break;
    case "design-answered": {
      const question = design.questions.find(({ number }) => number === event.number)!;
      const before = saidOn(question);
      answer(design, question, event.reply);
      replaceSaid(state, before, saidOn(question));
      break;
    }
    case "design-assumed":
      design.hasAssumed = true;
      for (const question of design.questions.filter(({ isDue }) => isDue)) {
        answer(design, question, { kind: "assumed" });
      }
      break;
    case "design-clarified":
      design.clarifications.push(event.text);
      state.said.push(event.text);
      design.news = "changes";
      // These words may answer any open question, so the planner says which of them are left.
      for (const question of design.questions) {
        question.isDue = false;
        if (!isRuling(question.reply)) question.reply = null;
      }
      reopen(state, design);
      break;
    case "design-reopened":
      for (const question of design.questions) question.isDue ||= event.numbers.includes(question.number);
      design.isAttended = true;
      reopen(state, design);
      break;
    case "design-overridden":
      design.override = { reason: event.reason };
      if (event.reason) state.said.push(`[On going ahead with questions still open] ${event.reason}`);
      break;
  }
  state.record.conversation = {
    course: designLines(design),
    decided: decisionLines(design),
    assumed: openQuestions(design).map(assumptionLine),
    hasRuling: decisionLines(design).length > 0 || Boolean(design.override),
  };
}
