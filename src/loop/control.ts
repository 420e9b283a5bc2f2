import { extendLease, shareEndings } from "../leases/holding.ts";
import { isLive, needsRenewal } from "../leases/lease.ts";
import { advise, oah } from "../platform/advice.ts";
import { type Context, type OnSpawn, type Progress, sleep } from "../platform/context.ts";
import { insist, OahError, type Refusal, refuse } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { Git } from "../platform/git.ts";
import { tryLock } from "../platform/locks.ts";
import { refusalFrom } from "../platform/result.ts";
import { envForGit } from "../platform/service_keys.ts";
import type { Command } from "../task/events.ts";
import { lanesBusySince } from "../task/lanes.ts";
import { MARK, markOf } from "../task/process_marks.ts";
import { Task } from "../task/task.ts";
import { followBase } from "../worktree/base.ts";
import { noticeTaskMoves } from "../worktree/moves/notice.ts";
import { endChores } from "./chores.ts";
import { refuseIfEnded } from "./facts.ts";
import { moveBehind, readyWorktree } from "./missing_worktree.ts";
import { clearOrphans, endOnStop, followPushedBranch, recoverOpenWork, settleLanding } from "./recovery.ts";
import { refreshSettings } from "./settings.ts";
import { awaitUpdates, startUpdatesIfDue } from "./updates.ts";

/** `oah status` holds a task's lock for an instant, to see whether it is running. */
const LOCK_TRIES = 5;
const WATCH_MS = 100;
/** A renewal that failed is tried again this much later. */
const RENEWAL_PAUSE_MS = 30_000;

export const CANCELLED: Refusal = { code: "OAH_CANCELLED", message: "Cancelled. The work so far is kept." };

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
    next: advise(oah`watch ${task.name}`, oah`cancel ${task.name}`),
  });
}

/** Records how a command ended. A run that the user stopped also gives its paths back. */
export function recordEnd(task: Task, refusal: Refusal | null): void {
  const { control, lease } = task.state;
  const wasStopped = refusal?.code === "OAH_CANCELLED" || refusal?.code === "OAH_INTERRUPTED";
  if (wasStopped && lease && control.holder?.command === "run") {
    task.record({ type: "lease", lease: null, reason: "cancelled" });
  }
  task.record({
    type: "let-go",
    refusal: refusal &&
      {
        code: refusal.code,
        message: refusal.message,
        details: refusal.details,
        next: refusal.next?.toString(),
      },
  });
}

/** The same task, in a session whose progress and child processes go on record, and which a cancel can stop. */
async function recorded(plain: Task, cancelled: AbortSignal): Promise<Task> {
  const outer = plain.session;
  const onSpawn: OnSpawn = (pid, what) => task.record({ type: "spawned", pid, what, startedAt: Date.now() });
  const report = (progress: Progress) => {
    if (progress.kind === "doing" || progress.kind === "did") {
      task.record({
        type: "progress",
        text: progress.text,
        ok: progress.kind === "did" ? progress.ok : null,
        spend: progress.spend,
      });
    }
    outer.report(progress);
  };
  const signal = AbortSignal.any([outer.signal, cancelled]);
  const task: Task = new Task({
    ...outer,
    env: { ...outer.env, [MARK]: await markOf(plain) },
    signal,
    report,
    onSpawn,
    git: new Git(
      outer.root,
      envForGit(outer.env, outer.root, plain.exists ? plain.state.settings : null),
      onSpawn,
    ),
  }, plain.name);
  return task;
}

