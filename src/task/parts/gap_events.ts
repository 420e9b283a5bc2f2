/** What the gap's check did on the old files with only the task's tests added, and then with the fix too. */
export interface Trial {
  /** The base, content and check that this is about. */
  subject: string;
  /** The files and the check of the run without the fix. While they stay, so does the verdict. */
  tried: string;
  /**
   * `passes`: it needs no fix. `doubtful`: it fails, but perhaps only for want of a test to run.
   * `broken`: in a fresh worktree it fails with the fix too.
   */
  verdict: "shown" | "passes" | "doubtful" | "broken";
  why: string;
  output: string;
  /** The changed files that were taken for tests. */
  tests: string[];
}

/** The gap's entry in the worktree's standing gates. */
export interface Enshrined {
  gate: string;
  entry: string;
  /** Of the whole file. */
  blob: string | null;
  /** The file differs from the base's in nothing else. */
  alone: boolean;
}

export type GapEvent =
  | { type: "gap-opened"; text: string; wanted: { check: string; expect: string } | null }
  | { type: "gap-check-set" }
  | { type: "gap-enshrined"; enshrined: Enshrined; content: string }
  | { type: "gap-tried"; trial: Trial }
  | { type: "gap-attested"; text: string }
  | { type: "gap-fix-named"; paths: string[] };
