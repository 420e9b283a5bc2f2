// What the gates and the probes have shown of each condition, in the words that every screen uses.
import type { Gate } from "../gates/ledger.ts";
import { capped, count, lastLines } from "../platform/text.ts";
import type { Packet } from "../task/packet.ts";
import {
  type ConditionProof,
  type Mutation,
  type NewTestsRun,
  type Probes,
  type ProofState,
  type ProofSummary,
  SHOWN,
} from "../task/proof_state.ts";

/** One of a task's own gates, as far as its proof goes. */
export interface GateProof {
  gate: Gate;
  state: "met" | "waived" | "unmet";
  /** It is to fail without the change. Otherwise the user accepted that it only keeps behaviour. */
  mustFail: boolean;
  /** What a person saw, or why they waived it. */
  said: string;
  run?: NewTestsRun;
  excuse?: ProofState["excused"][string];
}

const RUNS: Record<NewTestsRun["verdict"], (why: string) => string> = {
  fails: () => "fails without the change",
  missing: () => "fails without the change, but perhaps only for want of a file or a name",
  passes: () => "passes without the change too",
  guards: () => "passes, and only tests changed",
  flaky: () => "failed without the change, but not when it ran again",
  unrunnable: (why) => `could not run without the change: ${why}`,
};

export const describeRun = ({ verdict, why }: NewTestsRun): string => RUNS[verdict](why);

export type Mutants = Omit<Mutation, "subject"> | null;

const triedOf = ({ noticed, unnoticed }: NonNullable<Mutants>): number => noticed + unnoticed.length;

export const describeMutants = (mutants: NonNullable<Mutants>): string =>
  `the checks noticed ${mutants.noticed} of ${
    count(triedOf(mutants), "small fault")
  } put into the changed lines`;

export function shownBy(
  { gate, state, mustFail, said, run, excuse }: GateProof,
  mutants: Mutants,
): Pick<ConditionProof, "shown" | "why"> {
  const as = (shown: ConditionProof["shown"], why: string) => ({ shown, why: `${gate.ref} ${why}` });
  if (state !== "met") return as("not shown", state === "waived" ? `was waived: ${said}` : "is not met");
  if (!gate.check) return as("attested", `was seen by a person: ${said}`);
  if (!mustFail) return as("behaviour kept", "passes");
  if (!run) return as("not shown", "has not been tried without the change");
  const byMutants = run.verdict === "missing" && mutants;
  const why = describeRun(run) +
    (!byMutants
      ? ""
      : triedOf(mutants) > 0
      ? `; ${describeMutants(mutants)}`
      : "; no changed line could take a fault");
  if (run.verdict === "fails" || (byMutants && (mutants.noticed > 0 || triedOf(mutants) === 0))) {
    return as("proven", why);
  }
  if (run.verdict === "guards") return as("behaviour kept", why);
  return excuse
    ? as(excuse.how === "attested" ? "attested" : "not shown", `${why}; ${excuse.how}: ${excuse.text}`)
    : as("not shown", why);
}

/** The gates on which a condition's proof rests. One that only keeps behaviour does not stand in for one that proves. */
export function carriersOf<G extends Pick<GateProof, "gate" | "mustFail">>(id: string, gates: G[]): G[] {
  const covering = gates.filter(({ gate }) => gate.covers.includes(id));
  return covering.some(({ mustFail }) => mustFail)
    ? covering.filter(({ gate, mustFail }) => mustFail || !gate.check)
    : covering;
}

export function conditionProofs(
  conditions: Packet["conditions"],
  gates: GateProof[],
  mutants: Mutants,
): ConditionProof[] {
  return conditions.map(({ id, text }) => {
    const unmet = gates.filter(({ gate, state }) => gate.covers.includes(id) && state === "unmet");
    const [best = { shown: "not shown", why: "no gate covers it" }] =
      (unmet.length > 0 ? unmet : carriersOf(id, gates))
        .map((gate) => shownBy(gate, mutants)).sort((a, b) =>
          SHOWN.indexOf(a.shown) - SHOWN.indexOf(b.shown)
        );
    return { id, text, ...best };
  });
}

/** "Proven" is said only of a change whose every condition is. */
export const provenWord = (conditions: Pick<ConditionProof, "shown">[]): string =>
  conditions.length > 0 && conditions.every(({ shown }) => shown === "proven") ? "proven" : "checked";

export function conditionLines(conditions: ConditionProof[]): string[] {
  const width = Math.max(0, ...conditions.map(({ shown }) => shown.length));
  return conditions.map(({ id, text, shown, why }) => `${shown.padEnd(width)}  ${id}: ${text} (${why})`);
}

export function testLines(
  proof: Pick<ProofSummary, "removed_tests" | "skipped_tests" | "broken_tests">,
): string[] {
  const line = (names: string[], what: string) =>
    names.length > 0 ? `${count(names.length, "test")} ${what}: ${capped(names, 6).join("; ")}` : [];
  return [
    line(proof.broken_tests, "of the base failing on this change"),
    line(proof.removed_tests, "removed"),
    line(proof.skipped_tests, "newly skipped"),
  ].flat();
}

export function mutantLines(mutants: Mutants): string[] {
  if (!mutants || triedOf(mutants) + mutants.untried === 0) return [];
  if (triedOf(mutants) === 0) return ["none was tried, since the task's gates take too long"];
  return [
    `${describeMutants(mutants)} (standing gates aside)`,
    ...[...Map.groupBy(mutants.unnoticed, ({ path, line }) => `${path}:${line}`)].map(([place, some]) =>
      `no check noticed ${place}: ${some.map(({ what }) => what).join("; ")}`
    ),
  ];
}

export const tallyOf = (conditions: Pick<ConditionProof, "id" | "shown">[]): string =>
  [...Map.groupBy(conditions, ({ shown }) => shown)]
    .map(([shown, some]) => `${shown}: ${capped(some.map(({ id }) => id), 8).join(", ")}`).join("; ");

export const quoted = (output: string): string[] => lastLines(output, 14).map((line) => `    | ${line}`);

/** The base's tests that fail on the change, with why. */
export function brokenTestLines({ oldTests: { files, failed } }: Probes): string[] {
  return failed.length === 0 ? [] : [
    ...failed.flatMap(({ ref, couldRun, why, output, failures }) => [
      `${ref} ${couldRun ? "fails" : "could not run"} with the base's tests (${why})`,
      ...capped(failures).map((name) => `    failed: ${name}`),
      ...quoted(output),
    ]),
    ...files.length > 0 ? [`Put back as the base has them: ${capped(files, 8).join(", ")}`] : [],
  ];
}
