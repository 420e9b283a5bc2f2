import type { Choice, Stop } from "../../loop/stop.ts";
import { refuse } from "../../platform/errors.ts";
import { masker } from "../../platform/secrets.ts";
import type { Task } from "../../task/task.ts";
import { storable } from "../../wiki/markdown.ts";
import { openQuestions } from "./decisions.ts";
import { dueQuestion, previousQuestion } from "./next.ts";
import type { Reply } from "./state.ts";

export const MAX_ANSWER = 8000;

/** The words go into committed files, so a key that was pasted with them does not. */
function wordsOf(task: Task, text: string): string {
  if (text.length > MAX_ANSWER) {
    refuse("OAH_USAGE", `An answer has at most ${MAX_ANSWER} characters, and this has ${text.length}.`, {
      next: `oah answer ${task.name} say "a shorter answer"`,
    });
  }
  return storable(masker(task.session.env)(text).replace(/\r\n?/g, "\n")).normalize("NFC").trim();
}

/** Records one answer in the conversation. Nothing is paid for until it is on record. */
export function answerDesign(task: Task, stop: Stop, choice: Choice["name"], text = ""): void {
  const design = task.state.design!;
  const words = wordsOf(task, text);
  const reopen = (questions: { number: number }[]) =>
    task.record({ type: "design-reopened", numbers: questions.map(({ number }) => number) });
  if (choice === "say" && !words) refuse("OAH_USAGE", 'With "say", give your answer.');
  if (choice === "override") return task.record({ type: "design-overridden", reason: words });
  if (choice !== "say" && words) {
    refuse("OAH_USAGE", `"${choice}" takes no words, so yours would be lost.`, {
      next: `oah answer ${task.name} say "your answer"`,
    });
  }
  if (choice === "back") return reopen([previousQuestion(design)!]);
  if (choice === "ask") return reopen(openQuestions(design));
  if (stop.code !== "OAH_DESIGN_QUESTION") return task.record({ type: "design-clarified", text: words });
  const { number, question, reply: standing } = dueQuestion(design)!;
  const reply = choice === "keep"
    ? standing!
    : choice === "say"
    ? { kind: choice, text: words }
    : { kind: choice } as Reply;
  task.record({ type: "design-answered", number, question, reply });
}

/** What `--yes` does in the user's place. */
export function assume(task: Task): void {
  const open = openQuestions(task.state.design).filter(({ isDue }) => isDue);
  task.record({ type: "design-assumed" });
  task.session.report({
    kind: "shown",
    title: "Assumed by --yes:",
    lines: open.map(({ question, recommended }) => `${question} → ${recommended}`),
  });
}
