import * as v from "valibot";
import ownTemplate from "../../templates/packet.md" with { type: "text" };
import { bullets, fill, linesOf, oneLine, withoutColour } from "../platform/text.ts";
import { PLACEHOLDER, scopeBullets } from "./packet.ts";
import { parseScope, widen } from "./scope.ts";

export const PACKET_TEMPLATE: string = ownTemplate;

/** Text that a file gives back as it was written: a NUL or half a character would not survive that. */
const storable = v.pipe(
  v.string(),
  v.transform((value) => withoutColour(value.toWellFormed()).replace(/[^\P{Cc}\t\r\n]/gu, " ")),
);
export const text = v.pipe(storable, v.check((value) => value.trim() !== "", "must not be empty"));
const list = v.optional(v.array(text), []);
const score = v.pipe(v.number(), v.minValue(0), v.maxValue(1));
export const line = v.pipe(
  v.string(),
  v.check((value) => !/[\r\n]/.test(value.trim()), "must be a single line"),
);

export const gateKind = v.optional(v.picklist(["proves", "keeps"]), "proves");

/** What a planner answers, and what `packet new --from` reads. */
export const planSchema = v.object({
  title: text,
  problem: text,
  outcome: text,
  conditions: v.pipe(v.array(text), v.check((all) => all.length > 0, "needs at least one success condition")),
  constraints: list,
  non_goals: list,
  scope: v.array(text),
  gates: v.array(
    v.object({
      title: text,
      check: v.nullish(line, null),
      expect: v.nullish(line, null),
      covers: list,
      kind: gateKind,
    }),
  ),
  changes_tests: list,
  approach: v.optional(storable, ""),
  clarity: v.optional(v.object({ goal: score, constraints: score, success: score, context: score })),
  questions: v.optional(v.array(v.object({ question: text, why: storable, recommended: storable })), []),
  steps: v.optional(
    v.array(
      v.object({ id: text, instructions: text, scope: list, after: list, engine: v.nullish(storable, null) }),
    ),
    [],
  ),
});

export type Plan = v.InferOutput<typeof planSchema>;

/** A planner's prose must not pass for one of the packet's own headings or markers. */
function prose(value: string): string {
  return linesOf(value.trim()).map((each) => each.replace(/^(\s*)(#|<!--)/, "$1\\$2")).join("\n");
}

const listOf = (items: string[]): string => bullets(items.map(oneLine));

export function renderPacket(
  task: string,
  plan: Omit<Plan, "gates" | "steps" | "changes_tests" | "approach"> & Partial<Plan>,
  revision = 1,
  template = PACKET_TEMPLATE,
): string {
  const tests = parseScope(plan.changes_tests ?? []);
  const section = tests.length > 0 ? `\n## Changed tests\n\n${scopeBullets(tests).join("\n")}\n` : "";
  return fill(template, {
    task,
    revision: String(revision),
    title: oneLine(plan.title),
    problem: prose(plan.problem),
    outcome: prose(plan.outcome),
    conditions: listOf(
      plan.conditions.map((each, index) => `AC${index + 1}: ${each.replace(/^\s*AC\d+:(?=\s*\S)/, "")}`),
    ),
    constraints: listOf(plan.constraints),
    non_goals: listOf(plan.non_goals),
    questions: listOf(plan.questions.map((each) => `${each.question} Assumed: ${each.recommended}`)),
    scope: scopeBullets(widen(parseScope(plan.scope), tests)).join("\n"),
  }) + section;
}

export function blankPacket(task: string, scope: string[], template?: string): string {
  const plan = {
    title: task,
    problem: `${PLACEHOLDER}: what is wrong or missing today)`,
    outcome: `${PLACEHOLDER}: what is true when this is done)`,
    conditions: [`${PLACEHOLDER}: something that a command can check)`],
    constraints: [],
    non_goals: [],
    questions: [],
    scope,
  };
  return renderPacket(task, plan, 1, template);
}
