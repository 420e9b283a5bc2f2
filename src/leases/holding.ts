// Every change of a lease goes through here. With `[leases] shared`, the remote agrees before the store records it.
import { parseConfig } from "../platform/config.ts";
import { type Refusal, refuse } from "../platform/errors.ts";
import type { Lease, Origin } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import { claim, isLive, type Terms } from "./lease.ts";

const shared = () => import("./shared_paths.ts");

/** The base counts too, so that a checkout that is behind does not ignore its teammates. */
export function isShared({ target, settings, rules }: Origin): boolean {
  return target.remote !== null &&
    [settings, rules.config].some((text) => text?.includes("leases") && parseConfig(text).leases.shared);
}

/** Runs `record`, which claims `scope` in the store, once no other clone has those paths. */
export async function withPaths<T>(
  task: Task,
  scope: string[],
  terms: Terms,
  record: () => T,
  origin: Origin = task.state,
): Promise<T> {
  return isShared(origin) ? (await shared()).withSharedPaths(task, origin, scope, terms, record) : record();
}

/** Takes or extends the lease on the task's scope. */
export function holdLease(task: Task): Promise<Lease> {
  const { scope, agent } = task.state;
  const terms = { agent: agent ?? undefined };
  return withPaths(task, scope, terms, () => claim(task, scope, terms));
}

/** The same beside a step that is under way, which may end or widen the lease while the remote is asked. */
export async function extendLease(task: Task): Promise<void> {
  const { scope } = task.state;
  await withPaths(task, scope, {}, () => {
    if (!task.state.lease || task.state.scope !== scope) {
      refuse("OAH_LEASE_NOT_FOUND", "The lease has changed.");
    }
    claim(task, scope, { agent: task.state.agent ?? undefined });
  });
}

/** For a `record` that sets the scope, which a live lease follows. */
export async function withNewScope(task: Task, scope: string[] | null, record: () => void): Promise<void> {
  const { lease } = task.state;
  const grows = scope !== null && isLive(lease, Date.now()) && `${scope}` !== `${lease.scope}`;
  return grows ? await withPaths(task, scope, {}, record) : record();
}

/** Another clone's claim on the task's paths, as the remote has it now. Refuses if that cannot be asked. */
export async function teammateConflict(task: Task): Promise<Refusal | null> {
  return isShared(task.state) ? (await shared()).conflictNow(task) : null;
}

export async function waitForTeammates(task: Task): Promise<void> {
  if (isShared(task.state)) await (await shared()).waitForTeammate(task);
}

/** Tells the other clones of the leases that have ended here. It never refuses: such a lease expires anyway. */
export async function shareEndings(task: Task): Promise<void> {
  try {
    if (isShared(task.state)) await (await shared()).tidy(task);
  } catch {
    // As on a full disk. The command's own outcome is the one to report.
  }
}
