import { NEEDS } from "../../app/choose_task.ts";
import { awaitOutcome } from "../../app/outcome.ts";
import type { Handler } from "../terminal/result.ts";
import { namedTask, type TaskFlag } from "../terminal/tasks.ts";

/** Under the ten minutes that an AI agent's shell tool allows a command. */
const WAIT_SECONDS = 540;

export const wait: Handler<TaskFlag & { timeoutSeconds?: number }> = async (terminal, flags, args) => {
  return await awaitOutcome(
    await namedTask(terminal, flags, args, NEEDS.wait),
    flags.timeoutSeconds ?? WAIT_SECONDS,
  );
};
