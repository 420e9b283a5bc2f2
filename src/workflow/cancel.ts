import { sleep } from "../platform/context.ts";
import { signalProcess } from "../platform/process_tree.ts";
import type { Task } from "../task/task.ts";
import { CANCELLED, letGo, lockTask, refuseWorker } from "./control.ts";
import { refuseIfEnded } from "./facts.ts";
import { clearOrphans } from "./recovery.ts";

/** How long the working process gets to stop by itself. */
const PATIENCE_MS = 900;

/** Stops whatever is working on the task, and keeps its work. Returns false if nothing was. */
export async function cancel(task: Task): Promise<boolean> {
  const { session } = task;
  refuseWorker(session);
  refuseIfEnded(task);
  const { holder } = task.state.control;
  if (!holder) return false;
  task.record({ type: "cancel-requested" });
  for (const deadline = Date.now() + PATIENCE_MS; task.isRunning && Date.now() < deadline;) {
    await sleep(20, session.signal);
  }
  if (task.isRunning && task.state.control.holder?.pid === holder.pid) {
    // It still holds its lock, so this id is that very process.
    signalProcess(holder.pid, "SIGKILL");
  }
  using _lock = await lockTask(task);
  const { control } = task.state;
  if (!control.holder) return true;
  await clearOrphans(task, control.child, false);
  letGo(task, CANCELLED);
  return true;
}
