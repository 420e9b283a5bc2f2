// When a panel is called, how large it is, and what its votes come to.
import type { Ballot, Finding, Round } from "../task/events.ts";
import type { Trigger } from "../task/panel.ts";
import { isBlocking, isGrave, type PendingPanel, type Reviews } from "../task/review_state.ts";
import { eachFaultOnce, judge } from "./verdict.ts";

const MIN_SEATS = 3;
export const MIN_CONFIDENCE = 0.7;

export const twoThirdsOf = (seats: number): number => Math.ceil(2 * seats / 3);

/** The smallest panel whose approval, with the first reviewer's, makes as many reviewers as the policy asks for. */
export function seatsFor(reviewers: number): number {
  let seats = MIN_SEATS;
  while (1 + twoThirdsOf(seats) < reviewers) seats++;
  return seats;
}

const specOf = ({ intent, added = "" }: Round): string => intent + added;

/**
 * Why the approval `first` is not enough. `earlier` are the rounds before it. Only a spec that an engine changed by
 * itself calls for a panel: by evolving it, or as one of `workersIntents`.
 */
export function triggersOf(
  first: Round,
  earlier: Round[],
  reviewers: number,
  workersIntents: string[] = [],
): Trigger[] {
  const isOfThisSpec = (round: Round) => specOf(round) === specOf(first);
  const hasChanged = first.added !== undefined || workersIntents.includes(first.intent);
  const wasSeen = earlier.some((round) =>
    isOfThisSpec(round) && round.panel && round.outcome === "converged"
  );
  return [
    ...reviewers > 1 ? ["policy" as const] : [],
    ...first.confidence < MIN_CONFIDENCE ? ["confidence" as const] : [],
    ...hasChanged && !wasSeen ? ["spec" as const] : [],
  ];
}

/** Two thirds are counted of the seats, so a member that could not run never helps an approval. */
export function tally({ seats, ballots }: PendingPanel): "approved" | "rejected" | "grave" | "short" {
  if (ballots.some(({ findings }) => findings.some(isGrave))) return "grave";
  const approvals = ballots.filter(({ approves }) => approves).length;
  if (approvals >= twoThirdsOf(seats)) return "approved";
  return ballots.length - approvals > seats - twoThirdsOf(seats) ? "rejected" : "short";
}

function outvoted(finding: Omit<Finding, "id">, { seat, engine }: Ballot): Omit<Finding, "id"> {
  const detail =
    `Panel member ${seat} (${engine}) rated this ${finding.severity}, and was outvoted.\n${finding.detail}`;
  return { ...finding, severity: "P2", title: `Outvoted: ${finding.title}`, detail };
}

/** The round that a panel's decision makes. */
export function conclude(pendingPanel: PendingPanel, reviews: Reviews): Round {
  const { first, triggers, seats } = pendingPanel;
  const ballots = pendingPanel.ballots.toSorted((a, b) => a.seat - b.seat);
  const isApproved = tally(pendingPanel) === "approved";
  const raised = ballots.flatMap((ballot) =>
    ballot.findings.map((finding) => isApproved && isBlocking(finding) ? outvoted(finding, ballot) : finding)
  );
  // A first round that is on record already has given its own findings.
  const minor = reviews.rounds.length < first.round ? first.findings : [];
  const bySeverity = [...minor, ...raised].sort((a, b) => a.severity.localeCompare(b.severity));
  const findings = eachFaultOnce(bySeverity);
  return {
    ...first,
    ...judge({ findings }, reviews, true),
    panel: { triggers, seats, votes: ballots.map(({ findings: _, ...vote }) => vote) },
  };
}
