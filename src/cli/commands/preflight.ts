import { preflight } from "../../app/preflight.ts";
import { checked } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import { findTask, Task } from "../../task/task.ts";
import type { Handler } from "../terminal/result.ts";
import { type TaskFlag, taskName } from "../terminal/tasks.ts";

export const check: Handler<TaskFlag & { touch?: string[]; offline?: boolean }> = async (
  terminal,
  flags,
  args,
) => {
  const session = await openSession(terminal);
  const name = taskName(flags, args);
  // The task may not exist yet: preflight comes before `start`.
  const isKnown = name === undefined ? flags.touch === undefined : new Task(session, name).exists;
  const { value: task } = await checked(() => isKnown ? findTask(session, name) : null);
  const { verdict, observations } = await preflight(session, task, {
    touch: flags.touch ?? [],
    offline: flags.offline,
  });
  const causes = observations.filter(({ level }) => level === "abort").map(({ text }) => text);
  return {
    data: { verdict, observations },
    lines: [
      ...observations.map(({ level, text }) => `${level.padEnd(8)}  ${text}`),
      `OAH_PREFLIGHT verdict=${verdict}`,
    ],
    refusal: verdict === "ABORT" ? { code: "OAH_PREFLIGHT_ABORT", message: causes.join(" ") } : null,
  };
};
