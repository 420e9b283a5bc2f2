// A spec is a packet and a ledger. These are the only two ways in which evolution changes them.
import { type Gate, parseLedger, withGates, withoutGates } from "../../gates/ledger.ts";
import { coverageProblem } from "../../gates/status.ts";
import type { Facts } from "../../loop/facts.ts";
import { gatesOf } from "../../loop/rules.ts";
import { insist } from "../../platform/errors.ts";
import { ledgerFile } from "../../platform/paths.ts";
import { oneLine } from "../../platform/text.ts";
import type { Addition } from "../../task/additions.ts";
import { type Packet, parsePacket, withAdditions, withScope } from "../../task/packet.ts";
import { widen } from "../../task/scope.ts";
import type { Growth, SpecFiles } from "./state.ts";

export interface Spec {
  task: string;
  packet: Packet;
  ledger: string;
  /** The task's own. */
  gates: Gate[];
  /** The one in force, which `oah start --scope` may have set apart from the packet's. */
  scope: string[];
}

/** It refuses files that do not parse, or do not fit together. */
export async function readSpec(task: string, files: SpecFiles): Promise<Spec> {
  const packet = await parsePacket(files.packet, task);
  const gates = await parseLedger(files.ledger, ledgerFile(task), false);
  insist(coverageProblem(task, packet.conditions, gates));
  return { task, packet, ledger: files.ledger, gates, scope: packet.scope };
}

export function specOf(facts: Facts): Spec {
  const gates = gatesOf(facts).flatMap(({ gate }) => gate.standing ? [] : gate);
  const { name: task, scope } = facts.state;
  return { task, packet: facts.packet.value!, ledger: facts.ledger.value!.text, gates, scope };
}

export const filesOf = ({ packet, ledger }: Spec): SpecFiles => ({ packet: packet.text, ledger });

export const checkPart = (command: string, expect: string | null): string =>
  JSON.stringify([oneLine(command), expect?.trim() || null]);

/** What similarity counts. A part is known by its id, and so stays the same however it is worded. */
export function partsOf({ packet, gates }: Spec): string[] {
  return [
    "goal",
    ...[...packet.conditions, ...packet.additions].map(({ id }) => id),
    ...gates.map(({ id, check }) => check ? checkPart(check.command, check.expect) : `look ${id}`),
    ...packet.scope.map((path) => `path ${path}`),
  ];
}

export function grown({ task, packet, ledger, scope }: Spec, growth: Growth): Promise<Spec> {
  const { added, withdrawn, gates, paths } = growth;
  const kept = packet.additions.filter(({ id }) => !withdrawn.some((each) => each.id === id));
  const text = withAdditions(packet.text, [...kept, ...added]);
  return readSpec(task, {
    packet: paths.length > 0 ? withScope(text, widen(scope, paths)) : text,
    ledger: withGates(ledger, gates),
  });
}

/** Takes back what later generations added: the gates of these ids, and all but these additions. */
export function shrunk(spec: Spec, additions: Addition[], gateIds: string[]): Promise<Spec> {
  const { task, packet, ledger, gates } = spec;
  return readSpec(task, {
    packet: withAdditions(packet.text, additions),
    ledger: withoutGates(ledger, gates.filter(({ id }) => gateIds.includes(id))),
  });
}
