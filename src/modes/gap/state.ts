import { oah } from "../../platform/advice.ts";
import type { Recorded } from "../../platform/store.ts";
import type { TaskEvent } from "../../task/events.ts";
import type { TaskState } from "../../task/state.ts";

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
  | { type: "gap-enshrined"; enshrined: StandingEntry; content: string };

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
    };
    const message = `${GAP_GATE} is the check that closes this gap, so it cannot be waived.`;
    state.adjustments.mustProve = { ref: GAP_GATE, code: "OAH_GAP_UNPROVEN" };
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
    case "closed":
      gap.closedAt = event.at;
      break;
  }
}
