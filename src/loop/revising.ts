// Having the plan written anew, to follow what the user has said since.
import reconsiderBrief from "../../templates/briefs/reconsider.md" with { type: "text" };
import reviseBrief from "../../templates/briefs/revise.md" with { type: "text" };
import { type Gate, parseLedger, withAttributes } from "../gates/ledger.ts";
import { gistOf } from "../gates/results/gist.ts";
import type { GateStatus } from "../gates/status.ts";
import { checked } from "../platform/errors.ts";
import { ledgerFile } from "../platform/paths.ts";
import { fill, linesOf } from "../platform/text.ts";
import { quoted } from "../proof/verdict.ts";
import type { TaskEvent } from "../task/events.ts";
import { markAccepted, type Packet, parsePacket, withUsersSections } from "../task/packet.ts";
import type { Plan } from "../task/plan.ts";
import { covers, showPath } from "../task/scope.ts";
import type { Task } from "../task/task.ts";
import { planChanges, type Planned } from "./confirmation.ts";
import type { Facts } from "./facts.ts";
import { draftedBy, insistOnPlan } from "./planning.ts";
import { gatesOf } from "./rules.ts";

async function readPlanned(task: Task, packet: string, ledger: string): Promise<Planned> {
  return {
    packet: await parsePacket(packet, task.name),
    gates: await parseLedger(ledger, ledgerFile(task.name), false),
  };
}

/** As the files have it, unless a worker has been at those or they cannot be read. */
async function presentPlan(task: Task, { state, packet, ledger }: Facts): Promise<Planned | null> {
  const fromFiles = state.touched.length === 0 && packet.value && ledger.value;
  const texts = fromFiles
    ? [packet.value!.text, ledger.value!.text]
    : [state.accepted?.packet ?? state.draft?.packet, state.ledger?.text ?? state.draft?.ledger];
  return (await checked(() => readPlanned(task, texts[0] ?? "", texts[1] ?? ""))).value;
}

/** In the form of the planner's answer, so that what stays can be copied. */
function asAnswer({ packet, gates }: Planned, approach = ""): string {
  const items = (name: string) =>
    linesOf(packet.sections[name] ?? "").filter((line) => line.trim() && line !== "None.")
      .map((line) => line.replace(/^\s*[-*] /, ""));
  const ids = packet.conditions.map(({ id }) => id);
  return JSON.stringify({
    title: packet.title,
    problem: packet.sections["Problem"],
    outcome: packet.sections["Desired outcome"],
    conditions: packet.conditions.map(({ text }) => text),
    constraints: [
      ...items("Constraints"),
      ...packet.additions.flatMap(({ kind, text }) => kind === "condition" ? [] : text),
    ],
    non_goals: items("Non-goals"),
    scope: packet.scope.map(showPath),
    gates: gates.map(({ title, check, covers: conditions, kind }) => ({
      title,
      check: check?.command ?? null,
      expect: check?.expect ?? null,
      covers: conditions.map((id) => `AC${ids.indexOf(id) + 1}`),
      kind,
    })),
    changes_tests: packet.changesTests.map(showPath),
    approach,
    questions: items("Open questions").map((line) => {
      const [question, recommended = ""] = line.split(" Assumed: ");
      return { question, why: "", recommended };
    }),
  });
}

/** A planner's answer has no place for these, so a check that stays keeps them. */
async function withSettingsOf(task: Task, old: Gate[], ledger: string): Promise<string> {
  const gates = await parseLedger(ledger, ledgerFile(task.name), false);
  return gates.reduceRight((text, gate) => {
    const same = old.find(({ check }) => check && check.command === gate.check?.command)?.check;
    const TIMEOUT = same?.timeoutSeconds ? `${same.timeoutSeconds}s` : undefined;
    return withAttributes(text, gate, {
      CWD: same?.cwd ?? undefined,
      INPUTS: same?.inputs.join(", ") || undefined,
      TIMEOUT,
    });
  }, ledger);
}

const checksOf = ({ packet, gates }: Planned): string =>
  JSON.stringify([
    gates.map(({ check, kind }) => [check?.command, check?.expect, kind]),
    packet.scope,
    packet.changesTests,
  ]);

const wordingOf = ({ sections }: Packet): string => JSON.stringify(sections);

async function revisionFrom(
  task: Task,
  facts: Facts,
  old: Planned | null,
  answer: Plan,
  isAsked: boolean,
): Promise<TaskEvent> {
  const { accepted } = task.state;
  const draftAs = async (revision: number) => {
    const draft = await draftedBy(task, facts, answer, revision);
    return { ...draft, packet: withUsersSections(draft.packet, old?.packet.text ?? "") };
  };
  let draft = await draftAs(accepted?.revision ?? 1);
  const asAccepted = markAccepted(draft.packet);
  // An intent that stays as it is keeps its revision, and so its review.
  if (accepted?.digest === (await parsePacket(asAccepted, task.name)).digest) draft.packet = asAccepted;
  else if (accepted) draft = await draftAs(accepted.revision + 1);
  const ledger = await withSettingsOf(task, old?.gates ?? [], draft.ledger);
  const now = await readPlanned(task, draft.packet, ledger);
  const hasNewChecks = !old || checksOf(old) !== checksOf(now);
  if (!isAsked && !hasNewChecks) return { type: "checks-upheld" };
  const changes = old ? planChanges(old, now) : ["The plan is new."];
  // Where only a check was wrong, or the scope has caught up with the work, the work may be right as it is.
  const asksNothingNew = old !== null && changes.length > 0 &&
    wordingOf(old.packet) === wordingOf(now.packet) &&
    now.packet.scope.every((entry) =>
      covers(old.packet.scope, entry) || facts.changes.some(({ path }) => covers([entry], path))
    );
  const { started, adjustments } = task.state;
  const rebuilds = isAsked && (started || adjustments.hasWorkAlready === true) && !asksNothingNew;
  return { type: "revised", revision: { ...draft, ledger, changes, rebuilds } };
}

function troubleOf(facts: Facts): string {
  const { lastCall, started } = facts.state;
  const failed = gatesOf(facts).filter(({ evidence }) =>
    started && evidence && evidence.outcome !== "passed"
  );
  const failure = ({ gate, evidence }: GateStatus) => [
    `${gate.ref} fails (${evidence!.why}): ${gate.check?.command}`,
    ...quoted(gistOf(evidence!)),
  ];
  const said = lastCall?.before && lastCall.reply
    ? ["", "The last worker said:", ...quoted(lastCall.reply)]
    : [];
  return ["", ...failed.flatMap(failure), ...said].join("\n");
}

/** With `isAsked` the user wants another plan. Otherwise a change of theirs has made a check fail. */
export async function revise(task: Task, facts: Facts, isAsked: boolean): Promise<void> {
  const old = await presentPlan(task, facts);
  const feedback = fill(isAsked ? reviseBrief : reconsiderBrief, {
    work: facts.state.started
      ? ` The folder holds the work so far. "Today" still means the commit ${facts.state.base}, without it.`
      : "",
    plan: old ? asAnswer(old, facts.state.draft?.approach) : "It cannot be read.",
    trouble: troubleOf(facts),
  }).trimEnd();
  await insistOnPlan(task, facts, {
    label: isAsked ? "revise the plan" : "see whether the checks must change",
    feedback,
    accept: (answer) => revisionFrom(task, facts, old, answer, isAsked),
  });
  const { draft, conversation } = task.state;
  if (draft?.written === false && conversation.revision) return;
  task.session.report({ kind: "did", ok: true, text: "the planner leaves the plan as it is" });
}
