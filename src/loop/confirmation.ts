import { describeGate, type GateStatus } from "../gates/status.ts";
import { designLines } from "../modes/design/decisions.ts";
import { isGapGate } from "../modes/gap/state.ts";
import { aimLines } from "../modes/optimize/view.ts";
import { plannedLines } from "../modes/team/view.ts";
import { STAGES } from "../platform/config.ts";
import { targetName } from "../platform/remote.ts";
import { capped, count, linesOf, shortSha } from "../platform/text.ts";
import { describeAddition } from "../task/additions.ts";
import type { Packet } from "../task/packet.ts";
import { showScope } from "../task/scope.ts";
import type { TaskState } from "../task/state.ts";
import type { Facts } from "./facts.ts";

/** The task's own gates that passed before any work was done. */
export function greenOnBase({ onBase }: TaskState, gates: GateStatus[]): GateStatus[] {
  return gates.filter(({ gate }) => !gate.standing && onBase[gate.digest] === "passed");
}

export function labelled(label: string, lines: string[]): string[] {
  return lines.map((line, index) => (index === 0 ? label : "").padEnd(11) + line);
}

/** The lines that only one of two versions has. */
export function lineChanges(before: string, after: string): string[] {
  const [old, now] = [new Set(linesOf(before)), new Set(linesOf(after))];
  return capped([
    ...[...old.difference(now)].map((line) => `- ${line}`),
    ...[...now.difference(old)].map((line) => `+ ${line}`),
  ], 20);
}

function mayEvolve({ evolution }: TaskState): string[] {
  return !evolution || evolution.ended ? [] : [
    `up to ${count(evolution.maxGenerations, "generation")}, which may add to this and cannot take from it`,
    evolution.approvesChecks
      ? "their new checks run without your approval"
      : "you are asked about new checks",
  ];
}

/** The one screen: everything that a yes accepts and approves. */
export function confirmation({ state, settings }: Facts, packet: Packet, gates: GateStatus[]): string[] {
  const section = (name: string) =>
    linesOf(packet.sections[name] ?? "").filter((line) => line.trim() && line !== "None.");
  const scope = packet.scope.length > 0 ? packet.scope : state.scope;
  const green = greenOnBase(state, gates);
  const isNew = ({ gate }: GateStatus) =>
    state.ledger && !gate.standing && !state.ledger.gates.includes(gate.digest);
  const checks = gates.flatMap((status) => [
    ...describeGate(status.gate),
    ...(isGapGate(state, status.gate)
      ? ["    it must fail without the fix, and stays as a standing gate"]
      : []),
    ...(isNew(status) ? ["    new or changed since you last approved the checks"] : []),
    ...(green.includes(status) ? ["    already green on the base: it proves nothing about the change"] : []),
  ]);
  const replaced = state.notices.filter(({ code }) => code === "OAH_GATES_REPLANNED").map(({ text }) => text);
  const unguarded = gates.some(({ gate }) => gate.standing)
    ? []
    : ["No standing gate runs the project's own tests. See: oah init"];
  return [
    ...labelled("Task", [
      `${state.name}: ${packet.title}${packet.revision > 1 ? ` (revision ${packet.revision})` : ""}`,
    ]),
    ...labelled("Problem", section("Problem")),
    ...labelled("Outcome", section("Desired outcome")),
    ...labelled("Done when", packet.conditions.map(({ id, text }) => `${id}: ${text}`)),
    ...labelled("Must hold", section("Constraints")),
    ...labelled("Not goals", section("Non-goals")),
    ...labelled("Questions", section("Open questions")),
    ...labelled("Design", designLines(state.design)),
    ...labelled("Added", packet.additions.filter(({ kind }) => kind !== "condition").map(describeAddition)),
    ...labelled("Scope", [showScope(scope)]),
    ...labelled("Measure", aimLines(state, scope)),
    ...labelled("Steps", plannedLines(state, settings, scope)),
    ...labelled("Checks", [...checks, ...replaced, ...unguarded]),
    ...labelled("Evolves", mayEvolve(state)),
    ...labelled("Base", [
      `${targetName(state.target)} at ${shortSha(state.base)}, where it will land`,
      ...state.remarks,
    ]),
    ...labelled("Engines", [STAGES.map((stage) => `${stage}: ${settings.stages[stage]}`).join(", ")]),
  ];
}
