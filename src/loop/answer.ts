import { advise, oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import type { Task } from "../task/task.ts";
import { type BareFacts, type Facts, observe } from "./facts.ts";
import { nextStep } from "./next_step.ts";
import { nameOfNext } from "./step.ts";
import { ADOPT } from "./steps.ts";
import { type Answer, answerCommand, type Choice, type Stop } from "./stop.ts";

/** A stop, with the facts that it was found in. */
export interface Asked {
  facts: Facts | BareFacts;
  stop: Stop;
}

export async function currentStop(task: Task): Promise<Asked | null> {
  const facts = await observe(task);
  const next = nextStep(facts);
  return next.kind === "stop" ? { facts, stop: next.stop } : null;
}

/** Takes up edits made by hand since the task stopped. Returns whether there were any. */
export async function adoptEdits(task: Task): Promise<boolean> {
  const facts = await observe(task);
  const wasEdited = facts.snapshot !== null && nameOfNext(nextStep(facts)) === ADOPT.name;
  if (wasEdited) await ADOPT.perform(task, facts, {});
  return wasEdited;
}

/** The choice that `answer` makes. It refuses one that was not offered, or that lacks its words. */
export function chosen(task: Task, asked: Asked | null, answer: Answer): Asked & { choice: Choice } {
  if (!asked?.stop.choices.length) {
    refuse("OAH_NOTHING_ASKED", `${task.name} is not waiting for an answer.`, {
      next: oah`resume ${task.name}`,
    });
  }
  const { code, choices } = asked.stop;
  const choice = choices.find(({ name }) => name === answer.choice.toLowerCase());
  if (!choice) {
    const next = advise(...choices.map((each) => answerCommand(task.name, each)));
    refuse("OAH_USAGE", `"${answer.choice}" does not answer ${code}.`, { next });
  }
  const isAmended = [answer.check, answer.expect, answer.timeout].some((value) => value !== undefined);
  if (choice.amends ? !isAmended : choice.needs && !answer.text?.trim()) {
    const what = choice.needs ? `say ${choice.needs}` : "give --check, --expect or --timeout";
    refuse("OAH_USAGE", `With "${choice.name}", ${what}.`, { next: answerCommand(task.name, choice) });
  }
  return { ...asked, choice };
}

/** Applies the user's answer to exactly the question, and the facts, that they were shown. */
export async function answerStop(task: Task, asked: Asked | null, answer: Answer): Promise<void> {
  const { facts, choice } = chosen(task, asked, answer);
  // Without a worktree the only choice is to discard, which looks at no facts.
  await choice.effect(task, { ...answer, text: answer.text?.trim() ?? "" }, facts as Facts);
}
