// For commands that only look: noticing that a pull request was merged on GitHub.
import { settlePull } from "../github/pull_merge.ts";
import { shareEndings } from "../leases/holding.ts";
import { isWorker } from "../platform/context.ts";
import { tryLock } from "../platform/locks.ts";
import type { Session } from "../platform/repository.ts";
import { Task } from "../task/task.ts";
import { retireLanded } from "./clean/landed.ts";

const PATIENCE_MS = 5000;

/** Closes each idle task whose pull request is merged. Without an answer from GitHub, a task stays as it is. */
export async function noticeMerges(tasks: Task[]): Promise<void> {
  await Promise.all(tasks.map(async ({ session, name, lockFile, state }) => {
    if (state.ending || isWorker(session.env)) return;
    const late = AbortSignal.timeout(PATIENCE_MS);
    const task = new Task({ ...session, signal: AbortSignal.any([session.signal, late]) }, name);
    try {
      // The task is held only to record, so that a look never makes another command find it busy.
      if (!task.isRunning) await settlePull(task, () => tryLock(lockFile));
      if (!task.state.ending) return;
      session.report({ kind: "did", ok: true, text: `to bring your checkout up to it: oah land ${name}` });
      await shareEndings(task);
    } catch (error) {
      if (error !== late.reason) throw error;
    }
  }));
}

/** The same, and their worktrees go. */
export async function retireMerged(session: Session, tasks: Task[]): Promise<void> {
  await noticeMerges(tasks);
  if (tasks.some(({ state }) => state.ending)) await retireLanded(session);
}
