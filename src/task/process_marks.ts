import { endMarked } from "../platform/process_tree.ts";
import { sha256 } from "../platform/text.ts";
import type { CallStart } from "./events.ts";
import type { Task } from "./task.ts";

/** Everything that a task's commands start inherits this variable, by which it is found once its parent is gone. */
export const MARK = "OAH_STARTED_FOR";

/** The mark of a call or a lane begins with its task's, so a search for the task's finds them all. */
export async function markOf(task: Task, call?: Pick<CallStart, "number">): Promise<string> {
  return (await sha256(task.lockFile)).slice(0, 24) + task.markSuffix + (call ? `-call-${call.number}.` : "");
}

/** What runs in the clean room and in a reviewer's copy has a mark of its own, and never outlives its use. */
export const markIn = async (task: Task, place: "room" | "copy"): Promise<string> =>
  `${await markOf(task)}-${place}.`;

export async function endAllIn(task: Task, place: "room" | "copy", since: number): Promise<number[]> {
  return await endMarked(`${MARK}=${await markIn(task, place)}`, since, task.session.platform);
}

/** Ends what the task, or one call of it, has started since then, such as a `server &`. Returns the process ids. */
export async function endOrphans(task: Task, since: number, call?: CallStart): Promise<number[]> {
  return await endMarked(`${MARK}=${await markOf(task, call)}`, since, task.session.platform);
}
