// The two calls between generations.
import standingBrief from "../../../templates/briefs/evolve-standing.md" with { type: "text" };
import reflectBrief from "../../../templates/briefs/reflect.md" with { type: "text" };
import wonderBrief from "../../../templates/briefs/wonder.md" with { type: "text" };
import { answerSchema, readAnswer } from "../../engines/answer.ts";
import type { Call } from "../../engines/call.ts";
import { callRefusal } from "../../engines/call_refusal.ts";
import { isApproved } from "../../gates/consent.ts";
import { describeGate } from "../../gates/status.ts";
import { consult, withoutWorktreePath } from "../../loop/consult.ts";
import type { Facts } from "../../loop/facts.ts";
import { gatesOf } from "../../loop/rules.ts";
import { type Checked, insist, type Refusal } from "../../platform/errors.ts";
import { bullets, capped, digestOf, fill } from "../../platform/text.ts";
import { describeFinding } from "../../review/verdict.ts";
import type { TaskEvent } from "../../task/events.ts";
import { whatWasAsked } from "../../task/request.ts";
import { followUps } from "../../task/review_state.ts";
import { showScope } from "../../task/scope.ts";
import type { Task } from "../../task/task.ts";
import { SAME_SPEC } from "./next.ts";
import { growthOf, type Reflection, reflectionSchema, wonderSchema } from "./reflection.ts";
import { repeatsEarlier, similarity } from "./similarity.ts";
import { grown, partsOf, type Spec, specOf } from "./spec.ts";
import { type EvolutionState, presentOf, type Proposal } from "./state.ts";
import { generationLines, growthLines } from "./view.ts";

const ATTEMPTS = 2;

function standingOf(facts: Facts, evolution: EvolutionState): string {
  const { scope, reviews } = facts.state;
  const declined = evolution.declined.flatMap(({ proposal, why }) => [
    `the user turned this down, saying: ${why}`,
    ...growthLines(proposal),
  ]);
  return fill(standingBrief, {
    intent: whatWasAsked(facts.state),
    scope: showScope(scope),
    gates: gatesOf(facts).flatMap(({ gate, state }) => [...describeGate(gate), `    result: ${state}`]).join(
      "\n",
    ),
    changed: bullets(capped(facts.changes.map(({ path }) => path), 50)),
    history: [...generationLines(evolution), ...declined].join("\n"),
    remarks: bullets(followUps(reviews).slice(-20).map(describeFinding)),
  });
}

/** An answer that cannot be used is asked for once more, with the reason. */
async function ask(
  task: Task,
  facts: Facts,
  { verb, role, brief, schema }: { verb: string; role: string; brief: string; schema: object },
  read: (call: Call) => Promise<Checked<TaskEvent> | null>,
): Promise<void> {
  const { generations, declined } = task.state.evolution!;
  const question = await digestOf(
    verb,
    generations.length,
    declined.length,
    facts.content,
    facts.state.accepted,
  );
  let problem: Refusal | null = null;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const call: Call = await consult(task, facts, {
      question,
      schema,
      label: `${verb} ${generations.length}`,
      env: { OAH_ROLE: role },
      brief: problem ? `${brief}\n${problem.message}\n` : brief,
    }, read);
    const { failure } = call.end;
    if (!failure) return;
    problem = callRefusal(task, call, failure);
    if (failure.kind !== "answer") break;
    const message = `The last answer to "${verb}" cannot be used: ${failure.message}`;
    problem = { ...problem, message, code: "OAH_EVOLVE_ANSWER_INVALID" };
  }
  insist(problem);
}

export async function wonder(task: Task, facts: Facts): Promise<void> {
  const evolution = task.state.evolution!;
  const earlier = evolution.generations.flatMap(({ wonder }) =>
    wonder ? [wonder.questions.map(({ question }) => question)] : []
  );
  const brief = fill(wonderBrief, {
    standing: standingOf(facts, evolution),
    asked: bullets(earlier.flat().slice(-40)),
  });
  const request = { verb: "wonder", role: "wonderer", brief, schema: answerSchema(wonderSchema) };
  await ask(task, facts, request, (call) =>
    readAnswer(call, wonderSchema, (answer): TaskEvent => {
      const repeats = repeatsEarlier(answer.questions.map(({ question }) => question), earlier);
      return { type: "wondered", wonder: { ...answer, repeats } };
    }));
}

async function proposalFrom(task: Task, spec: Spec, answer: Reflection): Promise<Proposal> {
  const { generations, declined } = task.state.evolution!;
  const proposals = [...generations, ...declined].flatMap(({ proposal }) => proposal ?? []);
  const growth = growthOf(spec, answer, {
    added: proposals.flatMap(({ added }) => added),
    gates: proposals.flatMap(({ gates }) => gates),
  });
  const next = await grown(spec, growth);
  const likenessTo = (parts: string[]) => similarity(parts, partsOf(next));
  const toPresent = likenessTo(partsOf(spec));
  const left = generations.findLast(({ evaluation }) =>
    evaluation && likenessTo(evaluation.parts) >= SAME_SPEC
  );
  return {
    ...growth,
    summary: answer.summary,
    similarity: toPresent,
    returnsTo: toPresent < SAME_SPEC ? left?.number ?? null : null,
    unapproved: next.gates.slice(spec.gates.length).flatMap((gate) => isApproved(task, gate) ? [] : gate.id),
  };
}

export async function reflect(task: Task, facts: Facts): Promise<void> {
  const { evolution, worktree } = task.state;
  const { assumptions, questions } = presentOf(evolution!).wonder!;
  const brief = fill(reflectBrief, {
    standing: standingOf(facts, evolution!),
    assumptions: bullets(assumptions),
    questions: bullets(questions.map(({ question, why }) => `${question} (${why})`)),
  });
  const request = { verb: "reflect", role: "reflector", brief, schema: answerSchema(reflectionSchema) };
  await ask(
    task,
    facts,
    request,
    (call) =>
      readAnswer(call, reflectionSchema, async (answer): Promise<TaskEvent> => ({
        type: "reflected",
        proposal: await proposalFrom(task, specOf(facts), withoutWorktreePath(answer, worktree)),
      })),
  );
}
