import { readPullOf, settleThreads, takeFromPull } from "../../app/fix_from_pr.ts";
import { assess } from "../../land/assess.ts";
import { waitForCi } from "../../land/wait.ts";
import { withControl } from "../../loop/control.ts";
import { checked, insist, refuse } from "../../platform/errors.ts";
import type { Task } from "../../task/task.ts";
import { drive, type DriveFlags } from "../drive.ts";
import type { Result, Terminal } from "../result.ts";
import { askAndPublish } from "./pull.ts";

export interface FromPullFlags {
  fromPr?: boolean;
  yes?: boolean;
  wait?: boolean;
}

const CI_WAIT_MS = 3_600_000;

/** The commands that these steps name for going on know nothing of the threads. */
async function orAgain(
  task: Task,
  flags: string,
  codes: string[],
  step: () => Promise<unknown>,
): Promise<void> {
  const { problem } = await checked(step);
  insist(
    problem && codes.includes(problem.code)
      ? { ...problem, next: `oah fix ${task.name} --from-pr ${flags}` }
      : problem,
  );
}

export async function fixFromPull(
  terminal: Terminal,
  plain: Task,
  flags: DriveFlags & FromPullFlags,
): Promise<Result> {
  if (flags.background) refuse("OAH_USAGE", "--from-pr ends with a push, so it cannot take --background.");
  let taken: Awaited<ReturnType<typeof takeFromPull>> | undefined;
  const ran = await drive(terminal, plain, flags, async (task) => taken = await takeFromPull(task));
  if (!taken) return ran;
  const [first, found] = [taken, { findings: taken.ids, ignored: taken.feedback.ignored }];
  if (ran.refusal) return { ...ran, data: { ...ran.data, ...found } };
  if (found.findings.length === 0) terminal.show(["The pull request has nothing new to correct."]);
  return await withControl(plain, "land", async (task) => {
    const pushed = task.state.finishedAt !== first.pull.head;
    if (pushed) {
      const unsaid = ["OAH_PR_CONFIRM_REQUIRED", "OAH_PR_CANCELLED"];
      await orAgain(task, "--yes", unsaid, () => askAndPublish(terminal, task, flags));
    }
    if (flags.wait) {
      await orAgain(
        task,
        "--wait",
        ["OAH_LAND_CI_WAITING"],
        async () => waitForCi(task, await assess(task), CI_WAIT_MS),
      );
    }
    const isCurrent = !pushed && !flags.wait && found.findings.length === 0;
    const result = await settleThreads(task, isCurrent ? first : await readPullOf(task));
    return { ...result, data: { ...result.data, ...found, pushed } };
  });
}
