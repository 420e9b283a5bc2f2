// What the probes have shown of a task's commit, and what the user has said to that.

/** One of the task's gates, run on the old code with the change's tests. */
export interface NewTestsRun {
  gate: string;
  /**
   * `missing`: it fails, but only for want of a file, module or name, so the mutants decide.
   * `guards`: the task was only to work on tests, and the old code has no fault for them to show.
   */
  verdict: "fails" | "missing" | "passes" | "guards" | "flaky" | "unrunnable";
  why: string;
  output: string;
}

/** A gate that did not pass on the new code with the base's tests. */
export interface OldTestsRun {
  ref: string;
  couldRun: boolean;
  why: string;
  output: string;
  /** The tests' names, where the output has them. */
  failures: string[];
}

export interface Probes {
  /** The base, the content and the gates that this is about. */
  subject: string;
  base: string;
  content: string;
  /** The commit that has the old code. */
  from: string;
  /** The changed files that were taken for tests, or that hold some. */
  tests: string[];
  newTests: NewTestsRun[];
  /** `files` were put back as the base has them. `key` stays the same for as long as the same tests fail. */
  oldTests: { files: string[]; failed: OldTestsRun[]; key: string };
  /** By gate, for those that need not fail: what it showed on the old code. */
  before?: Record<string, { outcome: string; output: string }>;
  removed: string[];
  skipped: string[];
}

export interface Survivor {
  path: string;
  line: number;
  what: string;
}

export interface Mutation {
  subject: string;
  noticed: number;
  unnoticed: Survivor[];
  /** Those that there was no time for. */
  untried: number;
}

export const SHOWN = ["proven", "behaviour kept", "attested", "not shown"] as const;

export interface ConditionProof {
  id: string;
  text: string;
  shown: typeof SHOWN[number];
  why: string;
}

/** All that a reader is told of the proof. It is kept at a finish, for when the worktree is gone. */
export interface ProofSummary {
  conditions: ConditionProof[];
  removed_tests: string[];
  skipped_tests: string[];
  /** The base's tests that fail on the change, though the plan did not say that they would. */
  broken_tests: string[];
  mutants: Omit<Mutation, "subject"> | null;
}

export type ProofEvent =
  | { type: "probed"; probes: Probes }
  | { type: "mutated"; mutation: Mutation }
  /** The user lets these gates stand, though they were not seen to fail without the change. */
  | { type: "hollow-excused"; gates: string[]; how: "waived" | "attested"; text: string }
  | { type: "fix-named"; path: string }
  | { type: "test-changes-kept"; key: string };

export interface ProofState {
  /** Oldest first. Files that come back to an earlier content have its proof again. */
  probes: Probes[];
  mutations: Mutation[];
  excused: Record<string, { how: "waived" | "attested"; text: string }>;
  /** Files that look like tests, and that the user says are the change itself. */
  fix: string[];
  keptTestChanges: string[];
  /** A worker has been asked for tests that notice the change. */
  isSharpened: boolean;
}

export const noProof = (): ProofState => (
  { probes: [], mutations: [], excused: {}, fix: [], keptTestChanges: [], isSharpened: false }
);

export const SHARPEN = "sharpen";
