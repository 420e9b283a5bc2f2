// Recording what the user has agreed to: the intent, its scope and the checks.
import { withNewScope } from "../leases/holding.ts";
import { setScope } from "../leases/lease.ts";
import { insist } from "../platform/errors.ts";
import { writeText } from "../platform/files.ts";
import { packetFile } from "../platform/paths.ts";
import type { Acceptance } from "../task/events.ts";
import { acceptanceOf, packetPath, revisionProblem } from "../task/intent.ts";
import { markAccepted, type Packet, parsePacket, withScope } from "../task/packet.ts";
import type { Task } from "../task/task.ts";
import { rewrite } from "../worktree/set_aside.ts";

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

export function restorePacket(task: Task): void {
  const { accepted } = task.state;
  if (accepted) rewrite(task, packetFile(task.name), accepted.packet);
}
