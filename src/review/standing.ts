import type { Config } from "../platform/config.ts";
import type { Round } from "../task/events.ts";
import { lastSerious, type Reviews, type TrackedFinding, untried } from "../task/review_state.ts";

/** What a review is about. A change to any of these voids it. */
export type ReviewSubject = Pick<Round, "base" | "head" | "content" | "intent">;

export type ReviewStanding =
  | "approved"
  /** A finding's `repro` has yet to run. */
  | "untried"
  /** A reproduced finding's `repro` has not passed on this work. No review can overrule that. */
  | "unmended"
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

const isOfSameWork = (round: Round | undefined, now: ReviewSubject): round is Round =>
  round?.base === now.base && round.intent === now.intent && round.content === now.content;

/**
 * The reproduced findings whose `repro` must yet pass on this work. One that has passed before runs again only on
 * approved work, so that a long series of rounds does not grow slower with each.
 */
export function unmended({ findings, rounds }: Reviews, now: ReviewSubject): TrackedFinding[] {
  const last = rounds.at(-1);
  const isApproved = isOfSameWork(last, now) && last.outcome === "converged";
  return findings.filter(({ isReproduced, isReleased, dismissed, trial }) =>
    isReproduced && !isReleased && !dismissed &&
    (trial!.outcome !== "passed" || (isApproved && trial!.on !== now.content))
  );
}

export function reviewStanding(
  reviews: Reviews,
  now: ReviewSubject,
  limits: Config["review"],
): ReviewStanding {
  const last = reviews.rounds.at(-1);
  const sameWork = isOfSameWork(last, now);
  if (untried(reviews).length > 0) return "untried";
  if (reviews.undecided) return "undecided";
  if (reviews.open.length > 0) return "open";
  if (unmended(reviews, now).length > 0) return "unmended";
  const isSpent = reviews.failures.length >= limits.round_attempts + reviews.extraAttempts;
  if (awaitsPanel(reviews, now)) return isSpent ? "out-of-attempts" : "due";
  if (sameWork && last.outcome === "converged" && last.head === now.head) return "approved";
  const isDoubted = () => lastSerious(reviews).every(({ isDoubted }) => isDoubted);
  if (sameWork && last.outcome !== "converged" && !reviews.decision && !isDoubted()) return "unchanged";
  // A run moves to a new base by itself, so only a move after an approval starts the count again.
  const rounds = reviews.rounds.length - 1 -
    reviews.rounds.findLastIndex(({ base, outcome }) => base !== now.base && outcome === "converged");
  if (rounds >= (limits.max_rounds ?? Infinity) + reviews.extraRounds) return "out-of-rounds";
  return isSpent ? "out-of-attempts" : "due";
}
