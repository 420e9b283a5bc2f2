import { type Call, callEngine, type CallOptions, callRefusal, finishCall } from "../engines/call.ts";
import { configFor } from "../engines/engine.ts";
import { checkGates, type CheckOptions } from "../gates/check.ts";
import { approveLedger, bindLedger } from "../gates/consent.ts";
import type { Stage } from "../platform/config.ts";
import { insist, type Refusal, refuse } from "../platform/errors.ts";
import { ledgerFile } from "../platform/paths.ts";
import { capped } from "../platform/text.ts";
import { panelAfter, reviewOnce } from "../review/round.ts";
import { describeFinding } from "../review/verdict.ts";
import { adoptWork, UNKNOWN } from "../task/authors.ts";
import { restartAt, startRebase } from "../task/base.ts";
import type { Acceptance } from "../task/events.ts";
import { holdLease, teammateConflict } from "../task/holding.ts";
import { acceptIntent } from "../task/intent.ts";
import { allLeases, leaseConflict, missingLease, notHolder } from "../task/lease.ts";
import { isProtected } from "../task/scope.ts";
import { findingsById } from "../task/series.ts";
import { fetchTip } from "../task/target.ts";
import type { Task } from "../task/task.ts";
import { writeRecord } from "../wiki/record.ts";
import { commit, finish, perform, takeBaseline } from "./actions.ts";
import { greenOnBase } from "./confirmation.ts";
import { designRule, designStep } from "./design/step.ts";
import { type Facts, observeWork } from "./facts.ts";
import { briefFor, buildJob, doJob, fixJob, type Job, repairJob } from "./jobs.ts";
import { beforeAnyRule, measureRule } from "./optimize/next.ts";
import { plan, writeDraft } from "./planning.ts";
import * as rules from "./rules.ts";
import { isUntouched } from "./turn.ts";

// The run loop's steps, called one at a time by a person. Each caller holds the task (`withControl`).

/** A person or their own agent may have been at work, and oah cannot tell which. */
async function adoptUnseen(task: Task, facts: Facts): Promise<void> {
  if (facts.content !== facts.state.content) await adoptWork(task, facts.snapshot, facts.content, UNKNOWN);
}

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

/** Commits what oah itself wrote or saw written. Edits made by hand are left for their author to commit. */
export async function commitKnownWork(task: Task, facts: Facts): Promise<Facts> {
  const { snapshot, state } = facts;
  const isKnown = facts.content === state.content ||
    snapshot.dirty.every((path) =>
      isProtected(path) || path === state.record.path || Object.hasOwn(state.kept, path)
    );
  if (!rules.needsCommit(facts) || !isKnown || rules.scopeRule(facts)) return facts;
  await adoptUnseen(task, facts);
  await commit(task, facts);
  const failure = task.state.commitFailure;
  if (failure) {
    refuse("OAH_COMMIT_FAILED", `git did not make the commit in ${state.worktree}:`, {
      details: failure.output,
    });
  }
  return await observeWork(task);
}

/** Writes the task's page ahead of a commit by hand. Returns whether there was anything to write. */
export async function recordStep(task: Task): Promise<boolean> {
  const facts = await observeWork(task);
  insist(rules.checkoutRule(facts) ?? rules.intentRule(facts));
  return rules.needsCommit(facts) && rules.keepsRecord(facts) &&
    await writeRecord(task, facts, facts.packet.value!);
}

export async function acceptStep(task: Task): Promise<Acceptance> {
  const facts = await observeWork(task);
  insist(designRule(facts.state) ?? facts.packet.problem);
  const { ledger } = facts;
  // The gates may be written after the intent; where they exist, they must fit it.
  if (ledger.problem?.code !== "OAH_GATES_MISSING") insist(rules.ledgerShapeRule(facts));
  const acceptance = await acceptIntent(task, facts.packet.value!);
  if (ledger.value && !task.state.ledger) {
    bindLedger(
      task,
      ledger.value.text,
      ledger.value.gates.map(({ gate }) => gate),
    );
  }
  return acceptance;
}

