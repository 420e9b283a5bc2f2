// Notices that something was moved. Mostly nothing was, so the code that mends is loaded on use.
import { isWorker } from "../../platform/context.ts";
import type { Session } from "../../platform/repository.ts";
import { hasStore } from "../../platform/store.ts";
import { isCheckoutOf } from "../../platform/worktree_links.ts";
import { Task } from "../../task/task.ts";
import { isAtAddress, isInPlace, tasksAstray } from "../places.ts";

/** For the process that holds the task. */
export async function noticeTaskMoves(task: Task): Promise<void> {
  const { session: { commonDir }, state } = task;
  const lanes = state.implemented ? [] : [...state.lanes?.byId.values() ?? []];
  const isLaneAstray = lanes.some(({ own }) => !isCheckoutOf(commonDir, own.worktree));
  if (!state.prepared && !state.started && isCheckoutOf(commonDir, state.checkout)) return;
  if (isLaneAstray || !isInPlace(commonDir, state)) await (await import("./mend.ts")).mendTask(task);
}

/** Runs before a command sees the repository, so that none acts on a place that is gone, or is another's. */
export async function noticeMoves(session: Session): Promise<void> {
  if (isWorker(session.env) || !hasStore(session.stateDir)) return;
  if (!isAtAddress(session)) await (await import("./mend.ts")).mendRepository(session);
  for (const name of tasksAstray(session)) {
    const task = new Task(session, name);
    if (!task.isRunning) await noticeTaskMoves(task);
  }
}
