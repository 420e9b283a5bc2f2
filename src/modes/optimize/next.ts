import type { Facts } from "../../loop/facts.ts";
import * as rules from "../../loop/rules.ts";
import { type Stop, stopAt } from "../../loop/stop.ts";
import type { Refusal } from "../../platform/errors.ts";
import { count } from "../../platform/text.ts";
import { limitsOf, remaining } from "../../task/budget.ts";
import { coveredBy, showScope } from "../../task/scope.ts";
import type { TaskState } from "../../task/state.ts";
import { frozenPaths } from "./frozen.ts";
import type { ExperimentsState } from "./state.ts";
import { describeAttempt, describeChange, resultSubject } from "./view.ts";

/** Kept back for the review and its corrections. */
const RESERVED = { calls: 4, share: 0.15 };
const MAX_EMPTY_IN_A_ROW = 2;

export type ExperimentAction =
  | { kind: "measure-base" | "try-idea" | "judge-idea" | "restore-best" | "measure-result" }
  | { kind: "end-experiments"; why: string };

/** Comes before the rules on scope and intent: an attempt that breaks those is undone, and nobody is woken. */
export function beforeAnyRule(
  { state: { experiments, setUpAt }, needsSetup }: Facts,
): ExperimentAction | { kind: "set-up" } | null {
  if (!experiments) return null;
  if (experiments.held?.isLost) return { kind: "restore-best" };
  if (experiments.trial && needsSetup && setUpAt === null) return { kind: "set-up" };
  return !experiments.base ? { kind: "measure-base" } : experiments.trial && { kind: "judge-idea" };
}

function reasonToEnd(
  { state, settings }: Facts,
  { aim, attempts, askedAt }: ExperimentsState,
): string | null {
  if (attempts.length >= aim.tries) return "all tries were used";
  const recent = attempts.slice(askedAt).slice(-MAX_EMPTY_IN_A_ROW);
  if (recent.filter(({ fate }) => fate === "no change").length === MAX_EMPTY_IN_A_ROW) {
    return "the worker ran out of ideas";
  }
  const [left, limits] = [remaining(state, settings), limitsOf(state, settings)];
  const isLow = left.calls <= RESERVED.calls || left.usd <= RESERVED.share * limits.usd ||
    left.ms <= RESERVED.share * limits.minutes * 60_000;
  return isLow && recent.length > 0 ? "the rest of the budget was kept for the review" : null;
}

function unfitToStart(facts: Facts): Stop | null {
  const { state } = facts;
  const frozen = frozenPaths(state);
  if (state.scope.every(coveredBy(frozen))) {
    return stopAt({
      code: "OAH_OPTIMIZE_FROZEN",
      message: `All of the scope (${
        showScope(state.scope)
      }) belongs to the measuring command, so nothing may change.`,
    }, rules.DISCARD);
  }
  // No attempt could be kept while such a gate is red.
  const red = rules.gatesOf(facts).find(({ gate, state }) =>
    !gate.standing && ["failed", "timeout", "unrunnable"].includes(state)
  );
  if (!red || state.started) return null;
  const message =
    `${red.gate.ref} must guard what works today, but does not pass on the base: ${red.evidence?.why}.`;
  return { ...rules.gateStop(facts, red), message, choices: [rules.AMEND, rules.WAIVE, rules.RETRY] };
}

export function whileExperimenting(facts: Facts): ExperimentAction | Stop | null {
  const { experiments, name } = facts.state;
  if (!experiments) return null;
  const { ended, attempts } = experiments;
  if (!ended) {
    const why = reasonToEnd(facts, experiments);
    return unfitToStart(facts) ?? (why ? { kind: "end-experiments", why } : { kind: "try-idea" });
  }
  return !rules.changeRule(facts) ? null : stopAt(
    {
      code: "OAH_OPTIMIZE_NO_GAIN",
      message: `Nothing was kept of ${count(attempts.length, "attempt")}; ${ended}.`,
      details: attempts.map(describeAttempt).slice(-10),
      next: `oah report ${name}`,
    },
    { name: "more", does: "make as many attempts again" },
    rules.DISCARD,
  );
}

/** The figure that the user is given is of the very files that land, also after a correction or a sync. */
export function untilMeasured(facts: Facts): ExperimentAction | Stop | null {
  const { experiments } = facts.state;
  if (!experiments) return null;
  const { result } = experiments;
  if (result?.subject !== resultSubject(facts)) return { kind: "measure-result" };
  return result.isGain || result.kept ? null : stopAt(
    {
      code: "OAH_OPTIMIZE_GAIN_LOST",
      message: `Against the base, these files show no gain beyond the noise: ${
        describeChange(result.comparison)
      }.`,
    },
    { name: "fix", does: "tell the worker what to bring back", needs: "what to do" },
    { name: "keep", does: "go on all the same, which the summary will say" },
    rules.DISCARD,
  );
}

/** For `oah finish`, which must not get around the measure. */
export function measureRule(facts: Facts): Refusal | null {
  const { name, experiments } = facts.state;
  const next = untilMeasured(facts);
  if (!next) return null;
  return "code" in next ? { ...next, next: `oah resume ${name}` } : {
    code: "OAH_OPTIMIZE_UNMEASURED",
    message: "These files have not been measured against the base.",
    next: `oah resume ${name}${experiments!.ended ? "" : " --tries 1"}`,
  };
}

export const doubledTries = ({ experiments }: TaskState): number =>
  2 * Math.max(1, experiments!.attempts.length);
