// What to do about a command that failed in `init`'s trial.
import type { RedCause } from "../gates/red_cause.ts";

/** One run of a set-up command or of a standing gate. */
export interface Tried {
  kind: "setup" | "test" | "check";
  command: string;
  ms: number;
  /** Null if it passed. */
  failure: Failure | null;
}

export interface Failure extends RedCause {
  why: string;
  /** Nothing of the project was looked at: a program or a package is missing, or it found no test. */
  isIdle: boolean;
  /** Its failing tests can be told from any others. */
  canBeKnown: boolean;
  /** `init` chose it, and nobody has committed it yet. */
  isLearnt: boolean;
}

export type Red = Tried & { failure: Failure };

export type Way =
  | { do: "keep" | "drop" | "again" | "known" }
  | { do: "change" | "set-up"; command: string };

/** A red one, with what oah would do about it. */
export interface Choice {
  red: Red;
  usual: "keep" | "drop";
}

/**
 * The way that lets a first task start, unless that would leave the project without its tests or take away what a
 * person chose. `gates` are the latest runs of all gates.
 */
export function usualWay(red: Red, gates: Tried[]): Choice["usual"] {
  const { kind, failure: { isIdle, isLearnt } } = red;
  const suites = gates.filter(({ kind }) => kind === "test");
  const someSuiteRan = suites.some(({ failure }) => !failure?.isIdle);
  if (!isLearnt || kind === "setup") return "keep";
  if (kind === "test") return isIdle && (someSuiteRan || red.failure.why === NO_TEST) ? "drop" : "keep";
  // No task can start until the tests' tools are installed, and this check's will come with them.
  return isIdle && !someSuiteRan && suites.some(({ failure }) => failure!.why !== NO_TEST) ? "keep" : "drop";
}

export const NO_TEST = "it ran no test";
