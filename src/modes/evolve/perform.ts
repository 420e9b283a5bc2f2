import generationTemplate from "../../../templates/briefs/generation.md" with { type: "text" };
import { allow, bindLedger } from "../../gates/consent.ts";
import { acceptIntent } from "../../loop/accept.ts";
import type { Facts } from "../../loop/facts.ts";
import type { Job } from "../../loop/jobs.ts";
import { gatesOf } from "../../loop/rules.ts";
import { isWithin, ledgerFile, packetFile, TASKS_FOLDER } from "../../platform/paths.ts";
import { fill, shortSha } from "../../platform/text.ts";
import { unmetTitle } from "../../review/assessment.ts";
import { describeFinding } from "../../review/verdict.ts";
import type { TaskEvent } from "../../task/events.ts";
import { isBlocking } from "../../task/review_state.ts";
import type { Task } from "../../task/task.ts";
import { rollBack } from "../../worktree/rollback.ts";
import { rewrite } from "../../worktree/set_aside.ts";
import { filesOf, grown, partsOf, readSpec, shrunk, specOf } from "./spec.ts";
import { type Evaluation, presentOf } from "./state.ts";
import { fateOf, growthLines, originOf } from "./view.ts";

function evaluationOf(facts: Facts, approved: boolean): Evaluation {
  const { state: { reviews, evolution }, content, snapshot } = facts;
  const best = evolution!.best?.evaluation;
  const spec = specOf(facts);
  const gates = gatesOf(facts);
  const failed = gates.filter(({ state }) => state === "failed");
  const last = reviews.rounds.at(-1);
  const findings = !approved && last?.content === content ? last.findings.filter(isBlocking) : [];
  const unmet = spec.packet.conditions.filter(({ id }) =>
    findings.some(({ title }) => title === unmetTitle(id))
  );
  return {
    approved,
    content,
    tree: snapshot.tree,
    met: gates.flatMap(({ gate, state }) => state === "met" ? gate.digest : []),
    shortfalls: [
      ...failed.map(({ gate, evidence }) => `${gate.ref} fails: ${evidence!.why}`),
      ...findings.map(describeFinding),
    ],
    lost: [
      ...failed.flatMap(({ gate }) => best?.met.includes(gate.digest) ? gate.ref : []),
      ...unmet.flatMap(({ id }) => best?.approved && best.parts.includes(id) ? id : []),
    ],
    parts: partsOf(spec),
    additions: spec.packet.additions,
  };
}

export function evaluate(task: Task, facts: Facts, approved: boolean): void {
  task.record({ type: "evaluated", evaluation: evaluationOf(facts, approved) });
  const present = presentOf(task.state.evolution!);
  task.session.report({
    kind: "did",
    ok: approved,
    text: `generation ${present.number}: ${fateOf(present)}`,
  });
}

/** The files and the spec go back together. A scope that the user widened stays. */
export async function backToBest(task: Task, facts: Facts, ...also: TaskEvent[]): Promise<void> {
  const { snapshot, state: { record, evolution } } = facts;
  const { number, evaluation: { tree, additions } } = evolution!.best!;
  const later = evolution!.generations.slice(number);
  const gateIds = later.flatMap(({ proposal }) => proposal!.gates.map(({ id }) => id));
  const files = filesOf(await shrunk(specOf(facts), additions, gateIds));
  const paths = (await task.git.pathsBetween(tree, snapshot.tree))
    .filter((path) => !isWithin(TASKS_FOLDER, path) && path !== record.path);
  await rollBack(task, snapshot, { tree, paths }, { type: "rolled-back", files }, ...also);
  task.notice(
    "OAH_EVOLVE_ROLLED_BACK",
    `Generation ${
      later.at(-1)!.number
    } was rolled back to generation ${number}. Its files are in the git tree ${shortSha(snapshot.tree)}.`,
  );
}

export async function nextGeneration(task: Task, facts: Facts): Promise<void> {
  const proposal = task.state.evolution!.proposal!;
  const next = await grown(specOf(facts), proposal);
  task.session.store.transact(() => {
    for (const gate of next.gates) if (proposal.unapproved.includes(gate.id)) allow(task, gate);
    task.record({ type: "generation-began", files: filesOf(next) });
  });
  const present = presentOf(task.state.evolution!);
  const text = `generation ${present.number}, ${originOf(present)}: ${proposal.summary}`;
  for (const line of [text, ...growthLines(proposal)]) {
    task.session.report({ kind: "did", ok: true, text: line });
  }
}

/** It can be done again from the start after a crash. */
export async function writeSpec(task: Task): Promise<void> {
  const { evolution, accepted, ledger: approved } = task.state;
  const { packet, ledger, gates } = await readSpec(task.name, evolution!.unwritten!);
  rewrite(task, packetFile(task.name), packet.text, [accepted?.packet]);
  rewrite(task, ledgerFile(task.name), ledger, [approved?.text]);
  await acceptIntent(task, packet);
  bindLedger(task, ledger, gates);
  task.record({ type: "spec-written" });
}

/** What is new in a later generation of `--evolve`, and what the one before it left undone. */
export function generationJob({ state: { evolution } }: Facts): Job | null {
  const [before, present] = evolution?.generations.slice(-2) ?? [];
  if (!present) return null;
  const { shortfalls } = before!.evaluation!;
  const ending = before!.rolledBackTo === null ? "is not approved" : "was rolled back";
  const changes = [
    ...growthLines(present.proposal!),
    ...shortfalls.map((line) => `Generation ${before!.number} ${ending}: ${line}`),
  ].join("\n");
  const text = fill(generationTemplate, {
    number: String(present.number),
    summary: present.proposal!.summary,
    changes,
  });
  const label = `build generation ${present.number}`;
  return { stage: "initial", purpose: { kind: "build" }, label, role: "builder", text };
}
