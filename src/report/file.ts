import type { Task } from "../task/task.ts";

/** Where a task's page is kept, until `oah clean` clears it. */
export const reportFile = ({ session, name }: Task): string => `${session.stateDir}/reports/${name}.html`;
