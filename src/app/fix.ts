// `oah fix`: a change that the user names, or one correction of the open findings.
import type { CallOptions } from "../engines/call.ts";
import { holdLease } from "../leases/holding.ts";
import { answerStop } from "../loop/answer.ts";
import { observeWork } from "../loop/facts.ts";
import { doJob, fixJob } from "../loop/jobs.ts";
import { adoptUnseen, commitKnownWork } from "../loop/known_work.ts";
import { reviewStop } from "../loop/review_stops.ts";
import * as rules from "../loop/rules.ts";
import { answerCommand, REVISE } from "../loop/stop.ts";
import { oah } from "../platform/advice.ts";
import { insist, refuse } from "../platform/errors.ts";
import { ledgerFile } from "../platform/paths.ts";
import type { Result } from "../platform/result.ts";
import type { Task } from "../task/task.ts";
import { drive, type DriveOptions, recordLimits, singleStep } from "./drive.ts";
import type { User } from "./user.ts";

/**
 * The user's own finding. Where the review waits for a decision, these words are that decision, and so they
 * count only from the user's own hand.
 */
export async function addFeedback(task: Task, text: string, isPassedOn = false): Promise<void> {
  if (!text.trim()) refuse("OAH_USAGE", "Say what should change.");
  if (!task.state.accepted) {
    refuse("OAH_INTENT_NOT_ACCEPTED", "Nothing is built yet, and fix would leave the plan as it is.", {
      next: answerCommand(task.name, REVISE),
    });
  }
  const facts = await observeWork(task);
  const stop = reviewStop(facts);
  const isDecision = stop?.code === "OAH_REVIEW_NEEDS_DECISION";
  if (isDecision && isPassedOn) {
    refuse("OAH_REVIEW_NEEDS_DECISION", "The review waits for the user's decision, behind another step.", {
      next: oah`resume ${task.name}`,
    });
  }
  if (!isDecision) return task.record({ type: "feedback", text });
  await answerStop(task, { facts, stop }, { choice: "fix", text });
}

export const fixTask = (user: User, task: Task, text: string, options: DriveOptions): Promise<Result> =>
  drive(user, task, options, (held) => addFeedback(held, text, user.reach === "dialog"));

/** Corrects the open findings and commits the result. */
async function fixStep(task: Task, ids: string[], options: CallOptions, limits: DriveOptions): Promise<void> {
  const facts = await observeWork(task);
  insist(rules.checkoutRule(facts) ?? rules.intentRule(facts));
  const { reviews } = task.state;
  if (reviews.undecided) insist(reviewStop(facts));
  const unknown = ids.find((id) => !reviews.open.includes(id));
  if (reviews.open.length === 0 || unknown) {
    refuse("OAH_FIX_NOT_REQUESTED", unknown ? `${unknown} is not an open finding.` : "No finding is open.", {
      next: oah`fix ${task.name} "what should change"`,
    });
  }
  await holdLease(task);
  recordLimits(task, limits);
  const asked = ids.length > 0 ? ids : [...reviews.open];
  await adoptUnseen(task, facts);
  const isOther = options.engine !== undefined && options.engine !== task.settings.stages.correction;
  await doJob(task, facts, fixJob(facts, asked), { ...options, override: isOther ? "--engine" : undefined });
  const after = await observeWork(task);
  insist(rules.checkoutRule(after) ?? rules.intentRule(after) ?? rules.scopeRule(after));
  if (task.state.touched.includes(ledgerFile(task.name))) insist(rules.ledgerRule(after));
  await commitKnownWork(task, after);
}

export const fixFindings = (
  task: Task,
  ids: string[],
  call: CallOptions,
  limits: DriveOptions,
): Promise<Result> =>
  singleStep(task, async (held) => {
    await fixStep(held, ids, call, limits);
    return { lines: held.state.lastCall?.reply.split("\n") };
  });
