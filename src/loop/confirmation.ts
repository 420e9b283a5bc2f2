import { diffArrays } from "diff/lib/diff/array.js";
import type { Gate } from "../gates/ledger.ts";
import { describeGate, type GateStatus } from "../gates/status.ts";
import { STAGES } from "../platform/config.ts";
import { targetName } from "../platform/remote.ts";
import { capped, linesOf, shortSha, unique } from "../platform/text.ts";
import { describeAddition } from "../task/additions.ts";
import type { Packet } from "../task/packet.ts";
import { showScope } from "../task/scope.ts";
import type { Facts } from "./facts.ts";
import { labelled, screen } from "./screen.ts";

function changedLines(old: string[], now: string[]): string[] {
  // Past this many changes the search would be slow, and only their start is shown anyway.
  const changes = diffArrays(old, now, { maxEditLength: 2000 }) ??
    [{ removed: true, added: false, value: old }, { removed: false, added: true, value: now }];
  return changes.flatMap(({ added, removed, value }) =>
    added || removed ? value.map((line) => `${added ? "+" : "-"} ${line}`) : []
  );
}

/** The lines that were taken out or put in. One that was moved is both. */
export const lineChanges = (before: string, after: string): string[] =>
  capped(changedLines(linesOf(before), linesOf(after)), 20);

/** A plan, with the task's own gates. */
export interface Planned {
  packet: Packet;
  gates: Gate[];
}

function intentSections(packet: Packet, scope: string[]): Record<string, string[]> {
  const section = (name: string) =>
    linesOf(packet.sections[name] ?? "").filter((line) => line.trim() && line !== "None.");
  return {
    "Problem": section("Problem"),
    "Outcome": section("Desired outcome"),
    "Done when": packet.conditions.map(({ id, text }) => `${id}: ${text}`),
    "Must hold": section("Constraints"),
    "Not goals": section("Non-goals"),
    "Questions": section("Open questions"),
    "Added": packet.additions.filter(({ kind }) => kind !== "condition").map(describeAddition),
    "Scope": [showScope(scope)],
    "Tests": packet.changesTests.length > 0
      ? [`what these expect will change: ${packet.changesTests.join(", ")}`]
      : [],
  };
}

/** Each gate's changed lines, under its heading. */
function gateChanges(old: Gate[], now: Gate[]): string[] {
  return unique([...old, ...now].map(({ id }) => id)).flatMap((id) => {
    const [before, after] = [old, now].map((gates) =>
      gates.filter((gate) => gate.id === id).flatMap(describeGate)
    );
    const lines = changedLines(before!, after!);
    return lines.length > 0 && before![0] === after![0] ? [`  ${after![0]}`, ...lines] : lines;
  });
}

/** What differs between two plans, part by part. */
export function planChanges(old: Planned, now: Planned): string[] {
  const [before, after] = [old, now].map(({ packet }): Record<string, string[]> => (
    { "Task": [packet.title], ...intentSections(packet, packet.scope) }
  ));
  return [
    ...Object.keys(after!).flatMap((label) => labelled(label, changedLines(before![label]!, after![label]!))),
    ...labelled("Checks", gateChanges(old.gates, now.gates)),
  ];
}

/** The one screen: everything that a yes accepts and approves. */
export function confirmation(facts: Facts, packet: Packet, gates: GateStatus[]): string[] {
  const { state, settings, modes } = facts;
  const scope = packet.scope.length > 0 ? packet.scope : state.scope;
  const isNew = ({ gate }: GateStatus) =>
    state.ledger && !gate.standing && !state.ledger.gates.includes(gate.digest);
  const checks = gates.flatMap((status) => [
    ...describeGate(status.gate),
    ...modes.flatMap(({ view }) => view?.gate?.(state, status.gate, "planned") ?? []).map((note) =>
      `    ${note}`
    ),
    ...(isNew(status) ? ["    new or changed since you last approved the checks"] : []),
  ]);
  const replaced = state.notices.filter(({ code }) => code === "OAH_GATES_REPLANNED").map(({ text }) => text);
  const unguarded = gates.some(({ gate }) => gate.standing)
    ? []
    : ["No standing gate runs the project's own tests. See: oah init"];
  return screen({
    "Task": [`${state.name}: ${packet.title}${packet.revision > 1 ? ` (revision ${packet.revision})` : ""}`],
    ...intentSections(packet, scope),
    "Checks": [...checks, ...replaced, ...unguarded],
    "Review": [
      "the reviewer may run the code, and oah runs what it gives to reproduce a fault, with a worker's rights",
    ],
    "Base": [`${targetName(state.target)} at ${shortSha(state.base)}, where it will land`, ...state.remarks],
    "Engines": [STAGES.map((stage) => `${stage}: ${settings.stages[stage]}`).join(", ")],
  }, modes.flatMap(({ view }) => view?.plan?.(facts, scope) ?? []));
}
