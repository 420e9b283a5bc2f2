// One check's line, as landing and `ci check` both show it.
import type { Refusal } from "../platform/errors.ts";
import type { LandingLine } from "../task/events.ts";

export interface FilePosition {
  path: string;
  line?: number;
}

export interface Line extends LandingLine {
  blocker: Refusal | null;
  /** What does not block, but a person who merges should know. */
  warnings?: (Partial<FilePosition> & { text: string })[];
  places?: FilePosition[];
}

export const passed = (check: string, note: string): Line => ({
  check,
  state: "passed",
  note,
  blocker: null,
});
export const skipped = (check: string, note: string): Line => ({ ...passed(check, note), state: "skipped" });
export const failed = (check: string, blocker: Refusal): Line => (
  { check, state: "failed", note: blocker.message, blocker }
);

export const line = (check: string, blocker: Refusal | null, note: string): Line =>
  blocker ? failed(check, blocker) : passed(check, note);

export const lineData = ({ check, state, note, blocker }: Line) => (
  { name: check, state, note, code: blocker?.code ?? null }
);
