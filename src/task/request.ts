// The user's own words, as the briefs and the packet hold them.
import template from "../../templates/briefs/request.md" with { type: "text" };
import { fill, linesOf } from "../platform/text.ts";
import type { TaskState } from "./state.ts";

/** As quotations, so that no line of theirs passes for a heading or a marker. */
export const quoteWords = (said: string[]): string =>
  said.map((words) => linesOf(words.trim()).map((line) => line ? `> ${line}` : ">").join("\n"))
    .join("\n\nThen:\n\n");

export function unquoteWords(lines: string[]): string[] {
  const quotations: string[][] = [[]];
  for (const line of lines) {
    if (/^ {0,3}>/.test(line)) quotations.at(-1)!.push(line.replace(/^ *> ?/, ""));
    else if (quotations.at(-1)!.length > 0) quotations.push([]);
  }
  return quotations.filter(({ length }) => length > 0).map((each) => each.join("\n"));
}

/** For a brief: the user's words, above the plan that was made of them. */
export function whatWasAsked({ said, accepted }: Pick<TaskState, "said" | "accepted">): string {
  return said.length === 0
    ? accepted!.intent
    : fill(template, { words: quoteWords(said), intent: accepted!.intent });
}
