import { closeBrokenCall } from "../engines/worker.ts";
import { standingGates } from "../gates/status.ts";
import { parseConfig } from "../platform/config.ts";
import { type Context, sleep } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { exists, readText } from "../platform/files.ts";
import { tryLock } from "../platform/locks.ts";
import { CONFIG_FILE } from "../platform/paths.ts";
import { adoptWork, HUMAN } from "../task/authors.ts";
import { followBase } from "../task/base.ts";
import { contentOf } from "../task/content.ts";
import { loadRules } from "../task/init_files.ts";
import type { Task } from "../task/task.ts";
import { carryRules } from "../task/worktree.ts";
import { refuseIfEnded } from "./facts.ts";

/** `oah status` holds a task's lock for an instant, to see whether it is running. */
const LOCK_TRIES = 5;

export function refuseWorker({ env }: Context, what: "lease" | "other" = "other"): void {
  if (env.OAH_WORKER !== "1") return;
  if (what === "lease") {
    refuse("OAH_WORKER_LEASE_REFUSED", "A worker cannot take, change or release a lease.");
  }
  refuse("OAH_WORKER_REFUSED", "This command is the user's, and a worker cannot run it.");
}

export async function lockTask(task: Task): Promise<Disposable> {
  for (let tries = 0; tries < LOCK_TRIES; tries++) {
    const lock = tryLock(task.lockFile);
    if (lock) return lock;
    await sleep(20, task.session.signal);
  }
  refuse("OAH_TASK_BUSY", `Another oah process is working on ${task.name}.`, {
    next: `oah status ${task.name}`,
  });
}

/**
 * Takes up what the user has changed in their checkout's settings, so that a wrong engine or set-up
 * command can be corrected. `alsoRules` is for a task in that same checkout, whose agents could have done it.
 */
export async function refreshSettings(task: Task, alsoRules = false): Promise<void> {
  const { checkout, own, touched, rules, settings, base, started, lease, prepared, syncing } = task.state;
  const text = !own && touched.includes(CONFIG_FILE) ? null : readText(`${checkout}/${CONFIG_FILE}`);
  if (text === null) return;
  const mayReload = (own ? rules.fromCheckout : rules.config === null || rules.fromCheckout) && !syncing &&
    (own || alsoRules || (!started && !lease));
  const reloaded = mayReload ? await loadRules(task.session.git, base, checkout) : rules;
  const rulesChanged = JSON.stringify(reloaded) !== JSON.stringify(rules);
  if (text === settings && !rulesChanged) return;
  parseConfig(text);
  await standingGates({ rules: reloaded, base });
  task.record({ type: "configured", settings: text, rules: reloaded });
  if (!rulesChanged || !prepared || !exists(task.state.worktree)) return;
  const snapshot = await task.snapshot();
  const content = await contentOf(task.git, snapshot);
  if (own && content !== task.state.content) await adoptWork(task, snapshot, content, HUMAN);
  await carryRules(task);
}

/** Every command that changes a task starts here: it is the user, alone, and the record is up to date. */
export async function takeControl(task: Task): Promise<Disposable> {
  refuseWorker(task.session);
  using held = new DisposableStack();
  held.use(await lockTask(task));
  refuseIfEnded(task);
  if (task.state.prepared && exists(`${task.state.worktree}/.git`)) {
    await closeBrokenCall(task);
    await followBase(task);
  }
  await refreshSettings(task);
  return held.move();
}
