import conflictTemplate from "../../../templates/briefs/step-conflict.md" with { type: "text" };
import readTemplate from "../../../templates/briefs/step-read.md" with { type: "text" };
import stepTemplate from "../../../templates/briefs/step.md" with { type: "text" };
import debuggerTemplate from "../../../templates/briefs/steps-done.md" with { type: "text" };
import type { Facts } from "../../loop/facts.ts";
import { approachNote, briefFor } from "../../loop/jobs.ts";
import { endOf, fitSection, shortened } from "../../platform/section.ts";
import { bullets, capped, fill } from "../../platform/text.ts";
import { rolePrompt } from "../../skills/roles.ts";
import { whatWasAsked } from "../../task/request.ts";
import { overlap, showScope } from "../../task/scope.ts";
import type { Task } from "../../task/task.ts";
import { onlyReads, scopeOf } from "./next.ts";
import type { StepState, TeamState } from "./state.ts";

/** The most that is kept of what a step found, and that a brief quotes of all earlier steps together. */
export const MAX_FINDINGS = 6000;
const MAX_QUOTED = 24_000;

const section = (heading: string, body: string): string => body && `\n## ${heading}\n\n${body}\n`;

/** The steps that it comes after, and those further back that only read: what they found is in no file. */
function informants(step: StepState, { steps }: TeamState): StepState[] {
  const before = new Set(step.after);
  for (const id of before) steps.find((each) => each.id === id)!.after.forEach((other) => before.add(other));
  return steps.filter((each) => step.after.includes(each.id) || (before.has(each.id) && onlyReads(each)));
}

function background(step: StepState, team: TeamState): string {
  const earlier = informants(step, team);
  const room = Math.floor(MAX_QUOTED / Math.max(1, earlier.length));
  const reports = earlier.map(({ id, end, scope }) =>
    end?.how !== "joined"
      ? `Step ${id} was skipped, so its work is not there.`
      : end.reply.trim() === ""
      ? `Step ${id} is done, and its worker said nothing.`
      : `Step ${id} ${scope.length === 0 ? "found" : "is in, and its worker said"}:\n\n${
        endOf(end.reply.trim(), room).replace(/^/gm, "> ")
      }`
  );
  const failures = step.failures.map((message) => shortened(message, 400));
  return section("From earlier steps", reports.join("\n\n")) +
    section("The last try at this step failed", bullets(failures, "")) +
    section("The user says", bullets(step.told, ""));
}

const within = (facts: Facts, step: StepState, job: string): string =>
  briefFor({ ...facts, state: { ...facts.state, scope: scopeOf(step, facts.state.scope) } }, job);

export async function stepBrief(task: Task, facts: Facts, step: StepState): Promise<string> {
  const { team } = task.state;
  const parts = { id: step.id, instructions: step.instructions, background: background(step, team!) };
  if (onlyReads(step)) {
    return fill(readTemplate, { ...parts, intent: whatWasAsked(task.state), limit: String(MAX_FINDINGS) });
  }
  const others = team!.steps.filter((other) => other.id !== step.id && !other.end && !onlyReads(other))
    .map(({ id, scope }) => `${id} (${showScope(scope)})`);
  const job = fill(stepTemplate, { ...parts, others: capped(others, 12).join(", ") || "none" });
  return within(facts, step, `${await rolePrompt(task, "builder")}\n\n${job}${approachNote(task.state)}`);
}

export function conflictBrief(
  task: Task,
  facts: Facts,
  step: StepState,
  paths: string[],
): string {
  const team = task.state.team!;
  const { work, onto } = step.merge!;
  const rivals = team.steps.filter(({ end }) =>
    end?.how === "joined" && overlap(end.paths, paths).length > 0
  );
  const job = fill(conflictTemplate, {
    id: step.id,
    instructions: step.instructions,
    work,
    onto,
    files: bullets(paths, ""),
    rivals: rivals.map(({ id, instructions }) => `Step ${id}: ${instructions}`).join("\n\n") ||
      "It was made by hand, or came with a newer base.",
    background: section("The user says", bullets(step.told, "")),
  });
  return within(facts, { ...step, scope: [...step.scope, ...paths] }, job);
}

const MAX_STEPS_BYTES = 4000;

function whoWrote({ id, instructions, end }: StepState): string {
  const outcome = end?.how === "joined" ? capped(end.paths, 4).join(", ") || "no file" : "not done";
  return `- ${id} (${outcome}): ${shortened(instructions, 200)}`;
}

/** Goes ahead of a correction's own job: the debugger's role, and which step wrote what. */
export async function debuggerPrompt(task: Task): Promise<string> {
  const steps = task.state.team!.steps.filter(({ scope }) => scope.length > 0);
  return `${await rolePrompt(task, "debugger")}\n\n${
    fitSection(debuggerTemplate, steps, whoWrote, MAX_STEPS_BYTES).text
  }`;
}
