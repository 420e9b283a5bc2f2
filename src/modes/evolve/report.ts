import { type Content, tag } from "../../html/markup.ts";
import { badge, firstOf, item, prose, section as pageSection, warn, type Warning } from "../../html/parts.ts";
import type { Reported } from "../../loop/mode.ts";
import { capped } from "../../platform/text.ts";
import type { Generation } from "./state.ts";
import { describeProgress, fateOf, growthLines, isUndone, originOf } from "./view.ts";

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

export const after = "intent";

export function section({ state: { evolution } }: Reported): Content {
  return evolution && pageSection(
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

export function warnings({ state: { evolution }, packet }: Reported): Warning[] {
  const added = packet?.additions.map(({ id }) => id) ?? [];
  return !evolution ? [] : [
    evolution.ended?.how === "settled" &&
    warn("evolution", "not converged", `It ${describeProgress(evolution)}.`),
    added.length > 0 &&
    warn("evolution", "spec grew", `Added after you accepted it: ${capped(added, 10).join(", ")}`, "info"),
  ].filter((warning) => warning !== false);
}
