import type { Recorded } from "../../platform/store.ts";
import type { CallStart, TaskEvent } from "../../task/events.ts";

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

/** The task's gate that must catch the regression. */
export const GAP_GATE = "G1";
export const SHARPEN_LABEL = "make the check catch the regression";

export interface GapState {
  text: string;
  openedAt: number;
  closedAt: number | null;
  /** The check that the user gave, and whether the present draft has it. */
  wanted: { check: string; expect: string } | null;
  isDrafted: boolean;
  enshrined: Enshrined | null;
  /** `attested` is what the user saw in a doubtful failure. */
  trial: (Trial & { attested?: string }) | null;
  /** Files that look like tests, and that the user says are the fix. */
  fix: string[];
  sharpened: number;
}

export const isGapGate = ({ gap }: { gap?: GapState }, { ref }: { ref: string }): boolean =>
  gap !== undefined && ref === GAP_GATE;
export const standingIdOf = (task: string): string => `gap-${task}`;

export function updateGap(
  state: { gap?: GapState; openCall: CallStart | null },
  event: Recorded<TaskEvent>,
): void {
  if (event.type === "gap-opened") {
    state.gap = {
      ...{ text: event.text, openedAt: event.at, closedAt: null, wanted: event.wanted, isDrafted: false },
      ...{ enshrined: null, trial: null, fix: [], sharpened: 0 },
    };
  }
  const { gap } = state;
  if (!gap) return;
  switch (event.type) {
    case "drafted":
    case "gap-check-set":
      gap.isDrafted = event.type !== "drafted";
      break;
    case "gap-enshrined":
      gap.enshrined = event.enshrined;
      break;
    case "gap-tried":
      gap.trial = event.trial;
      break;
    case "gap-attested":
      gap.trial!.attested = event.text;
      break;
    case "gap-fix-named":
      gap.fix.push(...event.paths);
      gap.trial = null;
      break;
    case "retried":
      if (gap.trial?.verdict === "broken") gap.trial = null;
      break;
    case "call-finished":
      if (state.openCall?.label.startsWith(SHARPEN_LABEL) && !event.end.failure) gap.sharpened++;
      break;
    case "closed":
      gap.closedAt = event.at;
      break;
  }
}
