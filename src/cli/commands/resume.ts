import { NEEDS } from "../../app/choose_task.ts";
import type { DriveOptions } from "../../app/drive.ts";
import { resumeTask } from "../../app/run.ts";
import type { Handler } from "../terminal/result.ts";
import { anyonesTask, type TaskFlag } from "../terminal/tasks.ts";

export const resume: Handler<TaskFlag & DriveOptions & { yes?: boolean }> = async (terminal, flags, args) =>
  await resumeTask(terminal.user, await anyonesTask(terminal, flags, args, NEEDS.resume), flags);
