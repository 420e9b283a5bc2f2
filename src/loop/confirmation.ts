import { diffArrays } from "diff/lib/diff/array.js";
import { describeGate, type GateStatus } from "../gates/status.ts";
import { STAGES } from "../platform/config.ts";
import { targetName } from "../platform/remote.ts";
import { capped, linesOf, shortSha } from "../platform/text.ts";
import { describeAddition } from "../task/additions.ts";
import type { Packet } from "../task/packet.ts";
import { showScope } from "../task/scope.ts";
import type { Facts } from "./facts.ts";
import { screen } from "./screen.ts";

/** The lines that were taken out or put in. One that was moved is both. */
export function lineChanges(before: string, after: string): string[] {
  const [old, now] = [linesOf(before), linesOf(after)];
  // Past this many changes the search would be slow, and only their start is shown anyway.
  const changes = diffArrays(old, now, { maxEditLength: 2000 }) ??
    [{ removed: true, added: false, value: old }, { removed: false, added: true, value: now }];
  return capped(
    changes.flatMap(({ added, removed, value }) =>
      added || removed ? value.map((line) => `${added ? "+" : "-"} ${line}`) : []
    ),
    20,
  );
}

/** The one screen: everything that a yes accepts and approves. */
export function confirmation(facts: Facts, packet: Packet, gates: GateStatus[]): string[] {
  const { state, settings, modes } = facts;
  const section = (name: string) =>
    linesOf(packet.sections[name] ?? "").filter((line) => line.trim() && line !== "None.");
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
    "Checks": [...checks, ...replaced, ...unguarded],
    "Base": [`${targetName(state.target)} at ${shortSha(state.base)}, where it will land`, ...state.remarks],
    "Engines": [STAGES.map((stage) => `${stage}: ${settings.stages[stage]}`).join(", ")],
  }, modes.flatMap(({ view }) => view?.plan?.(facts, scope) ?? []));
}
