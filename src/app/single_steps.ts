import { approveLedger, bindLedger } from "../gates/consent.ts";
import type { CheckOptions } from "../gates/run.ts";
import { isSettled } from "../gates/status.ts";
import { holdLease, teammateConflict } from "../leases/holding.ts";
import { allLeases, leaseConflict, missingLease, notHolder } from "../leases/lease.ts";
import { isUntouched } from "../leases/turn.ts";
import { acceptIntent } from "../loop/accept.ts";
import { type Facts, observeWork } from "../loop/facts.ts";
import { adoptUnseen, commitKnownWork } from "../loop/known_work.ts";
import { dueIn, refusedByMode } from "../loop/mode.ts";
import { finish } from "../loop/perform.ts";
import { awaitsProbes, hopelessGates, mutantsDecide, mutationOf, probesOf } from "../loop/proof.ts";
import { prove, takeBaseline, tryMutants } from "../loop/prove.ts";
import * as rules from "../loop/rules.ts";
import { performSteps } from "../loop/run.ts";
import { isStop } from "../loop/step.ts";
import { oah } from "../platform/advice.ts";
import { insist, type Refusal, refuse } from "../platform/errors.ts";
import { capped } from "../platform/text.ts";
import type { Acceptance } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import { writeRecord } from "../wiki/record.ts";
import { restartAt, startRebase } from "../worktree/base.ts";
import { fetchTip } from "../worktree/target.ts";

// The run loop's steps that call no engine, taken one at a time by a person. Each caller holds the task (`withControl`).

/** Writes the task's page ahead of a commit by hand. Returns whether there was anything to write. */
export async function recordStep(task: Task): Promise<boolean> {
  const facts = await observeWork(task);
  insist(rules.checkoutRule(facts) ?? rules.intentRule(facts));
  return rules.needsCommit(facts) && rules.keepsRecord(facts) &&
    await writeRecord(task, facts, facts.packet.value!);
}

export async function acceptStep(task: Task): Promise<Acceptance> {
  const facts = await observeWork(task);
  insist(refusedByMode("accept", facts) ?? facts.packet.problem);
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

const isOnlyUnprobed = (facts: Facts): boolean =>
  awaitsProbes(facts) && rules.gatesOf(facts).every((status) => !status.gate.check || isSettled(status));

/** As in a run, but on files that need not be committed, and with mutants only where they decide. */
async function proveByHand(task: Task, seen: Facts, options?: CheckOptions): Promise<void> {
  await prove(task, seen, options);
  const facts = await observeWork(task);
  if (probesOf(facts) && mutantsDecide(facts) && !mutationOf(facts)) await tryMutants(task, facts);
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
    await proveByHand(task, facts, options);
  } else {
    await takeBaseline(task, facts, options);
    facts = await observeWork(task);
    // A task that is made by hand may begin with its work already committed.
    const isDone = state.request === null && !rules.changeRule(facts) && isOnlyUnprobed(facts);
    if (isDone) await proveByHand(task, facts);
    for (const { gate } of isDone ? [] : hopelessGates(facts)) {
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
      next: oah`resume ${facts.state.name}`.after("That is right before the work. Do it, or have it done:"),
    }
    : problem;
}

export async function finishStep(
  task: Task,
  { agent, summary }: { agent?: string; summary?: string },
): Promise<Facts> {
  let facts = await observeWork(task);
  const verify = () =>
    insist(
      rules.checkoutRule(facts) ?? rules.intentRule(facts) ?? rules.scopeRule(facts) ??
        rules.gatesRule(facts) ?? refusedByMode("finish", facts),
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
  // A waiver since the last check may have left only that to do.
  if (!rules.changeRule(facts) && !rules.ledgerRule(facts) && isOnlyUnprobed(facts)) {
    await proveByHand(task, facts);
    facts = await observeWork(task);
  }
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
  // Work that a mode undid after the move would take the new base's changes with it.
  for (let owed; (owed = dueIn("unsettled", facts)) && !isStop(owed);) {
    await adoptUnseen(task, facts);
    await performSteps(task, [owed].flat(), facts);
    facts = await observeWork(task);
  }
  insist(rules.intentRule(facts) ?? rules.scopeRule(facts));
  await holdLease(task);
  facts = await commitKnownWork(task, facts);
  if (facts.snapshot.dirty.length > 0) {
    refuse("OAH_CHECKOUT_DIRTY", "A rebase needs these committed first:", {
      details: capped(facts.snapshot.dirty),
      next: oah`resume ${task.name}`.after("Commit them, or have oah do it:"),
    });
  }
  await adoptUnseen(task, facts);
  await startRebase(task, tip);
  return true;
}
