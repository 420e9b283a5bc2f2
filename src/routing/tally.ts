import type { CallRecord } from "./records.ts";

type Counts = Record<string, number>;

/** How the calls of one stage and engine got their tier and model. */
export interface Chosen {
  stage: string;
  engine: string;
  calls: number;
  tier: Counts;
  tier_from: Counts;
  raised_by: Counts;
  model_from: Counts;
  rerank: Counts;
  mean_confidence: number | null;
}

/** How one model did at one effort and stage. */
export interface Performed {
  stage: string;
  engine: string;
  model: string | null;
  effort: string | null;
  calls: number;
  failed: number;
  /** Of the calls whose edits were checked, those that met the gates with no further correction. */
  first_pass: { passed: number; of: number };
  mean_review_rounds: number | null;
  /** Unknown cost is not zero, so the calls without a price are counted apart. */
  usd: number;
  unpriced: number;
  estimated?: true;
  mean_ms: number;
}

const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);

function mean(values: (number | null)[]): number | null {
  const known = values.filter((value) => value !== null);
  return known.length > 0 ? sum(known) / known.length : null;
}

const counted = (values: string[]): Counts =>
  Object.fromEntries([...Map.groupBy(values, (value) => value)].map(([value, all]) => [value, all.length]));

function grouped<Key extends object, T>(
  records: CallRecord[],
  keyOf: (record: CallRecord) => Key,
  summary: (calls: CallRecord[]) => T,
): (Key & T)[] {
  const groups = [...Map.groupBy(records, (record) => JSON.stringify(keyOf(record)))];
  return groups.sort(([a], [b]) => a < b ? -1 : 1).map(([, calls]) => ({
    ...keyOf(calls[0]!),
    ...summary(calls),
  }));
}

export function tally(records: CallRecord[]): { chosen: Chosen[]; performed: Performed[] } {
  const chosen = grouped(records, ({ stage, engine }) => ({ stage, engine }), (calls) => {
    const counts = (field: "tier" | "tier_from" | "raised_by" | "model_from" | "rerank") =>
      counted(calls.flatMap((call) => call[field]));
    return {
      calls: calls.length,
      tier: counts("tier"),
      tier_from: counts("tier_from"),
      raised_by: counts("raised_by"),
      model_from: counts("model_from"),
      rerank: counts("rerank"),
      mean_confidence: mean(calls.map(({ confidence }) => confidence)),
    };
  });
  const performed = grouped(
    records,
    ({ stage, engine, model_ran, model_asked, effort }) => ({
      stage,
      engine,
      model: model_ran ?? model_asked,
      effort,
    }),
    (calls) => {
      const checks = calls.flatMap(({ gates_passed }) => gates_passed ?? []);
      return {
        calls: calls.length,
        failed: calls.filter(({ outcome }) => outcome !== "ok").length,
        first_pass: { passed: checks.filter(Boolean).length, of: checks.length },
        mean_review_rounds: mean(calls.map(({ review_rounds }) => review_rounds)),
        usd: sum(calls.map(({ usd }) => usd ?? 0)),
        unpriced: calls.filter(({ usd }) => usd === null).length,
        ...calls.some(({ estimated }) => estimated) && { estimated: true as const },
        mean_ms: Math.round(mean(calls.map(({ ms }) => ms))!),
      };
    },
  );
  return { chosen, performed };
}
