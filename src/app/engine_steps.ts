import { type Call, callEngine, type CallOptions, finishCall } from "../engines/call.ts";
import { callRefusal } from "../engines/call_refusal.ts";
import { configFor } from "../engines/engine.ts";
import { missingLease } from "../leases/lease.ts";
import { type Facts, observeWork } from "../loop/facts.ts";
import { briefFor, buildJob, doJob, fixJob, type Job, repairJob } from "../loop/jobs.ts";
import { adoptUnseen, commitKnownWork } from "../loop/known_work.ts";
import { dueIn, refusedByMode } from "../loop/mode.ts";
import { plan, writeDraft } from "../loop/planning.ts";
import { reviewStop } from "../loop/review_stops.ts";
import * as rules from "../loop/rules.ts";
import { oah } from "../platform/advice.ts";
import type { Stage } from "../platform/config.ts";
import { insist, type Refusal, refuse } from "../platform/errors.ts";
import { capped } from "../platform/text.ts";
import { panelAfter, reviewOnce } from "../review/round.ts";
import { describeFinding } from "../review/verdict.ts";
import { adoptWork, UNKNOWN } from "../task/authors.ts";
import { findingsById } from "../task/review_state.ts";
import type { Task } from "../task/task.ts";

// The single steps that call an engine. Each caller holds the task (`withControl`).

/** To have a task made by hand reviewed with no further work says that the commits it began with are the work. */
async function adoptInherited(task: Task, facts: Facts): Promise<Facts> {
  const { started, request, content, onBase } = facts.state;
  const awaitsWork = request !== null || Object.values(onBase).includes("failed");
  if (started || awaitsWork || facts.content !== content) return facts;
  await adoptWork(task, facts.snapshot, content, UNKNOWN);
  // So no gate has run without it.
  task.record({ type: "baselined", outcomes: {} });
  return await observeWork(task);
}

export interface ReviewOptions extends CallOptions {
  decision?: string;
  extraRound?: boolean;
  extraAttempt?: boolean;
}

function reviewVerdict(facts: Facts): Refusal | null {
  const { name, reviews } = facts.state;
  return rules.reviewOf(facts) !== "open" ? reviewStop(facts) : {
    code: "OAH_REVIEW_CHANGES_REQUESTED",
    message: "The review wants these corrected:",
    details: findingsById(reviews, reviews.open).map(describeFinding),
    next: oah`fix ${name}`,
  };
}

/** One round, unless this very commit has its verdict already. Returns why it is not approved, or null. */
export async function reviewStep(task: Task, options: ReviewOptions): Promise<Refusal | null> {
  let facts = await observeWork(task);
  insist(rules.checkoutRule(facts) ?? rules.intentRule(facts) ?? rules.changeRule(facts));
  if (task.state.finishedAt === null) insist(missingLease(task.state, facts.now));
  facts = await commitKnownWork(task, await adoptInherited(task, facts));
  if (facts.snapshot.dirty.length > 0) {
    insist(rules.scopeRule(facts));
    refuse("OAH_REVIEW_DIRTY_TREE", "A review is of a commit, and these files are not committed:", {
      details: capped(facts.snapshot.dirty),
    });
  }
  await adoptUnseen(task, facts);
  const runRepros = async () => {
    const isDue = ["untried", "unmended"].includes(rules.reviewOf(facts)) && !reviewStop(facts);
    if (isDue) await (await import("../loop/reproducing.ts")).reproduce(task, facts);
  };
  await runRepros();
  if (options.decision !== undefined) {
    if (!options.decision.trim()) refuse("OAH_USAGE", "--decision needs your ruling in words.");
    if (!["undecided", "unchanged", "open"].includes(rules.reviewOf(facts))) {
      refuse("OAH_NOTHING_ASKED", "No finding is waiting for a decision.", {
        next: oah`review ${task.name}`,
      });
    }
    task.record({ type: "decided", decision: { text: options.decision.trim(), then: "review" } });
  }
  if (options.extraRound && rules.reviewOf(facts) === "out-of-rounds") {
    task.record({ type: "extended", what: "round" });
  }
  if (options.extraAttempt && rules.reviewOf(facts) === "out-of-attempts") {
    task.record({ type: "extended", what: "attempt" });
  }
  // The ruling belongs in the task's record.
  facts = await commitKnownWork(task, facts);
  const last = task.state.reviews.rounds.at(-1);
  // The policy may have come to ask for a panel since this commit was approved.
  const owed = rules.reviewOf(facts) === "approved" && !last!.panel && await panelAfter(task, last!);
  if (owed) task.record(owed);
  // Findings that nothing reproduces go back to the reviewer.
  while (rules.reviewOf(facts) === "due") {
    if (!rules.needsPanel(facts)) {
      insist((await reviewOnce(task, rules.subjectOf(facts), rules.gatesOf(facts), options)).problem);
    }
    if (rules.reviewOf(facts) === "due" && rules.needsPanel(facts)) {
      insist(await (await import("../loop/panel.ts")).askPanel(task, facts, options));
    }
    if (rules.reviewOf(facts) === "due") break;
    await runRepros();
  }
  return reviewVerdict(facts);
}

interface CallOrder extends CallOptions {
  engine: string;
  stage: Stage;
  message?: string;
}

function correctionFor(facts: Facts, message: string | undefined): Job {
  const failed = rules.gatesOf(facts).filter(({ state }) => state === "failed");
  if (rules.reviewOf(facts) === "open") return fixJob(facts);
  if (failed.length > 0) return repairJob(facts, failed);
  return {
    stage: "correction",
    purpose: { kind: "free" },
    label: "correction",
    text: message ? "" : "Finish what was asked.\n",
  };
}

/** One call at one stage. Returns the engine's answer. */
export async function callStep(
  task: Task,
  order: CallOrder,
): Promise<Pick<Call, "end"> & { verdict?: Refusal | null }> {
  const { stage, engine, message } = order;
  const configured = configFor(task, stage).stages[stage];
  if (engine !== configured && order.override === undefined) {
    refuse("OAH_STAGE_ENGINE_MISMATCH", `The ${stage} stage belongs to ${configured}, not ${engine}.`, {
      next: oah`call ${configured} --stage ${stage}`.noting("or add --override-stage, which is recorded"),
    });
  }
  const options = { ...order, override: engine === configured ? undefined : order.override };

  const facts = await observeWork(task);
  if (stage === "review") return { verdict: await reviewStep(task, options), end: task.state.lastCall! };
  if (stage === "plan" && facts.state.request !== null && !facts.state.draft) {
    if (!dueIn("plan", facts)) await plan(task, facts, options);
    insist(refusedByMode("accept", { ...facts, state: task.state }));
    writeDraft(task);
    return { end: task.state.lastCall! };
  }
  insist(rules.checkoutRule(facts) ?? rules.intentRule(facts) ?? missingLease(facts.state, facts.now));
  if (stage === "plan") {
    const brief = briefFor(facts, message ?? "Edit nothing. Say how you would build this.");
    const call = await callEngine(task, {
      ...options,
      purpose: { kind: "free" },
      label: "plan",
      access: "read",
      tree: facts.snapshot.tree,
      brief,
    });
    finishCall(task, call);
    insist(call.end.failure && callRefusal(task, call, call.end.failure));
    return call;
  }
  const job = stage === "initial" ? buildJob(facts) : correctionFor(facts, message);
  await adoptUnseen(task, facts);
  return await doJob(task, facts, job, options, message);
}
