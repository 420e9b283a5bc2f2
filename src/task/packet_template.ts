// A project's own form of a packet.
import * as v from "valibot";
import { checked, refuse } from "../platform/errors.ts";
import { readText } from "../platform/files.ts";
import type { Git } from "../platform/git.ts";
import { suggestion } from "../platform/schema.ts";
import { linesOf, shortSha } from "../platform/text.ts";
import { parsePacket, PLACEHOLDER } from "./packet.ts";
import { PACKET_TEMPLATE, planSchema, renderPacket } from "./plan.ts";
import type { TaskState } from "./state.ts";

export const TEMPLATE_FILE = ".oah/templates/packet.md";

const fieldsIn = (text: string) => [...text.matchAll(/\{\{(\w+)\}\}/g)].map(([, name]) => name!);

/** Each part is one line, so that a line of its packet is that line of the template. */
const SAMPLE = {
  title: "sample-title",
  problem: "sample-problem",
  outcome: "sample-outcome",
  conditions: ["sample-condition"],
  constraints: ["sample-constraint"],
  non_goals: ["sample-non-goal"],
  questions: [{ question: "sample-question", why: "", recommended: "" }],
  scope: ["sample-scope"],
  changes_tests: ["sample-scope"],
  gates: [],
};

/** The template as oah fills it. It refuses one whose packets would not say what was planned. */
export async function checkTemplate(text: string, name: string, next?: string): Promise<string> {
  const fail = (why: string): never => refuse("OAH_TEMPLATE_INVALID", `${name}${why}`, { next });
  const lines = linesOf(text.replace(/^\ufeff/, "").trimEnd());
  const template = `${lines.join("\n")}\n`;
  const known = fieldsIn(PACKET_TEMPLATE);
  for (const [index, line] of lines.entries()) {
    const stray = fieldsIn(line).find((field) => !known.includes(field));
    if (stray) fail(`:${index + 1}: oah has no value for {{${stray}}}.${suggestion(stray, known)}`);
  }
  const absent = known.filter((field) => !template.includes(`{{${field}}}`));
  if (absent.length > 0) fail(` lacks ${absent.map((field) => `{{${field}}}`).join(", ")}.`);

  const sample = renderPacket("sample", v.parse(planSchema, SAMPLE), 2, template);
  const { value: packet, problem } = await checked(() => parsePacket(sample, "sample"));
  if (problem) {
    const [, line = "", why] = /^[^:]*(:\d+)?: (.*)$/s.exec(problem.message) ?? [];
    const causes: Record<string, string> = {
      OAH_PACKET_PLACEHOLDER: `a line that starts with "${PLACEHOLDER}" would stop every planned task.`,
      OAH_INTENT_ID_CHANGED: 'this line is written "Intent-ID: {{task}}".',
    };
    return fail(`${line}: ${causes[problem.code] ?? why ?? problem.message}`);
  }
  const isUnder = (heading: string, field: string, words: string): [boolean, string] => [
    packet.sections[heading]!.includes(words),
    `{{${field}}} belongs under "### ${heading}"`,
  ];
  const demands: [boolean, string][] = [
    [packet.title.includes(SAMPLE.title), "{{title}} belongs in the first heading, above the intent"],
    [packet.revision === 2, 'the revision is written "Revision: {{revision}}"'],
    [packet.status === "draft", 'a new packet has "Status: draft"'],
    isUnder("Problem", "problem", SAMPLE.problem),
    isUnder("Desired outcome", "outcome", SAMPLE.outcome),
    isUnder("Constraints", "constraints", SAMPLE.constraints[0]!),
    isUnder("Non-goals", "non_goals", SAMPLE.non_goals[0]!),
    isUnder("Open questions", "questions", SAMPLE.questions[0]!.question),
    [
      `${packet.conditions.map(({ text }) => text)}` === `${SAMPLE.conditions}`,
      '{{conditions}} stands alone under "### Success conditions"',
    ],
    [packet.scope.includes(SAMPLE.scope[0]!), '{{scope}} belongs under "## Scope"'],
  ];
  const unmet = demands.find(([holds]) => !holds);
  return unmet ? fail(`: ${unmet[1]}.`) : template;
}

/** The base's template, or else the checkout's, or else oah's own. */
export async function packetTemplate(
  git: Git,
  { base, checkout, target }: Pick<TaskState, "base" | "checkout" | "target">,
): Promise<string> {
  const name = `${shortSha(base)}:${TEMPLATE_FILE}`;
  const committed = await git.showText(base, TEMPLATE_FILE, name);
  if (committed !== null) {
    const next = `Correct or remove that file on ${target.branch}, then run the command again.`;
    return await checkTemplate(committed, name, next);
  }
  const local = readText(`${checkout}/${TEMPLATE_FILE}`);
  return local === null ? PACKET_TEMPLATE : await checkTemplate(local, TEMPLATE_FILE);
}
