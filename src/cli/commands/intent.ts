import { singleStep } from "../../app/drive.ts";
import { requirePacket, taskOfPacket } from "../../app/packets.ts";
import { acceptStep } from "../../app/single_steps.ts";
import { insist } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import { linesOf } from "../../platform/text.ts";
import { intentProblem } from "../../task/intent.ts";
import { showScope } from "../../task/scope.ts";
import type { Handler } from "../terminal/result.ts";
import { namedTask, type TaskFlag, taskName } from "../terminal/tasks.ts";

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

export const check: Handler<TaskFlag> = async (terminal, flags, args) => {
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
