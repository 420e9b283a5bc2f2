import { releaseTask } from "../../app/drop.ts";
import { endTeammatesClaim } from "../../app/teammates.ts";
import { openSession } from "../../platform/repository.ts";
import type { Handler } from "../terminal/result.ts";
import { namedTask, type TaskFlag, taskName } from "../terminal/tasks.ts";

export const release: Handler<
  TaskFlag & { agent?: string; reason?: string; force?: boolean; abandon?: boolean; teammate?: boolean }
> = async (terminal, flags, args) => {
  if (flags.teammate) {
    const ended = await endTeammatesClaim(await openSession(terminal), taskName(flags, args));
    return {
      data: { task: ended[0]!.name, ended: ended.map(({ by, scope }) => ({ by, scope })) },
      lines: ended.map(({ name, by }) => `Ended the claim of ${name} (${by}, in another clone).`),
    };
  }
  const task = await namedTask(terminal, flags, args, { harm: flags.abandon ? "drop" : "release" });
  return await releaseTask(task, flags);
};
