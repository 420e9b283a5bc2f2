import { NEEDS } from "../../app/choose_task.ts";
import { type LandFlags, landTask } from "../../app/land.ts";
import { refuse } from "../../platform/errors.ts";
import { Task } from "../../task/task.ts";
import type { Handler } from "../terminal/result.ts";
import { type TaskFlag, taskName, taskOrElse } from "../terminal/tasks.ts";

export const land: Handler<TaskFlag & LandFlags & { merge?: boolean }> = async (terminal, flags, args) => {
  if (flags.check && (flags.merge || flags.confirm !== undefined)) {
    refuse("OAH_USAGE", "--check lands nothing, so it takes no --merge or --confirm.");
  }
  const name = taskName(flags, args);
  const need = { ...NEEDS.land, harm: flags.push && "push" };
  const task = await taskOrElse(terminal, name, need, async (session) => {
    if (!flags.check || flags.offline) return null;
    return (await import("../../land/ci_check/teammate.ts")).checkTeammatesTask(
      session,
      name,
      flags.acceptUnverifiedCi,
    );
  });
  return task instanceof Task ? await landTask(terminal.user, task, flags) : task;
};
