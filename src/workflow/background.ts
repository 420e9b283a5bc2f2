import { sleep } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { findProgram, ownFolder } from "../platform/programs.ts";
import type { Task } from "../task/task.ts";

const START_MS = 30_000;
const POLL_MS = 100;

/**
 * Runs `oah ARGS` in a session of its own, with no terminal, and returns once it holds the task. Its progress
 * and its outcome are events, so nobody needs its output.
 */
export async function startInBackground(task: Task, args: string[]): Promise<number> {
  const { session } = task;
  const { turns } = task.state.control;
  const program = Deno.build.standalone ? Deno.execPath() : findProgram(`${ownFolder()}/oah`, session);
  if (!program) refuse("OAH_BACKGROUND_FAILED", `oah's own launcher is not in ${ownFolder()}.`);
  const child = new Deno.Command(program, {
    ...{ args, cwd: session.cwd, clearEnv: true, env: session.env, detached: true },
    ...{ stdin: "null", stdout: "null", stderr: "null" },
  }).spawn();
  child.unref();
  let exited = false;
  child.status.then(() => exited = true);
  for (const deadline = Date.now() + START_MS;; await sleep(10, session.signal)) {
    const isOver = exited || Date.now() > deadline;
    if (task.state.control.turns > turns) return child.pid;
    if (isOver) {
      refuse("OAH_BACKGROUND_FAILED", `The background process did not take over ${task.name}.`, {
        next: `oah resume ${task.name}`,
      });
    }
  }
}

/** Resolves to false if some process still holds the task after `timeoutMs`. `onTick` sees it meanwhile. */
export async function waitUntilIdle(task: Task, timeoutMs: number, onTick?: () => void): Promise<boolean> {
  for (const deadline = Date.now() + timeoutMs;; await sleep(POLL_MS, task.session.signal)) {
    const isRunning = task.isRunning;
    onTick?.();
    if (!isRunning || Date.now() >= deadline) return !isRunning;
  }
}
