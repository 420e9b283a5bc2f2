import { oah } from "../platform/advice.ts";
import { type Checked, checked, type Refusal, refuse } from "../platform/errors.ts";
import { readText } from "../platform/files.ts";
import { packetFile } from "../platform/paths.ts";
import { linesOf, oneLine } from "../platform/text.ts";
import { additionLines } from "./additions.ts";
import type { Acceptance } from "./events.ts";
import { refuseSecretIn } from "./exact_text.ts";
import { type Packet, parsePacket, statedIn, withRequest } from "./packet.ts";
import type { TaskState } from "./state.ts";
import type { Task } from "./task.ts";

export const packetPath = (task: Task): string => `${task.state.worktree}/${packetFile(task.name)}`;

export function readPacket(task: Task): Promise<Checked<Packet>> {
  return checked(async () => {
    const text = readText(packetPath(task)) ??
      refuse("OAH_PACKET_MISSING", `${packetFile(task.name)} does not exist.`, {
        next: oah`packet new ${task.name}`,
      });
    await refuseSecretIn(task.session, task.state, text, (line) => `${packetPath(task)}:${line}`);
    return await parsePacket(text, task.name);
  });
}

const addedTo = ({ additions }: Packet): string | undefined =>
  additionLines(additions).join("\n") || undefined;

/** Where the intent first differs from the accepted one. Blanks that an editor added or trimmed are hard to see. */
function firstChange(
  { text, intent }: Packet,
  { intent: accepted, added }: Acceptance,
): { line: number; isBlanks: boolean } {
  const [now, before] = [linesOf(intent), linesOf(accepted)];
  const at = now.findIndex((line, index) => line !== before[index]);
  const begin = linesOf(text).findIndex((line) => line.trim() === now[0]!.trim());
  // What evolution added follows the accepted intent.
  const end = accepted.length - (added ? added.length + 1 : 0);
  return { line: begin + at + 1, isBlanks: oneLine(intent) === oneLine(accepted.slice(0, end)) };
}

/** An accepted intent may change only under a higher revision. */
export function revisionProblem({ name, accepted }: TaskState, packet: Packet): Refusal | null {
  if (!accepted || packet.digest === accepted.digest || packet.revision > accepted.revision) return null;
  const { line, isBlanks } = firstChange(packet, accepted);
  return {
    code: "OAH_INTENT_REVISION_REQUIRED",
    message: `${
      packetFile(name)
    }:${line}: the intent changed after revision ${accepted.revision} was accepted${
      isBlanks ? ", but only in spaces, tabs or line breaks" : ""
    }.`,
    next: oah`intent accept ${name}`.after(`Set "Revision: ${accepted.revision + 1}" in it, then:`),
  };
}

/** The packet's own Status line is a claim. Only a recorded acceptance of this very text counts. */
export function intentProblem(state: TaskState, packet: Packet): Refusal | null {
  const { name, accepted } = state;
  // A revised plan is shown before it is accepted.
  const next = state.conversation.revision ? oah`resume ${name}` : oah`intent accept ${name}`;
  if (!accepted) {
    return { code: "OAH_INTENT_NOT_ACCEPTED", message: `The intent of ${name} is not accepted yet.`, next };
  }
  if (packet.digest !== accepted.digest) {
    const message =
      `Revision ${packet.revision} of the intent is not accepted; revision ${accepted.revision} was.`;
    return revisionProblem(state, packet) ?? { code: "OAH_INTENT_NOT_CURRENT", message, next };
  }
  if (packet.scope.join("\0") !== accepted.packetScope.join("\0")) {
    return {
      code: "OAH_INTENT_NOT_CURRENT",
      message: `The Scope in ${packetFile(name)} changed after it was accepted.`,
      next,
    };
  }
  if (packet.changesTests.join("\0") !== (accepted.changesTests ?? []).join("\0")) {
    const message = `The Changed tests in ${packetFile(name)} changed after it was accepted.`;
    return { code: "OAH_INTENT_NOT_CURRENT", message, next };
  }
  if (
    state.touched.includes(packetFile(name)) &&
    ![accepted.packet, withRequest(accepted.packet, state.said)].includes(packet.text)
  ) {
    return { code: "OAH_INTENT_NOT_CURRENT", message: `A worker changed ${packetFile(name)}.`, next };
  }
  if (addedTo(packet) !== accepted.added) {
    const message = `What evolution added to ${packetFile(name)} was changed.`;
    return { code: "OAH_INTENT_NOT_CURRENT", message, next };
  }
  if (JSON.stringify(packet.stated) !== JSON.stringify(statedIn(accepted.packet, name))) {
    const message = `The Plan in ${packetFile(name)} changed after it was accepted.`;
    return { code: "OAH_INTENT_NOT_CURRENT", message, next };
  }
  return null;
}

export function acceptanceOf(packet: Packet): Acceptance {
  const { revision, digest, title, text, scope, changesTests, said } = packet;
  const added = addedTo(packet);
  const intent = added ? `${packet.intent}\n${added}` : packet.intent;
  return { revision, digest, title, intent, added, packet: text, packetScope: scope, changesTests, said };
}
