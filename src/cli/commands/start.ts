import { startLease } from "../../app/leases.ts";
import { describeLease, type Terms } from "../../leases/lease.ts";
import { leaseData } from "../../loop/status.ts";
import { openSession } from "../../platform/repository.ts";
import type { Lease } from "../../task/events.ts";
import type { Handler, Result } from "../terminal/result.ts";
import { type TaskFlag, taskName } from "../terminal/tasks.ts";

export type LeaseFlags = TaskFlag & Terms & { scope?: string[] };

export const leaseResult = (lease: Lease): Result => ({
  data: { task: lease.task, lease: leaseData(lease) },
  lines: [`${describeLease(lease, Date.now())}.`],
});

export const start: Handler<LeaseFlags> = async (terminal, flags, args) =>
  leaseResult(
    await startLease(await openSession(terminal), taskName(flags, args), {
      ...flags,
      scope: flags.scope ?? [],
    }),
  );
