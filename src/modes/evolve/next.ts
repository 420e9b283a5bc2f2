// The steps of `--evolve`. The ordinary steps build and evaluate each generation; these begin where those come to rest.
import type { GateStatus } from "../../gates/status.ts";
import type { Facts } from "../../loop/facts.ts";
import { DISCARD, gatesOf } from "../../loop/rules.ts";
import { type Choice, type Stop, stopAt } from "../../loop/stop.ts";
import type { Code } from "../../platform/codes.ts";
import { count } from "../../platform/text.ts";
import { findingsById, isBlocking, type Series } from "../../task/review_state.ts";
import { type EvolutionState, presentOf, type Proposal } from "./state.ts";
import { generationLines, growthLines } from "./view.ts";

export const SAME_SPEC = 0.95;
const STAGNANT_GENERATIONS = 3;
const STUCK: Code[] = ["OAH_GATES_UNMET", "OAH_STUCK_STAGNANT", "OAH_STUCK_OSCILLATING"];

export type EvolutionAction =
  | { kind: "evaluate"; approved: boolean }
  | { kind: "roll-back" | "wonder" | "reflect" | "next-generation" | "write-spec" | "converge" };

type Next = EvolutionAction | { kind: "check"; gates: GateStatus[] } | Stop;

/** What the ordinary steps would do next. */
type Ordinary = { kind: string; stop?: Stop };

/** Corrections did not cure the findings, and none of them is a matter for the user. */
function isOnlyUncured(series: Series): boolean {
  return series.rounds.at(-1)!.findings.filter(isBlocking).every((
    { severity, in_scope, fix_kind, repeats },
  ) =>
    severity === "P1" && in_scope && fix_kind === "local" &&
    !findingsById(series, repeats ? [repeats] : []).some(({ dismissed }) => dismissed)
  );
}

/** Null while the generation is under way, or waits for something that only the user can say. */
function restOf({ state }: Facts, { kind, stop }: Ordinary): "approved" | "stuck" | null {
  // A person is asked to look at the last generation only.
  if (kind === "finish" || kind === "ready" || stop?.code === "OAH_GATES_MANUAL") return "approved";
  if (stop?.code === "OAH_REVIEW_NEEDS_DECISION") return isOnlyUncured(state.series) ? "stuck" : null;
  return stop && STUCK.includes(stop.code) ? "stuck" : null;
}

export const isEmpty = ({ added, withdrawn, gates, paths }: Proposal): boolean =>
  added.length + withdrawn.length + gates.length + paths.length === 0;

/** Whether ending now means going back to an approved generation. */
export function fallsBack(evolution: EvolutionState): boolean {
  const { evaluation, rolledBackTo } = presentOf(evolution);
  return !evaluation?.approved && rolledBackTo === null && evolution.best?.evaluation.approved === true &&
    evolution.atStake === null;
}

function keepChoice(evolution: EvolutionState, approved: boolean): Choice {
  const { number, rolledBackTo } = presentOf(evolution);
  const kept = approved ? rolledBackTo ?? number : fallsBack(evolution) ? evolution.best!.number : null;
  const does = kept ? `take generation ${kept}, which is approved` : "go on as a plain run";
  return { name: "keep", does: `stop evolving, and ${does}` };
}

function failure(
  evolution: EvolutionState,
  approved: boolean,
  code: Code,
  message: string,
  more: string,
): Stop {
  const [keep, goOn]: [Choice, Choice] = [keepChoice(evolution, approved), { name: "more", does: more }];
  const steer: Choice = { name: "fix", does: "tell the worker what to try", needs: "what to try" };
  const { proposal } = evolution;
  const details = [
    ...generationLines(evolution),
    ...proposal && !isEmpty(proposal) ? ["proposed next:", ...growthLines(proposal)] : [],
  ];
  const choices = approved || fallsBack(evolution) ? [keep, goOn] : [steer, goOn, keep];
  return stopAt({ code, message, details }, ...choices, DISCARD);
}

