import { inheritedBillingVariables } from "../engines/billing.ts";
import { lockTask, refuseWorker } from "../loop/control.ts";
import { advise, oah } from "../platform/advice.ts";
import { sleep } from "../platform/context.ts";
import { startDetached } from "../platform/detached.ts";
import { refuse } from "../platform/errors.ts";
import type { Result } from "../platform/result.ts";
import type { Task } from "../task/task.ts";

const START_MS = 30_000;
const POLL_MS = 100;

/**
 * Runs `oah ARGS` in the background, and returns once it holds the task. Its progress
 * and its outcome are events, so nobody needs its output.
 */
async function startInBackground(task: Task, args: string[]): Promise<number> {
  const { session } = task;
  const { turns } = task.state.control;
  const child = startDetached(session, args);
  let exited = false;
  child.status.then(() => exited = true);
  for (const deadline = Date.now() + START_MS;; await sleep(10, session.signal)) {
    const isOver = exited || Date.now() > deadline;
    if (task.state.control.turns > turns) return child.pid;
    if (isOver) {
      refuse("OAH_BACKGROUND_FAILED", `The background process did not take over ${task.name}.`, {
        next: oah`resume ${task.name}`,
      });
    }
  }
}

export function nameBillingVariables({ session, settings }: Task): void {
  const names = inheritedBillingVariables(settings, session.env);
  if (names.length === 0) return;
  const text = `${names.join(", ")} ${
    names.length > 1 ? "are" : "is"
  } set, so engine calls may be billed to that account and not to your signed-in plan.`;
  session.report({ kind: "notice", code: "OAH_BILLING_VARIABLE", text });
}

export async function sendToBackground(task: Task, args: string[]): Promise<Result> {
  refuseWorker(task.session);
  nameBillingVariables(task);
  // Taken and dropped at once, to refuse here rather than unseen if another process has the task.
  (await lockTask(task))[Symbol.dispose]();
  const pid = await startInBackground(task, args);
  const { name, branch, worktree } = task.state;
  return {
    data: { task: name, branch, worktree, pid },
    success: { code: "OAH_BACKGROUND", message: `${name} goes on in the background.` },
    next: advise(oah`watch ${name}`, oah`wait ${name}`, oah`cancel ${name}`),
  };
}

/** Resolves to false if some process still holds the task after `timeoutMs`. `onTick` sees it meanwhile. */
export async function waitUntilIdle(task: Task, timeoutMs: number, onTick?: () => unknown): Promise<boolean> {
  for (const deadline = Date.now() + timeoutMs;; await sleep(POLL_MS, task.session.signal)) {
    const isRunning = task.isRunning;
    await onTick?.();
    if (!isRunning || Date.now() >= deadline) return !isRunning;
  }
}
