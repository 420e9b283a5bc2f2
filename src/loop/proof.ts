// What the loop asks of a commit's proof: gates that pass in the clean room, and that notice the change.
import { runsTests } from "../gates/commands.ts";
import type { Gate } from "../gates/ledger.ts";
import { describeGate, type GateStatus } from "../gates/status.ts";
import { oah } from "../platform/advice.ts";
import { type Refusal, refuse } from "../platform/errors.ts";
import { capped, unique } from "../platform/text.ts";
import {
  brokenTestLines,
  carriersOf,
  conditionProofs,
  type GateProof,
  mutantLines,
  type Mutants,
  quoted,
  shownBy,
  testLines,
} from "../proof/verdict.ts";
import type { Mutation, NewTestsRun, Probes, ProofSummary } from "../task/proof_state.ts";
import type { TaskState } from "../task/state.ts";
import { Task } from "../task/task.ts";
import type { Facts } from "./facts.ts";
import { amend, askForFix, type Choice, DISCARD, recording, retry, type Stop } from "./stop.ts";

const ownGates = ({ ledger }: Facts): GateStatus[] =>
  ledger.value?.gates.filter(({ gate }) => !gate.standing) ?? [];

export function mustFail({ adjustments, greenSeen }: TaskState, gate: Gate): boolean {
  if (!gate.check || gate.standing || adjustments.gatesOnlyGuard) return false;
  return gate.ref === adjustments.mustProve?.ref ||
    (gate.kind === "proves" && !greenSeen.includes(gate.digest));
}

/** All that the probes' answers rest on, beside the evidence. */
export function proofSubject(facts: Facts): string {
  const { state, content } = facts;
  const gates = ownGates(facts).map(({ gate, state: status }) =>
    `${gate.digest.slice(0, 12)}${status === "met" && mustFail(state, gate) ? "!" : ""}`
  );
  return JSON.stringify([state.base, content, gates, state.proof.fix, state.accepted?.changesTests ?? []]);
}

function current<T extends { subject: string }>(facts: Facts, all: T[]): T | null {
  const subject = all.length > 0 && proofSubject(facts);
  return all.findLast((each) => each.subject === subject) ?? null;
}

export const probesOf = (facts: Facts): Probes | null => current(facts, facts.state.proof.probes);
export const mutationOf = (facts: Facts): Mutation | null => current(facts, facts.state.proof.mutations);

function gateProofs(facts: Facts): (GateProof & { status: GateStatus })[] {
  const { state } = facts;
  const runs = new Map(probesOf(facts)?.newTests.map((run) => [run.gate, run]));
  return ownGates(facts).map((status) => {
    const { gate, evidence } = status;
    return {
      status,
      gate,
      state: status.state === "waived"
        ? "waived"
        : status.state === "met" && status.isClean
        ? "met"
        : "unmet",
      mustFail: mustFail(state, gate),
      said: (status.state === "waived" ? state.waivers[gate.digest]?.reason : evidence?.why) ?? "",
      run: runs.get(gate.digest),
      excuse: state.proof.excused[gate.digest] ??
        (state.waivers[gate.digest] && { how: "waived", text: state.waivers[gate.digest]!.reason }),
    };
  });
}

/** For each condition, and for a gate that a mode singles out: the gates of which one must fail without the change. */
function duties(facts: Facts) {
  const gates = gateProofs(facts);
  const single = gates.filter(({ gate }) => gate.ref === facts.state.adjustments.mustProve?.ref);
  return [single, ...(facts.packet.value?.conditions ?? []).map(({ id }) => carriersOf(id, gates))]
    .filter((some) => some.length > 0 && some.every(({ mustFail }) => mustFail));
}

/** Gates that are green on the base and run no tests, so that no work can make them notice the change. */
export function hopelessGates(facts: Facts): GateStatus[] {
  const isHopeless = ({ gate, status }: { gate: Gate; status: GateStatus }) =>
    facts.state.onBase[gate.digest] === "passed" && !runsTests(status);
  return unique(duties(facts).filter((some) => some.every(isHopeless)).flat().map(({ status }) => status));
}

/** The gates of the conditions that are neither proven nor excused. `isPending` gives the benefit of the doubt. */
function unproven(facts: Facts, mutants: Mutants, isPending: (gate: GateProof) => boolean) {
  const holds = (gate: GateProof) =>
    gate.state === "waived" || gate.excuse !== undefined || shownBy(gate, mutants).shown !== "not shown" ||
    isPending(gate);
  return unique(duties(facts).filter((some) => !some.some(holds)).flat());
}

const awaitsMutants = ({ run }: GateProof): boolean => run?.verdict === "missing";

export function hollowGates(facts: Facts) {
  const mutants = mutationOf(facts);
  return unproven(facts, mutants, (gate) => !mutants && awaitsMutants(gate));
}

export const mutantsDecide = (facts: Facts): boolean =>
  unproven(facts, null, () => false).some(awaitsMutants);

