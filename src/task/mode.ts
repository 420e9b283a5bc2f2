// What every command must know of a mode in order to read the store. The rest of a mode is loaded on use.
import { type CodeEntry, ENTRIES } from "../platform/codes/entry.ts";
import { EVENT_FIELDS, type Fields } from "../platform/event_fields.ts";
import type { Flag } from "../platform/flags.ts";
import type { Recorded } from "../platform/store.ts";
import type { TaskEvent } from "./events.ts";
import type { TaskState } from "./state.ts";

export interface ModeOutline<Behaviour = unknown> {
  /** Heads its codes in the manual. */
  title: string;
  codes: Record<string, CodeEntry>;
  /** The fields without which each of its stored events is damaged. */
  fields: Record<string, Fields>;
  /** Those of its events by which tasks are looked up. */
  indexed?: TaskEvent["type"][];
  /** What it adds to `oah run` and `oah resume`. */
  flags?: Partial<Record<"run" | "resume", Record<string, Flag>>>;
  /** Sees every event of every task, before the ordinary fold applies it. */
  fold?(state: TaskState, event: Recorded<TaskEvent>): void;
  /** Whether it has a say in this task. */
  isOn(state: TaskState): boolean;
  load(): Promise<{ behaviour: Behaviour }>;
}

let inUse: readonly ModeOutline[] | undefined;

/** The layers below the modes cannot import them, so `modes/index.ts` hands its list down when it is loaded. */
export function useModes(modes: readonly ModeOutline[]): void {
  inUse = modes;
  for (const { codes, fields } of modes) {
    Object.assign(ENTRIES, codes);
    Object.assign(EVENT_FIELDS, fields);
  }
}

export function modesInUse(): readonly ModeOutline[] {
  // Without them, a fold would pass over their events in silence.
  if (!inUse) throw new Error("A task was read before modes/index.ts was loaded.");
  return inUse;
}
