import { shareEndings, withPaths } from "../leases/holding.ts";
import { claim, describeLease, isLive, missingLease, notHolder, type Terms } from "../leases/lease.ts";
import { rescope } from "../loop/accept.ts";
import { lockTask, refuseWorker } from "../loop/control.ts";
import { refuseIfEnded } from "../loop/facts.ts";
import { awaitUpdates, startUpdatesIfDue } from "../loop/updates.ts";
import { insist, refuse } from "../platform/errors.ts";
import { exists, readText } from "../platform/files.ts";
import { packetFile } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import type { Lease } from "../task/events.ts";
import { intentProblem, readPacket } from "../task/intent.ts";
import { parsePacket } from "../task/packet.ts";
import { parseScope } from "../task/scope.ts";
import { findTask, Task } from "../task/task.ts";
import { joinTask } from "./open.ts";

interface LeaseOrder extends Terms {
  scope: string[];
}

/** Where a task has a packet, the packet says what its scope now is. */
async function showScopeInPacket(task: Task, { scope }: Lease): Promise<void> {
  const { value: packet } = await readPacket(task);
  if (packet && !intentProblem(task.state, packet) && `${packet.scope}` !== `${scope}`) {
    await rescope(task, packet, scope);
  }
}

export async function startLease(
  session: Session,
  name: string | undefined,
  order: LeaseOrder,
): Promise<Lease> {
  refuseWorker(session, "lease");
  const scope = parseScope(order.scope);
  const known = name === undefined ? findTask(session) : new Task(session, name);
  const text = readText(`${known.exists ? known.state.worktree : session.root}/${packetFile(known.name)}`);
  const packet = text === null ? null : await parsePacket(text, known.name);
  const check = ({ state }: Task) => {
    const isOthers = isLive(state.lease, Date.now()) && notHolder(state, session.root, order.agent);
    if (isOthers) refuse("OAH_LEASE_CONFLICT", `${describeLease(state.lease!, Date.now())}.`);
    if (packet) insist(intentProblem(state, packet));
  };
  const isOpen = known.exists && !known.state.ending;
  if (isOpen) check(known);
  const wanted = scope.length > 0 || !isOpen ? scope : known.state.scope;
  const lease = await joinTask(session, known.name, (task) => {
    check(task);
    return claim(task, wanted, order);
  }, (origin, join) => withPaths(known, wanted, order, join, origin));
  await showScopeInPacket(new Task(session, lease.task), lease);
  await awaitUpdates(session);
  return lease;
}

export async function renewLease(task: Task, order: LeaseOrder): Promise<Lease> {
  const { session } = task;
  refuseWorker(session, "lease");
  const scope = parseScope(order.scope);
  const wanted = scope.length > 0 ? scope : task.state.scope;
  const check = () =>
    insist(notHolder(task.state, session.root, order.agent) ?? missingLease(task.state, Date.now()));
  check();
  const lease = await withPaths(task, wanted, order, () =>
    session.store.transact(() => {
      check();
      return claim(task, wanted, order);
    }));
  await showScopeInPacket(task, lease);
  return lease;
}

export const isOnlyLease = ({ state: { request, worktree, name } }: Task): boolean =>
  request === null && !exists(`${worktree}/${packetFile(name)}`);

export async function releaseLease(
  task: Task,
  order: { agent?: string; reason?: string; force?: boolean },
): Promise<void> {
  const { session } = task;
  refuseWorker(session, "lease");
  using _lock = await lockTask(task);
  const since = Date.now();
  session.store.transact(() => {
    refuseIfEnded(task);
    const { state } = task;
    if (!state.lease) insist(missingLease(state, Date.now()));
    if (!order.force) insist(notHolder(state, session.root, order.agent));
    task.record({
      type: "lease",
      lease: null,
      reason: `${order.force ? "forced" : "released"}: ${order.reason ?? ""}`,
    });
    // A task that was only ever a lease ends with it.
    if (isOnlyLease(task)) task.record({ type: "closed", ending: { how: "released" } });
  });
  await shareEndings(task);
  await startUpdatesIfDue(task, since);
}
