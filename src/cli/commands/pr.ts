import { openPullRequest, type PullFlags } from "../../app/pull_request.ts";
import type { Handler } from "../result.ts";
import { anyonesTask, type TaskFlag } from "../tasks.ts";

export const pr: Handler<TaskFlag & PullFlags> = async (terminal, flags, args) =>
  await openPullRequest(terminal.user, await anyonesTask(terminal, flags, args), flags);
