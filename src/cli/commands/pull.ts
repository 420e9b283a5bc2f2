import {
  planPull,
  publishPull,
  type PullOptions,
  pullQuestion,
  pullResult,
} from "../../land/pull_request.ts";
import { landedEarlier } from "../../land/result.ts";
import { withControl } from "../../loop/control.ts";
import { summaryLines } from "../../loop/summary.ts";
import { refuse } from "../../platform/errors.ts";
import type { Task } from "../../task/task.ts";
import type { Handler, Result, Terminal } from "../result.ts";
import { anyonesTask, type TaskFlag } from "../tasks.ts";

interface PullFlags extends Pick<PullOptions, "draft"> {
  yes?: boolean;
}

export async function askAndPublish(terminal: Terminal, task: Task, flags: PullFlags): Promise<Result> {
  const plan = flags.yes ? undefined : await planPull(task);
  if (plan) {
    const lines = pullQuestion(plan);
    terminal.show([...summaryLines(plan.facts), "", ...lines.slice(0, -1)]);
    if (!terminal.interactive) {
      refuse("OAH_PR_CONFIRM_REQUIRED", `This needs your yes: ${lines.at(-1)}`, {
        next: `oah pr ${task.name} --yes${flags.draft ? " --draft" : ""}`,
      });
    }
    if (!await (await import("../prompts.ts")).askYes(task.session.signal, lines.at(-1)!)) {
      refuse("OAH_PR_CANCELLED", "Nothing was pushed.", { next: `oah pr ${task.name}` });
    }
  }
  return pullResult(task, await publishPull(task, { draft: flags.draft }, plan));
}

export const pullRequest: Handler<TaskFlag & PullFlags> = async (terminal, flags, args) =>
  await withControl(
    await anyonesTask(terminal, flags, args),
    "land",
    async (task) => await landedEarlier(task, () => false) ?? await askAndPublish(terminal, task, flags),
  );
