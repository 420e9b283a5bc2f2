import type { Aim, Comparison } from "./state.ts";

/** How often luck alone may give a result that counts, at each of the two looks. */
const LUCK = 0.005;
/** A result that luck gives less often than this earns a second set of runs. */
const PROMISING = 0.15;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** For each number of pairs in which a run of `m` beats a run of `n`, how many orders of the runs give it. */
function ordersByWins(m: number, n: number): number[] {
  let previous = Array.from({ length: n + 1 }, () => [1]);
  for (let i = 1; i <= m; i++) {
    const row = [[1]];
    for (let j = 1; j <= n; j++) {
      // The best run is one of the `i`, which then beats all `j`, or it is one of the `j`.
      row[j] = Array.from(
        { length: i * j + 1 },
        (_, wins) => (previous[j]![wins - j] ?? 0) + (row[j - 1]![wins] ?? 0),
      );
    }
    previous = row;
  }
  return previous[n]!;
}

/**
 * The chance that equal files would do this well (an exact Mann-Whitney test). It looks at order alone, so it
 * assumes nothing about the noise, and one slow run cannot outweigh the others. A tie is no win.
 */
export function chanceOf({ before, after }: Comparison, better: Aim["better"]): number {
  const beats = (a: number, b: number) => better === "lower" ? a < b : a > b;
  const wins = after.reduce((sum, a) => sum + before.filter((b) => beats(a, b)).length, 0);
  const orders = ordersByWins(after.length, before.length);
  const total = (counts: number[]) => counts.reduce((sum, each) => sum + each, 0);
  return total(orders.slice(wins)) / total(orders);
}

export type Effect = "gain" | "worse" | "noise";

/** Null while more runs are needed: first `repeats` of each, and as many again if that looks promising. */
export function weigh(
  comparison: Comparison,
  { better, repeats }: Pick<Aim, "better" | "repeats">,
): Effect | null {
  const runs = comparison.after.length;
  if (runs !== repeats && runs < 2 * repeats) return null;
  const chance = chanceOf(comparison, better);
  if (chance <= LUCK) return "gain";
  if (runs === repeats && chance <= PROMISING) return null;
  return chanceOf(comparison, better === "lower" ? "higher" : "lower") <= 10 * LUCK ? "worse" : "noise";
}
