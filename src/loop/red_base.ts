// The stop for a standing gate that fails before any work.
import { addKnown, canBeKnown, failuresOf } from "../gates/known.ts";
import type { GateStatus } from "../gates/status.ts";
import { oah } from "../platform/advice.ts";
import { capped } from "../platform/text.ts";
import type { Facts } from "./facts.ts";
import * as rules from "./rules.ts";
import type { Due } from "./step.ts";
import { type Choice, DISCARD, recording, retry, waive } from "./stop.ts";

const acceptAsKnown = ({ evidence }: GateStatus): Choice => ({
  name: "known",
  does: "accept these failing tests for this repository; any other failure still blocks",
  effect: ({ session }) => addKnown(session.store, evidence!),
});

export function whileBaseIsRed(facts: Facts): Due {
  const { name, redAdopted } = facts.state;
  const standing = rules.gatesOf(facts).filter(({ gate }) =>
    gate.standing && !redAdopted.includes(gate.digest)
  );
  const stuck = standing.find(({ state }) => state === "timeout" || state === "unrunnable");
  if (stuck) return rules.gateStop(facts, stuck);
  const red = standing.find(({ state }) => state === "failed");
  return !red ? null : {
    code: "OAH_BASE_RED",
    message: `${red.gate.ref} already fails on the base, before any work: ${red.evidence?.why}.`,
    details: [
      ...rules.evidenceLines(red),
      ...capped(failuresOf(red.evidence!) ?? []).map((name) => `    failed: ${name}`),
      "It ran on a fresh checkout. If it passes in yours, see what [worktree] setup and copy lack.",
    ],
    gate: red.gate.ref,
    choices: [
      {
        name: "fix",
        does: "have this task make it pass too",
        effect: recording(() => ({ type: "red-adopted", gates: [red.gate.digest] })),
      },
      ...canBeKnown(red.evidence!) ? [acceptAsKnown(red)] : [],
      waive(red),
      retry(),
      DISCARD,
    ],
    next: oah`sync ${name}`.after("Or land a fix for it first, then:"),
  };
}
