import type { Facts } from "../../loop/facts.ts";
import * as rules from "../../loop/rules.ts";
import { type Due, freeStep, isStop, paidStep, type Step } from "../../loop/step.ts";
import { SET_UP } from "../../loop/steps.ts";
import { amend, askForFix, DISCARD, recording, retry, type Stop, stopAt, waive } from "../../loop/stop.ts";
import { oah } from "../../platform/advice.ts";
import type { Refusal } from "../../platform/errors.ts";
import { count } from "../../platform/text.ts";
import { limitsOf, remaining } from "../../task/budget.ts";
import { coveredBy, showScope } from "../../task/scope.ts";
import { type ExperimentsState, frozenPaths } from "./state.ts";
import { describeAttempt, describeChange, resultSubject } from "./view.ts";

/** Kept back for the review and its corrections. */
const RESERVED = { calls: 4, share: 0.15 };
const MAX_EMPTY_IN_A_ROW = 2;

const measuring = () => import("./perform.ts");
const attempting = () => import("./attempt.ts");

const MEASURE_BASE = freeStep(
  "measure-base",
  "measure the base",
  async (task, facts) => await (await measuring()).measureBase(task, facts),
);
const TRY_IDEA = paidStep(
  "try-idea",
  "try an idea",
  async (task, facts) => await (await attempting()).tryIdea(task, facts),
);
const JUDGE_IDEA = freeStep(
  "judge-idea",
  "check and measure an idea",
  async (task, facts) => await (await attempting()).judgeIdea(task, facts),
);
const RESTORE_BEST = freeStep(
  "restore-best",
  "bring back the best files",
  async (task, facts) => await (await attempting()).restoreBest(task, facts),
);
const CLEAR_IGNORED = freeStep(
  "clear-ignored",
  "clear away a worker's ignored files",
  async (task) => await (await import("./ignored.ts")).clearIgnored(task),
);
const MEASURE_RESULT = freeStep(
  "measure-result",
  "measure the result",
  async (task, facts) => await (await measuring()).measureResult(task, facts),
);
const endBecause = (why: string): Step =>
  freeStep(
    "end-experiments",
    "end the experiments",
    (task) => task.record({ type: "experiments-ended", why }),
  );

/** Comes before the rules on scope and intent: an attempt that breaks those is undone, and nobody is woken. */
export function untilJudged(
  { state: { experiments, setUpAt }, needsSetup }: Facts,
): Due {
  if (!experiments) return null;
  if (experiments.held?.isLost) return RESTORE_BEST;
  if (experiments.workedSince !== undefined) return CLEAR_IGNORED;
  if (experiments.trial && needsSetup && setUpAt === null) return SET_UP;
  return !experiments.base ? MEASURE_BASE : experiments.trial && JUDGE_IDEA;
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
    }, DISCARD);
  }
  // No attempt could be kept while such a gate is red.
  const red = rules.gatesOf(facts).find(({ gate, state }) =>
    !gate.standing && ["failed", "timeout", "unrunnable"].includes(state)
  );
  if (!red || state.started) return null;
  const message =
    `${red.gate.ref} must guard what works today, but does not pass on the base: ${red.evidence?.why}.`;
  return { ...rules.gateStop(facts, red), message, choices: [amend(red), waive(red), retry()] };
}

export function whileExperimenting(facts: Facts): Due {
  const { experiments, name } = facts.state;
  if (!experiments) return null;
  const { ended, attempts } = experiments;
  if (!ended) {
    const why = reasonToEnd(facts, experiments);
    return unfitToStart(facts) ?? (why ? endBecause(why) : TRY_IDEA);
  }
  return !rules.changeRule(facts) ? null : stopAt(
    {
      code: "OAH_OPTIMIZE_NO_GAIN",
      message: `Nothing was kept of ${count(attempts.length, "attempt")}; ${ended}.`,
      details: attempts.map(describeAttempt).slice(-10),
      next: oah`report ${name}`,
    },
    {
      name: "more",
      does: "make as many attempts again",
      effect: recording(() => ({ type: "tries-set", tries: 2 * Math.max(1, attempts.length) })),
    },
    DISCARD,
  );
}

/** The figure that the user is given is of the very files that land, also after a correction or a sync. */
export function untilMeasured(facts: Facts): Due {
  const { experiments } = facts.state;
  if (!experiments) return null;
  const { result } = experiments;
  if (result?.subject !== resultSubject(facts)) return MEASURE_RESULT;
  return result.isGain || result.kept ? null : stopAt(
    {
      code: "OAH_OPTIMIZE_GAIN_LOST",
      message: `Against the base, these files show no gain beyond the noise: ${
        describeChange(result.comparison)
      }.`,
    },
    askForFix("tell the worker what to bring back", "what to do"),
    {
      name: "keep",
      does: "go on all the same, which the summary will say",
      effect: recording(() => ({ type: "result-kept" })),
    },
    DISCARD,
  );
}

/** For `oah finish`, which must not get around the measure. */
export function measureRule(facts: Facts): Refusal | null {
  const { name, experiments } = facts.state;
  const next = untilMeasured(facts);
  if (!next) return null;
  return isStop(next) ? { ...next, next: oah`resume ${name}` } : {
    code: "OAH_OPTIMIZE_UNMEASURED",
    message: "These files have not been measured against the base.",
    next: oah`resume ${name} ${!experiments!.ended && ["--tries", "1"]}`,
  };
}
