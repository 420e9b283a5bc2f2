// Publishing a task as a pull request. Asking the user first is the caller's part.
import { defused } from "../github/markdown.ts";
import { type Summary, withSummary } from "../github/pull_body.ts";
import { summarize } from "../github/pull_summary.ts";
import {
  createPull,
  describePull,
  findPull,
  notePull,
  type Pull,
  remoteBranchOf,
  requireRepository,
} from "../github/pulls.ts";
import { checkRemoteBranch, pushBranch } from "../github/task_branch.ts";
import { refuseWorker } from "../loop/control.ts";
import { type Facts, observeWork } from "../loop/facts.ts";
import { commitKnownWork } from "../loop/known_work.ts";
import { nextStep } from "../loop/next_step.ts";
import { checkoutRule, gatesOf, intentRule } from "../loop/rules.ts";
import { oah } from "../platform/advice.ts";
import { sleep } from "../platform/context.ts";
import { insist, refuse } from "../platform/errors.ts";
import type { Result } from "../platform/result.ts";
import { MASK } from "../platform/secrets.ts";
import { shortened } from "../platform/section.ts";
import { shortSha } from "../platform/text.ts";
import { publishable } from "../receipts/publishable.ts";
import type { Task } from "../task/task.ts";
import { intentLine, scanLine, scopeLine } from "./local_checks.ts";
import { makeReceipt, offerReceipt } from "./receipt.ts";

/** GitHub takes 256 characters, and a title grows as it is defused. */
const MAX_TITLE = 120;
/** GitHub moves a pull request's head a moment after the push. */
const CATCH_UP_PAUSES_MS = [500, 1000, 2000, 4000];

/** What would be published. Making it changes nothing outside this machine. */
export interface PullPlan {
  facts: Facts;
  head: string;
  isReady: boolean;
  title: string;
  summary: Summary;
  /** The pull request that is open already. */
  open: Pull | null;
}

export interface PullOptions {
  draft?: boolean;
  /** An issue that the merge closes. It is written outside the markers, when the pull request is opened. */
  closes?: number | null;
}

interface Published {
  number: number;
  url: string;
  head: string;
  created: boolean;
  ready: boolean;
}

async function describeTask(task: Task, facts: Facts, isReady: boolean) {
  const { session: { env, root }, state: { worktree, checkout } } = task;
  const receipt = await makeReceipt(task, facts);
  const summary = summarize({
    receipt,
    isReady,
    conversation: facts.state.conversation,
    packet: facts.packet.value!,
    checks: new Map(gatesOf(facts).flatMap(({ gate }) => gate.check ? [[gate.ref, gate.check]] : [])),
    clean: publishable(env, [worktree, checkout, root]),
  });
  if (JSON.stringify(summary).includes(MASK)) {
    task.notice(
      "OAH_PR_TEXT_WITHHELD",
      `The pull request's summary has ${MASK} in place of a possible secret.`,
    );
  }
  return { summary, title: defused(shortened(receipt.intent!.title, MAX_TITLE)) || task.name };
}

/** A run that stopped has not committed yet. */
async function withWorkCommitted(task: Task): Promise<Facts> {
  const facts = await observeWork(task);
  const { started, adjustments } = facts.state;
  const isDue = started && facts.snapshot.dirty.length > 0 && !adjustments.isOnTrial;
  return isDue && !checkoutRule(facts) && !intentRule(facts) ? await commitKnownWork(task, facts) : facts;
}

/** Refuses whatever would stop `publishPull`, so that nobody is asked in vain. A task need not be ready. */
export async function planPull(task: Task): Promise<PullPlan> {
  await requireRepository(task);
  const facts = await withWorkCommitted(task);
  const { head } = facts.snapshot;
  insist(scopeLine(facts).blocker ?? (await intentLine(task, facts)).blocker);
  if (head === facts.state.base) {
    refuse("OAH_NO_CHANGES", `${task.name} has no commit to push.`, { next: oah`resume ${task.name}` });
  }
  insist((await scanLine(task, facts)).blocker);
  const isReady = nextStep(facts).kind === "ready";
  const [pull] = await Promise.all([findPull(task), checkRemoteBranch(task, head)]);
  if (pull?.state === "merged") {
    refuse("OAH_PR_FAILED", `Pull request #${pull.number} is merged already.`, {
      next: oah`land ${task.name}`,
    });
  }
  const open = pull?.state === "open" ? pull : null;
  const described = await describeTask(task, facts, isReady);
  withSummary(open?.body ?? "", described.summary);
  return { facts, head, isReady, open, ...described };
}

export function pullQuestion({ facts: { state }, head, open, isReady }: PullPlan): string[] {
  const then = open
    ? `update pull request #${open.number}`
    : `open a pull request into ${state.target.branch}`;
  return [
    ...isReady ? [] : [`${state.name} is not ready, and the pull request will say so.`],
    `Push ${shortSha(head)} to ${state.target.remote} as ${remoteBranchOf(state)}, and ${then}?`,
  ];
}

/** The receipt goes first, since the push starts the CI that reads it. */
export async function pushAndTell(task: Task, head: string): Promise<void> {
  await offerReceipt(task);
  await pushBranch(task, head);
  const text = `pushed ${shortSha(head)} to ${task.state.target.remote} as ${remoteBranchOf(task)}`;
  task.session.report({ kind: "did", ok: true, text });
}

/** Read anew, since someone may have edited its description while the user was being asked. */
async function openPullAt(task: Task, head: string): Promise<Pull | null> {
  let pull = await findPull(task);
  for (const pause of CATCH_UP_PAUSES_MS) {
    if (pull?.state !== "open" || pull.head === head) break;
    await sleep(pause, task.session.signal);
    pull = await findPull(task);
  }
  return pull?.state === "open" ? pull : null;
}

/**
 * Scans, pushes, and opens or updates the pull request. Doing it again, as after a crash, makes no second one.
 * `agreed` is the plan that the user said yes to, if they saw one.
 */
export async function publishPull(
  task: Task,
  { draft = false, closes = task.state.fromGitHub?.issue }: PullOptions = {},
  agreed?: Pick<PullPlan, "head">,
): Promise<Published> {
  refuseWorker(task.session);
  const { head, title, summary, isReady } = await planPull(task);
  if (agreed && agreed.head !== head) {
    refuse("OAH_QUESTION_CHANGED", "The task changed while you were being asked, so nothing was pushed.", {
      next: oah`pr ${task.name}`,
    });
  }
  const repository = await requireRepository(task);
  await pushAndTell(task, head);
  const open = await openPullAt(task, head);
  const body = withSummary(open?.body ?? (closes ? `Closes #${closes}\n` : ""), summary);
  const { number, url } = open ?? await createPull(task, repository, { title, body, draft });
  notePull(task, { number, url, state: "open" });
  if (open && open.body.trimEnd() !== body.trimEnd()) await describePull(task, repository, open, body);
  task.session.report({ kind: "did", ok: true, text: `${open ? "updated" : "opened"} pull request ${url}` });
  return { number, url, head, created: !open, ready: isReady };
}

export function pullResult({ name }: Task, published: Published): Result {
  const { number, url, head, created, ready } = published;
  return {
    data: { task: name, branch: remoteBranchOf({ name }), ...published },
    success: {
      code: created ? "OAH_PR_OPENED" : "OAH_PR_UPDATED",
      message: `Pull request #${number} is at ${shortSha(head)}: ${url}`,
    },
    next: ready ? oah`land ${name} --wait` : oah`resume ${name}`,
  };
}
