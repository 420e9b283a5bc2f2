import { type Tier, TIERS } from "../platform/config.ts";

/** The last of `values` in `order`. */
export const highestIn = <T>(order: readonly T[], ...values: (T | undefined)[]): T =>
  order.findLast((each) => values.includes(each)) ?? order[0]!;

export const highest = (...tiers: (Tier | undefined)[]): Tier => highestIn(TIERS, ...tiers);

/** Stops at either end. */
export const shifted = (tier: Tier, steps: number): Tier =>
  TIERS[Math.max(0, Math.min(TIERS.length - 1, TIERS.indexOf(tier) + steps))]!;
