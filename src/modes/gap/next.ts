// What a gap asks of its task: a check that fails without the fix, and that stays as a standing gate.
import { describeGate, type GateStatus } from "../../gates/status.ts";
import type { Facts } from "../../loop/facts.ts";
import { mayReplan } from "../../loop/rules.ts";
import { type Due, freeStep, paidStep } from "../../loop/step.ts";
import { amend, askForFix, type Choice, DISCARD, recording, retry, type Stop } from "../../loop/stop.ts";
import { oah } from "../../platform/advice.ts";
import type { Refusal } from "../../platform/errors.ts";
import { ledgerFile, STANDING_FILE } from "../../platform/paths.ts";
import { capped, lastLines } from "../../platform/text.ts";
import type { TaskState } from "../../task/state.ts";
import { GAP_GATE, type GapState, standingIdOf } from "./state.ts";

const MAX_IMPROVEMENTS = 1;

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
const TRY_WITHOUT_FIX = freeStep(
  "try-gap",
  "run the check without the fix",
  async (task, facts) => await (await import("./trial.ts")).tryWithoutFix(task, facts),
);
const IMPROVE_CHECK = paidStep(
  "sharpen",
  "have the check catch the regression",
  async (task, facts) => await (await work()).improveCheck(task, facts),
);

export const gapGate = ({ ledger }: Facts): GateStatus | undefined =>
  ledger.value?.gates.find(({ gate }) => gate.ref === GAP_GATE);

export const trialSubject = (facts: Facts): string =>
  `${facts.state.base} ${facts.content} ${gapGate(facts)?.gate.checkDigest}`;

export const standingBlob = ({ changes }: Pick<Facts, "changes">): string | null =>
  changes.find(({ path }) => path === STANDING_FILE)?.blob ?? null;

const holds = ({ trial }: GapState): boolean => trial?.verdict === "shown" || trial?.attested !== undefined;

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
  const gate = gapGate(facts)?.gate;
  if (!gap || !gate || onBase[gate.digest] !== "passed" || (mayReplan(facts) && !gap.wanted)) return null;
  return {
    code: "OAH_GAP_NOT_REPRODUCED",
    message: `${GAP_GATE} passes on the base, so it does not show the regression.`,
    details: describeGate(gate),
    gate: GAP_GATE,
    choices: [amend(gapGate(facts)!), DISCARD],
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

export function trialMessage({ verdict, why }: NonNullable<GapState["trial"]>): string {
  return verdict === "passes"
    ? `${GAP_GATE} passes without the fix, so it would not catch the regression.`
    : verdict === "broken"
    ? `In a fresh worktree ${GAP_GATE} fails with the fix too (${why}), so its failure without it shows nothing.`
    : `Without the fix ${GAP_GATE} fails (${why}), but it may only have found no test to run.`;
}

export function untilShown(facts: Facts): Due {
  const { gap } = facts.state;
  if (!gap) return null;
  const { trial } = gap;
  if (trial?.subject !== trialSubject(facts)) return TRY_WITHOUT_FIX;
  if (holds(gap)) return null;
  if (trial.verdict !== "broken" && gap.improvements < MAX_IMPROVEMENTS) return IMPROVE_CHECK;
  const fix = askForFix("have the worker change the test", "how");
  const widen: Choice = {
    name: "widen",
    does: "one of the files taken for tests is the fix: try without it",
    needs: "its path",
    effect: async (task, { text }) => (await work()).nameFix(task, text),
  };
  const attest: Choice = {
    name: "attest",
    does: "that failure is the regression",
    needs: "what you saw",
    effect: recording((text) => ({ type: "gap-attested", text })),
  };
  const choices = trial.verdict === "broken"
    ? [retry(), fix]
    : trial.verdict === "doubtful"
    ? [fix, attest]
    : [fix, ...trial.tests.length > 0 ? [widen] : []];
  return {
    code: "OAH_GAP_UNPROVEN",
    message: trialMessage(trial),
    details: [
      ...describeGate(gapGate(facts)!.gate),
      ...lastLines(trial.output, 10).map((line) => `    | ${line}`),
      `Taken for tests, and so left in: ${capped(trial.tests, 6).join(", ") || "nothing"}`,
    ],
    gate: GAP_GATE,
    choices: [...choices, amend(gapGate(facts)!), DISCARD],
  };
}

/** For finishing by hand and for landing. */
export function gapRule(facts: Facts): Refusal | null {
  const { gap, name } = facts.state;
  if (!gap) return null;
  const isProven = gapGate(facts)?.state === "met" && gap.trial?.subject === trialSubject(facts) &&
    holds(gap);
  return isProven && isStanding(facts) ? null : {
    code: "OAH_GAP_UNPROVEN",
    message: isProven
      ? `${GAP_GATE} is not in ${STANDING_FILE} yet.`
      : `${GAP_GATE} has not been seen to fail without this fix.`,
    next: oah`resume ${name}`,
  };
}

/** What a reader should know of the gap's gate, once it is met. */
export function gapRemark({ gap, name }: TaskState): string | null {
  if (!gap?.trial || !holds(gap)) return null;
  const { why, attested } = gap.trial;
  const how = attested === undefined ? why : `${why}; you attested that as the regression: ${attested}`;
  return `without the fix it fails: ${how}; it stays as the standing gate ${standingIdOf(name)}`;
}
