// What the rules of the loop and of the modes can ask for.
import type { TurnOptions } from "../leases/turn.ts";
import { unique } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import type { Facts } from "./facts.ts";
import type { Stop } from "./stop.ts";

/** One thing that oah does by itself. What it changes shows up in the next facts. */
export interface Step {
  /** As `oah status --json` gives it. */
  name: string;
  /** As `oah status` says it. */
  label: string;
  /** It may call an engine, so it waits for an outage to end, and stops at the budget. */
  isPaid: boolean;
  /** The lane that it runs in, beside other steps. `perform` then gets the lane in place of the task. */
  lane?: string;
  /** It needs neither the set-up nor the clean room, so it does not wait for the chores that work on those. */
  isOnPaper?(facts: Facts): boolean;
  /** No file that git sees changes after its last snapshot, which then serves the next step too. */
  keepsLook?(facts: Facts): boolean;
  /** The part of a paid step that is free, and goes on when no call can be made. */
  freePart?: Step;
  /** Its code is loaded here, so that asking for the next step stays quick. */
  perform(task: Task, facts: Facts, options: TurnOptions): unknown;
}

const declaring = (isPaid: boolean) => (name: string, label: string, perform: Step["perform"]): Step => (
  { name, label, isPaid, perform }
);
export const freeStep = declaring(false);
export const paidStep = declaring(true);

/** What one rule gives: null where it is satisfied. Of several steps, all but one must have a lane. */
export type Due = Step | Step[] | Stop | null;

export type Next =
  | { kind: "work"; steps: Step[] }
  | { kind: "stop"; stop: Stop }
  | { kind: "ready" }
  | { kind: "ended" };

export const isStop = (due: Due): due is Stop => due !== null && "code" in due;

export const nameOfNext = (next: Next): string =>
  next.kind === "work" ? unique(next.steps.map(({ name }) => name)).join("+") : next.kind;
