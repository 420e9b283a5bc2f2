// `oah fix --from-pr`, before the run and after it.
import { targetRulesOf } from "../github/feedback/demands.ts";
import {
  type Feedback,
  readFeedback,
  reportIgnored,
  takeObjections,
  untaken,
} from "../github/feedback/feedback.ts";
import { type GitHubReader, readerFor } from "../github/feedback/reader.ts";
import {
  addressedKeys,
  isClean,
  requiredChecks,
  resolvable,
  resolveEach,
} from "../github/feedback/resolving.ts";
import type { Thread } from "../github/feedback/threads.ts";
import { type Trust, trustIn } from "../github/feedback/trust.ts";
import { findPull, notePull, type Pull } from "../github/pulls.ts";
import { assess } from "../land/assess.ts";
import { exceptionFlag } from "../land/remote_checks.ts";
import { waitForCi } from "../land/wait.ts";
import { withControl } from "../loop/control.ts";
import { advise, oah } from "../platform/advice.ts";
import { checked, insist, refuse } from "../platform/errors.ts";
import type { Result } from "../platform/result.ts";
import { count, shortSha } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { drive, type DriveOptions } from "./drive.ts";
import { askAndPublish } from "./pull_request.ts";
import type { User } from "./user.ts";

interface PullReading {
  github: GitHubReader;
  trust: Trust;
  pull: Pull;
  feedback: Feedback;
}

/** The bots are the base commit's, so a change cannot list one of its own. */
async function readPullOf(task: Task): Promise<PullReading> {
  const pull = await findPull(task);
  notePull(task, pull);
  if (pull?.state !== "open") {
    const { name } = task;
    refuse("OAH_FIX_NO_PULL", pull ? `#${pull.number} was ${pull.state}.` : `${name} has no pull request.`, {
      next: oah`${pull?.state === "merged" ? "land" : "pr"} ${name}`,
    });
  }
  const [github, trust] = [
    await readerFor(task.session, task.state.target.remote),
    trustIn(task.baseSettings.review.bots),
  ];
  const { target, base, rules } = task.state;
  const targetRules = targetRulesOf(github, target.branch, base, rules.policy);
  return { github, trust, pull, feedback: await readFeedback(github, trust, targetRules, pull) };
}

/** Returns what was read, and the ids of the new findings. */
async function takeFromPull(task: Task): Promise<PullReading & { ids: string[] }> {
  const reading = await readPullOf(task);
  reportIgnored(reading.github, reading.feedback);
  return { ...reading, ids: await takeObjections(reading.github, task, reading.feedback) };
}

/** The bots' threads that the task has addressed at the pull request's head. */
async function addressedThreads(task: Task, { feedback, trust }: PullReading): Promise<Thread[]> {
  const { fromGitHub, finishedAt } = task.state;
  if (!fromGitHub || finishedAt !== feedback.head) return [];
  const keys = (await addressedKeys(task, feedback.head)).filter((key) => !fromGitHub.resolved.includes(key));
  return await resolvable(feedback.threads, keys, trust);
}

/** Resolves what may be resolved, and says how the pull request stands. */
async function settleThreads(task: Task, reading: PullReading): Promise<Result> {
  const { github, trust, pull, feedback } = reading;
  const { ci, head, number } = feedback;
  const { name, base, fromGitHub } = task.state;
  const due = await addressedThreads(task, reading);
  const proof = { base, earlier: fromGitHub?.taken.at(-1)?.head ?? head };
  const mayResolve = due.length > 0 &&
    await isClean(github, ci, { ...proof, required: await requiredChecks(task, head) });
  let resolved = 0;
  for await (const key of resolveEach(github, trust, feedback, mayResolve ? due : [])) {
    task.record({ type: "threads-resolved", keys: [key] });
    resolved++;
  }
  const [waiting, left] = [mayResolve ? 0 : due.length, untaken(task, feedback).length];
  const others = feedback.threads.length - resolved - waiting;
  const data = {
    task: name,
    number,
    url: pull.url,
    head,
    ci: { state: ci.state, why: ci.why },
    threads: { resolved, waiting, open: others },
    untaken: left,
  };
  const lines = [
    `#${number} is at ${shortSha(head)}. CI: ${ci.state} (${ci.why}).`,
    ...resolved > 0 ? [`Resolved ${count(resolved, "thread")} in which only bots had written.`] : [],
    ...waiting > 0 ? [`${count(waiting, "bot thread")} will be resolved once CI has passed.`] : [],
    ...others > 0 ? [`${count(others, "open thread")} left for people to resolve.`] : [],
    ...left > 0 ? [`${count(left, "objection")} still to be taken up.`] : [],
  ];
  const again = oah`fix ${name} --from-pr`;
  if (ci.state === "failed") {
    const flag = exceptionFlag(ci);
    const next = left > 0 ? again : advise(
      oah`fix ${name} "what should change"`.after("Run the check again on GitHub, or:"),
      flag && oah`land ${name} ${flag}`.after("If the change is not the cause:"),
    );
    return { data, lines, refusal: { code: "OAH_FIX_CI_FAILED", message: `CI ${ci.why}.`, next } };
  }
  const then = waiting > 0 ? again.with("--wait") : oah`land ${name} --wait`;
  return { data, lines, next: left > 0 ? again : advise(...ci.steps ?? [], then) };
}

export interface FromPullFlags {
  yes?: boolean;
  wait?: boolean;
}

const CI_WAIT_MS = 3_600_000;

/** The commands that these steps name for going on know nothing of the threads. */
async function orAgain(
  task: Task,
  flag: string,
  codes: string[],
  step: () => Promise<unknown>,
): Promise<void> {
  const { problem } = await checked(step);
  insist(
    problem && codes.includes(problem.code)
      ? { ...problem, next: oah`fix ${task.name} --from-pr ${flag}` }
      : problem,
  );
}

export async function fixFromPull(
  user: User,
  plain: Task,
  flags: DriveOptions & FromPullFlags,
): Promise<Result> {
  if (flags.background) refuse("OAH_USAGE", "--from-pr ends with a push, so it cannot take --background.");
  let taken: Awaited<ReturnType<typeof takeFromPull>> | undefined;
  const ran = await drive(user, plain, flags, async (task) => taken = await takeFromPull(task));
  if (!taken) return ran;
  const [first, found] = [taken, { findings: taken.ids, ignored: taken.feedback.ignored }];
  if (ran.refusal) return { ...ran, data: { ...ran.data, ...found } };
  if (found.findings.length === 0) user.show(["The pull request has nothing new to correct."]);
  return await withControl(plain, "land", async (task) => {
    const pushed = task.state.finishedAt !== first.pull.head;
    if (pushed) {
      const unsaid = ["OAH_PR_CONFIRM_REQUIRED", "OAH_PR_CANCELLED"];
      await orAgain(task, "--yes", unsaid, () => askAndPublish(user, task, (act) => act(task), flags));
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
