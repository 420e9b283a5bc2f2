// What a gap asks of its task: a check that fails without the fix, and that stays as a standing gate.
import { describeGate, type GateStatus } from "../../gates/status.ts";
import type { Facts } from "../../loop/facts.ts";
import { AMEND, type Choice, DISCARD, RETRY, type Stop } from "../../loop/stop.ts";
import type { Refusal } from "../../platform/errors.ts";
import { ledgerFile, STANDING_FILE } from "../../platform/paths.ts";
import { capped, lastLines } from "../../platform/text.ts";
import type { TaskState } from "../../task/state.ts";
import { GAP_GATE, type GapState, standingIdOf } from "./state.ts";

const MAX_SHARPENINGS = 1;

export type GapAction = { kind: "set-gap-check" | "enshrine" | "merge-standing" | "try-gap" | "sharpen" };

export const gapGate = ({ ledger }: Facts): GateStatus | undefined =>
  ledger.value?.gates.find(({ gate }) => gate.ref === GAP_GATE);

export const trialSubject = (facts: Facts): string =>
  `${facts.state.base} ${facts.content} ${gapGate(facts)?.gate.checkDigest}`;

export const standingBlob = ({ changes }: Pick<Facts, "changes">): string | null =>
  changes.find(({ path }) => path === STANDING_FILE)?.blob ?? null;

const holds = ({ trial }: GapState): boolean => trial?.verdict === "shown" || trial?.attested !== undefined;

function isEnshrined(facts: Facts): boolean {
  const { enshrined } = facts.state.gap!;
  return enshrined?.gate === gapGate(facts)?.gate.digest && enshrined?.blob === standingBlob(facts);
}

export function beforeTheDraft({ state: { gap, draft } }: Facts): GapAction | null {
  return gap?.wanted && draft?.written === false && !gap.isDrafted ? { kind: "set-gap-check" } : null;
}

/** Two gaps add their gates at the same place, and that conflict needs no worker. */
export function duringGapSync({ state: { gap, syncing }, rebase }: Facts): GapAction | null {
  return syncing && gap?.enshrined?.alone && rebase?.unresolved.includes(STANDING_FILE)
    ? { kind: "merge-standing" }
    : null;
}

/** Unlike any other gate that is green on the base, this one has no yes. */
export function greenGapStop(facts: Facts, mayReplan: boolean): Stop | null {
  const { gap, onBase } = facts.state;
  const gate = gapGate(facts)?.gate;
  if (!gap || !gate || onBase[gate.digest] !== "passed" || (mayReplan && !gap.wanted)) return null;
  return {
    code: "OAH_GAP_NOT_REPRODUCED",
    message: `${GAP_GATE} passes on the base, so it does not show the regression.`,
    details: describeGate(gate),
    gate: GAP_GATE,
    choices: [AMEND, DISCARD],
  };
}

/** The gate is written after the build and before the checks, so that none has to run twice. */
export function untilEnshrined(facts: Facts): GapAction | Stop | null {
  const { gap, implemented, name } = facts.state;
  if (!gap) return null;
  const gate = gapGate(facts)?.gate;
  if (gate?.check) return implemented && !isEnshrined(facts) ? { kind: "enshrine" } : null;
  return {
    code: "OAH_GAP_NOT_REPRODUCED",
    message: `${ledgerFile(name)} needs a gate ${GAP_GATE} with a command that shows the regression.`,
    gate: GAP_GATE,
    choices: gate ? [AMEND, DISCARD] : [DISCARD],
    next: `Or edit that file, then: oah resume ${name}`,
  };
}

export function trialMessage({ verdict, why }: NonNullable<GapState["trial"]>): string {
  return verdict === "passes"
    ? `${GAP_GATE} passes without the fix, so it would not catch the regression.`
    : verdict === "broken"
    ? `In a fresh worktree ${GAP_GATE} fails with the fix too (${why}), so its failure without it shows nothing.`
    : `Without the fix ${GAP_GATE} fails (${why}), but it may only have found no test to run.`;
}

export function untilShown(facts: Facts): GapAction | Stop | null {
  const { gap } = facts.state;
  if (!gap) return null;
  const { trial } = gap;
  if (trial?.subject !== trialSubject(facts)) return { kind: "try-gap" };
  if (holds(gap)) return null;
  if (trial.verdict !== "broken" && gap.sharpened < MAX_SHARPENINGS) return { kind: "sharpen" };
  const fix: Choice = { name: "fix", does: "have the worker change the test", needs: "how" };
  const widen: Choice = {
    name: "widen",
    does: "one of the files taken for tests is the fix: try without it",
    needs: "its path",
  };
  const attest: Choice = { name: "attest", does: "that failure is the regression", needs: "what you saw" };
  const choices = trial.verdict === "broken"
    ? [RETRY, fix]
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
    choices: [...choices, AMEND, DISCARD],
  };
}

/** For finishing by hand and for landing. */
export function gapRule(facts: Facts): Refusal | null {
  const { gap, name } = facts.state;
  if (!gap) return null;
  const isProven = gapGate(facts)?.state === "met" && gap.trial?.subject === trialSubject(facts) &&
    holds(gap);
  return isProven && isEnshrined(facts) ? null : {
    code: "OAH_GAP_UNPROVEN",
    message: isProven
      ? `${GAP_GATE} is not in ${STANDING_FILE} yet.`
      : `${GAP_GATE} has not been seen to fail without this fix.`,
    next: `oah resume ${name}`,
  };
}

/** What a reader should know of the gap's gate, once it is met. */
export function gapRemark({ gap, name }: TaskState): string | null {
  if (!gap?.trial || !holds(gap)) return null;
  const { why, attested } = gap.trial;
  const how = attested === undefined ? why : `${why}; you attested that as the regression: ${attested}`;
  return `without the fix it fails: ${how}; it stays as the standing gate ${standingIdOf(name)}`;
}
