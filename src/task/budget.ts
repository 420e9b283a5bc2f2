import { oah } from "../platform/advice.ts";
import type { Config } from "../platform/config.ts";
import type { Refusal } from "../platform/errors.ts";
import { count, describeSpend, duration } from "../platform/text.ts";
import type { Limits } from "./events.ts";
import type { TaskState } from "./state.ts";

const MINUTE_MS = 60_000;

/** What the user has set for this task, and the config's limits for the rest. */
export function limitsOf(state: TaskState, { budget }: Config): Limits {
  return { calls: budget.max_calls, minutes: budget.max_minutes, usd: budget.max_usd, ...state.limits };
}

export function remaining(state: TaskState, settings: Config): { calls: number; ms: number; usd: number } {
  const { calls, minutes, usd } = limitsOf(state, settings);
  return {
    calls: calls - state.spend.calls,
    ms: minutes * MINUTE_MS - state.workedMs,
    usd: usd - state.spend.usd,
  };
}

export function usedUp(state: TaskState, settings: Config): (keyof Limits)[] {
  const left = remaining(state, settings);
  return ([["calls", left.calls], ["minutes", left.ms], ["usd", left.usd]] as const).flatMap(([name, n]) =>
    n > 0 ? [] : name
  );
}

export function describeBudget(state: TaskState, settings: Config): string {
  const { calls, minutes, usd } = limitsOf(state, settings);
  return `${state.spend.calls} of ${count(calls, "engine call")}, ${duration(state.workedMs)} of ${
    duration(minutes * MINUTE_MS)
  }, ${describeSpend(state.spend)} (limit $${usd})`;
}

export function budgetProblem(state: TaskState, settings: Config): Refusal | null {
  const [first] = usedUp(state, settings);
  const { lastCall } = state;
  // Otherwise a budget that went on an outage would look like one that went on work.
  const cause = lastCall?.failure
    ? [`The last call, ${lastCall.label}, failed: ${lastCall.failure.message}`]
    : [];
  return first === undefined ? null : {
    code: "OAH_BUDGET_EXHAUSTED",
    message: `${state.name} is not done, and has reached its --max-${first}.`,
    details: [describeBudget(state, settings), ...cause],
    next: oah`resume ${state.name} ${`--max-${first}`} N`.noting("a new total"),
  };
}

/** Twice what has been spent, for each limit that is used up. */
export function doubled(state: TaskState, settings: Config): Partial<Limits> {
  const spent = { calls: state.spend.calls, minutes: state.workedMs / MINUTE_MS, usd: state.spend.usd };
  return Object.fromEntries(
    usedUp(state, settings).map((name) => [name, Math.ceil(200 * spent[name]) / 100]),
  );
}
