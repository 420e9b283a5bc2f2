// What oah itself says in the conversation, and the words that name a choice. The questions are the planner's.
import WORDS from "../../../templates/design/words.json" with { type: "json" };
import { oneLine } from "../../platform/text.ts";

type ChoiceWord = keyof typeof WORDS.en.choices;

export const ALL_WORDS = Object.keys(WORDS.en.choices) as ChoiceWord[];

export const wordsFor = (text: string) => /\p{Script=Hangul}/u.test(text) ? WORDS.ko : WORDS.en;

/** The choice that a whole line names, in any of the languages. Any other line is an answer. */
export function choiceIn(line: string): ChoiceWord | undefined {
  const said = oneLine(line).normalize("NFC").toLowerCase().replaceAll("’", "'").replace(/^\/|\.$/g, "");
  return ALL_WORDS.find((word) => Object.values(WORDS).some(({ choices }) => choices[word].includes(said)));
}
