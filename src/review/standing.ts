import type { Config } from "../platform/config.ts";
import type { Round } from "../task/events.ts";
import type { Reviews } from "../task/review_state.ts";

/** What a review is about. A change to any of these voids it. */
export type ReviewSubject = Pick<Round, "base" | "head" | "content" | "intent">;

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
export function awaitsPanel({ pendingPanel }: Reviews, now: ReviewSubject): boolean {
  return pendingPanel !== null &&
    (["base", "head", "content", "intent"] as const).every((key) => pendingPanel.first[key] === now[key]);
}

export function reviewStanding(
  reviews: Reviews,
  now: ReviewSubject,
  limits: Config["review"],
): ReviewStanding {
  const last = reviews.rounds.at(-1);
  const sameWork = last?.base === now.base && last.intent === now.intent && last.content === now.content;
  if (reviews.undecided) return "undecided";
  if (reviews.open.length > 0) return "open";
  const isSpent = reviews.failures.length >= limits.round_attempts + reviews.extraAttempts;
  if (awaitsPanel(reviews, now)) return isSpent ? "out-of-attempts" : "due";
  if (sameWork && last.outcome === "converged" && last.head === now.head) return "approved";
  if (sameWork && last.outcome !== "converged" && !reviews.decision) return "unchanged";
  const rounds = reviews.rounds.filter(({ base }) => base === now.base).length;
  if (rounds >= (limits.max_rounds ?? Infinity) + reviews.extraRounds) return "out-of-rounds";
  return isSpent ? "out-of-attempts" : "due";
}
