import pointer from "../../templates/hooks/hashline.md" with { type: "text" };
import lead from "../../templates/hooks/lead.md" with { type: "text" };
import worker from "../../templates/hooks/worker.md" with { type: "text" };
import { describeLease } from "../leases/lease.ts";
import { leasesAt } from "../leases/writes.ts";
import { isWorker } from "../platform/context.ts";
import { capped, describeSpend, oneLine } from "../platform/text.ts";
import type { Lease } from "../task/events.ts";
import type { TaskState } from "../task/state.ts";
import type { Caller, Ruling } from "./caller.ts";
import { hashlineMode } from "./hashline_mode.ts";
import { stateOf } from "./tasks.ts";

const MAX_TASKS = 4;
const MAX_LINE = 300;

function taskLine(
  { name, accepted, request, spend, finishedAt }: TaskState,
  lease: Lease | undefined,
): string {
  const title = oneLine(accepted?.title ?? request ?? "").slice(0, 80);
  return [
    `Task ${name}${title && ` (${JSON.stringify(title)})`}`,
    lease
      ? `lease: ${describeLease(lease, Date.now()).slice(0, MAX_LINE)}`
      : finishedAt
      ? "finished"
      : "no lease",
    ...spend.calls > 0 ? [`spent: ${describeSpend(spend)}`] : [],
  ].join("; ");
}

/** At the start of a session or a subagent: the tasks, their leases, and how to work here. */
export async function brief(caller: Caller): Promise<Ruling> {
  const { site, env } = caller;
  if (!site) return {};
  const { own, others } = leasesAt(site);
  const open = site.store.openTasks().reverse();
  const names = own.length > 0 ? own.map(({ task }) => task) : open;
  const leaseOf = (name: string) => [...own, ...others].find(({ task }) => task === name);
  const tasks = capped(names, MAX_TASKS).map((name, index) =>
    index < MAX_TASKS ? taskLine(stateOf(site.store, name), leaseOf(name)) : name
  );
  return {
    notes: [
      own.length > 0
        ? "oah: this worktree holds a lease, and writes outside it are denied."
        : `oah: this worktree holds no lease${open.length === 0 ? ", and no task is open" : ""}.`,
      ...tasks,
      (isWorker(env) ? worker : lead).trim(),
      ...await hashlineMode(caller) === "off" ? [] : [pointer.trim()],
    ],
  };
}