/** Looks for a cancel, and keeps a run's lease alive through calls and waits of any length. */
function keepWatch(
  task: Task,
  command: Command,
  cancel: AbortController,
  afterwards: AsyncDisposableStack,
): Disposable {
  let renewal: Promise<unknown> | null = null;
  let notBefore = 0;
  const timer = setInterval(() => {
    try {
      const { control, lease, openCall, openCommand } = task.state;
      // A lease that ran out while the machine slept is taken again for work under way, if it is still free.
      const isAtWork = openCommand !== null || openCall?.returned === null || control.doing !== null ||
        lanesBusySince(task.state) !== undefined;
      const isHeld = isLive(lease, Date.now()) || (lease !== null && isAtWork);
      if (control.cancelRequested) cancel.abort(new OahError(CANCELLED));
      else if (command === "run" && isHeld && needsRenewal(lease, Date.now()) && Date.now() >= notBefore) {
        renewal ??= extendLease(task).catch(() => notBefore = Date.now() + RENEWAL_PAUSE_MS)
          .finally(() => renewal = null);
      }
    } catch {
      // The next step meets the same trouble, and can report it.
    }
  }, WATCH_MS);
  afterwards.defer(async () => void await renewal);
  return { [Symbol.dispose]: () => clearInterval(timer) };
}

async function wrapUp(task: Task, refusal: Refusal | null): Promise<void> {
  try {
    // Now, so that edits which the user makes next are not taken for those of a step that broke off.
    await recoverOpenWork(task);
    recordEnd(task, refusal);
  } catch {
    // With a full disk this cannot be recorded. The task then reads as died, and resumes the same way.
  }
}

/** What was started has ended by the time this returns, so that its traces can be read. */
async function stoppable<T>(task: Task, act: (task: Task) => Promise<T>): Promise<T> {
  await using _stop = endOnStop(task);
  try {
    return await act(task);
  } finally {
    await endChores(task);
  }
}

/**
 * Every command that changes a task runs in here: it is the user's, it is alone, whatever an earlier one
 * left open is closed first, and how it ends is recorded.
 */
export async function withControl<T extends { refusal?: Refusal | null }>(
  plain: Task,
  command: Command,
  act: (task: Task) => Promise<T>,
  { followsBase = true } = {},
): Promise<T> {
  // What waits for the remote is done once the task is free for the next command.
  await using afterwards = new AsyncDisposableStack();
  refuseWorker(plain.session);
  using _lock = await lockTask(plain);
  refuseIfEnded(plain);
  if (command !== "land") await awaitUpdates(plain.session);
  const [cancel, since] = [new AbortController(), Date.now()];
  const task = await recorded(plain, cancel.signal);
  const { holder: dead, child } = task.state.control;
  task.record({ type: "took-over", pid: Deno.pid, startedAt: Math.round(performance.timeOrigin), command });
  await using whileHeld = new AsyncDisposableStack();
  afterwards.defer(() => plain.session.store.flush());
  afterwards.defer(() => shareEndings(plain));
  using _watch = keepWatch(task, command, cancel, afterwards);
  try {
    if (dead) await clearOrphans(task, child, true);
    await noticeTaskMoves(task);
    whileHeld.use(await (await import("../worktree/net/net.ts")).spreadNet(task));
    await recoverOpenWork(task);
    await settleLanding(task, command === "land");
    if (!task.state.ending && task.state.prepared && exists(`${task.state.worktree}/.git`)) {
      if (command === "run") await followPushedBranch(task);
      if (followsBase) await followBase(task);
    }
    await refreshSettings(task);
    if (followsBase) await readyWorktree(task, command);
    const result = await stoppable(task, act);
    insist(result.refusal ? moveBehind(task, result.refusal) : null);
    await wrapUp(task, result.refusal ?? null);
    await startUpdatesIfDue(plain, since);
    return result;
  } catch (thrown) {
    const { signal } = task.session;
    const error = signal.aborted
      ? new OahError({
        ...signal.reason.refusal,
        next: oah`${command === "land" ? "land" : "resume"} ${task.name}`,
      })
      : thrown;
    const refusal = refusalFrom(error, {});
    const cause = moveBehind(task, refusal);
    await wrapUp(task, cause ?? refusal);
    throw cause ? new OahError(cause) : error;
  }
}
