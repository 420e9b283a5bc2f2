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
  | { type: "result-kept" };
