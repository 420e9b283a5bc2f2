import { NEEDS } from "../../app/choose_task.ts";
import { cancelResult } from "../../app/outcome.ts";
import type { Handler } from "../terminal/result.ts";
import { namedTask, type TaskFlag } from "../terminal/tasks.ts";

export const cancel: Handler<TaskFlag> = async (terminal, flags, args) => {
  return await cancelResult(await namedTask(terminal, flags, args, NEEDS.cancel));
};
