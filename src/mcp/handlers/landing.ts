import { assess, type Assessment } from "../../land/assess.ts";
import { localBranchBehind } from "../../land/checkout.ts";
import { planPull, publishPull, pullQuestion, pullResult } from "../../land/pull_request.ts";
import { checkLines, landAndTell, landedEarlier, landingPlace } from "../../land/result.ts";
import { mayYetReport, pushFor, pushForLanding, waitForCi } from "../../land/wait.ts";
import { withControl } from "../../loop/control.ts";
import { summaryLines } from "../../loop/summary.ts";
import type { Refusal } from "../../platform/errors.ts";
import type { Result } from "../../platform/result.ts";
import { oneLine } from "../../platform/text.ts";
import type { Task } from "../../task/task.ts";
import type { Call, Question } from "../tool.ts";
import { insistUnchanged } from "../user.ts";

const CI_WAIT_MS = 30_000;

async function holding<T>(task: Task, act: (held: Task) => Promise<T>): Promise<T> {
  return (await withControl(task, "land", async (held) => ({ refusal: null, value: await act(held) }))).value;
}

/** Taking the task also settles a landing that was cut off, or made on GitHub. */
async function alreadyLanded(task: Task): Promise<Result | null> {
  if (task.state.ending?.how !== "landed") await holding(task, async () => {});
  return await landedEarlier(task, () => false);
}

/** Null where it cannot land. `why` is the reason for going without CI, which is recorded only after the yes. */
async function landingQuestion(task: Task, now: Assessment, why: string): Promise<Question | null> {
  const isExcepted = why !== "" && now.lacksOnlyCi;
  if (now.blocker && !isExcepted) return null;
  const behind = await localBranchBehind(task, now.head);
  return {
    lines: [
      ...summaryLines(now.facts),
      ...checkLines({ lines: now.lines.filter(({ state, check }) => state !== "passed" || check === "CI") }),
      ...(isExcepted ? [`It lands without CI, and your reason goes on record: ${why}`] : []),
      ...(behind?.clean ? [`Your ${behind.branch} is then fast-forwarded to it.`] : []),
      `Land ${now.head} ${landingPlace(task, now)}?`,
    ],
    command: `oah land ${task.name}`,
  };
}

function refusalOf(task: Task, now: Assessment): Refusal {
  if (!now.lacksOnlyCi) return now.blocker!;
  const { isSettled, isOtherwiseGreen, steps = [] } = now.remote.ci!;
  const wait = isOtherwiseGreen || (!isSettled && task.state.pushed !== now.head)
    ? "Ask"
    : `${isSettled ? "Once that is done" : "If CI has yet to start"}, answer land again. Otherwise ask`;
  const ask = `${wait} the user why this may land without CI, and answer land with that as text.`;
  return { ...now.blocker!, next: [...steps, ask].join("\n") };
}

/** The task is held for each step, and never while the user is being asked. */
export async function land(call: Call, task: Task, text = ""): Promise<Result> {
  const why = oneLine(text);
  const landed = await alreadyLanded(task);
  if (landed) return landed;

  const look = (held: Task) => assess(held, { proposedReason: why });
  let now = await holding(task, look);
  const offer = why && now.lacksOnlyCi ? null : await pushFor(task, now);
  const push = offer?.isExpected ? offer : null;
  if (push) {
    await call.ask({
      lines: [`${task.name} is at ${now.head}.`, push.question],
      command: `oah land ${task.name}`,
    });
  }
  if (push || (mayYetReport(now) && now.remote.ci?.state === "pending")) {
    now = await holding(task, async (held) => {
      if (push) await pushForLanding(held, push, now.head);
      if (push?.awaitsCi ?? true) await waitForCi(held, now, CI_WAIT_MS);
      return await look(held);
    });
  }
  if (now.remote.isMerged) {
    const merged = await alreadyLanded(task);
    if (merged) return merged;
  }
  const question = await landingQuestion(task, now, why);
  if (!question) return { lines: checkLines(now), refusal: refusalOf(task, now) };
  await call.ask(question);
  return await withControl(task, "land", async (held) => {
    const merged = await landedEarlier(held, () => false);
    if (merged) return merged;
    const again = await look(held);
    insistUnchanged(question, await landingQuestion(held, again, why));
    const final = again.blocker ? await assess(held, { acceptUnverifiedCi: why }) : again;
    return await landAndTell(held, final, now.head, () => true);
  });
}

export async function pullRequest(call: Call, task: Task): Promise<Result> {
  const landed = await alreadyLanded(task);
  if (landed) return landed;
  const plan = await holding(task, planPull);
  await call.ask({
    lines: [...summaryLines(plan.facts), ...pullQuestion(plan)],
    command: `oah pr ${task.name}`,
  });
  return pullResult(task, await holding(task, (held) => publishPull(held, {}, plan)));
}
