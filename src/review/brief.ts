import template from "../../templates/briefs/review.md" with { type: "text" };
import { gistOf } from "../gates/results/gist.ts";
import { describeGate, type GateStatus } from "../gates/status.ts";
import { bullets, capped, count, fill, unique } from "../platform/text.ts";
import { brokenTestLines, describeRun, quoted, testLines } from "../proof/verdict.ts";
import type { Probes } from "../task/proof_state.ts";
import { isUsers, type Reviews, type TrackedFinding } from "../task/review_state.ts";
import { showScope } from "../task/scope.ts";
import type { TaskState } from "../task/state.ts";
import type { ReviewSubject } from "./standing.ts";
import { describeFinding } from "./verdict.ts";

const RECENT_FINDINGS = 60;
const GATES_WITH_OUTPUT = 8;

export function findingWithHistory(finding: TrackedFinding): string {
  const notes = [finding.detail, ...finding.history].filter(Boolean).map((note) =>
    `  - ${note.replaceAll("\n", "\n    ")}`
  );
  return [`- ${describeFinding(finding)}`, ...notes].join("\n");
}

/** So that a long series does not make each brief larger and dearer than the last. */
function earlierFindings({ findings, open }: Reviews): string {
  const firstRecent = findings.length - RECENT_FINDINGS;
  // The user's words and rulings hold for good.
  const shown = findings.filter(({ id, dismissed }, index) =>
    index >= firstRecent || dismissed || isUsers(id) || open.includes(id)
  );
  const left = findings.length - shown.length;
  return [
    ...(left > 0 ? [`(${count(left, "older finding")} left out.)`] : []),
    ...shown.map(findingWithHistory),
  ].join("\n");
}

function gateReport(
  state: TaskState,
  status: GateStatus,
  probes: Probes | null,
  withOutput: boolean,
): string[] {
  const shown = (output = "") => withOutput ? quoted(output) : [];
  const { gate, evidence } = status;
  const tried = probes?.newTests.find((run) => run.gate === gate.digest);
  const before = probes?.before?.[gate.digest];
  const onBase = before?.outcome ?? state.onBase[gate.digest];
  return [
    ...describeGate(gate),
    ...tried
      ? [`    it ${describeRun(tried)}`, ...shown(tried.output)]
      : onBase
      ? [`    on the base: ${onBase}`, ...shown(before?.output)]
      : [],
    `    with the change: ${status.state}`,
    ...shown(evidence ? gistOf(evidence) : ""),
  ];
}

export function reviewBrief(
  state: TaskState,
  { head, base, content }: ReviewSubject,
  diffNote: string,
  gates: GateStatus[],
  touched: string[],
): string {
  const probes = state.proof.probes.findLast((each) => each.base === base && each.content === content) ??
    null;
  const lost = probes
    ? testLines({ removed_tests: probes.removed, skipped_tests: probes.skipped, broken_tests: [] })
    : [];
  const found = [...probes ? brokenTestLines(probes) : [], ...lost];
  return fill(template, {
    intent: state.accepted!.intent + (state.adjustments.forReviewer ?? ""),
    scope: showScope(state.scope),
    head,
    diff: diffNote,
    gates: gates.flatMap((status, index) => gateReport(state, status, probes, index < GATES_WITH_OUTPUT))
      .join("\n"),
    touched: [
      bullets(capped(unique([...probes?.tests ?? [], ...touched]), 100)),
      ...found.length > 0 ? ["", ...found] : [],
    ].join("\n"),
    findings: earlierFindings(state.reviews) || "None.",
  });
}
