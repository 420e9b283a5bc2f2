import type { Session } from "../platform/repository.ts";
import type { Task } from "../task/task.ts";

// What outlasts a task, for `oah report` to read and `oah clean` to clear.

/** In the order in which they ended. */
export const endedTaskNames = ({ store }: Session): string[] => store.endedTasks();

export const reportFile = ({ session, name }: Task): string => `${session.stateDir}/reports/${name}.html`;
