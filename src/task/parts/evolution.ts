import type { Code } from "../../platform/codes.ts";
import type { Recorded } from "../../platform/store.ts";
import type { Acceptance, TaskEvent } from "../events.ts";
import type { Evaluation, Proposal, SpecFiles, Wonder } from "./evolution_events.ts";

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

interface Host {
  evolution?: EvolutionState;
  accepted: Acceptance | null;
  implemented: boolean;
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

export function updateEvolution(state: Host, event: Recorded<TaskEvent>): void {
  if (event.type === "evolving") {
    state.evolution = {
      ...{ generations: [newGeneration(1, null)], declined: [], best: null, atStake: null },
      ...{ proposal: null, unwritten: null, askedAt: 0, ended: null },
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
      break;
    case "rolled-back":
      present.rolledBackTo = evolution.best!.number;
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
