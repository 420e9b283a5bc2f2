import { gatesResult, statusResult } from "../../app/status.ts";
import { fetchLeases } from "../../app/teammates.ts";
import { openSession } from "../../platform/repository.ts";
import type { Handler } from "../terminal/result.ts";
import { namedTask, type TaskFlag, taskName } from "../terminal/tasks.ts";

/** Apart from the plain form, whose bundle has no use for the remote. */
export const status: Handler<TaskFlag & { fetch?: boolean }> = async (terminal, flags, args) => {
  const session = await openSession(terminal);
  if (flags.fetch) await fetchLeases(session);
  return await statusResult(session, taskName(flags, args));
};

/** Apart from the other `gates` commands, which load all that runs a gate. */
export const gatesStatus: Handler<TaskFlag> = async (terminal, flags, args) =>
  await gatesResult(await namedTask(terminal, flags, args));
