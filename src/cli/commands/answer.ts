import { answerTask } from "../../app/answer.ts";
import { chooseTask, needToAnswer, startsTaskToAnswer } from "../../app/choose_task.ts";
import type { DriveOptions } from "../../app/drive.ts";
import type { Amendment } from "../../gates/consent.ts";
import { openSession } from "../../platform/repository.ts";
import type { Handler } from "../terminal/result.ts";
import { splitName, type TaskFlag } from "../terminal/tasks.ts";

export const answer: Handler<TaskFlag & DriveOptions & Amendment> = async (terminal, flags, args) => {
  const session = await openSession(terminal);
  const split = splitName(session, flags, args, 2);
  const [first, second] = args;
  const isBegun = split[0] === undefined && first !== undefined &&
    await startsTaskToAnswer(session, first, second);
  const [name, choice, text] = isBegun ? args : split;
  const task = await chooseTask(terminal.user, session, name, needToAnswer(choice));
  return await answerTask(terminal.user, task, choice ? { ...flags, choice, text } : null, flags);
};
