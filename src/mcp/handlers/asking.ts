import { sendToBackground } from "../../app/background.ts";
import { dropTask } from "../../app/drop.ts";
import { addFeedback } from "../../app/engine_steps.ts";
import { makeFirstCommit, openRun, type RunRequest } from "../../app/open.ts";
import { cancelResult, outcome } from "../../app/outcome.ts";
import { syncStep } from "../../app/single_steps.ts";
import { type Answer, answerStop, chosen, currentStop, takeUpEdits } from "../../loop/answer.ts";
import { labelled } from "../../loop/confirmation.ts";
import { refuseWorker, withControl } from "../../loop/control.ts";
import { observeWork, refuseIfEnded } from "../../loop/facts.ts";
import { reviewStop } from "../../loop/rules.ts";
import type { Rested } from "../../loop/run.ts";
import { checked, refuse } from "../../platform/errors.ts";
import { checkText } from "../../platform/files.ts";
import type { Result } from "../../platform/result.ts";
import { commandLine } from "../../platform/shell_words.ts";
import { shortSha } from "../../platform/text.ts";
import { findTask, type Task } from "../../task/task.ts";
import type { Call, Question, ToolHandler } from "../tool.ts";
import { insistUnchanged } from "../user.ts";

/** The work belongs to a process of its own, which outlives this server and the AI that started it. */
async function goOn(task: Task): Promise<Result> {
  if (task.state.ending) return await outcome(task);
  return { ...await sendToBackground(task, ["resume", task.name]), next: `oah wait ${task.name}` };
}

const step = (task: Task, act: (task: Task) => Promise<unknown>) =>
  withControl(task, "step", async (held) => (await act(held), {}));

function runQuestion({ request, task, base, yes }: RunRequest, needsFirstCommit: boolean): Question {
  const flags = [
    ...(task ? ["--task", task] : []),
    ...(base ? ["--base", base] : []),
    ...(yes ? ["--yes"] : []),
  ];
  return {
    lines: [
      ...labelled("Request", [request.trim()]),
      ...labelled("Base", base ? [base] : []),
      ...(needsFirstCommit ? ["This repository has no commit yet, so oah makes an empty first one."] : []),
      ...(yes
        ? ["oah will accept the plan that it drafts, and run its checks, without showing you either."]
        : []),
      "Go ahead?",
    ],
    command: commandLine(["oah", "run", ...flags, "--background", "--", request]),
  };
}

export const run: ToolHandler<RunRequest> = async (call, wish) => {
  checkText(wish.request, "request");
  const isEmpty = await call.git.commitOf("HEAD") === null;
  if (wish.yes || isEmpty) await call.ask(runQuestion(wish, isEmpty));
  if (isEmpty) await makeFirstCommit(call);
  return await goOn(await openRun(call, wish));
};

/** The stop, the files that it is about, and the answer with every word that it would put on record. */
function answerQuestion(task: Task, asked: Rested | null, answer: Answer): Question {
  const { facts, stop, choice } = chosen(task, asked, answer);
  const given = (label: string, words?: string) =>
    labelled(label, words === undefined ? [] : [words || '""']);
  return {
    lines: [
      `${task.name}${facts.snapshot ? ` (files at ${shortSha(facts.snapshot.tree)})` : ""}: ${stop.message}`,
      ...stop.details ?? [],
      ...given("Your words", answer.text),
      ...given("New check", answer.check),
      ...given("Must print", answer.expect),
      ...given("Time limit", answer.timeout),
      `Answer "${choice.name}": ${choice.does}?`,
    ],
    command: `oah answer ${task.name}`,
  };
}

async function askAndAnswer(call: Call, task: Task, asked: Rested | null, answer: Answer): Promise<void> {
  const question = answerQuestion(task, asked, answer);
  // The task is not held meanwhile, so the user may also answer in a terminal.
  await call.ask(question);
  await step(task, async (held) => {
    const now = await currentStop(held);
    insistUnchanged(question, (await checked(() => answerQuestion(held, now, answer))).value);
    await answerStop(held, now, answer);
  });
}

/** Asking for a change confirms nothing, unless the review waits for a decision: it would be taken as that. */
async function askForChange(task: Task, text = ""): Promise<void> {
  if (!text.trim()) refuse("OAH_TOOL_INPUT", "With fix, text must say what should change.");
  if (!task.state.accepted) {
    refuse("OAH_INTENT_NOT_ACCEPTED", "Nothing is built yet, and fix would leave the plan as it is.", {
      next: "For another plan, answer discard, and run again with the change in the request.",
    });
  }
  if (reviewStop(await observeWork(task))?.code === "OAH_REVIEW_NEEDS_DECISION") {
    refuse("OAH_REVIEW_NEEDS_DECISION", "The review waits for the user's decision, behind another step.", {
      next: `oah resume ${task.name}`,
    });
  }
  await addFeedback(task, text);
}

export const answer: ToolHandler<Answer & { task?: string }> = async (call, { task: name, ...given }) => {
  const task = findTask(call, name);
  const choice = given.choice.toLowerCase();
  for (const [argument, words] of Object.entries(given)) checkText(words, argument);
  if (choice === "land") return await (await import("./landing.ts")).land(call, task, given.text);
  if (choice === "pr") return await (await import("./landing.ts")).pullRequest(call, task);
  refuseIfEnded(task);
  if (choice === "cancel") return await cancelResult(task);
  if (choice === "discard") {
    refuseWorker(call);
    await call.ask({
      lines: [
        ...labelled("Request", task.state.request ? [task.state.request] : []),
        `Answer "discard": drop ${task.name}? Any work in it is kept.`,
      ],
      command: `oah answer ${task.name} discard`,
    });
    return await dropTask(task, given.text);
  }
  if (choice === "sync") await step(task, syncStep);
  else if (choice !== "resume") {
    await step(task, takeUpEdits);
    const asked = await currentStop(task);
    const isOffered = asked?.step.kind === "stop" &&
      asked.step.stop.choices.some((each) => each.name === choice);
    if (choice === "fix" && !isOffered) await step(task, (held) => askForChange(held, given.text));
    else await askAndAnswer(call, task, asked, given);
  }
  return await goOn(task);
};
