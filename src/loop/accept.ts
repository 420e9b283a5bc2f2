// Recording what the user has agreed to: the intent, its scope and the checks.
import { approveLedger } from "../gates/consent.ts";
import { withNewScope } from "../leases/holding.ts";
import { setScope } from "../leases/lease.ts";
import { insist } from "../platform/errors.ts";
import { writeText } from "../platform/files.ts";
import { among } from "../platform/text.ts";
import type { Acceptance } from "../task/events.ts";
import { acceptanceOf, packetPath, revisionProblem } from "../task/intent.ts";
import { markAccepted, type Packet, parsePacket, withScope } from "../task/packet.ts";
import type { Task } from "../task/task.ts";
import { keep } from "../worktree/origin.ts";
import type { Facts } from "./facts.ts";
import { refreshSettings } from "./settings.ts";

export async function acceptIntent(task: Task, draft: Packet): Promise<Acceptance> {
  const { state } = task;
  const packet = await parsePacket(markAccepted(draft.text), task.name);
  insist(revisionProblem(state, packet));
  const acceptance = acceptanceOf(packet);
  const scopeIsNew = packet.scope.join("\0") !== state.accepted?.packetScope.join("\0");
  const scope = scopeIsNew && packet.scope.length > 0 ? packet.scope : null;
  await withNewScope(task, scope, () =>
    task.session.store.transact(() => {
      if (scope) setScope(task, scope);
      task.record({ type: "accepted", acceptance });
      if (packet.text !== draft.text) writeText(packetPath(task), packet.text);
    }));
  return acceptance;
}

/** Makes the packet say what the scope in force is, so that a pull request shows it. */
export async function rescope(task: Task, packet: Packet, scope: string[]): Promise<void> {
  const rewritten = await parsePacket(withScope(packet.text, scope), task.name);
  await withNewScope(task, scope, () =>
    task.session.store.transact(() => {
      setScope(task, scope);
      task.record({ type: "accepted", acceptance: acceptanceOf(rewritten) });
      writeText(packetPath(task), rewritten.text);
    }));
}

/** The user's yes to the confirmation: the intent and the checks. */
export async function acceptAll(task: Task, facts: Facts): Promise<void> {
  await acceptIntent(task, facts.packet.value!);
  approveLedger(task, facts.ledger.value!);
}

export async function keepProtected(task: Task, { changes, guarded, snapshot }: Facts): Promise<void> {
  const isGuarded = among(guarded);
  task.record({
    type: "kept",
    kept: keep(changes.filter(({ path }) => isGuarded(path)), snapshot.tree),
  });
  await refreshSettings(task, true);
}
