import type { Code } from "../../platform/codes.ts";
import type { Recorded } from "../../platform/store.ts";
import type { Addition } from "../../task/additions.ts";
import { startAfresh } from "../../task/conversation.ts";
import type { TaskEvent } from "../../task/events.ts";
import { dropReviewersFindings, releaseRepros } from "../../task/review_state.ts";
import type { TaskState } from "../../task/state.ts";

export interface AddedGate {
  id: string;
  title: string;
  check: string;
  expect: string | null;
  covers: string[];
  kind?: "keeps";
}

/** How one spec differs from the one before. It has no way to say that a condition or a gate goes. */
export interface Growth {
  added: Addition[];
  /** Assumptions only. */
  withdrawn: Addition[];
  gates: AddedGate[];
  paths: string[];
}

/** The next spec, as a reflection gave it. */
export interface Proposal extends Growth {
  summary: string;
  /** To the spec before it, from 0 to 1. */
  similarity: number;
  /** The earlier generation whose spec this one goes back to. */
  returnsTo: number | null;
  /** The ids of the gates whose commands have no approval. */
  unapproved: string[];
}

/** Where a generation's work came to rest: approved, or as far as corrections could take it. */
export interface Evaluation {
  approved: boolean;
  content: string;
  tree: string;
  /** The digests of the gates that are met. */
  met: string[];
  /** Why it is not approved. */
  shortfalls: string[];
  /** The gates and conditions that the best generation met, and this one does not. */
  lost: string[];
  /** The spec's parts, for measuring similarity; and what of it evolution had added. */
  parts: string[];
  additions: Addition[];
}

interface Wonder {
  assumptions: string[];
  questions: { question: string; why: string }[];
  /** Most of the questions were asked in earlier generations. */
  repeats: boolean;
}

/** The files that say what the task is. */
export interface SpecFiles {
  packet: string;
  ledger: string;
}

export type EvolutionEvent =
  | { type: "evolving"; maxGenerations: number; approvesChecks: boolean }
  | { type: "evaluated"; evaluation: Evaluation }
  | { type: "wondered"; wonder: Wonder }
  | { type: "reflected"; proposal: Proposal }
  | { type: "proposal-declined"; why: string }
  | { type: "generation-began"; files: SpecFiles }
  | { type: "rolled-back"; files: SpecFiles }
  | { type: "spec-written" }
  | { type: "evolution-extended"; maxGenerations: number }
  /** `stop` is where the user ended it. */
  | { type: "evolution-ended"; how: "converged" | "settled"; stop?: Code };

export interface Generation {
  /** From 1, which is the spec that the user accepted. */
  number: number;
  proposal: Proposal | null;
  evaluation: Evaluation | null;
  /** The generation that it was rolled back to. */
  rolledBackTo: number | null;
  wonder: Wonder | null;
}

export interface EvolutionState {
  maxGenerations: number;
  /** The user has let new check commands run unasked. */
  approvesChecks: boolean;
  generations: Generation[];
  best: { number: number; evaluation: Evaluation } | null;
  /** What going back to the best generation would undo, besides the workers' own work. */
  atStake: string | null;
  proposal: Proposal | null;
  /** The proposals that the user turned down, with the reason. */
  declined: { proposal: Proposal; why: string }[];
  /** A spec that is on record, and not yet in the files. */
  unwritten: SpecFiles | null;
  /** How many generations there were when the user last said to go on. */
  askedAt: number;
  ended: { how: "converged" | "settled"; stop?: Code } | null;
}

const AT_STAKE: Partial<Record<TaskEvent["type"], string>> = {
  adopted: "your own edits",
  kept: "changes that you chose to keep",
  feedback: "a correction that you asked for",
  decided: "a ruling of yours",
  objected: "a correction for the pull request",
  based: "the move to a newer base",
};

const newGeneration = (number: number, proposal: Proposal | null): Generation => (
  { number, proposal, evaluation: null, rolledBackTo: null, wonder: null }
);

export const presentOf = ({ generations }: EvolutionState): Generation => generations.at(-1)!;

/** Of two approved generations the later is the better, since its spec holds the other's. */
function outdoes(now: Evaluation, best: Evaluation | undefined): boolean {
  if (!best) return true;
  return now.lost.length === 0 && (now.approved || (!best.approved && now.met.length > best.met.length));
}

export function updateEvolution(state: TaskState, event: Recorded<TaskEvent>): void {
  if (event.type === "evolving") {
    state.evolution = {
      generations: [newGeneration(1, null)],
      declined: [],
      best: null,
      atStake: null,
      proposal: null,
      unwritten: null,
      askedAt: 0,
      ended: null,
      ...state.evolution,
      maxGenerations: event.maxGenerations,
      approvesChecks: event.approvesChecks,
    };
  }
  const { evolution } = state;
  if (!evolution) return;
  const present = presentOf(evolution);
  evolution.atStake = AT_STAKE[event.type] ?? evolution.atStake;
  switch (event.type) {
    case "accepted":
      if (!evolution.unwritten && event.acceptance.intent !== state.accepted?.intent) {
        Object.assign(evolution, { atStake: "your change to the intent", proposal: null });
      }
      break;
    case "evaluated":
      present.evaluation = event.evaluation;
      if (outdoes(event.evaluation, evolution.best?.evaluation)) {
        evolution.best = { number: present.number, evaluation: event.evaluation };
        evolution.atStake = null;
      }
      break;
    case "wondered":
      present.wonder = event.wonder;
      break;
    case "reflected":
      evolution.proposal = event.proposal;
      break;
    case "proposal-declined":
      evolution.declined.push({ proposal: evolution.proposal!, why: event.why });
      evolution.proposal = null;
      break;
    case "generation-began":
      evolution.generations.push(newGeneration(present.number + 1, evolution.proposal));
      Object.assign(evolution, { proposal: null, unwritten: event.files });
      state.implemented = false;
      startAfresh(state.conversation);
      dropReviewersFindings(state.reviews);
      break;
    case "rolled-back":
      present.rolledBackTo = evolution.best!.number;
      dropReviewersFindings(state.reviews);
      releaseRepros(state.reviews, () => true);
      startAfresh(state.conversation);
      state.conversation.askedEdits = [];
      Object.assign(evolution, { proposal: null, unwritten: event.files });
      break;
    case "spec-written":
      evolution.unwritten = null;
      break;
    case "evolution-extended":
      Object.assign(evolution, { maxGenerations: event.maxGenerations, askedAt: present.number });
      break;
    case "evolution-ended":
      evolution.ended = { how: event.how, stop: event.stop };
      break;
    case "finished":
      // `oah finish` takes the work as it is.
      evolution.ended ??= { how: "settled" };
      break;
  }
}
