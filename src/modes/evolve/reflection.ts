// What wonder and reflect may answer, and how a reflection becomes growth that can weaken nothing.
import * as v from "valibot";
import { refuse } from "../../platform/errors.ts";
import { memo } from "../../platform/memo.ts";
import { upTo } from "../../platform/schema.ts";
import { oneLine } from "../../platform/text.ts";
import type { Addition } from "../../task/additions.ts";
import { gateKind, line, text } from "../../task/plan.ts";
import { covers, parseScope } from "../../task/scope.ts";
import { meaningOf } from "./similarity.ts";
import { checkPart, partsOf, type Spec } from "./spec.ts";
import type { AddedGate, Growth } from "./state.ts";

const MAX_TEXT = 2000;
const MAX_LIST = 200;
const MAX_QUESTIONS = 20;
/** More than this is another task, and no refinement of this one. */
const MAX_NEW = 10;

const atMost = (max: number) =>
  v.check((value: string) => value.length <= max, `is longer than ${max} characters`);
const sentence = v.pipe(text, atMost(MAX_TEXT), v.transform(oneLine));
const command = v.nullish(v.pipe(line, atMost(MAX_TEXT)), null);
const id = v.nullish(
  v.pipe(v.string(), atMost(20), v.transform((each) => each.trim().toUpperCase() || null)),
  null,
);

export const wonderSchema = v.object({
  assumptions: v.optional(upTo(MAX_QUESTIONS, sentence), []),
  questions: upTo(MAX_QUESTIONS, v.object({ question: sentence, why: sentence })),
});

export const reflectionSchema = v.object({
  summary: sentence,
  conditions: upTo(
    MAX_LIST,
    v.object({ id, text: sentence, check: command, expect: command, kind: gateKind }),
  ),
  assumptions: v.optional(upTo(MAX_LIST, v.object({ id, text: sentence }))),
  goals: v.optional(upTo(MAX_NEW, sentence), []),
  constraints: v.optional(upTo(MAX_NEW, sentence), []),
  scope: v.optional(upTo(MAX_NEW, sentence), []),
});

export type Reflection = v.InferOutput<typeof reflectionSchema>;

/** All that any generation or proposal has had, so that no id ever means two things. */
export type Past = Pick<Growth, "added" | "gates">;

const invalid = (why: string): never => refuse("OAH_ANSWER_INVALID", `its spec ${why}`);

function counter(prefix: string, used: { id: string }[]): () => string {
  const pattern = new RegExp(`^${prefix}(\\d+)$`, "i");
  let last = Math.max(0, ...used.map(({ id }) => Number(pattern.exec(id)?.[1] ?? 0)));
  return () => `${prefix}${++last}`;
}

/** What the spec holds now, the accepted intent included. */
function presentIn({ packet }: Spec): Addition[] {
  const accepted = (kind: Addition["kind"], texts: string[]) =>
    texts.map((text) => ({ id: kind, kind, text }));
  return [
    ...accepted("goal", [packet.sections["Desired outcome"]!]),
    ...accepted("constraint", packet.sections["Constraints"]!.split(/^[ \t]*[-*+]\s/m)),
    ...packet.conditions.map((each) => ({ ...each, kind: "condition" as const })),
    ...packet.additions,
  ];
}

/**
 * What a reflection adds. An item with an id, or in the words of a known one, is that item with the text that it had,
 * whatever the reflection has made of it.
 */
export function growthOf(spec: Spec, answer: Reflection, past: Past): Growth {
  const present = presentIn(spec);
  const known = [...present, ...past.added];
  const [newId, newGateId] = [counter("E", known), counter("EG", [...spec.gates, ...past.gates])];
  const added: Addition[] = [];
  const meaning = memo(meaningOf);
  const resolve = (kind: Addition["kind"], id: string | null, text: string): Addition => {
    const ofKind = known.filter((each) => each.kind === kind);
    const item = id === null
      ? ofKind.find((each) => meaning(each.text) === meaning(text)) ?? { id: newId(), kind, text }
      : ofKind.find((each) => each.id === id) ??
        invalid(`has the ${kind} ${id}, which is not known; a new one has the id null`);
    if (!known.includes(item)) known.push(item);
    if (![...present, ...added].some((each) => each.id === item.id)) added.push(item);
    return item;
  };

  const checks = new Set(partsOf(spec));
  const gates: AddedGate[] = [];
  const listed = answer.conditions.map(({ id, text, check, expect, kind }) => {
    const condition = resolve("condition", id, text);
    const isBare = added.includes(condition) && !gates.some(({ covers }) => covers.includes(condition.id));
    if (!check?.trim()) {
      return isBare ? invalid(`has no check for the new condition "${text}"`) : condition.id;
    }
    if (isBare || !checks.has(checkPart(check, expect))) {
      const gate = { title: condition.text, check: check.trim(), expect: expect?.trim() || null };
      gates.push({ id: newGateId(), ...gate, covers: [condition.id], ...kind === "keeps" && { kind } });
      checks.add(checkPart(check, expect));
    }
    return condition.id;
  });
  const dropped = spec.packet.conditions.filter(({ id }) => !listed.includes(id)).map(({ id }) => id);
  if (dropped.length > 0) invalid(`drops ${dropped.join(", ")}, and no condition may be dropped`);

  for (const goal of answer.goals) resolve("goal", null, goal);
  for (const constraint of answer.constraints) resolve("constraint", null, constraint);
  const assumed = answer.assumptions?.map(({ id, text }) => resolve("assumption", id, text).id);
  if (Math.max(added.length, gates.length) > MAX_NEW) invalid(`adds more than ${MAX_NEW} things at once`);
  return {
    added,
    gates,
    withdrawn: spec.packet.additions.filter(({ id, kind }) =>
      kind === "assumption" && assumed?.includes(id) === false
    ),
    paths: parseScope(answer.scope).filter((path) => !covers(spec.scope, path)),
  };
}
