import { oah } from "../../platform/advice.ts";
import { refuse } from "../../platform/errors.ts";
import type { TaskEvent } from "../../task/events.ts";
import type { TaskState } from "../../task/state.ts";
import type { EvolveFlags } from "./mode.ts";
import type { EvolutionState } from "./state.ts";

const GENERATIONS = { usual: 5, most: 30 };

const usage = (why: string): never => refuse("OAH_USAGE", why, { next: oah`run "what you want" --evolve` });

/** The event that makes a run evolve, or none. What the flags leave unsaid stays as in `present`. */
export function evolvingFrom(
  flags: EvolveFlags & { here?: boolean; optimize?: string },
  present?: EvolutionState,
): TaskEvent[] {
  const { evolve, maxGenerations, approveNewChecks } = flags;
  if (!evolve && maxGenerations === undefined && !approveNewChecks) return [];
  if (!evolve && !present) {
    usage(`--${approveNewChecks ? "approve-new-checks" : "max-generations"} goes with --evolve.`);
  }
  if (flags.here) usage("--evolve rolls generations back, so it cannot work --here in your checkout.");
  if (flags.optimize !== undefined) {
    usage("--evolve changes the spec, and --optimize needs one that stays. Give one of them.");
  }
  if ((maxGenerations ?? 0) > GENERATIONS.most) {
    usage(`--max-generations must be at most ${GENERATIONS.most}.`);
  }
  return [{
    type: "evolving",
    maxGenerations: maxGenerations ?? present?.maxGenerations ?? GENERATIONS.usual,
    approvesChecks: approveNewChecks ?? present?.approvesChecks ?? false,
  }];
}

/** The same for a task that is open, such as one that was designed first. */
export function evolvingFor(
  { name, own, adjustments, evolution }: TaskState,
  flags: EvolveFlags,
): TaskEvent[] {
  const events = evolvingFrom(
    { ...flags, here: !own, ...adjustments.gatesOnlyGuard && { optimize: "" } },
    evolution,
  );
  if (events.length > 0 && evolution?.ended) {
    refuse("OAH_USAGE", `The evolution of ${name} has ended.`, {
      next: oah`fix ${name} "what should change"`,
    });
  }
  return events;
}
