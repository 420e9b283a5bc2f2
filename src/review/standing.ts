import type { Config } from "../platform/config.ts";
import type { Round } from "../task/events.ts";
import type { Series } from "../task/review_state.ts";

/** What a review is about. A change to any of these voids it. */
export type Subject = Pick<Round, "base" | "head" | "content" | "intent">;

export type ReviewStanding =
  | "approved"
  /** Findings wait for a correction. */
  | "open"
  | "undecided"
  /** The correction changed nothing. Asking again would only be fishing for another answer. */
  | "unchanged"
  | "out-of-rounds"
  | "out-of-attempts"
  | "due";

/** Whether a panel has been called on exactly this. One that was called on anything else has lapsed. */
export function awaitsPanel({ sitting }: Series, now: Subject): boolean {
  return sitting !== null &&
    (["base", "head", "content", "intent"] as const).every((key) => sitting.first[key] === now[key]);
}

export function reviewStanding(series: Series, now: Subject, limits: Config["review"]): ReviewStanding {
  const last = series.rounds.at(-1);
  const sameWork = last?.base === now.base && last.intent === now.intent && last.content === now.content;
  if (series.undecided) return "undecided";
  if (series.open.length > 0) return "open";
  const isSpent = series.failures.length >= limits.round_attempts + series.extraAttempts;
  if (awaitsPanel(series, now)) return isSpent ? "out-of-attempts" : "due";
  if (sameWork && last.outcome === "converged" && last.head === now.head) return "approved";
  if (sameWork && last.outcome !== "converged" && !series.decision) return "unchanged";
  const rounds = series.rounds.filter(({ base }) => base === now.base).length;
  if (rounds >= (limits.max_rounds ?? Infinity) + series.extraRounds) return "out-of-rounds";
  return isSpent ? "out-of-attempts" : "due";
}
