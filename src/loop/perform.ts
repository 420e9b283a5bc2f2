import { needsTheUser } from "../engines/call_refusal.ts";
import { checkGates, type CheckOptions } from "../gates/check.ts";
import { approveLedger } from "../gates/consent.ts";
import { takeTurn, type TurnOptions } from "../leases/turn.ts";
import { insist } from "../platform/errors.ts";
import { reviewOnce } from "../review/round.ts";
import { adoptWork, HUMAN } from "../task/authors.ts";
import type { Task } from "../task/task.ts";
import { writeRecord } from "../wiki/record.ts";
import { continueRebase, refuseIfRebaseMoved, settleRebase } from "../worktree/base.ts";
import { commitWork } from "../worktree/commit.ts";
import { bringScopeIn, setUpWorktree } from "../worktree/worktree.ts";
import { acceptIntent } from "./accept.ts";
import { greenOnBase } from "./confirmation.ts";
import { type Facts, observeWork } from "./facts.ts";
import { holdForSecrets } from "./held_commit.ts";
import { buildJob, doJob, fixJob, hooksJob, repairJob, resolveJob, thirdWayJob } from "./jobs.ts";
import { type Action, ownOutcomes } from "./next_step.ts";
import { waitOutOutage } from "./outage.ts";
import { plan, replan, writeDraft } from "./planning.ts";
import { closeLooseEnds } from "./recovery.ts";
import { gatesOf, keepsRecord, subjectOf } from "./rules.ts";
import { gateData } from "./summary.ts";

/** The user's yes to the confirmation: the intent, the checks, and that some of them prove nothing. */
export async function acceptAll(task: Task, facts: Facts): Promise<void> {
  await acceptIntent(task, facts.packet.value!);
  approveLedger(task, facts.ledger.value!);
  const green = greenOnBase(facts.state, gatesOf(facts));
  if (green.length > 0) task.record({ type: "green-seen", gates: green.map(({ gate }) => gate.digest) });
}

/** Runs all gates on the untouched files, and remembers how the task's own ones did. */
export async function takeBaseline(task: Task, facts: Facts, options?: CheckOptions): Promise<void> {
  const due = gatesOf(facts).filter(({ state }) => options || state === "unrun");
  if (due.length > 0) await checkGates(task, due.map(({ gate }) => gate), facts, options);
  task.record({ type: "baselined", outcomes: ownOutcomes(await observeWork(task)) });
}

export function finish(task: Task, facts: Facts, summary: string | null = null): void {
  const gates = gateData(facts.state, gatesOf(facts));
  task.record({ type: "finished", head: facts.snapshot.head, summary, gates }, {
    type: "lease",
    lease: null,
    reason: "finished",
  });
}

/** The task's page in the wiki goes in with the work, so the review is of the very commit that lands. */
export async function commit(task: Task, facts: Facts): Promise<void> {
  const wrote = keepsRecord(facts) && await writeRecord(task, facts, facts.packet.value!);
  const snapshot = wrote ? await task.snapshot() : facts.snapshot;
  if (snapshot.dirty.length > 0 && !await holdForSecrets(task, snapshot)) await commitWork(task, snapshot);
}

async function review(task: Task, facts: Facts): Promise<void> {
  const { call, problem } = await reviewOnce(task, subjectOf(facts), gatesOf(facts));
  if (call.end.failure && needsTheUser(call.end.failure)) insist(problem);
}

/** Does one step. What it changes shows up in the next facts; it returns nothing to act on. */
export async function perform(
  task: Task,
  facts: Facts,
  action: Action,
  options: TurnOptions,
): Promise<unknown> {
  switch (action.kind) {
    case "recover":
      return await closeLooseEnds(task);
    case "wait":
      return await waitOutOutage(task);
    case "third-way":
      return await doJob(task, facts, thirdWayJob(facts));
    case "adopt":
      task.session.report({ kind: "did", ok: true, text: "adopted your own changes" });
      return await adoptWork(task, facts.snapshot, facts.content, HUMAN);
    case "set-up":
      return await setUpWorktree(task, facts.snapshot);
    case "plan":
      return await plan(task, facts);
    case "replan":
      return await replan(task, facts, action.gates);
    case "assume":
      return (await import("../modes/design/answers.ts")).assume(task);
    case "conclude":
      return await (await import("../modes/design/conclude.ts")).conclude(task, facts);
    case "write-draft":
      return writeDraft(task);
    case "accept":
      task.session.report({ kind: "shown", title: "Accepted by --yes:", lines: action.shown });
      return await acceptAll(task, facts);
    case "lease":
      await takeTurn(task, options);
      return await bringScopeIn(task);
    case "baseline":
      return await takeBaseline(task, facts);
    case "check":
      return await checkGates(task, action.gates.map(({ gate }) => gate), facts);
    case "browse":
    case "mend-flows":
      return await (await import("../modes/browser/perform.ts")).performInBrowser(task, facts, action);
    case "build":
      return await doJob(task, facts, buildJob(facts));
    case "measure-base":
    case "try-idea":
    case "judge-idea":
    case "restore-best":
    case "end-experiments":
    case "measure-result":
      return await (await import("../modes/optimize/perform.ts")).experiment(task, facts, action);
    case "set-gap-check":
    case "enshrine":
    case "merge-standing":
    case "try-gap":
    case "sharpen":
      return await (await import("../modes/gap/perform.ts")).performForGap(task, facts, action);
    case "run-steps":
      return await (await import("../modes/team/coordinator.ts")).runSteps(task, facts);
    case "repair":
      return await doJob(task, facts, repairJob(facts, action.gates, action.approach));
    case "correct":
      return await doJob(task, facts, fixJob(facts));
    case "satisfy-hooks":
      return await doJob(task, facts, hooksJob(facts));
    case "resolve":
      return await doJob(task, facts, resolveJob(facts)).finally(() =>
        refuseIfRebaseMoved(task, facts.snapshot.head)
      );
    case "continue-rebase":
      return await continueRebase(task, facts.snapshot);
    case "settle-rebase":
      return await settleRebase(task, facts.snapshot);
    case "commit":
      return await commit(task, facts);
    case "review":
      return await review(task, facts);
    case "evaluate":
    case "roll-back":
    case "wonder":
    case "reflect":
    case "next-generation":
    case "write-spec":
    case "converge":
      return await (await import("../modes/evolve/perform.ts")).evolve(task, facts, action);
    case "panel":
      return await (await import("./panel.ts")).sitPanel(task, facts);
    case "finish":
      return finish(task, facts);
  }
}
