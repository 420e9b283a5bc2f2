import type { Recorded } from "../platform/store.ts";
import type { TaskEvent } from "./events.ts";

export type PullEvent =
  /** The open pull request of the task's branch; null once that is closed. */
  | { type: "pull-seen"; pull: { number: number; url: string } | null }
  /** The target refused a push, and asked for a pull request. */
  | { type: "pull-demanded" }
  /** The landing that was just confirmed goes through the pull request. */
  | { type: "pull-merging" };

/** How a task arrived on its target through a pull request. */
export interface Merge {
  number: number;
  url: string;
  /** The commit on the target. After a squash or a rebase it does not descend from the task's head. */
  commit: string;
  /** Why what landed is not what was reviewed, or null where it is. */
  flag: string | null;
}

export interface PullState {
  open: { number: number; url: string } | null;
  /** Every pull request that has been the task's. */
  numbers: number[];
  demanded: boolean;
  merging: boolean;
}

export function updatePull(state: { pull?: PullState }, event: Recorded<TaskEvent>): void {
  const pull = () => state.pull ??= { open: null, numbers: [], demanded: false, merging: false };
  if (event.type === "pull-seen") {
    pull().open = event.pull;
    if (event.pull) pull().numbers.push(event.pull.number);
  } else if (event.type === "pull-demanded") pull().demanded = true;
  else if (event.type === "pull-merging") pull().merging = true;
  else if (event.type === "landing" && state.pull) state.pull.merging = false;
}
