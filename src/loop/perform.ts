// The work behind those of the ordinary steps that have no file of their own.
import { needsTheUser } from "../engines/call_refusal.ts";
import { checkGates, type CheckOptions } from "../gates/check.ts";
import { insist } from "../platform/errors.ts";
import { reviewOnce } from "../review/round.ts";
import type { Task } from "../task/task.ts";
import { writeRecord } from "../wiki/record.ts";
import { commitWork } from "../worktree/commit.ts";
import { type Facts, observeWork } from "./facts.ts";
import { holdForSecrets } from "./held_commit.ts";
import { gatesOf, keepsRecord, ownOutcomes, subjectOf } from "./rules.ts";
import { gateData } from "./summary.ts";

/** Runs all gates on the untouched files, and remembers how the task's own ones did. */
export async function takeBaseline(task: Task, facts: Facts, options?: CheckOptions): Promise<void> {
  const due = gatesOf(facts).filter(({ state }) => options || state === "unrun");
  if (due.length > 0) await checkGates(task, due.map(({ gate }) => gate), facts, options);
  task.record({ type: "baselined", outcomes: ownOutcomes(await observeWork(task)) });
}

export function finish(task: Task, facts: Facts, summary: string | null = null): void {
  const gates = gateData(facts, gatesOf(facts));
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

export async function review(task: Task, facts: Facts): Promise<void> {
  const { call, problem } = await reviewOnce(task, subjectOf(facts), gatesOf(facts));
  if (call.end.failure && needsTheUser(call.end.failure)) insist(problem);
}
