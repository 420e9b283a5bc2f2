// Getting CI to run on a task's head, and waiting for it.
import { hasResults, readCi } from "../github/ci.ts";
import { limitLeft } from "../github/client.ts";
import { remoteBranchOf, repositoryOf } from "../github/pulls.ts";
import { oah } from "../platform/advice.ts";
import { sleep } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { duration } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import type { Assessment } from "./assess.ts";

/** How long a pushed commit may go without a result, or GitHub without an answer, before the wait is given up. */
const PATIENCE_MS = 120_000;
const MAX_POLL_MS = 15_000;

/** A push that would bring a landing nearer. */
interface Push {
  /** It opens or updates a pull request too. */
  withPull: boolean;
  /** There is reason to offer it unasked. */
  isExpected: boolean;
  /** Where a project shows no sign of CI, a pull request is opened without a wait for any. */
  awaitsCi: boolean;
  question: string;
}

export async function pushFor(
  task: Task,
  { isProven, remote, head, tip, exception }: Assessment,
): Promise<Push | null> {
  const { ci, demands, open, needsPush } = remote;
  if (!isProven || (!needsPush && (ci?.state !== "unverified" || exception !== null))) return null;
  const branch = remoteBranchOf(task);
  const push = `Push ${branch} to ${task.state.target.remote}`;
  const plain = {
    withPull: false,
    isExpected: false,
    awaitsCi: true,
    question: `${push}, so that CI runs on it?`,
  };
  if (!needsPush && (open || !ci?.results)) return plain;
  const triggers = await (await import("../github/triggers.ts")).triggersAt(task.git, head, branch);
  const hasCi = triggers.any || demands.required.length + demands.enforced.length > 0 ||
    Boolean(await hasResults(task.session, task.state.target.remote!, tip!));
  if (!needsPush && !triggers.needsPull) {
    return { ...plain, isExpected: hasCi && !ci?.isSettled && task.state.pushed !== head };
  }
  const then = open ? `update pull request #${open.number}` : "open a pull request";
  return { withPull: true, isExpected: true, awaitsCi: hasCi, question: `${push}, and ${then}?` };
}

export async function pushForLanding(task: Task, { withPull }: Push, head: string): Promise<void> {
  const { publishPull, pushAndTell } = await import("./pull_request.ts");
  await (withPull ? publishPull(task, {}, { head }) : pushAndTell(task, head));
}

/** Whether waiting can change what CI says. */
export function mayYetReport({ isProven, remote: { ci }, exception }: Assessment): boolean {
  if (!isProven || !ci || ci.isSettled || exception !== null) return false;
  return ci.state === "pending" || ci.state === "unreadable" ||
    (ci.state === "unverified" && ci.isOnGitHub === true);
}

/** Waits until CI has a verdict on the head, or has shown that it will give none. */
export async function waitForCi(task: Task, { head, remote }: Assessment, timeoutMs: number): Promise<void> {
  const { session, state: { target } } = task;
  const repository = await repositoryOf(task);
  const startedAt = Date.now();
  let quietSince = startedAt;
  for (let pause = 500;; pause = Math.min(pause * 1.5, MAX_POLL_MS)) {
    const ci = await readCi(session, target.remote!, head, remote.demands);
    const waited = Date.now() - startedAt;
    // A rate limit has an end, and nothing can be learnt before it.
    const limit = ci.state === "unreadable" && repository ? limitLeft(repository) : 0;
    const isUnderWay = ci.state === "pending" || limit > 0;
    if (isUnderWay) quietSince = Date.now() + limit;
    const isQuiet = !ci.isSettled &&
      (ci.state === "unreadable" || (ci.state === "unverified" && ci.results !== null));
    const isPatient = waited < timeoutMs && Date.now() - quietSince < PATIENCE_MS;
    if (!isUnderWay && !(isQuiet && isPatient)) return;
    if (waited + limit >= timeoutMs) {
      refuse("OAH_LAND_CI_WAITING", `CI has no verdict after ${duration(waited)}; ${ci.why}.`, {
        next: oah`land ${task.name} --wait`,
      });
    }
    session.report({ kind: "doing", text: `CI: ${ci.why}` });
    await sleep(Math.min(pause + limit, timeoutMs - waited), session.signal);
  }
}
