// The steps of `--evolve`. The ordinary steps build and evaluate each generation; these begin where those come to rest.
import type { Facts } from "../../loop/facts.ts";
import { gatesOf } from "../../loop/rules.ts";
import { type Due, freeStep, nameOfNext, type Next, paidStep, type Step } from "../../loop/step.ts";
import { FINISH, PROVE } from "../../loop/steps.ts";
import { type Choice, DISCARD, recording, type Stop, stopAt } from "../../loop/stop.ts";
import { STEER } from "../../loop/stuck.ts";
import type { Code } from "../../platform/codes.ts";
import { count } from "../../platform/text.ts";
import { findingsById, isBlocking, type Reviews } from "../../task/review_state.ts";
import { type EvolutionState, presentOf, type Proposal } from "./state.ts";
import { describeProgress, generationLines, growthLines } from "./view.ts";

export const SAME_SPEC = 0.95;
const STAGNANT_GENERATIONS = 3;
const STUCK: Code[] = ["OAH_GATES_UNMET", "OAH_STUCK_STAGNANT", "OAH_STUCK_OSCILLATING"];

const work = () => import("./perform.ts");
const asking = () => import("./ask.ts");

const evaluateAs = (approved: boolean): Step =>
  freeStep(
    "evaluate",
    "weigh the generation",
    async (task, facts) => (await work()).evaluate(task, facts, approved),
  );
const ROLL_BACK = freeStep(
  "roll-back",
  "go back to the best generation",
  async (task, facts) => await (await work()).backToBest(task, facts),
);
const WONDER = paidStep(
  "wonder",
  "ask what is not known",
  async (task, facts) => await (await asking()).wonder(task, facts),
);
const REFLECT = paidStep(
  "reflect",
  "draft the next spec",
  async (task, facts) => await (await asking()).reflect(task, facts),
);
const NEXT_GENERATION = freeStep(
  "next-generation",
  "begin the next generation",
  async (task, facts) => await (await work()).nextGeneration(task, facts),
);
export const WRITE_SPEC = freeStep(
  "write-spec",
  "write the spec down",
  async (task) => await (await work()).writeSpec(task),
);
const CONVERGE = freeStep("converge", "end the evolution", (task) => {
  task.record({ type: "evolution-ended", how: "converged" });
  task.session.report({ kind: "did", ok: true, text: describeProgress(task.state.evolution!) });
});

/** Corrections did not cure the findings, and none of them is a matter for the user. */
function isOnlyUncured(reviews: Reviews): boolean {
  return reviews.rounds.at(-1)!.findings.filter(isBlocking).every((
    { severity, in_scope, fix_kind, repeats },
  ) =>
    severity === "P1" && in_scope && fix_kind === "local" &&
    !findingsById(reviews, repeats ? [repeats] : []).some(({ dismissed }) => dismissed)
  );
}

/** Null while the generation is under way, or waits for something that only the user can say. */
function restOf({ state }: Facts, ordinary: Next): "approved" | "stuck" | null {
  const stop = ordinary.kind === "stop" ? ordinary.stop : null;
  // A person is asked to look at the last generation only.
  const asksLast = stop?.code === "OAH_GATES_MANUAL" || stop?.code === "OAH_TESTS_CHANGED";
  if (ordinary.kind === "ready" || nameOfNext(ordinary) === FINISH.name || asksLast) return "approved";
  if (stop?.code === "OAH_REVIEW_NEEDS_DECISION") return isOnlyUncured(state.reviews) ? "stuck" : null;
  if (stop?.code === "OAH_WORKER_BLOCKED") return state.conversation.blocked?.how === "idle" ? "stuck" : null;
  return stop && STUCK.includes(stop.code) ? "stuck" : null;
}

export const isEmpty = ({ added, withdrawn, gates, paths }: Proposal): boolean =>
  added.length + withdrawn.length + gates.length + paths.length === 0;

/** Whether ending now means going back to an approved generation. */
function fallsBack(evolution: EvolutionState): boolean {
  const { evaluation, rolledBackTo } = presentOf(evolution);
  return !evaluation?.approved && rolledBackTo === null && evolution.best?.evaluation.approved === true &&
    evolution.atStake === null;
}

