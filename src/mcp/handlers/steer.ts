import { adoptBranch } from "../../app/adopt.ts";
import { answerTask } from "../../app/answer.ts";
import { chooseTask, type Need, NEEDS, needToAnswer } from "../../app/choose_task.ts";
import { landTask } from "../../app/land.ts";
import type { RunRequest } from "../../app/open.ts";
import { cancelResult } from "../../app/outcome.ts";
import { openPullRequest } from "../../app/pull_request.ts";
import { resumeTask, runRequest, syncTask } from "../../app/run.ts";
import type { Assessment } from "../../land/assess.ts";
import { checkLines, landedEarlier } from "../../land/result.ts";
import { refuseIfEnded } from "../../loop/facts.ts";
import type { Answer } from "../../loop/stop.ts";
import { advise } from "../../platform/advice.ts";
import type { Refusal } from "../../platform/errors.ts";
import { checkText } from "../../platform/files.ts";
import type { Result } from "../../platform/result.ts";
import { oneLine } from "../../platform/text.ts";
import type { Task } from "../../task/task.ts";
import type { McpCall, ToolHandler } from "../calls/tool.ts";

/** The work belongs to a process of its own, which outlives this server and the AI that started it. */
const IN_BACKGROUND = { background: true };
/** Clients allow a call a minute. */
const CI_WAIT_SECONDS = 30;

/** The choices that stand for a command. */
const COMMANDS = new Map<string, Need>(
  (["land", "pr", "fix", "sync", "resume", "cancel"] as const).map((name) => [name, NEEDS[name]]),
);

export const run: ToolHandler<RunRequest & { adopt?: boolean }> = async (
  call,
  { request, adopt, ...flags },
) => {
  checkText(request, "request");
  return await (adopt ? adoptBranch : runRequest)(call.user, call, request, { ...flags, ...IN_BACKGROUND });
};

function refusalOf(task: Task, now: Assessment): Refusal {
  if (!now.lacksOnlyCi) return now.blocker!;
  const { isSettled, isOtherwiseGreen, steps = [] } = now.remote.ci!;
  const wait = isOtherwiseGreen || (!isSettled && task.state.pushed !== now.head)
    ? "Ask"
    : `${isSettled ? "Once that is done" : "If CI has yet to start"}, answer land again. Otherwise ask`;
  const ask = `${wait} the user why this may land without CI, and answer land with that as text.`;
  return { ...now.blocker!, next: advise(...steps, ask) };
}

async function land({ user }: McpCall, task: Task, why = ""): Promise<Result> {
  return await landTask(user, task, {
    proposedReason: oneLine(why),
    timeoutSeconds: CI_WAIT_SECONDS,
    explain: (now) => ({ lines: checkLines(now), refusal: refusalOf(task, now) }),
  });
}

export const answer: ToolHandler<Answer & { task?: string }> = async (call, { task: name, ...given }) => {
  const { user } = call;
  const choice = given.choice.toLowerCase();
  const task = await chooseTask(user, call, name, COMMANDS.get(choice) ?? needToAnswer(choice));
  for (const [argument, words] of Object.entries(given)) checkText(words, argument);
  if (choice === "land") return await land(call, task, given.text);
  if (choice === "pr") {
    return await landedEarlier(task, () => false) ?? await openPullRequest(user, task, {});
  }
  refuseIfEnded(task);
  if (choice === "cancel") return await cancelResult(task);
  if (choice === "sync") return await syncTask(user, task, IN_BACKGROUND);
  if (choice === "resume") return await resumeTask(user, task, IN_BACKGROUND);
  return await answerTask(user, task, given, IN_BACKGROUND);
};
