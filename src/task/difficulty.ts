import { type Stage, STAGES, type Tier, TIERS } from "../platform/config.ts";
import { suggestion } from "../platform/schema.ts";
import { AXES, type Axes } from "./axes.ts";

/** What a person has said of a task's difficulty: axes, a floor for every call, or a stage's tier. */
export type Stated = Partial<Axes & Record<Stage | "floor", Tier>>;

const CHOICES = new Map<string, readonly string[]>([
  ...Object.entries(AXES),
  ...["floor", ...STAGES].map((key) => [key, TIERS] as const),
]);
const SETTING = /^(?:[-*+]\s+)?(?:\*\*)?(\w+)(?:\*\*)?\s*:(?:\*\*)?\s*`?([\w-]+)`?(\.?)$/;

/** Reads the lines of a packet's Plan section. Any but `name: word` are prose. `fail` gets a line's index. */
export function readStated(lines: string[], fail: (index: number, why: string) => never): Stated {
  const stated: Record<string, string> = {};
  for (const [index, line] of lines.entries()) {
    const [, key = "", value = "", stop] = SETTING.exec(line.trim().toLowerCase()) ?? [];
    const choices = CHOICES.get(key);
    const takers = choices ? [] : [...CHOICES].flatMap(([name, each]) => each.includes(value) ? name : []);
    const hint = suggestion(key, takers);
    if (hint) fail(index, `${key} is no setting.${hint}`);
    if (!choices || (stop && !choices.includes(value))) continue;
    if (!choices.includes(value)) fail(index, `${key} is one of ${choices.join(", ")}`);
    if (key in stated) fail(index, `${key} appears twice`);
    stated[key] = value;
  }
  return stated;
}

/** The keys of `stated` that are set, without whatever else the object holds. */
export const statedOnly = (stated: Stated): Stated =>
  Object.fromEntries(
    Object.entries(stated).filter(([key, value]) => CHOICES.has(key) && value !== undefined),
  );

/** Empty where nothing is stated. */
export function planSection(stated: Stated): string {
  const lines = Object.entries(statedOnly(stated)).map(([key, value]) => `- ${key}: ${value}\n`);
  return lines.length > 0 ? `\n## Plan\n\n${lines.join("")}` : "";
}
