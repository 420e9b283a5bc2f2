import { dropTask } from "../../app/drop.ts";
import { isOnlyLease, releaseLease, renewLease, startLease } from "../../app/leases.ts";
import { preflight } from "../../app/preflight.ts";
import { endTeammatesClaim } from "../../app/teammates.ts";
import { describeLease, isLive, notHolder, type Terms } from "../../leases/lease.ts";
import { leaseData } from "../../loop/status.ts";
import { checked, insist } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import type { Lease } from "../../task/events.ts";
import { findTask, Task } from "../../task/task.ts";
import type { Handler, Result } from "../result.ts";
import { namedTask, type TaskFlag, taskName } from "../tasks.ts";

type LeaseFlags = TaskFlag & Terms & { scope?: string[] };

const held = (lease: Lease): Result => ({
  data: { task: lease.task, lease: leaseData(lease) },
  lines: [`${describeLease(lease, Date.now())}.`],
});

export const start: Handler<LeaseFlags> = async (terminal, flags, args) =>
  held(
    await startLease(await openSession(terminal), taskName(flags, args), {
      ...flags,
      scope: flags.scope ?? [],
    }),
  );

export const renew: Handler<LeaseFlags> = async (terminal, flags, args) =>
  held(await renewLease(await namedTask(terminal, flags, args), { ...flags, scope: flags.scope ?? [] }));

export const release: Handler<
  TaskFlag & { agent?: string; reason?: string; force?: boolean; abandon?: boolean; teammate?: boolean }
> = async (terminal, flags, args) => {
  if (flags.teammate) {
    const ended = await endTeammatesClaim(await openSession(terminal), taskName(flags, args));
    return {
      data: { task: ended[0]!.name, ended: ended.map(({ by, scope }) => ({ by, scope })) },
      lines: ended.map(({ name, by }) => `Ended the claim of ${name} (${by}, in another clone).`),
    };
  }
  const task = await namedTask(terminal, flags, args);
  if (flags.abandon && !(task.state.lease && isOnlyLease(task))) {
    const { state, session } = task;
    // Another agent's work is not dropped by mistake.
    if (!flags.force && isLive(state.lease, Date.now())) {
      const problem = notHolder(state, session.root, flags.agent);
      insist(problem && { ...problem, next: `oah release ${task.name} --abandon --force` });
    }
    return await dropTask(task, flags.reason);
  }
  await releaseLease(task, flags);
  return { data: { task: task.name }, lines: [`Released the lease of ${task.name}.`] };
};

export const check: Handler<TaskFlag & { touch?: string[]; offline?: boolean }> = async (
  terminal,
  flags,
  args,
) => {
  const session = await openSession(terminal);
  const name = taskName(flags, args);
  // The task may not exist yet: preflight comes before `start`.
  const isKnown = name === undefined ? flags.touch === undefined : new Task(session, name).exists;
  const { value: task } = await checked(() => isKnown ? findTask(session, name) : null);
  const { verdict, observations } = await preflight(session, task, {
    touch: flags.touch ?? [],
    offline: flags.offline,
  });
  const causes = observations.filter(({ level }) => level === "abort").map(({ text }) => text);
  return {
    data: { verdict, observations },
    lines: [
      ...observations.map(({ level, text }) => `${level.padEnd(8)}  ${text}`),
      `OAH_PREFLIGHT verdict=${verdict}`,
    ],
    refusal: verdict === "ABORT" ? { code: "OAH_PREFLIGHT_ABORT", message: causes.join(" ") } : null,
  };
};
