import { capped, count } from "../../platform/text.ts";
import type { TaskState } from "../../task/state.ts";
import { median } from "./noise.ts";
import { type Attempt, type Comparison, type ExperimentsState, frozenPaths } from "./state.ts";

/** Whole numbers stay exact; others get four digits. */
export const showValue = (value: number): string =>
  String(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4)));

export function describeChange({ before, after }: Comparison): string {
  const [from, to] = [median(before), median(after)];
  const share = from === 0
    ? ""
    : ` (${to > from ? "+" : ""}${(100 * (to - from) / Math.abs(from)).toFixed(1)}%)`;
  return `${showValue(from)} to ${showValue(to)}${share}`;
}

export function describeAttempt({ idea, fate, why }: Attempt, index: number): string {
  return `attempt ${index + 1}: ${fate}${why && `, ${why}`}${idea && `: ${idea}`}`;
}

/** The median of the best files, as last measured. */
export function bestValue({ attempts, base }: ExperimentsState): number {
  const last = attempts.findLast(({ comparison }) => comparison);
  return median(last?.comparison?.[last.fate === "kept" ? "after" : "before"] ?? base!.values);
}

/** For the confirmation, where the scope is the packet's. */
export function aimLines({ experiments }: TaskState, scope: string[]): string[] {
  if (!experiments?.base) return [];
  const { aim, base: { values } } = experiments;
  const frozen = capped(frozenPaths({ experiments, scope }), 8);
  return [
    `$ ${aim.command}`,
    `${aim.better} is better; now ${showValue(median(values))} (${showValue(Math.min(...values))} to ${
      showValue(Math.max(...values))
    } in ${count(values.length, "run")})`,
    `up to ${count(aim.tries, "attempt")}; none may change ${
      [...frozen, "tests, benchmarks or manifests"].join(", ")
    }`,
  ];
}

export const resultSubject = ({ state, content }: { state: TaskState; content: string | null }): string =>
  `${state.base} ${content}`;

/** A figure of earlier files is not shown. */
export function presentResult(state: TaskState): ExperimentsState["result"] {
  const result = state.experiments?.result;
  return result?.subject === resultSubject({ state, content: state.content }) ? result : null;
}

export function measuredLines(state: TaskState): string[] {
  const result = presentResult(state);
  if (!result) return [];
  const [{ aim, attempts, ended }, { comparison, isGain }] = [state.experiments!, result];
  const kept = attempts.flatMap((attempt, index) =>
    attempt.fate === "kept" ? describeAttempt(attempt, index) : []
  );
  return [
    `$ ${aim.command}`,
    `${describeChange(comparison)} from the base, medians of ${count(comparison.after.length, "run")} each${
      isGain ? "" : ": NO GAIN beyond the noise"
    }`,
    `${kept.length} of ${count(attempts.length, "attempt")} kept${ended ? `; ${ended}` : ""}`,
    ...capped(kept, 10),
  ];
}
