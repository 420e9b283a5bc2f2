export const LAUNCHERS = ["process", "tmux", "orca"] as const;
export type Launcher = typeof LAUNCHERS[number];

/** One worker's part of a plan. */
export interface TeamStep {
  id: string;
  instructions: string;
  /** Empty for a step that only reads. */
  scope: string[];
  after: string[];
  /** The planner's choice among `[team] engines`. */
  engine: string | null;
}

/** Why a step cannot go on without the user. */
export interface Snag {
  kind: "failed" | "setup" | "strays" | "protected" | "conflict" | "submodule";
  details: string[];
}

/** Where a merge stopped: the files, and the tree as git left it. */
export interface Conflict {
  paths: string[];
  tree: string;
}

export type TeamEvent =
  | { type: "teamed"; size: number; launcher: Launcher }
  | { type: "step-started"; step: string; start: string }
  | { type: "step-snagged"; step: string; snag: Snag }
  /** The user's answer to a snag. With `text`, the worker is called again. */
  | { type: "step-freed"; step: string; text?: string; widened?: string[] }
  | { type: "step-skipped"; step: string; reason: string }
  /** `work` is a commit of the step's changes, and `onto` one of the task's files, which have moved under them. */
  | { type: "step-merging"; step: string; work: string; onto: string }
  | { type: "step-merged"; step: string; conflict: Conflict | null }
  | { type: "step-resolved"; step: string }
  /** `tree` is the step's own, and `reply` what its worker said or found. */
  | { type: "step-joined"; step: string; tree: string; paths: string[]; reply: string }
  /** The task's worktree holds this tree, with all steps that have joined. */
  | { type: "steps-held"; tree: string }
  | { type: "team-done" };
