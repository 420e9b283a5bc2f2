// What a team's planner is asked for, and which of its steps oah sends back.
import { basename } from "pathe";
import template from "../../../templates/briefs/plan-team.md" with { type: "text" };
import { refuse } from "../../platform/errors.ts";
import { stat } from "../../platform/files.ts";
import { masker } from "../../platform/secrets.ts";
import { capped, fill } from "../../platform/text.ts";
import type { PlanStep } from "../../task/events.ts";
import type { Plan } from "../../task/plan.ts";
import { coveredBy, isProtected, parseScope, showPath, showScope } from "../../task/scope.ts";
import type { Task } from "../../task/task.ts";
import { teamEngines } from "./next.ts";

const MAX_STEPS = 100;
const MAX_INSTRUCTIONS = 4000;
/** Fewer letters than this, beside its paths, cannot say what to change. */
const MIN_LETTERS = 16;
const STEP_ID = /^[A-Za-z0-9][\w-]{0,39}$/;
const PATH = /(?<![\w.-])[\w.-]*\w[./][\w./-]*\w/g;

interface StepBounds {
  scope: string[];
  engines: string[];
  isFolder(path: string): boolean;
}

function namesAFile({ instructions, scope }: PlanStep, { isFolder }: StepBounds): boolean {
  const text = instructions.normalize("NFC").replaceAll("\\", "/");
  return scope.some((path) =>
    path === "."
      ? text.match(PATH)
      : isFolder(path)
      ? text.split(`${path}/`).slice(1).some((rest) => /^[\p{L}\p{N}_.[(@$+]/u.test(rest))
      : text.includes(basename(path))
  );
}

function faultsOf(step: PlanStep, steps: PlanStep[], bounds: StepBounds): string[] {
  const { id, instructions, scope, after, engine } = step;
  if (instructions.length > MAX_INSTRUCTIONS) {
    return [`Step "${id.slice(0, 50)}" has more than ${MAX_INSTRUCTIONS} characters of instructions.`];
  }
  const isAllowed = coveredBy(bounds.scope);
  const outside = scope.filter((path) => !isAllowed(path) || isProtected(path));
  const unknown = after.filter((other) => !steps.some((each) => each.id === other));
  const letters = instructions.replace(PATH, "").match(/\p{L}/gu)?.length ?? 0;
  return [
    !STEP_ID.test(id) && "needs an id of at most 40 letters, digits, dashes and underscores",
    steps.find((each) => each.id.toLowerCase() === id.toLowerCase()) !== step && "has an earlier step's id",
    letters < MIN_LETTERS && `is vague: it does not say what to ${scope.length > 0 ? "change" : "find out"}`,
    scope.length > 0 && !namesAFile(step, bounds) && `is vague: it names no file in ${showScope(scope)}`,
    outside.length > 0 && `is out of scope: the plan may not change ${outside.map(showPath).join(", ")}`,
    unknown.length > 0 && `comes after ${unknown.join(", ")}, which is no step`,
    engine !== null && !bounds.engines.includes(engine) &&
    `names an engine other than ${bounds.engines.join(", ")}`,
  ].flatMap((fault) => fault ? `Step "${id.slice(0, 50)}" ${fault}.` : []);
}

/** The steps that could never start, since they wait for each other or for such a step. */
function inCycles(steps: PlanStep[]): string[] {
  const rest = steps.filter(({ after }) => after.some((other) => steps.some(({ id }) => id === other)));
  return rest.length === steps.length ? rest.map(({ id }) => id) : inCycles(rest);
}

/** The planner's steps, or a refusal that names every fault, for the planner to read. */
export function checkSteps(written: Plan["steps"], bounds: StepBounds): PlanStep[] {
  if (written.length === 0 || written.length > MAX_STEPS) {
    refuse("OAH_PLAN_INVALID", `A team needs 1 to ${MAX_STEPS} steps, and the plan has ${written.length}.`);
  }
  const steps = written.map(({ id, instructions, scope, after, engine }): PlanStep => ({
    id: id.trim(),
    instructions: instructions.trim(),
    scope: parseScope(scope, `Step "${id.slice(0, 50)}": `),
    after: [...new Set(after.map((other) => other.trim()))],
    engine: engine?.trim() || null,
  }));
  const cyclic = inCycles(steps);
  const faults = [
    ...steps.flatMap((step) => faultsOf(step, steps, bounds)),
    ...cyclic.length > 0 ? [`These steps wait in a cycle: ${capped(cyclic, 10).join(", ")}.`] : [],
    ...steps.every(({ scope }) => scope.length === 0) ? ["No step has a scope, so none changes a file."] : [],
  ];
  if (faults.length > 0) refuse("OAH_PLAN_INVALID", capped(faults, 12).join(" "));
  return steps;
}

export function stepsFrom({ session, state, settings }: Task, plan: Plan): PlanStep[] {
  const mask = masker(session.env);
  return checkSteps(plan.steps.map((step) => ({ ...step, instructions: mask(step.instructions) })), {
    scope: parseScope(plan.scope),
    engines: teamEngines(settings),
    isFolder: (path) => stat(`${state.worktree}/${path}`)?.isDirectory === true,
  });
}

export function askForSteps({ state, settings }: Task): string {
  return fill(template, { size: String(state.team!.size), engines: teamEngines(settings).join(", ") }).trim();
}
