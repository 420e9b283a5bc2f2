// Chores are what oah does while an engine works or the user reads. None is needed for a result: each records what it
// has finished, and whatever it leaves undone, or fails at, the ordinary step does alone and reports.
import type { Progress } from "../platform/context.ts";
import { OahError } from "../platform/errors.ts";
import { Beside } from "../task/beside.ts";
import type { Task } from "../task/task.ts";

/** A command that has ended waits this long for a chore that may be cut off. */
const GRACE_MS = 30_000;

interface Chore {
  done: Promise<unknown>;
  stop: AbortController;
  mustFinish: boolean;
  doing: Progress | null;
}

class Chores {
  readonly running = new Map<string, Chore>();
  /** What is not shown yet, since the user is being asked something. */
  held: Progress[] | null = null;
  /** Nothing else is going on, so the chores have the live line. */
  isAwaited = false;

  constructor(private readonly task: Task) {}

  /** A finished line takes the live one off the screen, so that is put back. */
  show(progress: Progress): void {
    const { session, state } = this.task;
    if (this.held) return void (progress.kind !== "doing" && this.held.push(progress));
    if (this.isAwaited) return session.report(progress);
    if (progress.kind === "doing") return;
    const { doing } = state.control;
    session.report(progress);
    if (doing && progress.kind === "did") {
      session.report({ kind: "doing", text: doing.text, at: doing.since });
    }
  }
}

const byTask = new WeakMap<Task, Chores>();

export const hasChores = (task: Task): boolean => Boolean(byTask.get(task)?.running.size);

/** Does nothing while one of this name is running. Resolves when it has ended, however that was. */
export function startChore(
  task: Task,
  name: string,
  work: (beside: Task) => Promise<unknown>,
  { mustFinish = false } = {},
): Promise<unknown> {
  const chores = byTask.get(task) ?? new Chores(task);
  byTask.set(task, chores);
  if (chores.running.has(name)) return chores.running.get(name)!.done;
  const chore: Chore = { done: Promise.resolve(), stop: new AbortController(), mustFinish, doing: null };
  const beside = new Beside(task, name, {
    signal: AbortSignal.any([task.session.signal, chore.stop.signal]),
    report(progress) {
      if (progress.kind === "doing") chore.doing = { ...progress, at: Date.now() };
      if (progress.kind === "did") chore.doing = null;
      chores.show(progress);
    },
  });
  chores.running.set(name, chore);
  return chore.done = work(beside).catch(() => {}).finally(() => chores.running.delete(name));
}

/** Waits for the chores, or for the one of this name. */
export async function awaitChores(task: Task, name?: string): Promise<void> {
  const chores = byTask.get(task);
  const due = [...chores?.running ?? []].filter(([each]) => !name || each === name).map(([, chore]) => chore);
  if (due.length === 0) return;
  chores!.isAwaited = true;
  try {
    const doing = due.find(({ doing }) => doing)?.doing;
    if (doing) chores!.show(doing);
  } finally {
    await Promise.all(due.map(({ done }) => done));
    chores!.isAwaited = false;
  }
}

function cutOff(task: Task, isMeant: (chore: Chore) => boolean): void {
  const reason = new OahError({ code: "OAH_CANCELLED", message: "It is not needed now." });
  for (const chore of byTask.get(task)?.running.values() ?? []) if (isMeant(chore)) chore.stop.abort(reason);
}

export async function stopChores(task: Task): Promise<void> {
  cutOff(task, () => true);
  await awaitChores(task);
}

/** For the end of a command. A long suite must not keep a plan from a user who is not at this terminal. */
export async function endChores(task: Task, graceMs = GRACE_MS): Promise<void> {
  if (!hasChores(task)) return;
  const timer = setTimeout(() => cutOff(task, ({ mustFinish }) => !mustFinish), graceMs);
  await awaitChores(task).finally(() => clearTimeout(timer));
}

/** Keeps the chores' lines off a question, until this is disposed of. */
export function hushChores(task: Task): Disposable {
  const chores = byTask.get(task);
  if (chores) chores.held ??= [];
  return {
    [Symbol.dispose]() {
      if (!chores?.held) return;
      const { held } = chores;
      chores.held = null;
      for (const progress of held) chores.show(progress);
    },
  };
}
