import type { Config, Tier } from "../platform/config.ts";
import type { Task } from "../task/task.ts";
import { isSwitchedOn } from "./consent.ts";
import type { SkillSummary } from "./jev_request.ts";
import type { Opinion } from "./score.ts";

const NOT_ENABLED = "unused(not-enabled)";

/** A request is not sent in place of an intent, since it may hold anything. */
export const withoutIntent = ({ rerank }: Config): string =>
  rerank.enabled ? "unused(no intent)" : NOT_ENABLED;

/** Why Jev is not asked at all, or null. */
async function whyNot(task: Task): Promise<string | null> {
  if (!await isSwitchedOn(task, ({ rerank }) => rerank.enabled)) return NOT_ENABLED;
  return task.state.accepted ? null : withoutIntent(task.settings);
}

const loadJev = async () => ({ ...await import("./jev.ts"), ...await import("./jev_request.ts") });

export async function opinionOn(task: Task): Promise<Opinion> {
  const unused = await whyNot(task);
  if (unused) return { rerank: unused };
  const { askJev, TIER_QUESTION } = await loadJev();
  const { rerank, answers } = await askJev(task, TIER_QUESTION);
  if (!answers?.tier) return { rerank };
  const { value, confidence } = answers.tier;
  const counts = confidence >= task.settings.rerank.difficulty_min_confidence;
  return { rerank, answer: { tier: value as Tier, confidence, counts } };
}

/** The same skills, the most useful first. Without an answer they keep their order. */
export async function reorderSkills(
  task: Task,
  skills: SkillSummary[],
): Promise<{ names: string[]; rerank: string }> {
  const names = skills.map(({ name }) => name);
  const unused = await whyNot(task) ?? (skills.length < 2 ? "unused(nothing to order)" : null);
  if (unused) return { names, rerank: unused };
  const { askJev, skillQuestions } = await loadJev();
  const quoted = skills.flatMap(({ name, description }) => [name, description]);
  const { rerank, answers } = await askJev(task, skillQuestions(skills), quoted);
  const fit = (name: string) => Number(answers?.[`skill${names.indexOf(name)}`]?.value ?? -1);
  return { names: names.toSorted((a, b) => fit(b) - fit(a)), rerank };
}
