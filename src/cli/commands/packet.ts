import { resolve } from "pathe";
import { checkPacket, newPacket } from "../../app/packets.ts";
import { refuse } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import { count } from "../../platform/text.ts";
import type { Stated } from "../../task/difficulty.ts";
import type { Handler } from "../terminal/result.ts";
import { namedTask, type TaskFlag, taskName } from "../terminal/tasks.ts";

export const create: Handler<TaskFlag & Stated & { from?: string; scope?: string[] }> = async (
  terminal,
  flags,
  args,
) => {
  const task = taskName(flags, args) ??
    refuse("OAH_USAGE", "A new task needs a name.", { next: "oah packet new NAME" });
  const from = flags.from && resolve(terminal.cwd, flags.from);
  const files = await newPacket(await openSession(terminal), task, {
    from,
    scope: flags.scope ?? [],
    stated: flags,
  });
  const next = from ? `oah intent accept ${task}` : `Fill it in, then: oah gates new ${task}`;
  return { data: { task, files }, lines: files.map((file) => `Wrote ${file}`), next };
};

export const check: Handler<TaskFlag & { allowDraft?: boolean }> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  const { revision, digest, conditions, scope } = await checkPacket(task, flags.allowDraft ?? false);
  return {
    data: { task: task.name, revision, digest, conditions, scope },
    lines: [
      `${task.name} is well formed: revision ${revision}, ${count(conditions.length, "success condition")}.`,
    ],
  };
};
