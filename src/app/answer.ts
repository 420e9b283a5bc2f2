// Answering the question that a task stopped at.
import { adoptEdits, answerStop, type Asked, chosen, currentStop } from "../loop/answer.ts";
import { refuseWorker, withControl } from "../loop/control.ts";
import { labelled } from "../loop/screen.ts";
import { type Answer, answerCommand, REVISE } from "../loop/stop.ts";
import { oah } from "../platform/advice.ts";
import { checked, refuse } from "../platform/errors.ts";
import type { Result } from "../platform/result.ts";
import { shortSha } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { drive, type DriveOptions } from "./drive.ts";
import { dropTask } from "./drop.ts";
import { addFeedback, fixTask } from "./fix.ts";
import { insistUnchanged, type Question, type User } from "./user.ts";

/** The stop, the files that it is about, and the answer with every word that it would put on record. */
function answerQuestion(task: Task, asked: Asked | null, answer: Answer): Question {
  const { facts, stop, choice } = chosen(task, asked, answer);
  const given = (label: string, words?: string) =>
    labelled(label, words === undefined ? [] : [words || '""']);
  const text = `Answer "${choice.name}": ${choice.does}?`;
  return {
    text,
    inFull: [
      `${task.name}${facts.snapshot ? ` (files at ${shortSha(facts.snapshot.tree)})` : ""}: ${stop.message}`,
      ...stop.details ?? [],
      ...given("Your words", answer.text),
      ...given("New check", answer.check),
      ...given("Must print", answer.expect),
      ...given("Time limit", answer.timeout),
      text,
    ],
    command: oah`answer ${task.name}`,
  };
}

const isRevision = ({ choice }: Answer): boolean => choice.toLowerCase() === REVISE.name;

/** For a task that is at no stop, such as a ready one. */
function askForRevision(task: Task, text = ""): void {
  if (!text.trim()) {
    refuse("OAH_USAGE", `With "revise", say ${REVISE.needs}.`, { next: answerCommand(task.name, REVISE) });
  }
  const { request, draft } = task.state;
  task.record({ type: request !== null && !draft ? "noted" : "revision-asked", text: text.trim() });
}

/**
 * Answers whatever the task is asking now. Edits made by hand since it asked are taken up first; if they have
 * done away with the question, an answer that is about it is not needed any more.
 */
async function answerNow(task: Task, answer: Answer): Promise<void> {
  const wasEdited = await adoptEdits(task);
  const asked = await currentStop(task);
  const meant = answer.text === undefined && asked?.stop.readLine?.(answer.choice) || answer;
  if (!asked && isRevision(meant)) return askForRevision(task, meant.text);
  if (asked || !wasEdited) return await answerStop(task, asked, meant);
  if (answer.choice === "fix" && answer.text) return await addFeedback(task, answer.text);
  const text = `the files have changed, so they are checked again in place of "${answer.choice}"`;
  task.session.report({ kind: "did", ok: true, text });
}

/** An agent passes the answer on, so the user is asked whether it is theirs. The task is not held meanwhile. */
async function answerThroughAgent(
  user: User,
  task: Task,
  answer: Answer,
  options: DriveOptions,
): Promise<Result> {
  await withControl(task, "step", async (held) => (await adoptEdits(held), {}));
  const asked = await currentStop(task);
  const choice = answer.choice.toLowerCase();
  if (choice === "fix" && !asked?.stop.choices.some(({ name }) => name === choice)) {
    if (!answer.text?.trim()) refuse("OAH_TOOL_INPUT", "With fix, text must say what should change.");
    return await fixTask(user, task, answer.text, options);
  }
  if (!asked && isRevision(answer)) {
    const text = `Answer "revise": ${REVISE.does}?`;
    const inFull = [task.name, ...labelled("Your words", [answer.text ?? ""]), text];
    await user.confirm({ text, inFull, command: answerCommand(task.name, REVISE) });
    return await drive(user, task, options, (held) => askForRevision(held, answer.text));
  }
  const question = answerQuestion(task, asked, answer);
  await user.confirm(question);
  return await drive(user, task, options, async (held) => {
    const now = await currentStop(held);
    insistUnchanged(question, (await checked(() => answerQuestion(held, now, answer))).value);
    await answerStop(held, now, answer);
  });
}

async function discard(user: User, task: Task, reason?: string): Promise<Result> {
  if (user.reach === "dialog") {
    refuseWorker(task.session);
    const text = `Answer "discard": drop ${task.name}? Any work in it is kept.`;
    const request = labelled("Request", task.state.request ? [task.state.request] : []);
    await user.confirm({ text, inFull: [...request, text], command: oah`answer ${task.name} discard` });
  }
  return await dropTask(task, reason);
}

/** Without an answer, the task asks its question again. */
export async function answerTask(
  user: User,
  task: Task,
  answer: Answer | null,
  options: DriveOptions,
): Promise<Result> {
  if (answer?.choice.toLowerCase() === "discard") return await discard(user, task, answer.text);
  if (answer && user.reach === "dialog") return await answerThroughAgent(user, task, answer, options);
  const { pushed } = task.state;
  return await drive(user, task, options, (held) => {
    // A yes must not approve a command that somebody pushed after the question was shown.
    if (answer?.choice.toLowerCase() === "yes" && held.state.pushed !== pushed) {
      refuse("OAH_QUESTION_CHANGED", `Commits were pushed to the branch of ${task.name} since it asked.`, {
        next: oah`resume ${task.name}`,
      });
    }
    return answer && answerNow(held, answer);
  });
}
