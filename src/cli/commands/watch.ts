import { waitUntilIdle } from "../../app/background.ts";
import { NEEDS } from "../../app/choose_task.ts";
import { journal } from "../../app/journal.ts";
import { outcome } from "../../app/outcome.ts";
import { labelled } from "../../loop/screen.ts";
import { laneLines } from "../../modes/team/view.ts";
import type { Handler } from "../terminal/result.ts";
import { namedTask, type TaskFlag } from "../terminal/tasks.ts";

const REPLAYED_ENTRIES = 20;

export const watch: Handler<TaskFlag & { step?: string }> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args, NEEDS.wait);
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
