// What a gap asks of its task: a check that fails without the fix, and that stays as a standing gate.
import { runsTests } from "../../gates/commands.ts";
import { describeGate, type GateStatus } from "../../gates/status.ts";
import type { Facts } from "../../loop/facts.ts";
import { mayReplan } from "../../loop/rules.ts";
import { type Due, freeStep } from "../../loop/step.ts";
import { amend, DISCARD, type Stop } from "../../loop/stop.ts";
import { oah } from "../../platform/advice.ts";
import type { Refusal } from "../../platform/errors.ts";
import { ledgerFile, STANDING_FILE } from "../../platform/paths.ts";
import { GAP_GATE } from "./state.ts";

const work = () => import("./perform.ts");

const SET_CHECK = freeStep(
  "set-gap-check",
  "put your check in the plan",
  async (task) => await (await work()).setCheck(task),
);
const ADD_STANDING_GATE = freeStep(
  "enshrine",
  "add the standing gate",
  async (task, facts) => await (await work()).addStandingGate(task, facts),
);
const MERGE_STANDING = freeStep(
  "merge-standing",
  "merge the standing gates",
  async (task) => await (await work()).mergeStanding(task),
);

export const gapGate = ({ ledger }: Facts): GateStatus | undefined =>
  ledger.value?.gates.find(({ gate }) => gate.ref === GAP_GATE);

export const standingBlob = ({ changes }: Pick<Facts, "changes">): string | null =>
  changes.find(({ path }) => path === STANDING_FILE)?.blob ?? null;

function isStanding(facts: Facts): boolean {
  const { standing } = facts.state.gap!;
  return standing?.gate === gapGate(facts)?.gate.digest && standing?.blob === standingBlob(facts);
}

export function beforeTheDraft({ state: { gap, draft } }: Facts): Due {
  return gap?.wanted && draft?.written === false && !gap.isDrafted ? SET_CHECK : null;
}

/** Two gaps add their gates at the same place, and that conflict needs no worker. */
export function duringGapSync({ state: { gap, syncing }, rebase }: Facts): Due {
  return syncing && gap?.standing?.alone && rebase?.unresolved.includes(STANDING_FILE)
    ? MERGE_STANDING
    : null;
}

/** Unlike any other gate that is green on the base, this one has no yes. */
export function greenGapStop(facts: Facts): Stop | null {
  const { gap, onBase } = facts.state;
  const status = gapGate(facts);
  if (!gap || !status || onBase[status.gate.digest] !== "passed") return null;
  // The planner's check may run a file that is yet to get the test. The user's must show the regression today.
  if (!gap.wanted && (runsTests(status) || mayReplan(facts))) return null;
  return {
    code: "OAH_GAP_NOT_REPRODUCED",
    message: `${GAP_GATE} passes on the base, so it does not show the regression.`,
    details: describeGate(status.gate),
    gate: GAP_GATE,
    choices: [amend(status), DISCARD],
  };
}

/** The gate is written after the build and before the checks, so that none has to run twice. */
export function untilStanding(facts: Facts): Due {
  const { gap, implemented, name } = facts.state;
  if (!gap) return null;
  const gate = gapGate(facts)?.gate;
  if (gate?.check) return implemented && !isStanding(facts) ? ADD_STANDING_GATE : null;
  return {
    code: "OAH_GAP_NOT_REPRODUCED",
    message: `${ledgerFile(name)} needs a gate ${GAP_GATE} with a command that shows the regression.`,
    gate: GAP_GATE,
    choices: gate ? [amend(gapGate(facts)!), DISCARD] : [DISCARD],
    next: oah`resume ${name}`.after("Or edit that file, then:"),
  };
}

/** For finishing by hand and for landing. */
export function gapRule(facts: Facts): Refusal | null {
  const { gap, name } = facts.state;
  return !gap || (gapGate(facts)?.gate.check && isStanding(facts)) ? null : {
    code: "OAH_GAP_UNPROVEN",
    message: `${GAP_GATE} is not in ${STANDING_FILE} yet.`,
    next: oah`resume ${name}`,
  };
}
