// `oah pr`: pushing a task's branch, once the user has said yes.
import {
  planPull,
  publishPull,
  type PullOptions,
  type PullPlan,
  pullQuestion,
  pullResult,
} from "../land/pull_request.ts";
import { landedEarlier } from "../land/result.ts";
import { summaryLines } from "../loop/summary.ts";
import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import type { Result } from "../platform/result.ts";
import type { Task } from "../task/task.ts";
import { retiringAfter } from "./clean/landed.ts";
import { type Hold, inSteps } from "./drive.ts";
import type { User } from "./user.ts";

export interface PullFlags extends Pick<PullOptions, "draft"> {
  yes?: boolean;
}

async function askToPush(user: User, { name }: Task, plan: PullPlan, { draft }: PullFlags): Promise<void> {
  const [summary, lines] = [summaryLines(plan.facts), pullQuestion(plan)];
  const text = lines.at(-1)!;
  user.show([...summary, "", ...lines.slice(0, -1)]);
  if (user.reach === "none") {
    refuse("OAH_PR_CONFIRM_REQUIRED", `This needs your yes: ${text}`, {
      next: oah`pr ${name} --yes ${draft && "--draft"}`,
    });
  }
  if (!await user.confirm({ text, inFull: [...summary, ...lines], command: oah`pr ${name}` })) {
    refuse("OAH_PR_CANCELLED", "Nothing was pushed.", { next: oah`pr ${name}` });
  }
}

export async function askAndPublish(user: User, task: Task, hold: Hold, flags: PullFlags): Promise<Result> {
  const plan = flags.yes ? undefined : await hold(planPull);
  if (plan) await askToPush(user, task, plan, flags);
  return pullResult(task, await hold((held) => publishPull(held, { draft: flags.draft }, plan)));
}

export function openPullRequest(user: User, task: Task, flags: PullFlags): Promise<Result> {
  const flow = async (hold: Hold) =>
    await hold((held) => landedEarlier(held, () => false)) ?? await askAndPublish(user, task, hold, flags);
  return retiringAfter(task, inSteps(user, task, "land", flow));
}
