import type { Generation } from "../modes/evolve/state.ts";
import { describeProgress, fateOf, growthLines, isUndone, originOf } from "../modes/evolve/view.ts";
import type { Report } from "./gather.ts";
import { type Content, tag } from "./html.ts";
import { badge, firstOf, item, prose, section } from "./parts.ts";

const MAX_GENERATIONS = 60;

function generationItem(generation: Generation, undone: boolean): Content {
  const { number, proposal, evaluation, wonder } = generation;
  const mark = undone
    ? badge("warn", "rolled back")
    : evaluation?.approved
    ? badge("good", "approved")
    : badge("plain", evaluation ? "not approved" : "under way");
  const growth = proposal ? growthLines(proposal).map((line) => line.slice(4)) : [];
  return item(mark, [
    tag`<h3>Generation ${number} <span class="dim">${originOf(generation)} · ${
      fateOf(generation)
    }</span></h3>`,
    prose(proposal?.summary ?? ""),
    growth.length > 0 && tag`<pre>${growth.map((line) => [line, "\n"])}</pre>`,
    prose(evaluation?.shortfalls.join("\n") ?? ""),
    wonder && wonder.questions.length > 0 &&
    tag`<details><summary>What was asked after it</summary>${
      wonder.questions.map(({ question, why }) => prose(`${question} ${why}`))
    }</details>`,
  ]);
}

export function evolutionSection({ state: { evolution } }: Report): Content {
  return evolution && section(
    "evolution",
    "How the spec grew",
    describeProgress(evolution),
    firstOf(
      evolution.generations,
      MAX_GENERATIONS,
      "generation",
      (each) => generationItem(each, isUndone(evolution, each)),
    ),
  );
}
