import type { ChoiceQuestion, ScoreQuestion } from "@typesafe-ai/sdk";
import wording from "../../templates/routing/jev.json" with { type: "json" };
import { replaceCodeBlocks } from "../platform/markdown.ts";
import { capped, linesOf, oneLine } from "../platform/text.ts";

export const MAX_REQUEST = 16_000;
const MAX_PATHS = 100;
const MAX_SKILLS = 16;

/** All that Jev may learn of a task. */
interface Subject {
  intent: string;
  scope: string[];
}

export interface SkillSummary {
  name: string;
  description: string;
}

export type Questions = Record<string, ChoiceQuestion | ScoreQuestion>;
export type JevRequest = { model: string; state: { intent: string; scope: string }; questions: Questions };

const cut = (text: string, max: number): string => text.slice(0, max).toWellFormed();

export const TIER_QUESTION: Questions = { tier: { type: "choice", ...wording.tier } };

/** Each is named by its skill's place in the list. */
export function skillQuestions(skills: SkillSummary[]): Questions {
  return Object.fromEntries(
    skills.slice(0, MAX_SKILLS).map(({ name, description }, index) => [`skill${index}`, {
      type: "score",
      instructions: `${wording.skill.instructions} ${cut(name, 64)}: ${cut(oneLine(description), 240)}`,
      criteria: wording.skill.criteria as [string, string, string],
    }]),
  );
}

/** These name the task, and say nothing of the work. */
const BOOKKEEPING = /^(?:<!-- OAH_INTENT:\w+ -->|(?:Intent-ID|Revision|Status):.*)$\n*/gm;

/** An intent may quote source. */
const proseOf = (intent: string): string =>
  replaceCodeBlocks(linesOf(intent).join("\n"), "(code left out)").replace(BOOKKEEPING, "").trim();

/** Null where the questions alone are too long. The limit counts the request as it is sent. */
export function jevRequest(
  model: string,
  { intent, scope }: Subject,
  questions: Questions,
): JevRequest | null {
  const state = {
    intent: cut(proseOf(intent), MAX_REQUEST),
    scope: cut(capped(scope, MAX_PATHS).join("\n"), 3000),
  };
  const request = { model, state, questions };
  for (let over; (over = JSON.stringify(request).length - MAX_REQUEST) > 0;) {
    if (state.intent === "") return null;
    // One character takes up to six in JSON.
    state.intent = cut(state.intent, Math.max(0, state.intent.length - Math.ceil(over / 6)));
  }
  return request;
}
