import { NEEDS } from "../../app/choose_task.ts";
import type { DriveOptions } from "../../app/drive.ts";
import { syncTask } from "../../app/run.ts";
import type { Handler } from "../terminal/result.ts";
import { namedTask, type TaskFlag } from "../terminal/tasks.ts";

export const sync: Handler<TaskFlag & DriveOptions> = async (terminal, flags, args) =>
  await syncTask(terminal.user, await namedTask(terminal, flags, args, NEEDS.sync), flags);
