// What a round's receipt says beside its findings.

/** Null is what the reviewer did not judge. */
export interface IntentFit {
  conditions: { id: string; met: boolean; why: string }[] | null;
  /** From 0, exactly what was asked, to 1, something else altogether. */
  drift: number | null;
}

export type Trigger = "policy" | "confidence" | "spec";

/** One panel member's answer. */
export interface Vote {
  /** From 1. */
  seat: number;
  engine: string;
  model: string | null;
  independent: "yes" | "no" | "unknown";
  summary: string;
  confidence: number;
  approves: boolean;
}

/** How a panel decided. A seat without a vote could not run. */
export interface Panel {
  triggers: Trigger[];
  seats: number;
  votes: Vote[];
}
