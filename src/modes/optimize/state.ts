import reviewNote from "../../../templates/briefs/review-experiments.md" with { type: "text" };
import type { Recorded } from "../../platform/store.ts";
import { fill } from "../../platform/text.ts";
import type { TaskEvent } from "../../task/events.ts";
import { covers, widen } from "../../task/scope.ts";
import type { TaskState } from "../../task/state.ts";

/**
 * The measuring command's files, which no worker of an `--optimize` task may change. A folder that it names is
 * one of them, unless the scope lies in there: then it is what is being measured.
 */
export function frozenPaths({ experiments, scope }: Pick<TaskState, "experiments" | "scope">): string[] {
  if (!experiments?.base) return [];
  const { files, folders } = experiments.base.instrument;
  const apart = folders.filter((folder) => !scope.some((path) => covers([folder], path)));
  return widen(experiments.aim.protect, [...files, ...apart]);
}

/** What `--optimize` was given. No file holds it, so no worker can change it. */
export interface Aim {
  command: string;
  better: "lower" | "higher";
  repeats: number;
  tries: number;
  /** The user's file with directions, which is read anew for each attempt. */
  direction: string | null;
  protect: string[];
}

/** What the measuring command names in the repository. */
export interface Instrument {
  files: string[];
  folders: string[];
}

/** Runs of the files as they were and as they are, made in turns. */
export interface Comparison {
  before: number[];
  after: number[];
}

export type Fate =
  | "kept"
  | "noise"
  | "worse"
  | "failed a gate"
  | "broke the rules"
  | "not measurable"
  | "no change"
  | "broke off"
  | "edited by hand";

export interface Attempt {
  idea: string;
  fate: Fate;
  why: string;
  comparison: Comparison | null;
}

export type ExperimentsEvent =
  | { type: "aimed"; aim: Aim }
  | { type: "tries-set"; tries: number }
  | { type: "measured"; ms: number }
  /** `shape` is the line that held the number, without it. */
  | { type: "base-measured"; values: number[]; shape: string; instrument: Instrument }
  /** `best` is what the worktree holds after the verdict. */
  | { type: "attempted"; attempt: Attempt; best?: { head: string; tree: string } }
  /** The engine was not to be had, so this was no attempt. */
  | { type: "attempt-withdrawn" }
  | { type: "best-restored" }
  | { type: "experiments-ended"; why: string }
  /** The finished work against the base. `subject` names both. */
  | { type: "result-measured"; subject: string; comparison: Comparison; isGain: boolean }
  | { type: "ignored-cleared" }
  | { type: "result-kept" };

/** An attempt that has no verdict yet. Between attempts the worktree holds the best files, so `from` is those. */
interface OpenAttempt {
  from: string;
  reply: string | null;
  editedByHand: boolean;
}

export interface ExperimentsState {
  aim: Aim;
  base: { values: number[]; shape: string; instrument: Instrument } | null;
  attempts: Attempt[];
  /** How many of the attempts were made before the user last asked for more. */
  askedAt: number;
  trial: OpenAttempt | null;
  /** The best files, for as long as no commit holds them. */
  held?: { head: string; tree: string; isLost: boolean };
  /** When a worker began whose ignored files have not been cleared away yet. */
  workedSince?: number;
  ended: string | null;
  result: { subject: string; comparison: Comparison; isGain: boolean; kept: boolean } | null;
}

export function updateExperiments(state: TaskState, event: Recorded<TaskEvent>): void {
  if (event.type === "aimed") {
    const nothingYet = { base: null, attempts: [], askedAt: 0, trial: null, ended: null, result: null };
    state.experiments = { aim: event.aim, ...nothingYet };
    Object.assign(state.adjustments, { gatesOnlyGuard: true, buildsAreTrials: true });
    state.adjustments.forReviewer = fill(reviewNote, { command: event.aim.command });
  }
  const { experiments } = state;
  if (!experiments) return;
  const { trial, attempts } = experiments;
  switch (event.type) {
    case "tries-set":
      experiments.aim.tries = event.tries;
      if (event.tries > attempts.length) {
        Object.assign(experiments, { ended: null, askedAt: attempts.length });
      }
      break;
    case "measured":
      state.workedMs += event.ms;
      break;
    case "base-measured":
      experiments.base = { values: event.values, shape: event.shape, instrument: event.instrument };
      break;
    case "ignored-cleared":
      experiments.workedSince = undefined;
      break;
    case "call-started":
      if (event.call.before) experiments.workedSince ??= event.at;
      if (event.call.purpose.kind === "build" && event.call.before && !experiments.ended) {
        experiments.trial ??= { from: event.call.before.tree, reply: null, editedByHand: false };
      }
      break;
    case "call-finished":
      if (trial && !event.end.failure) trial.reply = event.end.reply;
      break;
    case "adopted":
      if (trial) trial.editedByHand = true;
      break;
    case "worktree-lost":
      if (experiments.held) experiments.held.isLost = true;
      experiments.trial = null;
      break;
    case "best-restored":
      experiments.held!.isLost = false;
      state.implemented ||= experiments.ended !== null;
      break;
    case "committed":
    case "based":
      experiments.held = undefined;
      break;
    case "attempt-withdrawn":
      experiments.trial = null;
      break;
    case "attempted":
      attempts.push(event.attempt);
      if (event.best) experiments.held = { ...event.best, isLost: false };
      experiments.trial = null;
      break;
    case "experiments-ended":
      experiments.ended = event.why;
      state.implemented = true;
      break;
    case "result-measured":
      experiments.result = {
        subject: event.subject,
        comparison: event.comparison,
        isGain: event.isGain,
        kept: false,
      };
      break;
    case "result-kept":
      experiments.result!.kept = true;
      break;
  }
  state.adjustments.isOnTrial = experiments.trial !== null;
  if (event.type === "base-measured" || event.type === "scoped") {
    const scope = event.type === "scoped" ? event.scope : state.scope;
    state.adjustments.frozen = {
      paths: frozenPaths({ experiments, scope }),
      what: "The measuring command's files",
    };
  }
}
