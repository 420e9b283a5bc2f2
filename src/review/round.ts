import { type Call, type CallOptions, finishCall } from "../engines/call.ts";
import type { GateStatus } from "../gates/status.ts";
import type { Refusal } from "../platform/errors.ts";
import { shortened } from "../platform/section.ts";
import { digestOf } from "../platform/text.ts";
import { reviewersFor } from "../routing/judge.ts";
import type { Round, TaskEvent } from "../task/events.ts";
import { isBlocking, untried } from "../task/review_state.ts";
import type { Task } from "../task/task.ts";
import { askReviewer, remarkOn } from "./ask.ts";
import type { ReviewSubject } from "./standing.ts";
import { describeFinding, judge } from "./verdict.ts";
import { seatsFor, triggersOf } from "./votes.ts";

interface Reviewed {
  call: Call;
  problem: Refusal | null;
}

/** The call for a panel, if the first reviewer approves and that is not enough. */
export async function panelAfter(task: Task, first: Round): Promise<TaskEvent | null> {
  if (first.outcome !== "converged") return null;
  const changes = await task.git.changes(first.base, first.head);
  const reviewers = await reviewersFor(task, changes.map(({ path }) => path));
  const { reviews, workersIntents } = task.state;
  const triggers = triggersOf(first, reviews.rounds.slice(0, first.round - 1), reviewers, workersIntents);
  return triggers.length === 0 ? null : { type: "panel-called", first, triggers, seats: seatsFor(reviewers) };
}

/** A finding teaches nothing before its `repro` has run. */
export async function learnFromRound(task: Task): Promise<void> {
  const { reviews } = task.state;
  if (reviews.rounds.at(-1)!.findings.length === 0 || untried(reviews).length > 0) return;
  await (await import("../lessons/from_checks.ts")).recordFindings(task);
}

/** For a round that has just been recorded. */
export async function announce(task: Task, { findings }: Round): Promise<void> {
  for (const finding of findings) {
    task.session.report({
      kind: "did",
      ok: !isBlocking(finding),
      text: shortened(describeFinding(finding), 300),
    });
  }
  await learnFromRound(task);
}

/** The one fresh reviewer. Its answer is the round, unless it calls for a panel. */
export async function reviewOnce(
  task: Task,
  subject: ReviewSubject,
  gates: GateStatus[],
  options: CallOptions & { onReady?(): void } = {},
): Promise<Reviewed> {
  const { reviews, accepted } = task.state;
  const added = accepted!.added ? { added: await digestOf(accepted!.added) } : {};
  const { call, opinion, problem } = await askReviewer(task, { ...subject, ...added }, gates, {
    ...options,
    last: reviews.rounds.at(-1),
    label: `review ${reviews.rounds.length + 1}`,
    question: await digestOf("review", subject, reviews.rounds.length),
  });
  if (!opinion) {
    finishCall(task, call);
    return { call, problem };
  }
  const round: Round = { ...subject, ...added, ...opinion, ...judge(opinion, reviews) };
  const panel = await panelAfter(task, round);
  finishCall(task, call, [panel ?? { type: "reviewed", round }], remarkOn(round));
  if (!panel) await announce(task, round);
  return { call, problem };
}
