import { openPullRequest, type PullFlags } from "../../app/pull_request.ts";
import type { Handler } from "../terminal/result.ts";
import { anyonesTask, type TaskFlag } from "../terminal/tasks.ts";

export const pr: Handler<TaskFlag & PullFlags> = async (terminal, flags, args) =>
  await openPullRequest(terminal.user, await anyonesTask(terminal, flags, args), flags);
