// The stop for a standing gate that fails before any work.
import { addKnown, canBeKnown, failuresOf } from "../gates/known.ts";
import { describeGate, type GateStatus } from "../gates/status.ts";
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
  if (!red) return null;
  const cause = facts.redCauses?.[red.gate.digest];
  const fix: Choice = {
    name: "fix",
    does: "have this task make it pass too",
    effect: recording(() => ({ type: "red-adopted", gates: [red.gate.digest] })),
  };
  const waysRound = [...canBeKnown(red.evidence!) ? [acceptAsKnown(red)] : [], waive(red)];
  const side = cause?.side ?? "unknown";
  return {
    code: "OAH_BASE_RED",
    message: `${red.gate.ref} already fails on the base, before any work: ${red.evidence?.why}.`,
    details: [
      ...describeGate(red.gate),
      ...cause?.shown.map((line) => `    | ${line}`) ?? [],
      ...capped(failuresOf(red.evidence!) ?? []).map((name) => `    failed: ${name}`),
      ...cause?.says ?? [],
    ],
    gate: red.gate.ref,
    hasNoDefault: side === "unknown",
    // A worker who is told to mend what only the worktree lacks would bend the code round it.
    choices: side === "code"
      ? [fix, ...waysRound, retry(), DISCARD]
      : [retry("run it again, once you have seen to the cause"), ...waysRound, fix, DISCARD],
    next: side === "worktree"
      ? oah`resume ${name}`.after("Or, after a change to the config:")
      : oah`sync ${name}`.after("Or land a fix for it first, then:"),
  };
}