export async function checkStep(task: Task, options: CheckOptions & { approve?: boolean }): Promise<Facts> {
  let facts = await observeWork(task);
  insist(rules.checkoutRule(facts) ?? rules.ledgerShapeRule(facts));
  if (options.approve) {
    approveLedger(task, facts.ledger.value!);
    facts = await observeWork(task);
  }
  insist(rules.ledgerRule(facts));
  const { state, ledger } = facts;
  if (!state.ledger) bindLedger(task, ledger.value!.text, rules.gatesOf(facts).map(({ gate }) => gate));
  if (state.started || facts.content !== state.content) {
    await checkGates(task, rules.gatesOf(facts).map(({ gate }) => gate), facts, options);
  } else {
    await takeBaseline(task, facts, options);
    for (const { gate } of greenOnBase(task.state, rules.gatesOf(facts))) {
      task.notice(
        "OAH_GATES_ALREADY_GREEN",
        `${gate.ref} is already green before the work, so it proves nothing about the change.`,
      );
    }
  }
  return await observeWork(task);
}

/** Before the work, a task's own gates are meant to fail, so the way on is not to settle them. */
export function checkVerdict(facts: Facts): Refusal | null {
  const problem = rules.gatesRule(facts);
  const isExpected = problem?.code === "OAH_GATES_UNMET" && !facts.state.started &&
    facts.content === facts.state.content &&
    rules.gatesOf(facts).every(({ gate, state }) => state !== "failed" || !gate.standing);
  return isExpected
    ? {
      ...problem,
      next: `That is right before the work. Do it, or have it done: oah resume ${facts.state.name}`,
    }
    : problem;
}

export interface ReviewOptions extends CallOptions {
  decision?: string;
  extraRound?: boolean;
  extraAttempt?: boolean;
}

