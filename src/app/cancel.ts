import { shareEndings } from "../leases/holding.ts";
import { isLive } from "../leases/lease.ts";
import { CANCELLED, lockTask, recordEnd, refuseWorker } from "../loop/control.ts";
import { refuseIfEnded } from "../loop/facts.ts";
import { clearOrphans, recoverOpenWork } from "../loop/recovery.ts";
import { sleep } from "../platform/context.ts";
import { signalProcess } from "../platform/process_tree.ts";
import type { Task } from "../task/task.ts";
import { recoverNet } from "../worktree/net/net.ts";

/** How long the working process gets to stop by itself: enough to end a tree that ignores SIGTERM. */
const PATIENCE_MS = 1100;
/** A killed process keeps its lock until the system has cleared it away. */
const DYING_MS = 10_000;

/** Stops whatever is working on the task, and keeps its work. Returns false if nothing was. */
export async function cancel(task: Task): Promise<boolean> {
  const { session } = task;
  refuseWorker(session);
  refuseIfEnded(task);
  const { holder } = task.state.control;
  if (!holder) {
    // An agent that works under the lease by hand is held by the Stop hook, until this.
    if (isLive(task.state.lease, Date.now())) task.record({ type: "cancel-requested" });
    return false;
  }
  // While it holds its lock, its id is that very process.
  const isAtWork = () => task.isRunning && task.state.control.holder?.pid === holder.pid;
  const endsWithin = async (ms: number, goesOn: () => boolean) => {
    for (const deadline = Date.now() + ms; goesOn() && Date.now() < deadline;) {
      await sleep(10, session.signal);
    }
    return !goesOn();
  };
  task.record({ type: "cancel-requested" });
  // After a Ctrl-Z it could not hear the request.
  if (isAtWork() && session.platform !== "windows") signalProcess(holder.pid, "SIGCONT");
  if (!await endsWithin(PATIENCE_MS, isAtWork)) {
    signalProcess(holder.pid, "SIGKILL");
    await endsWithin(DYING_MS, isAtWork);
  }
  // It keeps the lock for a moment after it has recorded its end.
  await endsWithin(PATIENCE_MS, () => task.isRunning && !task.state.control.holder);
  using _lock = await lockTask(task);
  const { control } = task.state;
  if (control.holder) {
    await clearOrphans(task, control.child, false);
    await recoverNet(task);
    await recoverOpenWork(task);
    recordEnd(task, CANCELLED);
  }
  await shareEndings(task);
  return true;
}
