import { oah } from "../../platform/advice.ts";
import type { Recorded } from "../../platform/store.ts";
import type { TaskEvent } from "../../task/events.ts";
import type { TaskState } from "../../task/state.ts";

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
interface StandingEntry {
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
  | { type: "gap-enshrined"; enshrined: StandingEntry; content: string }
  | { type: "gap-tried"; trial: Trial }
  | { type: "gap-attested"; text: string }
  | { type: "gap-fix-named"; paths: string[] };

/** The task's gate that must catch the regression. */
export const GAP_GATE = "G1";

export interface GapState {
  text: string;
  openedAt: number;
  closedAt: number | null;
  /** The check that the user gave, and whether the present draft has it. */
  wanted: { check: string; expect: string } | null;
  isDrafted: boolean;
  standing: StandingEntry | null;
  /** `attested` is what the user saw in a doubtful failure. */
  trial: (Trial & { attested?: string }) | null;
  /** Files that look like tests, and that the user says are the fix. */
  fix: string[];
  /** How often a worker was asked for a better check. */
  improvements: number;
}

export const standingIdOf = (task: string): string => `gap-${task}`;

export function updateGap(state: TaskState, event: Recorded<TaskEvent>): void {
  if (event.type === "gap-opened") {
    state.gap = {
      text: event.text,
      openedAt: event.at,
      closedAt: null,
      wanted: event.wanted,
      isDrafted: false,
      standing: null,
      trial: null,
      fix: [],
      improvements: 0,
    };
    const message = `${GAP_GATE} is the check that closes this gap, so it cannot be waived.`;
    state.adjustments.unwaivable = {
      [GAP_GATE]: { code: "OAH_GAP_UNPROVEN", message, next: oah`resume ${state.name}` },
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
      gap.standing = event.enshrined;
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
    case "call-finished": {
      const { purpose } = state.openCall!;
      if (purpose.kind === "free" && purpose.step === "sharpen" && !event.end.failure) gap.improvements++;
      break;
    }
    case "closed":
      gap.closedAt = event.at;
      break;
  }
}