function keepChoice(evolution: EvolutionState, approved: boolean, stop: Code): Choice {
  const { number, rolledBackTo } = presentOf(evolution);
  const kept = approved ? rolledBackTo ?? number : fallsBack(evolution) ? evolution.best!.number : null;
  const does = kept ? `take generation ${kept}, which is approved` : "go on as a plain run";
  const ended = { type: "evolution-ended", how: "settled", stop } as const;
  return {
    name: "keep",
    does: `stop evolving, and ${does}`,
    effect: async (task, _, facts) =>
      fallsBack(evolution) ? await (await work()).backToBest(task, facts, ended) : task.record(ended),
  };
}

function failure(
  evolution: EvolutionState,
  approved: boolean,
  code: Code,
  message: string,
  more: string,
  maxGenerations = evolution.maxGenerations,
): Stop {
  const keep = keepChoice(evolution, approved, code);
  const goOn: Choice = {
    name: "more",
    does: more,
    effect: recording(() => ({ type: "evolution-extended", maxGenerations })),
  };
  const { proposal } = evolution;
  const details = [
    ...generationLines(evolution),
    ...proposal && !isEmpty(proposal) ? ["proposed next:", ...growthLines(proposal)] : [],
  ];
  const choices = approved || fallsBack(evolution) ? [keep, goOn] : [STEER, goOn, keep];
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
  const code = paths.length > 0 ? "OAH_EVOLVE_SCOPE" : "OAH_EVOLVE_UNAPPROVED";
  return stopAt(
    {
      code,
      message: `Generation ${presentOf(evolution).number + 1} wants ${wants.filter(Boolean).join(", and ")}:`,
      details: [proposal.summary, ...growthLines(proposal)],
    },
    {
      name: "yes",
      does: "allow that, and build it",
      effect: (task, _, facts) => NEXT_GENERATION.perform(task, facts, {}),
    },
    {
      name: "dismiss",
      does: "turn it down, and have another spec proposed",
      needs: "why",
      effect: recording((why) => ({ type: "proposal-declined", why })),
    },
    keepChoice(evolution, approved, code),
  );
}

function afterReflection(evolution: EvolutionState, proposal: Proposal, approved: boolean): Due {
  if (approved && isEmpty(proposal)) return CONVERGE;
  const { number, wonder } = presentOf(evolution);
  const fail = (code: Code, message: string) =>
    failure(evolution, approved, code, message, "build the proposed spec all the same");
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
    return failure(
      evolution,
      approved,
      "OAH_EVOLVE_CAPPED",
      message,
      "allow as many generations again",
      2 * evolution.maxGenerations,
    );
  }
  return untilAllowed(evolution, proposal, approved) ?? NEXT_GENERATION;
}

/** What comes in place of the ordinary next step, if anything does. */
export function evolving(facts: Facts, ordinary: Next): Due {
  const { evolution } = facts.state;
  const rest = evolution && !evolution.ended ? restOf(facts, ordinary) : null;
  if (!evolution || !rest) return null;
  const approved = rest === "approved";
  const { evaluation, rolledBackTo, proposal: built, wonder } = presentOf(evolution);
  if (rolledBackTo === null) {
    if (evaluation?.content !== facts.content || evaluation.approved !== approved) {
      // Standing gates wait for the task's own to pass, but a regression may be in one of them.
      return gatesOf(facts).some(({ state }) => state === "unrun") ? PROVE : evaluateAs(approved);
    }
    if (evaluation.lost.length > 0) {
      if (evolution.atStake === null) return ROLL_BACK;
      const why = `Generation ${evolution.best!.number} met ${evaluation.lost.join(", ")}. ` +
        `oah has not rolled back to it, since that would undo ${evolution.atStake}.`;
      return ordinary.kind === "stop"
        ? { ...ordinary.stop, details: [...ordinary.stop.details ?? [], why] }
        : null;
    }
    if (approved && built && built.similarity >= SAME_SPEC) return CONVERGE;
  }
  if (isStagnant(evolution)) {
    const message = `${STAGNANT_GENERATIONS} generations in a row were not approved, and came no nearer.`;
    return failure(evolution, approved, "OAH_EVOLVE_STAGNATED", message, "let it go on");
  }
  if (!wonder) return WONDER;
  return evolution.proposal ? afterReflection(evolution, evolution.proposal, approved) : REFLECT;
}
