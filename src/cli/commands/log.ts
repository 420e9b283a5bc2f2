import { addNote, entryLine, journal } from "../../app/journal.ts";
import { inspect } from "../../loop/status.ts";
import type { Handler } from "../terminal/result.ts";
import { namedTask, type TaskFlag } from "../terminal/tasks.ts";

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
