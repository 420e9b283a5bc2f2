import { runsTests } from "../gates/commands.ts";
import type { GateStatus } from "../gates/status.ts";
import { isWithin, TASKS_FOLDER } from "../platform/paths.ts";
import { shortened } from "../platform/section.ts";
import { capped, count, describeSpend, linesOf, shortSha } from "../platform/text.ts";
import { conditionLines, mutantLines, testLines } from "../proof/verdict.ts";
import { assessmentLines, panelLines } from "../review/describe.ts";
import { describeFinding } from "../review/verdict.ts";
import type { Statement } from "../task/conversation.ts";
import type { GateRecord, Round } from "../task/events.ts";
import { followUps, isBlocking, type Reviews, type TrackedFinding } from "../task/review_state.ts";
import { isCarried } from "../task/scope.ts";
import type { TaskState } from "../task/state.ts";
import type { Facts } from "./facts.ts";
import { askModes } from "./mode.ts";
import { proofSummary } from "./proof.ts";
import { gatesOf } from "./rules.ts";
import { screen } from "./screen.ts";

export function describeIndependence({ independent, engine }: Pick<Round, "independent" | "engine">): string {
  if (independent === "yes") return "independent";
  return independent === "no"
    ? `not independent: ${engine} wrote some of the change`
    : "independence unknown: some work has no known author";
}

/** What a reader should know beside a gate's state. */
function gateRemark(
  facts: Pick<Facts, "state" | "modes">,
  status: GateStatus,
): string {
  const { gate, state, evidence, isClean, isKnown } = status;
  const { waivers } = facts.state;
  if (state === "waived") return `by ${waivers[gate.digest]?.by ?? "you"}: ${waivers[gate.digest]?.reason}`;
  if (state === "abandoned") return gate.abandoned ?? "";
  if (state !== "met") return state === "unrun" || state === "unapproved" ? "" : evidence?.why ?? "";
  if (!gate.check) return `attested by ${evidence?.by ?? "you"}: ${evidence?.why}`;
  const tests = evidence?.tests;
  return [
    evidence?.flaky && "flaky: it failed once, then passed",
    !isClean && "not yet in the clean room",
    tests
      ? `${tests.isUncounted ? "its tests" : count(tests.passed, "test")} passed`
      : runsTests(status) && "by its exit code: oah cannot read its output",
    tests?.failed &&
    (isKnown ? count(tests.failed, "known failure") : `${tests.failed} failed, yet it exited 0`),
    !gate.standing && askModes(facts, ({ view }) => view?.gate?.(facts.state, gate, "met")),
  ].filter(Boolean).join("; ");
}

export function gateLines(facts: Facts): string[] {
  const gates = gatesOf(facts);
  const width = Math.max(0, ...gates.map((status) => status.state.length));
  return gates.map((status) => {
    const remark = gateRemark(facts, status);
    return `${status.state.padEnd(width)}  ${status.gate.ref}: ${status.gate.title}${
      remark && ` (${remark})`
    }`;
  });
}

export function gateData(facts: Pick<Facts, "state" | "modes">, gates: GateStatus[]): GateRecord[] {
  return gates.map((status) => ({
    id: status.gate.ref,
    title: status.gate.title,
    standing: status.gate.standing,
    covers: status.gate.covers,
    check: status.gate.check?.command ?? null,
    expect: status.gate.check?.expect ?? null,
    state: status.state,
    remark: gateRemark(facts, status),
    on_base: facts.state.onBase[status.gate.digest] ?? null,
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

export function fateOf(finding: TrackedFinding, { open }: Reviews) {
  if (open.includes(finding.id)) return finding.isReproduced ? "reproduced, and open" : "open";
  if (finding.dismissed) return "dismissed by you";
  if (finding.isReproduced) {
    return finding.trial?.outcome === "passed" ? "reproduced, and mended" : "reproduced";
  }
  if (finding.isDoubted && !finding.corrected) return "not reproduced";
  return finding.corrected ? "sent to a correction" : isBlocking(finding) ? "reviewed again" : "follow-up";
}

/** The review's part of a screen. */
export function reviewSections({ reviews }: TaskState): Record<string, string[]> {
  return {
    "Review": reviews.rounds.length > 0 ? reviews.rounds.flatMap(roundLines) : ["none yet"],
    "Findings": reviews.findings.filter(isBlocking).map((each) =>
      `${describeFinding(each)}: ${fateOf(each, reviews)}`
    ),
    "Follow-ups": followUps(reviews).map(describeFinding),
  };
}

export const reviewLines = (state: TaskState): string[] => screen(reviewSections(state));

/** A note that came during the last call, or after it, has had no effect on the work. */
export function unreadNoteLines({ name, control, ending }: TaskState): string[] {
  const remedy = ending ? "" : ` To have it done: oah fix ${name} "what to change"`;
  return control.unreadNotes.map((note) =>
    `No engine has read your note "${shortened(note, 200)}".${remedy}`
  );
}

export function proofSections(facts: Facts): Record<string, string[]> {
  const proof = proofSummary(facts);
  return {
    "Proof": conditionLines(proof.conditions),
    "Tests": testLines(proof),
    "Mutants": mutantLines(proof.mutants),
  };
}

const statementLines = ({ by, text }: Statement): string[] =>
  linesOf(`${by} says: ${text}`).filter((line) => line.trim());

/** The proof, as a person reads it before landing. */
export function summaryLines(facts: Facts): string[] {
  const { state, snapshot, changes } = facts;
  const work = changes.filter((change) => !isWithin(TASKS_FOLDER, change.path) && !isCarried(state, change));
  const files = work.map(({ path }) => path);
  const also = [
    changes.some((change) => isCarried(state, change)) && "the files of oah init",
    changes.some(({ path }) => isWithin(TASKS_FOLDER, path)) && "the task's packet and ledger",
    facts.recordBlob !== null && "its page in the wiki",
  ].filter((each) => each !== false);
  const last = state.reviews.rounds.at(-1);
  return screen({
    "Task": [`${state.name}: ${state.accepted?.title ?? ""}`],
    "Change": [
      `${shortSha(state.base)}..${shortSha(snapshot.head)}, ${count(files.length, "file")}: ${
        capped(files, 8).join(", ")
      }${also.length > 0 ? `; and ${also.join(", ")}` : ""}`,
    ],
    "Written by": last ? [last.authors.join(", ")] : [],
    "Gates": gateLines(facts),
    ...proofSections(facts),
    ...reviewSections(state),
    "Account": state.conversation.accounts.flatMap(statementLines),
    "Notes": [
      ...state.conversation.notes.flatMap(statementLines),
      ...state.notices.map(({ text }) => text),
      ...unreadNoteLines(state),
    ],
    "Spent": [`${count(state.spend.calls, "engine call")}, ${describeSpend(state.spend)}`],
  }, facts.modes.flatMap(({ view }) => view?.summary?.(facts) ?? []));
}

export function summaryData(facts: Facts) {
  const { state, modes } = facts;
  return {
    gates: gateData(facts, gatesOf(facts)),
    proof: proofSummary(facts),
    rounds: state.reviews.rounds,
    independent: state.reviews.rounds.at(-1)?.independent ?? null,
    follow_ups: followUps(state.reviews),
    notices: state.notices,
    builder: { accounts: state.conversation.accounts, notes: state.conversation.notes },
    rerank: state.lastCall?.route?.rerank ?? null,
    unread_notes: state.control.unreadNotes,
    ...modes.reduce((all, { view }) => ({ ...all, ...view?.summaryData?.(facts) }), {}),
  };
}
