import { refuse } from "../../platform/errors.ts";
import type { TaskEvent } from "../../task/events.ts";

const GENERATIONS = { usual: 5, most: 30 };

export interface EvolveFlags {
  evolve?: boolean;
  maxGenerations?: number;
  approveNewChecks?: boolean;
  here?: boolean;
  optimize?: string;
}

/** The event that makes a run evolve, or none. */
export function evolvingFrom(flags: EvolveFlags): TaskEvent[] {
  const { evolve, maxGenerations = GENERATIONS.usual, approveNewChecks = false } = flags;
  const usage = (why: string) => refuse("OAH_USAGE", why, { next: 'oah run "what you want" --evolve' });
  if (!evolve) {
    if (flags.maxGenerations !== undefined) usage("--max-generations goes with --evolve.");
    return approveNewChecks ? usage("--approve-new-checks goes with --evolve.") : [];
  }
  if (flags.here) usage("--evolve rolls generations back, so it cannot work --here in your checkout.");
  if (flags.optimize !== undefined) {
    usage("--evolve changes the spec, and --optimize needs one that stays. Give one of them.");
  }
  if (maxGenerations > GENERATIONS.most) usage(`--max-generations must be at most ${GENERATIONS.most}.`);
  return [{ type: "evolving", maxGenerations, approvesChecks: approveNewChecks }];
}
