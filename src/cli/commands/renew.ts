import { renewLease } from "../../app/leases.ts";
import type { Handler } from "../terminal/result.ts";
import { namedTask } from "../terminal/tasks.ts";
import { type LeaseFlags, leaseResult } from "./start.ts";

export const renew: Handler<LeaseFlags> = async (terminal, flags, args) =>
  leaseResult(
    await renewLease(await namedTask(terminal, flags, args), { ...flags, scope: flags.scope ?? [] }),
  );
