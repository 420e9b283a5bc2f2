import { waitUntilIdle } from "../../app/background.ts";
import { addNote, entryLine, journal } from "../../app/journal.ts";
import { awaitOutcome, cancelResult, outcome } from "../../app/outcome.ts";
import { labelled } from "../../loop/screen.ts";
import { inspect } from "../../loop/status.ts";
import { laneLines } from "../../modes/team/view.ts";
import type { Handler } from "../result.ts";
import { namedTask, type TaskFlag } from "../tasks.ts";

/** Under the ten minutes that an AI agent's shell tool allows a command. */
const WAIT_SECONDS = 540;
const REPLAYED_ENTRIES = 20;

export const wait: Handler<TaskFlag & { timeoutSeconds?: number }> = async (terminal, flags, args) => {
  return await awaitOutcome(await namedTask(terminal, flags, args), flags.timeoutSeconds ?? WAIT_SECONDS);
};

export const watch: Handler<TaskFlag & { step?: string }> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  if (flags.step !== undefined) {
    const { followStep } = await import("../../modes/team/follow.ts");
    return await followStep(task, flags.step, terminal.user.show);
  }
  if (task.isRunning) {
    const steps = labelled("Steps", laneLines(task.state, true));
    terminal.user.show([`Watching ${task.name}. Ctrl-C stops only the watching.`, ...steps]);
  }
  let seen = 0;
  const follow = async () => {
    const fresh = await journal(task, seen);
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
  return await cancelResult(await namedTask(terminal, flags, args));
};

export const log: Handler<TaskFlag & { message?: string }> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  if (flags.message !== undefined) {
    addNote(task, flags.message);
    const isReady = (await inspect(task)).next.kind === "ready";
    return {
      data: { task: task.name },
      lines: [
        isReady
          ? `Noted, but ${task.name} is ready, so no brief is to come.`
          : `Noted. It goes into the next brief of ${task.name}.`,
      ],
      next: isReady ? `oah fix ${task.name} "what to change"` : undefined,
    };
  }
  const entries = await journal(task);
  return {
    data: {
      task: task.name,
      entries: entries.map(({ at, progress }) => ({ ...progress, at: new Date(at).toISOString() })),
    },
    lines: entries.flatMap(entryLine),
  };
};
