import type { Recorded } from "../../platform/store.ts";
import type { TaskEvent } from "../events.ts";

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
