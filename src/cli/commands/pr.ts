import { NEEDS } from "../../app/choose_task.ts";
import { openPullRequest, type PullFlags } from "../../app/pull_request.ts";
import type { Handler } from "../terminal/result.ts";
import { anyonesTask, type TaskFlag } from "../terminal/tasks.ts";

export const pr: Handler<TaskFlag & PullFlags> = async (terminal, flags, args) => {
  const task = await anyonesTask(terminal, flags, args, { ...NEEDS.pr, harm: flags.yes && "push" });
  return await openPullRequest(terminal.user, task, flags);
};
