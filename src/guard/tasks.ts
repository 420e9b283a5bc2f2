// What a hook knows of tasks: their recorded state, without a look at their files.
import "../modes/index.ts";
import type { Store } from "../platform/store.ts";
import type { TaskEvent } from "../task/events.ts";
import { folded } from "../task/fold.ts";
import type { TaskState } from "../task/state.ts";

export function stateOf(store: Store, name: string): TaskState {
  let state: TaskState | null = null;
  store.replay<TaskEvent>(name, 0, (event) => state = folded(state, event));
  return state!;
}

/** Whether a task that these arguments may mean last stopped for the user's ruling on its review. */
export function awaitsDecision(store: Store, args: string[]): boolean {
  const open = store.openTasks();
  const named = open.filter((name) => args.includes(name) || args.includes(`--task=${name}`));
  return (named.length > 0 ? named : open).some((name) =>
    stateOf(store, name).control.last?.refusal?.code === "OAH_REVIEW_NEEDS_DECISION"
  );
}