function reviewVerdict(facts: Facts): Refusal | null {
  const { name, series } = facts.state;
  return rules.reviewOf(facts) !== "open" ? rules.reviewStop(facts) : {
    code: "OAH_REVIEW_CHANGES_REQUESTED",
    message: "The review wants these corrected:",
    details: findingsById(series, series.open).map(describeFinding),
    next: `oah fix ${name}`,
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
  if (options.decision !== undefined) {
    if (!options.decision.trim()) refuse("OAH_USAGE", "--decision needs your ruling in words.");
    if (!["undecided", "unchanged", "open"].includes(rules.reviewOf(facts))) {
      refuse("OAH_NOTHING_ASKED", "No finding is waiting for a decision.", {
        next: `oah review ${task.name}`,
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
  const last = task.state.series.rounds.at(-1);
  // The policy may have come to ask for a panel since this commit was approved.
  const owed = rules.reviewOf(facts) === "approved" && !last!.panel && await panelAfter(task, last!);
  if (owed) task.record(owed);
  if (rules.reviewOf(facts) === "due" && !rules.needsPanel(facts)) {
    insist((await reviewOnce(task, rules.subjectOf(facts), rules.gatesOf(facts), options)).problem);
  }
  if (rules.reviewOf(facts) === "due" && rules.needsPanel(facts)) {
    insist(await (await import("./panel.ts")).sitPanel(task, facts, options));
  }
  return reviewVerdict(facts);
}

/** Corrects the open findings and commits the result. */
export async function fixStep(task: Task, ids: string[], options: CallOptions): Promise<void> {
  const facts = await observeWork(task);
  insist(rules.checkoutRule(facts) ?? rules.intentRule(facts));
  const { series } = task.state;
  if (series.undecided) insist(rules.reviewStop(facts));
  const unknown = ids.find((id) => !series.open.includes(id));
  if (series.open.length === 0 || unknown) {
    refuse("OAH_FIX_NOT_REQUESTED", unknown ? `${unknown} is not an open finding.` : "No finding is open.", {
      next: `oah fix ${task.name} "what should change"`,
    });
  }
  await holdLease(task);
  const asked = ids.length > 0 ? ids : [...series.open];
  await adoptUnseen(task, facts);
  const isOther = options.engine !== undefined && options.engine !== task.settings.stages.correction;
  await doJob(task, facts, fixJob(facts, asked), { ...options, override: isOther ? "--engine" : undefined });
  const after = await observeWork(task);
  insist(rules.checkoutRule(after) ?? rules.intentRule(after) ?? rules.scopeRule(after));
  if (task.state.touched.includes(ledgerFile(task.name))) insist(rules.ledgerRule(after));
  await commitKnownWork(task, after);
}

/** The user's own finding. Where the review waits for a decision, these words are that decision. */
export async function addFeedback(task: Task, text: string): Promise<void> {
  if (!text.trim()) refuse("OAH_USAGE", "Say what should change.");
  const facts = await observeWork(task);
  const isDecision = rules.reviewStop(facts)?.code === "OAH_REVIEW_NEEDS_DECISION";
  task.record(isDecision ? { type: "decided", decision: { text, then: "fix" } } : { type: "feedback", text });
}

export interface CallOrder extends CallOptions {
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
      next: `oah call ${configured} --stage ${stage}, or add --override-stage, which is recorded.`,
    });
  }
  const options = { ...order, override: engine === configured ? undefined : order.override };

  const facts = await observeWork(task);
  if (stage === "review") return { verdict: await reviewStep(task, options), end: task.state.lastCall! };
  if (stage === "plan" && facts.state.request !== null && !facts.state.draft) {
    if (!designStep(facts.state)) await plan(task, facts, options);
    insist(designRule(task.state));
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
  return await doJob(task, facts, { ...job, text: [job.text, message].filter(Boolean).join("\n") }, options);
}

export async function finishStep(
  task: Task,
  { agent, summary }: { agent?: string; summary?: string },
): Promise<Facts> {
  let facts = await observeWork(task);
  const verify = () =>
    insist(
      rules.checkoutRule(facts) ?? rules.intentRule(facts) ?? rules.scopeRule(facts) ??
        rules.gatesRule(facts) ?? measureRule(facts),
    );
  const holds = () => {
    const { state } = task;
    // A STALE lease may finish, and a finished task may finish again, while nobody else has the paths.
    if (!state.lease && state.finishedAt === null) insist(missingLease(state, Date.now()));
    insist(
      notHolder(state, task.session.root, agent) ??
        leaseConflict(state.name, state.scope, allLeases(task.session), Date.now()),
    );
  };
  holds();
  verify();
  insist(await teammateConflict(task));
  facts = await commitKnownWork(task, facts);
  verify();
  task.session.store.transact(() => {
    holds();
    finish(task, facts, summary);
  });
  return facts;
}

/** Starts the move to the newest base; the run loop does the rest. Returns false if the base has not moved. */
export async function syncStep(task: Task): Promise<boolean> {
  const { base, syncing } = task.state;
  if (syncing) return true;
  const tip = await fetchTip(task);
  let facts = await observeWork(task);
  if (tip === base || (await task.git.contains(tip, facts.snapshot.head) && facts.snapshot.head !== base)) {
    return false;
  }
  if (await isUntouched(task)) {
    await restartAt(task, tip);
    return true;
  }
  insist(rules.checkoutRule(facts));
  // An attempt that was undone after the move would take the new base's changes with it.
  const owed = beforeAnyRule(facts);
  if (owed) {
    await adoptUnseen(task, facts);
    await perform(task, facts, owed, {});
    facts = await observeWork(task);
  }
  insist(rules.intentRule(facts) ?? rules.scopeRule(facts));
  await holdLease(task);
  facts = await commitKnownWork(task, facts);
  if (facts.snapshot.dirty.length > 0) {
    refuse("OAH_CHECKOUT_DIRTY", "A rebase needs these committed first:", {
      details: capped(facts.snapshot.dirty),
      next: `Commit them, or have oah do it: oah resume ${task.name}`,
    });
  }
  await adoptUnseen(task, facts);
  await startRebase(task, tip);
  return true;
}