function isStagnant({ generations, askedAt, best }: EvolutionState): boolean {
  const recent = generations.slice(askedAt).slice(-STAGNANT_GENERATIONS);
  return recent.length === STAGNANT_GENERATIONS && recent.every(({ evaluation }) => !evaluation?.approved) &&
    best!.number <= recent[0]!.number;
}

function untilAllowed(evolution: EvolutionState, proposal: Proposal, approved: boolean): Stop | null {
  const { paths, unapproved } = proposal;
  const hasNewChecks = unapproved.length > 0 && !evolution.approvesChecks;
  if (paths.length === 0 && !hasNewChecks) return null;
  const wants = [
    paths.length > 0 && "a wider scope",
    hasNewChecks && "to run checks that you have not approved",
  ];
  return stopAt(
    {
      code: paths.length > 0 ? "OAH_EVOLVE_SCOPE" : "OAH_EVOLVE_UNAPPROVED",
      message: `Generation ${presentOf(evolution).number + 1} wants ${wants.filter(Boolean).join(", and ")}:`,
      details: [proposal.summary, ...growthLines(proposal)],
    },
    { name: "yes", does: "allow that, and build it" },
    { name: "dismiss", does: "turn it down, and have another spec proposed", needs: "why" },
    keepChoice(evolution, approved),
  );
}

function afterReflection(evolution: EvolutionState, proposal: Proposal, approved: boolean): Next {
  if (approved && isEmpty(proposal)) return { kind: "converge" };
  const { number, wonder } = presentOf(evolution);
  const fail = (code: Code, message: string, more = "build the proposed spec all the same") =>
    failure(evolution, approved, code, message, more);
  const wasTold = evolution.askedAt === number;
  if (!wasTold && proposal.returnsTo !== null) {
    return fail(
      "OAH_EVOLVE_OSCILLATING",
      `The spec would go back to that of generation ${proposal.returnsTo}.`,
    );
  }
  if (!wasTold && wonder!.repeats) {
    return fail(
      "OAH_EVOLVE_REPEATING",
      "The same questions keep coming back, and the spec does not settle them.",
    );
  }
  if (number >= evolution.maxGenerations) {
    const message = `The spec has not converged in ${count(number, "generation")}.`;
    return fail("OAH_EVOLVE_CAPPED", message, "allow as many generations again");
  }
  return untilAllowed(evolution, proposal, approved) ?? { kind: "next-generation" };
}

/** What comes in place of the ordinary next step, if anything does. */
export function evolving(facts: Facts, ordinary: Ordinary): Next | null {
  const { evolution } = facts.state;
  const rest = evolution && !evolution.ended ? restOf(facts, ordinary) : null;
  if (!evolution || !rest) return null;
  const approved = rest === "approved";
  const { evaluation, rolledBackTo, proposal: built, wonder } = presentOf(evolution);
  if (rolledBackTo === null) {
    if (evaluation?.content !== facts.content || evaluation.approved !== approved) {
      // Standing gates wait for the task's own to pass, but a regression may be in one of them.
      const gates = gatesOf(facts).filter(({ state }) => state === "unrun");
      return gates.length > 0 ? { kind: "check", gates } : { kind: "evaluate", approved };
    }
    if (evaluation.lost.length > 0) {
      if (evolution.atStake === null) return { kind: "roll-back" };
      const why = `Generation ${evolution.best!.number} met ${evaluation.lost.join(", ")}. ` +
        `oah has not rolled back to it, since that would undo ${evolution.atStake}.`;
      return { ...ordinary.stop!, details: [...ordinary.stop!.details ?? [], why] };
    }
    if (approved && built && built.similarity >= SAME_SPEC) return { kind: "converge" };
  }
  if (isStagnant(evolution)) {
    const message = `${STAGNANT_GENERATIONS} generations in a row were not approved, and came no nearer.`;
    return failure(evolution, approved, "OAH_EVOLVE_STAGNATED", message, "let it go on");
  }
  if (!wonder) return { kind: "wonder" };
  return evolution.proposal ? afterReflection(evolution, evolution.proposal, approved) : { kind: "reflect" };
}
