import { resolve } from "pathe";
import { lastLanded } from "../../app/archive.ts";
import { chooseTask } from "../../app/choose_task.ts";
import { openSession } from "../../platform/repository.ts";
import { writeReport } from "../../report/write.ts";
import type { Handler } from "../terminal/result.ts";
import { type TaskFlag, taskName } from "../terminal/tasks.ts";

export const report: Handler<TaskFlag & { out?: string; offline?: boolean }> = async (
  terminal,
  flags,
  args,
) => {
  const [session, name] = [await openSession(terminal), taskName(flags, args)];
  const task = lastLanded(session, name) ?? await chooseTask(terminal.user, session, name);
  const out = flags.out === undefined ? undefined : resolve(terminal.cwd, flags.out);
  const path = await writeReport(task, { out, offline: flags.offline });
  return { data: { task: task.name, path }, lines: [path] };
};
