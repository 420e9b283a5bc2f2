// ambiguity = 1 − Σ(clarity × weight). An engine rates the clarity; the rest is oah's.
import type { Clarity, Dimension, Score } from "./state.ts";

export const MAX_AMBIGUITY = 0.2;

const WEIGHTS: Record<Score["project"], Partial<Clarity>> = {
  new: { goal: 0.4, constraints: 0.3, success: 0.3 },
  existing: { goal: 0.35, constraints: 0.25, success: 0.25, context: 0.15 },
};
const FLOORS: Clarity = { goal: 0.75, constraints: 0.65, success: 0.7, context: 0.6 };

export function scoreOf(clarity: Clarity, project: Score["project"]): Score {
  const weights = Object.entries(WEIGHTS[project]) as [Dimension, number][];
  const exact = 1 - weights.reduce((sum, [name, weight]) => sum + clarity[name] * weight, 0);
  // Rounded up, so that what is shown as 0.20 passes; the first rounding takes off binary noise.
  const ambiguity = Math.max(0, Math.ceil(Math.round(exact * 1e9) / 1e7) / 100);
  const weak = weights.map(([name]) => name).filter((name) => clarity[name] < FLOORS[name]);
  return { clarity, project, ambiguity, weak };
}

export const isClear = ({ ambiguity, weak }: Score): boolean =>
  ambiguity <= MAX_AMBIGUITY && weak.length === 0;

/** As in "0.62 → 0.31 → 0.12". */
export const trendOf = (scores: Score[]): string =>
  scores.map(({ ambiguity }) => ambiguity.toFixed(2)).join(" → ");

/** Why a score is not clear. */
export function shortfallOf({ ambiguity, weak, clarity }: Score): string {
  return [
    ...(ambiguity > MAX_AMBIGUITY ? [`ambiguity ${ambiguity.toFixed(2)} is above ${MAX_AMBIGUITY}`] : []),
    ...weak.map((name) => `clarity of ${name} ${clarity[name]} is below ${FLOORS[name]}`),
  ].join(", ");
}
