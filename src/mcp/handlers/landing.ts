import { localBranchBehind } from "../../land/checkout.ts";
import type { Refusal } from "../../platform/errors.ts";
import { targetName } from "../../platform/remote.ts";
import type { Result } from "../../platform/result.ts";
import { oneLine } from "../../platform/text.ts";
import type { Task } from "../../task/task.ts";
import { withControl } from "../../workflow/control.ts";
import { assess, type Assessment, expectsCi, waitForCi } from "../../workflow/landing.ts";
import {
  checkLines,
  landAndTell,
  landedEarlier,
  pushAndTell,
  pushOffer,
} from "../../workflow/landing_result.ts";
import { summaryLines } from "../../workflow/summary.ts";
import type { Call, Question } from "../tool.ts";
import { insistUnchanged } from "../user.ts";

const CI_WAIT_MS = 30_000;

const lacksOnlyCi = ({ onlyCiBlocks, ci }: Assessment): boolean => onlyCiBlocks && ci?.state === "unverified";

/** Null where it cannot land. `why` is the reason for going without CI, which is recorded only after the yes. */
async function landingQuestion(task: Task, now: Assessment, why: string): Promise<Question | null> {
  const isExcepted = why !== "" && lacksOnlyCi(now);
  if (now.blocker && !isExcepted) return null;
  const behind = await localBranchBehind(task, now.head);
  return {
    lines: [
      ...summaryLines(now.facts),
      ...checkLines({ lines: now.lines.filter(({ state, check }) => state !== "passed" || check === "CI") }),
      ...(isExcepted ? [`It lands without CI, and your reason goes on record: ${why}`] : []),
      ...(behind?.clean ? [`Your ${behind.branch} is then fast-forwarded to it.`] : []),
      `Land ${now.head} on ${targetName(task.state.target)}?`,
    ],
    command: `oah land ${task.name}`,
  };
}

function refusalOf(task: Task, now: Assessment): Refusal {
  if (!lacksOnlyCi(now)) return now.blocker!;
  const wait = task.state.pushed === now.head
    ? "If CI has yet to start, answer land again. Otherwise ask"
    : "Ask";
  return {
    ...now.blocker!,
    next: `${wait} the user why this may land without CI, and answer land with that as text.`,
  };
}

/** The task is held for each step, and never while the user is being asked. */
export async function land(call: Call, task: Task, text = ""): Promise<Result> {
  const why = oneLine(text);
  const holding = async <T>(act: (held: Task) => Promise<T>): Promise<T> =>
    (await withControl(task, "land", async (held) => ({ refusal: null, value: await act(held) }))).value;
  // Taking the task also settles a landing that was cut off.
  if (task.state.ending?.how !== "landed") await holding(async () => {});
  const landed = await landedEarlier(task, () => false);
  if (landed) return landed;

  let now = await holding(assess);
  const pushes = !why && lacksOnlyCi(now) && await expectsCi(task, now);
  if (pushes) {
    await call.ask({
      lines: [`${task.name} is at ${now.head}.`, pushOffer(task)],
      command: `oah land ${task.name}`,
    });
  }
  if (pushes || (now.onlyCiBlocks && now.ci?.state === "pending")) {
    now = await holding(async (held) => {
      if (pushes) await pushAndTell(held, now.head);
      await waitForCi(held, now, CI_WAIT_MS);
      return await assess(held);
    });
  }
  const question = await landingQuestion(task, now, why);
  if (!question) return { lines: checkLines(now), refusal: refusalOf(task, now) };
  await call.ask(question);
  return await withControl(task, "land", async (held) => {
    const again = await assess(held);
    insistUnchanged(question, await landingQuestion(held, again, why));
    const final = again.blocker ? await assess(held, { acceptUnverifiedCi: why }) : again;
    return await landAndTell(held, final, now.head, () => true);
  });
}
