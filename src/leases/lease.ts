import { oah } from "../platform/advice.ts";
import { insist, type Refusal, refuse } from "../platform/errors.ts";
import type { Session } from "../platform/repository.ts";
import { duration } from "../platform/text.ts";
import type { Lease, TaskEvent } from "../task/events.ts";
import { overlap, showScope } from "../task/scope.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";

const HOUR_MS = 3_600_000;
const LEASE_HOURS = 4;
const MAX_LEASE_HOURS = 168;

export interface Terms {
  agent?: string;
  note?: string;
  ttlHours?: number;
}

export const isLive = (lease: Lease | null, now: number): lease is Lease =>
  lease !== null && now < lease.expiresAt;

/** Hooks call this, so nothing in this file may load `Task` and the config's parser with it. */
export function allLeases({ store }: Pick<Session, "store">): Lease[] {
  return store.openTasks().flatMap((name) =>
    store.latest<Extract<TaskEvent, { type: "lease" }>>("lease", name)?.lease ?? []
  );
}

export function describeLease(lease: Lease, now: number): string {
  const holder = `${lease.task}${lease.agent ? ` (agent ${lease.agent})` : ""}`;
  const time = now < lease.expiresAt ? `${duration(lease.expiresAt - now)} left` : "STALE";
  return `${holder} holds ${showScope(lease.scope)} in ${lease.worktree}, ${time}`;
}

/** Other tasks' leases on any of these paths, live or not. */
export function rivalsOf(task: string, scope: string[], leases: Lease[]): Lease[] {
  return leases.filter((lease) => lease.task !== task && overlap(scope, lease.scope).length > 0);
}

export function leaseConflict(task: string, scope: string[], leases: Lease[], now: number): Refusal | null {
  const rival = rivalsOf(task, scope, leases).find((lease) => now < lease.expiresAt);
  return rival === undefined ? null : {
    code: "OAH_LEASE_CONFLICT",
    message: `${describeLease(rival, now)}.`,
    next: oah`release ${rival.task} --force`.after(
      `Run this again once ${rival.task} has finished. To end its claim now:`,
    ),
  };
}

/**
 * A caller is the agent that it names, or else the worktree that it stands in; it is never everybody.
 * A worktree that oah made is the user's from any checkout.
 */
export function notHolder(state: TaskState, root: string, agent: string | undefined): Refusal | null {
  const { lease } = state;
  if (!lease) return null;
  const atHome = state.own || lease.worktree === root;
  if (agent === undefined ? atHome : lease.agent === agent) return null;
  return { code: "OAH_LEASE_NOT_YOURS", message: `${describeLease(lease, Date.now())}.` };
}

export function missingLease({ name, lease }: TaskState, now: number): Refusal | null {
  const next = oah`start ${name}`;
  if (!lease) return { code: "OAH_LEASE_NOT_FOUND", message: `${name} holds no lease.`, next };
  return now < lease.expiresAt
    ? null
    : { code: "OAH_LEASE_EXPIRED", message: `The lease of ${name} is STALE.`, next };
}

export const termMs = ({ ttlHours = LEASE_HOURS }: Terms): number => ttlHours * HOUR_MS;

export function checkTerms(name: string, scope: string[], { agent, ttlHours = LEASE_HOURS }: Terms): void {
  if (scope.length === 0) {
    refuse("OAH_SCOPE_EMPTY", `${name} has no scope.`, { next: oah`start ${name} --scope PATH` });
  }
  if (!(ttlHours > 0 && ttlHours <= MAX_LEASE_HOURS)) {
    refuse("OAH_USAGE", `--ttl-hours must be more than 0 and at most ${MAX_LEASE_HOURS}.`);
  }
  if (agent !== undefined && !/^\S{1,32}$/u.test(agent)) {
    refuse("OAH_USAGE", "--agent must be one word of at most 32 characters.");
  }
}

/**
 * Takes or extends the lease in this clone, and sets the scope. The check and the write are one transaction.
 * Other clones are asked by `holding.ts`, which calls this.
 */
export function claim(task: Task, scope: string[], terms: Terms = {}): Lease {
  const { agent, note } = terms;
  checkTerms(task.name, scope, terms);
  return task.session.store.transact(() => {
    const now = Date.now();
    insist(leaseConflict(task.name, scope, allLeases(task.session), now));
    const { state } = task;
    const held = isLive(state.lease, now) ? state.lease : null;
    const lease: Lease = {
      task: task.name,
      agent: agent ?? held?.agent ?? null,
      scope,
      worktree: state.worktree,
      note: note ?? held?.note ?? null,
      takenAt: held?.takenAt ?? now,
      expiresAt: now + termMs(terms),
    };
    task.record({ type: "scoped", scope }, { type: "lease", lease, reason: held ? "renewed" : "taken" });
    return lease;
  });
}

/** A live lease follows the scope, so a wider scope must be free as well. */
export function setScope(task: Task, scope: string[]): void {
  if (isLive(task.state.lease, Date.now())) claim(task, scope);
  else task.record({ type: "scoped", scope });
}

/** A run renews its lease once half of the time is gone. */
export function needsRenewal(lease: Lease | null, now: number): boolean {
  return !isLive(lease, now + LEASE_HOURS * HOUR_MS / 2);
}
