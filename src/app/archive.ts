import type { Session } from "../platform/repository.ts";
import { openTaskNames, Task } from "../task/task.ts";

// What outlasts a task, for `oah report` and `oah diff` to read, and `oah clean` to clear.

/** In the order in which they ended. */
export const endedTaskNames = ({ store }: Session): string[] => store.endedTasks();

/** What a command that only shows a task is about, where none is named and none is open. */
export function lastLanded(session: Session, name?: string): Task | undefined {
  if ((name ?? session.env.OAH_TASK) !== undefined || openTaskNames(session).length > 0) return;
  const landed = endedTaskNames(session).findLast((each) =>
    new Task(session, each).state.ending?.how === "landed"
  );
  return landed === undefined ? undefined : new Task(session, landed);
}
