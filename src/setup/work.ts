import { describeLease, isLive } from "../leases/lease.ts";
import { knownStateFolders } from "../loop/updates.ts";
import { checked } from "../platform/errors.ts";
import type { Session } from "../platform/repository.ts";
import { hasStore, Store } from "../platform/store.ts";
import { unique } from "../platform/text.ts";
import { openTaskNames, Task } from "../task/task.ts";
import { isProject, type SetupTarget } from "./draft.ts";

/** One line for each task that holds a lease or is being worked on. Landing needs no engine, and does not count. */
export function workIn(session: Session): string[] {
  const now = Date.now();
  return openTaskNames(session).flatMap((name) => {
    const task = new Task(session, name);
    const { lease, control, worktree } = task.state;
    if (isLive(lease, now)) return [describeLease(lease, now)];
    return task.isRunning && control.holder?.command !== "land" ? [`${name} is running in ${worktree}`] : [];
  });
}

/** The same, for every repository that oah knows on this machine. A store that cannot be read runs no task. */
export async function workOnMachine(place: SetupTarget): Promise<string[]> {
  const own = isProject(place) && hasStore(place.stateDir) ? [place.stateDir] : [];
  const folders = unique([...own, ...knownStateFolders(place)]);
  const found = await Promise.all(folders.map((stateDir) =>
    checked(() => {
      const store = new Store(stateDir);
      try {
        // A task's state and its lock need no more of a session than this.
        return workIn({ ...place, stateDir, store } as Session);
      } finally {
        store.close();
      }
    })
  ));
  return found.flatMap(({ value }) => value ?? []);
}
