// The design conversation in a terminal. Imported on use, like the prompts that it draws with.
import { log } from "@clack/prompts";
import type { Stop } from "../loop/stop.ts";
import { MAX_AMBIGUITY, trendOf } from "../modes/design/ambiguity.ts";
import { answerDesign, MAX_ANSWER } from "../modes/design/answers.ts";
import { dueQuestion, standingAnswer } from "../modes/design/next.ts";
import { ALL_WORDS, choiceIn, wordsFor } from "../modes/design/words.ts";
import { plain } from "../platform/result.ts";
import { fill } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { askLine } from "./line.ts";

/** Puts the question that is due, and records the answer. Returns false if the user leaves. */
export async function converse(task: Task, stop: Stop): Promise<boolean> {
  const design = task.state.design!;
  const question = dueQuestion(design)!;
  const standing = standingAnswer(question);
  const words = wordsFor(question.question);
  const offered = ALL_WORDS.filter((word) =>
    word === "quit" || stop.choices.some(({ name }) => name === word)
  );
  const listed = offered.filter((word) => word !== "take" || standing !== null)
    .map((word) => words.choices[word][0]).join(" · ");
  log.message([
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
  ].map(plain));
  const line = await askLine({
    message: standing === null ? words.prompt : words.promptAgain,
    signal: task.session.signal,
    validate(line = "") {
      const word = choiceIn(line);
      if (word && !offered.includes(word)) return fill(words.notOffered, { words: listed });
      return line.length > MAX_ANSWER ? fill(words.tooLong, { limit: String(MAX_ANSWER) }) : undefined;
    },
  });
  const word = line === null ? "quit" : choiceIn(line);
  if (word === "quit") {
    log.message(words.left);
    return false;
  }
  if (word || !line?.trim()) answerDesign(task, stop, word ?? stop.choices[0]!.name);
  else answerDesign(task, stop, "say", line);
  return true;
}
