// One question of the design, as a conversation in a terminal.
import type { Answer, Choice, Dialogue } from "../../loop/stop.ts";
import { fill } from "../../platform/text.ts";
import { MAX_AMBIGUITY, trendOf } from "./ambiguity.ts";
import { MAX_ANSWER, standingAnswer } from "./next.ts";
import type { DesignQuestion, DesignState } from "./state.ts";
import { ALL_WORDS, choiceIn, wordsFor } from "./words.ts";

export async function converse(
  dialogue: Dialogue,
  design: DesignState,
  question: DesignQuestion,
  choices: Choice[],
): Promise<Answer | null> {
  const standing = standingAnswer(question);
  const words = wordsFor(question.question);
  const offered = ALL_WORDS.filter((word) => word === "quit" || choices.some(({ name }) => name === word));
  const listed = offered.filter((word) => word !== "take" || standing !== null)
    .map((word) => words.choices[word][0]).join(" · ");
  dialogue.say([
    fill(words.heading, {
      at: String(design.questions.indexOf(question) + 1),
      total: String(design.questions.length),
      trend: trendOf(design.scores),
      limit: String(MAX_AMBIGUITY),
    }),
    question.question,
    fill(words.why, { text: question.why }),
    fill(words.recommended, { text: question.recommended }),
    ...(standing === null ? [] : [fill(words.standing, { text: standing })]),
    fill(words.others, { words: listed }),
  ]);
  const line = await dialogue.ask(standing === null ? words.prompt : words.promptAgain, (line) => {
    const word = choiceIn(line);
    if (word && !offered.includes(word)) return fill(words.notOffered, { words: listed });
    return line.length > MAX_ANSWER ? fill(words.tooLong, { limit: String(MAX_ANSWER) }) : undefined;
  });
  const word = line === null ? "quit" : choiceIn(line);
  if (word === "quit") {
    dialogue.say([words.left]);
    return null;
  }
  return word || !line?.trim() ? { choice: word ?? choices[0]!.name } : { choice: "say", text: line };
}
