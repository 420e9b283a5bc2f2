// Chores are what oah does while an engine works or the user reads. None is needed for a result: each records what it
// has finished, and whatever it leaves undone, or fails at, the ordinary step does alone and reports.
import type { Progress } from "../platform/context.ts";
import { OahError } from "../platform/errors.ts";
import { Beside } from "../task/beside.ts";
import type { Task } from "../task/task.ts";

/** A command that has ended waits this long for a chore that may be cut off. */
const GRACE_MS = 30_000;

/** It is shown later, under the time at which it happened. What was spent by then is old news. */
const stamped = (progress: Progress): Progress =>
  progress.kind === "doing" || progress.kind === "did"
    ? { ...progress, at: Date.now(), spend: undefined }
    : progress;

class Chore {
  readonly done: Promise<void>;
  readonly stop = new AbortController();
  isRunning = true;
  /** Its lines wait until oah waits for it. So they never break into a question, and always come in one order. */
  #held: Progress[] | null = [];

  constructor(
    private readonly task: Task,
    readonly name: string,
    work: (beside: Task) => Promise<unknown>,
    readonly mustFinish: boolean,
  ) {
    const beside = new Beside(task, name, {
      signal: AbortSignal.any([task.session.signal, this.stop.signal]),
      report: (progress) => this.#held ? this.#held.push(stamped(progress)) : task.session.report(progress),
    });
    const end = () => void (this.isRunning = false);
    this.done = work(beside).then(end, end);
  }

  /** With a full disk a line cannot be recorded. The chore has ended all the same when this does. */
  async finish(): Promise<void> {
    const held = this.#held ?? [];
    this.#held = null;
    try {
      for (const progress of held) this.task.session.report(progress);
    } finally {
      await this.done;
    }
  }
}

const byTask = new WeakMap<Task, Chore[]>();
const choresOf = (task: Task): Chore[] => byTask.get(task) ?? [];

export const hasRunningChores = (task: Task): boolean => choresOf(task).some(({ isRunning }) => isRunning);

/** Does nothing while one of this name is running. Resolves when it has ended, however that was. */
export function startChore(
  task: Task,
  name: string,
  work: (beside: Task) => Promise<unknown>,
  { mustFinish = false } = {},
): Promise<void> {
  const running = choresOf(task).find((chore) => chore.name === name && chore.isRunning);
  const chore = running ?? new Chore(task, name, work, mustFinish);
  if (!running) byTask.set(task, [...choresOf(task), chore]);
  return chore.done;
}

/** Waits for the chores, or for the one of this name, and shows what they did. */
export async function awaitChores(task: Task, name?: string): Promise<void> {
  const due = choresOf(task).filter((chore) => !name || chore.name === name);
  try {
    for (const chore of due) await chore.finish();
  } finally {
    await Promise.all(due.map(({ done }) => done));
    byTask.set(task, choresOf(task).filter((chore) => !due.includes(chore)));
  }
}

function cutOff(chores: Chore[]): void {
  const reason = new OahError({ code: "OAH_CANCELLED", message: "It is not needed now." });
  for (const { stop } of chores) stop.abort(reason);
}

export async function stopChores(task: Task): Promise<void> {
  cutOff(choresOf(task));
  await awaitChores(task);
}

/** For the end of a command. A long suite must not keep a plan from a user who is not at this terminal. */
export async function endChores(task: Task, graceMs = GRACE_MS): Promise<void> {
  if (!hasRunningChores(task)) return await awaitChores(task);
  const timer = setTimeout(() => cutOff(choresOf(task).filter(({ mustFinish }) => !mustFinish)), graceMs);
  await awaitChores(task).finally(() => clearTimeout(timer));
}