/** What the user and the worker are both told of a hollow proof. */
export function hollowLines(facts: Facts): string[] {
  const mutants = mutationOf(facts);
  return [
    ...hollowGates(facts).flatMap((each) => [
      ...describeGate(each.gate),
      `    ${shownBy(each, mutants).why}`,
      ...quoted(each.run?.output ?? ""),
    ]),
    ...mutantLines(mutants?.noticed === 0 ? mutants : null).slice(1),
    `Taken for tests, and so tried on the old code: ${
      capped(probesOf(facts)!.tests, 6).join(", ") || "nothing"
    }`,
  ];
}

function nameFix(task: Task, tests: string[], written: string): void {
  const path = written.replaceAll("\\", "/").replace(/^\.\//, "");
  if (!tests.includes(path)) {
    refuse("OAH_USAGE", `${written} is none of the files that were taken for tests.`, {
      details: capped(tests),
      next: oah`answer ${task.name} widen PATH`,
    });
  }
  task.record({ type: "fix-named", path });
}

export function hollowStop(facts: Facts): Stop | null {
  const hollow = hollowGates(facts);
  if (!hollow[0]) return null;
  const { mustProve } = facts.state.adjustments;
  const isBinding = hollow[0].gate.ref === mustProve?.ref;
  const [gates, { tests }] = [isBinding ? [hollow[0]] : hollow, probesOf(facts)!];
  const has = (...verdicts: NewTestsRun["verdict"][]) =>
    gates.some(({ run }) => run && verdicts.includes(run.verdict));
  const excuse = (name: string, how: "waived" | "attested", does: string, needs: string): Choice => {
    const digests = gates.map(({ gate }) => gate.digest);
    return {
      name,
      does,
      needs,
      effect: recording((text) => ({ type: "hollow-excused", gates: digests, how, text })),
    };
  };
  const widen: Choice = {
    name: "widen",
    does: "one of the files taken for tests is the change itself: try without it",
    needs: "its path",
    effect: (task, { text }) => nameFix(task, tests, text),
  };
  const refs = gates.map(({ gate }) => gate.ref).join(", ");
  return {
    code: isBinding ? mustProve.code : "OAH_PROOF_HOLLOW",
    message: `The checks pass, but ${refs} has not been seen to notice the change, so nothing is proven.`,
    details: hollowLines(facts),
    gate: hollow[0].gate.ref,
    choices: [
      ...has("unrunnable", "flaky") ? [retry()] : [],
      askForFix("tell the worker what the test must show", "what to test"),
      ...has("passes") && tests.length > 0 ? [widen] : [],
      amend(hollow[0].status),
      ...has("unrunnable") || (isBinding && has("missing"))
        ? [excuse("attest", "attested", "that is the fault itself, as a hang may be", "what you saw")]
        : [],
      ...isBinding
        ? []
        : [excuse("waive", "waived", "go on without proof, which the summary will say", "why")],
      DISCARD,
    ],
  };
}

export function testsChangedStop(facts: Facts): Stop | null {
  const probes = probesOf(facts);
  if (!probes?.oldTests.failed.length) return null;
  const { key, failed } = probes.oldTests;
  if (facts.state.proof.keptTestChanges.includes(key)) return null;
  const couldRun = failed.every(({ couldRun }) => couldRun);
  return {
    code: "OAH_TESTS_CHANGED",
    message: `The base's tests ${
      couldRun ? "do not all pass on this change" : "could not be run on this change"
    }, and the plan did not say so.`,
    details: [...brokenTestLines(probes), ...testLines({ ...proofSummary(facts), broken_tests: [] })],
    choices: [
      ...couldRun ? [] : [retry()],
      askForFix("have the worker mend it", "what must keep working"),
      {
        name: "keep",
        does: "those tests are meant to change, which the summary will say",
        effect: recording(() => ({ type: "test-changes-kept", key })),
      },
      DISCARD,
    ],
  };
}

export function proofSummary(facts: Facts): ProofSummary {
  const [probes, mutation] = [probesOf(facts), mutationOf(facts)];
  const mutants = mutation &&
    { noticed: mutation.noticed, unnoticed: mutation.unnoticed, untried: mutation.untried };
  return {
    conditions: conditionProofs(facts.packet.value?.conditions ?? [], gateProofs(facts), mutants),
    removed_tests: probes?.removed ?? [],
    skipped_tests: probes?.skipped ?? [],
    broken_tests:
      probes?.oldTests.failed.flatMap(({ ref, failures }) => failures.length > 0 ? failures : `in ${ref}`) ??
        [],
    mutants,
  };
}

export const awaitsProbes = (facts: Facts): boolean =>
  !probesOf(facts) || (!mutationOf(facts) && mutantsDecide(facts));

/** For finishing by hand and for landing, once the gates are met. */
export function proofRule(facts: Facts): Refusal | null {
  const { name } = facts.state;
  if (awaitsProbes(facts)) {
    const message = "It has not been tried yet whether the checks notice the change.";
    return { code: "OAH_GATES_STALE", message, next: oah`gates check ${name}` };
  }
  const stop = hollowStop(facts) ?? testsChangedStop(facts);
  return stop && { ...stop, next: oah`resume ${name}` };
}
