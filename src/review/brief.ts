import earlierTemplate from "../../templates/briefs/review-earlier.md" with { type: "text" };
import smallTemplate from "../../templates/briefs/review-small.md" with { type: "text" };
import testsTemplate from "../../templates/briefs/review-tests.md" with { type: "text" };
import template from "../../templates/briefs/review.md" with { type: "text" };
import { gistOf } from "../gates/results/gist.ts";
import { describeGate, type GateStatus } from "../gates/status.ts";
import { bullets, capped, count, fill } from "../platform/text.ts";
import { brokenTestLines, describeRun, quoted, testLines } from "../proof/verdict.ts";
import type { Statement } from "../task/conversation.ts";
import type { Probes } from "../task/proof_state.ts";
import { quoteWords, whatWasAsked } from "../task/request.ts";
import { isUsers, type Reviews, type TrackedFinding } from "../task/review_state.ts";
import { showScope } from "../task/scope.ts";
import type { TaskState } from "../task/state.ts";
import type { ReviewSubject } from "./standing.ts";
import { describeFinding } from "./verdict.ts";

const RECENT_FINDINGS = 60;
const GATES_WITH_OUTPUT = 8;

export function findingWithHistory(finding: TrackedFinding): string {
  const { repro } = finding;
  const notes = [
    finding.detail,
    repro && `repro: $ ${repro.check}${repro.expect ? `\nexpect: ${repro.expect}` : ""}`,
    ...finding.history,
  ].filter((note): note is string => Boolean(note)).map((note) => `  - ${note.replaceAll("\n", "\n    ")}`);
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
    status.state === "unrun"
      ? "    with the change: oah runs it while you review, so you need not"
      : `    with the change: ${status.state}`,
    ...shown(evidence ? gistOf(evidence) : ""),
  ];
}

function workersSection({ conversation: { notes, accounts }, resolved }: TaskState): string {
  const quote = ({ by, text }: Statement, verb: string) => `${by} ${verb}:\n\n${quoteWords([text])}`;
  const parts = [
    ...accounts.map((each) => quote(each, "says of its work")),
    ...notes.map((each) => quote(each, "notes")),
    ...resolved.length > 0
      ? [
        `An engine resolved conflicts in ${
          capped(resolved, 20).join(", ")
        }. See that both sides still do their job.`,
      ]
      : [],
  ];
  return parts.length > 0
    ? `# From the workers\n\nTheir word proves nothing. The oldest comes first, and later work may have outdated it.\n\n${
      parts.join("\n\n")
    }\n\n`
    : "";
}

export function reviewBrief(
  state: TaskState,
  { head, base, content }: ReviewSubject,
  diffNote: string,
  gates: GateStatus[],
  { touched, removed, skipped }: { touched: string[]; removed: string[]; skipped: string[] },
  isSmall = false,
): string {
  const probes = state.proof.probes.findLast((each) => each.base === base && each.content === content) ??
    null;
  const lost = testLines({ removed_tests: removed, skipped_tests: skipped, broken_tests: [] });
  const found = [...probes ? brokenTestLines(probes) : [], ...lost];
  const tests = [bullets(capped(touched, 100), ""), found.join("\n")]
    .filter(Boolean).join("\n\n");
  const findings = earlierFindings(state.reviews);
  return fill(isSmall ? smallTemplate : template, {
    intent: whatWasAsked(state) + (state.adjustments.forReviewer ?? ""),
    scope: showScope(state.scope),
    head,
    diff: diffNote,
    gates: gates.flatMap((status, index) => gateReport(state, status, probes, index < GATES_WITH_OUTPUT))
      .join("\n"),
    touched: tests && fill(testsTemplate, { touched: tests }),
    said: workersSection(state),
    findings: findings && fill(earlierTemplate, { findings }),
  });
}
