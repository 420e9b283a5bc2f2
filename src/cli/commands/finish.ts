import { singleStep } from "../../app/drive.ts";
import { finishStep } from "../../app/single_steps.ts";
import { shortSha } from "../../platform/text.ts";
import type { Handler } from "../terminal/result.ts";
import { namedTask, type TaskFlag } from "../terminal/tasks.ts";

export const finish: Handler<TaskFlag & { agent?: string; summary?: string }> = async (
  terminal,
  flags,
  args,
) => {
  const task = await namedTask(terminal, flags, args);
  return await singleStep(task, async (task) => {
    const { snapshot } = await finishStep(task, flags);
    return {
      lines: [
        `${task.name} finished at ${
          shortSha(snapshot.head)
        }: its changes are in scope, its gates are settled, and its lease is released.`,
      ],
    };
  });
};
