import type { GateStatus } from "../gates/status.ts";
import { flowData, flowLine } from "../modes/browser/view.ts";
import { assumptionLine, designData, designLines, openQuestions } from "../modes/design/decisions.ts";
import { evolutionData, evolutionLines } from "../modes/evolve/view.ts";
import { gapRemark } from "../modes/gap/next.ts";
import { isGapGate } from "../modes/gap/state.ts";
import { resultLines } from "../modes/optimize/view.ts";
import { laneLines } from "../modes/team/view.ts";
import { isWithin, TASKS_FOLDER } from "../platform/paths.ts";
import { capped, count, describeSpend, oneLine, shortSha } from "../platform/text.ts";
import { assessmentLines, panelLines } from "../review/describe.ts";
import { describeFinding } from "../review/verdict.ts";
import type { GateRecord, Round } from "../task/events.ts";
import { followUps, isBlocking, type Series, type TrackedFinding } from "../task/review_state.ts";
import type { TaskState } from "../task/state.ts";
import { labelled } from "./confirmation.ts";
import type { Facts } from "./facts.ts";
import { gatesOf } from "./rules.ts";

export function describeIndependence({ independent, engine }: Pick<Round, "independent" | "engine">): string {
  if (independent === "yes") return "independent";
  return independent === "no"
    ? `not independent: ${engine} wrote some of the change`
    : "independence unknown: some work has no known author";
}

/** What a reader should know beside a gate's state. */
function gateRemark(
  task: TaskState,
  { gate, state, evidence }: GateStatus,
): string {
  const { onBase, waivers, started } = task;
  if (state === "waived") return `by ${waivers[gate.digest]?.by ?? "you"}: ${waivers[gate.digest]?.reason}`;
  if (state === "abandoned") return gate.abandoned ?? "";
  if (state !== "met") return state === "unrun" || state === "unapproved" ? "" : evidence?.why ?? "";
  if (!gate.check) return `attested by ${evidence?.by ?? "you"}: ${evidence?.why}`;
  if (evidence?.flaky) return "flaky: it failed once, then passed";
  if (gate.standing) return "";
  if (isGapGate(task, gate)) return gapRemark(task) ?? "not yet seen to fail without the fix";
  const before = onBase[gate.digest];
  if (before === "passed") return "already green on the base, so it proves nothing";
  return before === "failed"
    ? "it failed before the work"
    : started
    ? "not seen to fail before the work"
    : "";
}

export function gateLines(state: TaskState, gates: GateStatus[]): string[] {
  const width = Math.max(0, ...gates.map((status) => status.state.length));
  return gates.map((status) => {
    const remark = gateRemark(state, status);
    return `${status.state.padEnd(width)}  ${status.gate.ref}: ${status.gate.title}${
      remark && ` (${remark})`
    }`;
  });
}

export function gateData(state: TaskState, gates: GateStatus[]): GateRecord[] {
  return gates.map((status) => ({
    id: status.gate.ref,
    title: status.gate.title,
    standing: status.gate.standing,
    covers: status.gate.covers,
    check: status.gate.check?.command ?? null,
    expect: status.gate.check?.expect ?? null,
    state: status.state,
    remark: gateRemark(state, status),
    on_base: state.onBase[status.gate.digest] ?? null,
    flaky: status.evidence?.flaky ?? false,
    output: status.evidence?.output.slice(-2000) ?? "",
    ms: status.gate.check ? status.evidence?.ms ?? null : null,
  }));
}

function roundLines(round: Round): string[] {
  const by = `${round.engine}${round.model ? ` (${round.model})` : ""}`;
  return [
    `round ${round.round} by ${by} at ${shortSha(round.head)}: ${round.outcome}, ${
      describeIndependence(round)
    }`,
    ...[...assessmentLines(round), ...panelLines(round)].map((line) => `    ${line}`),
  ];
}

export function fateOf(finding: TrackedFinding, { open }: Series) {
  if (open.includes(finding.id)) return "open";
  if (finding.dismissed) return "dismissed by you";
  return finding.corrected ? "sent to a correction" : isBlocking(finding) ? "reviewed again" : "follow-up";
}

export function reviewLines({ series }: TaskState): string[] {
  const minor = followUps(series);
  const serious = series.findings.filter(isBlocking);
  return [
    ...labelled("Review", series.rounds.length > 0 ? series.rounds.flatMap(roundLines) : ["none yet"]),
    ...labelled(
      "Findings",
      serious.map((finding) => `${describeFinding(finding)}: ${fateOf(finding, series)}`),
    ),
    ...labelled("Follow-ups", minor.map(describeFinding)),
  ];
}

/** A note that came during the last call, or after it, has had no effect on the work. */
export function unreadNoteLines({ name, control, ending }: TaskState): string[] {
  const remedy = ending ? "" : ` To have it done: oah fix ${name} "what to change"`;
  return control.unreadNotes.map((note) =>
    `No engine has read your note "${oneLine(note).slice(0, 200)}".${remedy}`
  );
}

/** The proof, as a person reads it before landing. */
export function summaryLines(facts: Facts): string[] {
  const { state, snapshot, changes } = facts;
  const files = changes.map(({ path }) => path).filter((path) => !isWithin(TASKS_FOLDER, path));
  const last = state.series.rounds.at(-1);
  return [
    ...labelled("Task", [`${state.name}: ${state.accepted?.title ?? ""}`]),
    ...labelled("Change", [
      `${shortSha(state.base)}..${shortSha(snapshot.head)}, ${count(files.length, "file")}: ${
        capped(files, 8).join(", ")
      }`,
    ]),
    ...labelled("Design", designLines(state.design)),
    ...labelled("Assumed", openQuestions(state.design).map(assumptionLine)),
    ...evolutionLines(state),
    ...labelled("Steps", laneLines(state)),
    ...labelled("Written by", last ? [last.authors.join(", ")] : []),
    ...labelled("Measured", resultLines(state)),
    ...labelled("Gates", gateLines(state, gatesOf(facts))),
    ...labelled("Browser", facts.browser?.verdicts.map(flowLine) ?? []),
    ...labelled(
      "Tests",
      last?.touchedChecks.length
        ? [
          `the checks run files that the change edits, so read those: ${
            capped(last.touchedChecks, 6).join(", ")
          }`,
        ]
        : [],
    ),
    ...reviewLines(state),
    ...labelled("Notes", [...state.notices.map(({ text }) => text), ...unreadNoteLines(state)]),
    ...labelled("Spent", [`${count(state.spend.calls, "engine call")}, ${describeSpend(state.spend)}`]),
  ];
}

export function summaryData(facts: Facts) {
  const { state } = facts;
  return {
    gates: gateData(state, gatesOf(facts)),
    browser_flows: facts.browser?.verdicts.map(flowData),
    rounds: state.series.rounds,
    independent: state.series.rounds.at(-1)?.independent ?? null,
    ...evolutionData(state),
    follow_ups: followUps(state.series),
    experiments: state.experiments &&
      { attempts: state.experiments.attempts, result: state.experiments.result },
    design: state.design && designData(state.design),
    notices: state.notices,
    rerank: state.lastCall?.route?.rerank ?? null,
    unread_notes: state.control.unreadNotes,
  };
}
