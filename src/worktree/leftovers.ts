// The untracked files that are new after a check. A person may have made one meanwhile, so at first each is kept.
import { removeAndPrune } from "../platform/files.ts";
import type { TaskEvent } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import { setAside } from "./set_aside.ts";

/** A file that has appeared during this many checks is theirs. */
const SIGHTINGS = 2;
const EARLIER_TASKS = 3;

/** How often each path was left by the checks of this task and of the last few. */
function sightings({ name, session: { store } }: Task): Map<string, number> {
  const seen = new Map<string, number>();
  for (const task of new Set([name, ...store.endedTasks().slice(-EARLIER_TASKS)])) {
    for (const event of store.history<TaskEvent>(task)) {
      if (event.type !== "check-ended") continue;
      for (const path of event.leftovers) seen.set(path, (seen.get(path) ?? 0) + 1);
    }
  }
  return seen;
}

/** Takes them out of oah's own worktree. A report that every run writes is neither hoarded nor named again. */
export function clearLeftovers(task: Task, created: string[]): void {
  if (created.length === 0) return;
  const seen = sightings(task);
  const doubtful = created.filter((path) => (seen.get(path) ?? 0) < SIGHTINGS);
  setAside(task, doubtful, "Left behind by a check");
  for (const path of created) removeAndPrune(task.state.worktree, path);
}
