import type { Occasion } from "../task/occasion.ts";
import type { Task } from "../task/task.ts";

/** Gives one section of a brief, heading included, of at most `maxBytes`; or nothing. */
export type Memory = (task: Task, occasion: Occasion, maxBytes: number) => Promise<string>;

/** Each with its share in bytes. With a brief's own text they stay under 6 KB. */
const MEMORIES: [load: () => Promise<Memory>, maxBytes: number][] = [
  [async () => (await import("../impact/brief.ts")).impactSection, 1200],
  [async () => (await import("../skills/brief.ts")).skillsSection, 1000],
  [async () => (await import("../lessons/brief.ts")).lessonsSection, 600],
];

/** What the project remembers that bears on this call. */
export async function recall(task: Task, occasion: Occasion): Promise<string> {
  const sections = await Promise.all(
    MEMORIES.map(async ([load, maxBytes]) => (await load())(task, occasion, maxBytes)),
  );
  return sections.filter(Boolean).map((section) => `\n${section.trimEnd()}\n`).join("");
}
