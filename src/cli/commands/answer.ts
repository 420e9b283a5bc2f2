import { answerTask } from "../../app/answer.ts";
import type { DriveOptions } from "../../app/drive.ts";
import type { Amendment } from "../../gates/consent.ts";
import { openSession } from "../../platform/repository.ts";
import type { Handler } from "../terminal/result.ts";
import { splitTask, type TaskFlag } from "../terminal/tasks.ts";

export const answer: Handler<TaskFlag & DriveOptions & Amendment> = async (terminal, flags, args) => {
  const [task, choice, text] = splitTask(await openSession(terminal), flags, args, 2);
  return await answerTask(terminal.user, task, choice ? { ...flags, choice, text } : null, flags);
};
