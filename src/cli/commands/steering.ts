import { clockTime, linesOf } from "../../platform/text.ts";
import type { Task } from "../../task/task.ts";
import { waitUntilIdle } from "../../workflow/background.ts";
import { cancel } from "../../workflow/cancel.ts";
import { addNote, type Entry, journal } from "../../workflow/journal.ts";
import { inspect, mishap } from "../../workflow/status.ts";
import { reviewLines } from "../../workflow/summary.ts";
import { resultOf } from "../drive.ts";
import type { Handler, Result } from "../result.ts";
import { namedTask, type TaskFlag } from "../tasks.ts";

/** Under the ten minutes that an AI agent's shell tool allows a command. */
const WAIT_SECONDS = 540;
const REPLAYED_ENTRIES = 20;

/** What the last run or call came to, as that command would have said it. */
async function outcome(task: Task): Promise<Result> {
  const { facts, step, status } = await inspect(task, false);
  const { control, lastCall } = task.state;
  if (!control.holder && control.last?.command === "call") {
    const { refusal } = control.last;
    const lines = lastCall?.stage === "review" ? reviewLines(task.state) : linesOf(lastCall?.reply ?? "");
    return refusal
      ? { data: status, refusal }
      : { data: { ...status, ...lastCall }, lines, next: status.next };
  }
  const refusal = step.kind === "ready" ? null : mishap(task.state, step);
  if (refusal) return { data: status, refusal };
  if (step.kind === "stop" || step.kind === "ready" || step.kind === "ended") {
    return resultOf(task, { facts, step });
  }
  return {
    data: status,
    refusal: {
      code: "OAH_NOT_RUNNING",
      message: `${task.name} is not done, and nothing is working on it.`,
      next: status.next!,
    },
  };
}

export const wait: Handler<TaskFlag & { timeoutSeconds?: number }> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  if (await waitUntilIdle(task, (flags.timeoutSeconds ?? WAIT_SECONDS) * 1000)) return await outcome(task);
  const { status } = await inspect(task, true);
  return {
    data: status,
    refusal: {
      code: "OAH_STILL_RUNNING",
      message: `${task.name}: ${status.doing}.`,
      next: `oah wait ${task.name}`,
    },
  };
};

export const watch: Handler<TaskFlag> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  if (task.isRunning) terminal.show([`Watching ${task.name}. Ctrl-C stops only the watching.`]);
  let seen = 0;
  const follow = () => {
    const fresh = journal(task, seen);
    if (fresh.length === 0) return;
    const past = fresh.filter(({ progress }) => progress.kind !== "doing");
    for (const { progress } of seen === 0 ? past.slice(-REPLAYED_ENTRIES) : past) terminal.report(progress);
    seen = fresh.at(-1)!.id;
    // Of what has merely begun, only what is going on now is news.
    const { control: { doing }, spend } = task.state;
    if (doing && task.isRunning) terminal.report({ kind: "doing", text: doing.text, at: doing.since, spend });
  };
  try {
    await waitUntilIdle(task, Infinity, follow);
  } catch (error) {
    if (!terminal.signal.aborted) throw error;
    return {
      data: { task: task.name },
      lines: [`${task.name} goes on. Only the watching has stopped.`],
      next: `oah cancel ${task.name}  # to stop it`,
    };
  }
  return await outcome(task);
};

export const cancelTask: Handler<TaskFlag> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  const cancelled = await cancel(task);
  const line = cancelled
    ? `${task.name} is cancelled. Its work stays in ${task.state.worktree}`
    : `Nothing is working on ${task.name}.`;
  return {
    data: { task: task.name, cancelled },
    lines: [line],
    next: `oah ${cancelled ? "resume" : "status"} ${task.name}`,
  };
};

function entryLine({ at, progress }: Entry): string[] {
  if (progress.kind === "doing" || progress.kind === "shown") return [];
  return [
    `${clockTime(at)} ${
      progress.kind === "did" ? progress.ok ? "✓" : "✗" : `! ${progress.code}:`
    } ${progress.text}`,
  ];
}

export const log: Handler<TaskFlag & { message?: string }> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  if (flags.message !== undefined) {
    addNote(task, flags.message);
    return { data: { task: task.name }, lines: [`Noted. It goes into the next brief of ${task.name}.`] };
  }
  const entries = journal(task);
  return {
    data: {
      task: task.name,
      entries: entries.map(({ at, progress }) => ({ ...progress, at: new Date(at).toISOString() })),
    },
    lines: entries.flatMap(entryLine),
  };
};
