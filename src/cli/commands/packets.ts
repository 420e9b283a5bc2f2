import { resolve } from "pathe";
import { singleStep } from "../../app/drive.ts";
import {
  checkPacket,
  lintLedger,
  newLedger,
  newPacket,
  requirePacket,
  taskOfPacket,
} from "../../app/packets.ts";
import { acceptStep } from "../../app/single_steps.ts";
import { insist, refuse } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import { count, linesOf } from "../../platform/text.ts";
import type { Stated } from "../../task/difficulty.ts";
import { intentProblem } from "../../task/intent.ts";
import { showScope } from "../../task/scope.ts";
import type { Handler } from "../result.ts";
import { namedTask, type TaskFlag, taskName } from "../tasks.ts";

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

export const show: Handler<TaskFlag> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  const packet = await requirePacket(task);
  const { intent, revision, digest, conditions } = packet;
  const binding = !task.state.accepted ? "unbound" : intentProblem(task.state, packet) ? "stale" : "current";
  const standing =
    { unbound: "not accepted yet", stale: "changed since it was accepted", current: "accepted" }[binding];
  return {
    data: {
      task: task.name,
      intent,
      revision,
      digest,
      conditions,
      binding,
      accepted_digest: task.state.accepted?.digest ?? null,
    },
    lines: [...linesOf(intent), `${task.name}@r${revision} ${digest}: ${standing}`],
  };
};

export const checkIntent: Handler<TaskFlag> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  const packet = await requirePacket(task);
  insist(intentProblem(task.state, packet));
  const { revision, digest } = packet;
  return {
    data: { task: task.name, revision, digest },
    lines: [`${task.name}@r${revision} ${digest}: accepted`],
  };
};

export const accept: Handler<TaskFlag> = async (terminal, flags, args) => {
  const task = await taskOfPacket(await openSession(terminal), taskName(flags, args));
  return await singleStep(task, async (task) => {
    const { revision, digest } = await acceptStep(task);
    const { scope } = task.state;
    return {
      data: { revision, digest, scope },
      lines: [`Accepted ${task.name}@r${revision} ${digest}`, `Scope: ${showScope(scope) || "none yet"}`],
    };
  });
};

export const createLedger: Handler<TaskFlag> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  const file = await newLedger(task);
  return {
    data: { task: task.name, file },
    lines: [`Wrote ${file}`],
    next: `Give each gate its CHECK, then: oah gates lint ${task.name}`,
  };
};

export const lint: Handler<TaskFlag & { strict?: boolean }> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  const { gates, warnings } = await lintLedger(task);
  const summary = `${count(gates, "gate")}, ${count(warnings.length, "warning")}.`;
  return {
    data: { task: task.name, gates, warnings },
    lines: [...warnings, summary],
    refusal: flags.strict && warnings.length > 0 ? { code: "OAH_GATES_WEAK", message: summary } : null,
  };
};
