// The steps that are taken in the clean room.
import { forgetMended } from "../gates/known.ts";
import type { Gate } from "../gates/ledger.ts";
import type { CheckOptions } from "../gates/run.ts";
import { awaitsRoom, isSettled, statusOf } from "../gates/status.ts";
import { sleep } from "../platform/context.ts";
import { checkInRoom } from "../proof/gates.ts";
import { mutate } from "../proof/mutation.ts";
import { probe } from "../proof/probes.ts";
import { CleanRoom, commitOf } from "../proof/room.ts";
import type { Proving } from "../proof/trial.ts";
import { mutantLines } from "../proof/verdict.ts";
import { Task } from "../task/task.ts";
import type { Facts } from "./facts.ts";
import { hollowGates, mustFail, mutantsDecide, mutationOf, probesOf, proofSubject } from "./proof.ts";
import { gatesOf, ownOutcomes } from "./rules.ts";

/** Mutants wait this long for the review, whose verdict may make them pointless. */
const VERDICT_MS = 1500;

async function within(ms: number, work: Promise<void>): Promise<void> {
  const timer = new AbortController();
  await Promise.race([work, sleep(ms, timer.signal)]).catch(() => {});
  timer.abort();
}

type Visit = { room: CleanRoom; inputs: Facts; head: string };

export async function inRoom<T>(task: Task, facts: Facts, act: (visit: Visit) => Promise<T>): Promise<T> {
  await using room = await CleanRoom.enter(task, facts.snapshot);
  return await act({ room, inputs: facts, head: await commitOf(task.git, facts.snapshot) });
}

/** The facts with the evidence that has come since. The files are still those that were looked at. */
async function withEvidence(task: Task, facts: Facts): Promise<Facts> {
  const gates = await Promise.all(gatesOf(facts).map(({ gate }) => statusOf(task, gate, facts)));
  return { ...facts, state: task.state, ledger: { value: { ...facts.ledger.value!, gates }, problem: null } };
}

/** The fault may lie in the user's own commits that a run started from. Any other commits are the task's work. */
async function oldCodeOf({ git }: Task, { state, snapshot }: Facts): Promise<string> {
  const { base, start, request, inheritedFrom } = state;
  const isUsers = start !== base && request !== null && inheritedFrom === undefined &&
    await git.contains(start, base) && await git.contains(snapshot.head, start);
  return isUsers ? start : base;
}

async function provingOf(task: Task, facts: Facts, visit: Visit): Promise<Proving> {
  const { state } = facts;
  const passed = gatesOf(facts).filter(({ gate, state }) => gate.check && state === "met");
  return {
    ...visit,
    task,
    from: await oldCodeOf(task, facts),
    gates: passed.map(({ gate, evidence }) => ({
      gate,
      evidence: evidence!,
      mustFail: mustFail(state, gate),
    })),
    scope: state.scope,
    changesTests: state.accepted?.changesTests ?? [],
    fix: state.proof.fix,
  };
}

/** Runs these gates on the present files, committed or not. */
export const checkCleanly = (
  task: Task,
  facts: Facts,
  gates: Gate[],
  options?: CheckOptions,
): Promise<void> => inRoom(task, facts, (visit) => checkInRoom(task, visit.room, visit, gates, options));

/** Runs all gates on the untouched files, and remembers how the task's own ones did. */
export async function takeBaseline(task: Task, facts: Facts, options?: CheckOptions): Promise<void> {
  const due = gatesOf(facts).filter((status) => options || awaitsRoom(status));
  if (due.length > 0) await checkCleanly(task, facts, due.map(({ gate }) => gate), options);
  const now = await withEvidence(task, facts);
  const runs = gatesOf(now).flatMap(({ gate, evidence }) =>
    gate.standing && gate.check ? evidence ?? [] : []
  );
  if (runs.length > 0) forgetMended(task.session.store, runs);
  task.record({ type: "baselined", outcomes: ownOutcomes(now) });
}

/** Gives the facts with the probes, or null where a gate has not passed. */
async function gatesAndProbes(task: Task, seen: Facts, visit: Visit, options?: CheckOptions) {
  const due = gatesOf(seen).filter((status) => options || awaitsRoom(status));
  await checkInRoom(task, visit.room, visit, due.map(({ gate }) => gate), options);
  const facts = await withEvidence(task, seen);
  if (!gatesOf(facts).every((status) => !status.gate.check || isSettled(status))) return null;
  if (probesOf(facts)) return facts;
  const probes = await probe(await provingOf(task, facts, visit));
  task.record({ type: "probed", probes: { subject: proofSubject(facts), ...probes } });
  return facts;
}

/** Runs the gates that are due, and if all pass, the first two probes. */
export async function prove(task: Task, seen: Facts, options?: CheckOptions): Promise<void> {
  await inRoom(task, seen, (visit) => gatesAndProbes(task, seen, visit, options));
}

async function mutateIn(task: Task, facts: Facts, visit: Visit, isMoot?: () => boolean): Promise<void> {
  const mutants = await mutate(await provingOf(task, facts, visit), mutantsDecide(facts), isMoot);
  if (!mutants) return;
  task.record({ type: "mutated", mutation: { subject: proofSubject(facts), ...mutants } });
  const [line] = mutantLines(mutants);
  if (line) task.session.report({ kind: "did", ok: true, text: `mutants: ${line}` });
}

export const tryMutants = (task: Task, facts: Facts): Promise<void> =>
  inRoom(task, facts, (visit) => mutateIn(task, facts, visit));

/** All that the clean room has to say, beside a review. Mere advice is dropped once it is known that the code will change. */
export function proveWhole(task: Task, seen: Facts, reviewed: Promise<void>): Promise<void> {
  return inRoom(task, seen, async (visit) => {
    const facts = await gatesAndProbes(task, seen, visit);
    if (!facts || mutationOf(facts) || hollowGates(facts).length > 0) return;
    const isMoot = () => !mutantsDecide(facts) && task.state.reviews.open.length > 0;
    await within(VERDICT_MS, reviewed);
    if (!isMoot()) await mutateIn(task, facts, visit, isMoot);
  });
}
