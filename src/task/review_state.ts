import { shortened } from "../platform/section.ts";
import type { Ballot, CallStart, Decision, Failure, Finding, Round, TaskEvent, Trial } from "./events.ts";
import type { Panel } from "./panel.ts";
import { readReply } from "./reply.ts";

export interface TrackedFinding extends Finding {
  /** What was done about it, oldest first. */
  history: string[];
  corrected: boolean;
  dismissed: boolean;
  /** Its `repro` did not fail, so it went back to the reviewer. */
  isDoubted?: boolean;
  /** Its `repro` failed on the commit that was reviewed. */
  isReproduced?: boolean;
  /** The plan has changed since, so that its `repro` may expect what is no longer wanted. */
  isReleased?: boolean;
  /** The last run of its `repro`, and how many have failed since the user last ruled on it. */
  trial?: Trial;
  failedTrials?: number;
}

/** A panel that has been called and has not decided. The round is on record only once it has. */
export interface PendingPanel extends Omit<Panel, "votes"> {
  /** Counts the panels of a task. */
  number: number;
  /** The approval of the first reviewer. */
  first: Round;
  ballots: Ballot[];
}

/** The review part of a task's state. */
export interface Reviews {
  rounds: Round[];
  /** The reviewer's findings, the user's own (`U1`) and the pull request's (`PR1`). */
  findings: TrackedFinding[];
  /** The ids of the findings that wait for a correction. */
  open: string[];
  undecided: boolean;
  /** The rounds since the user last stepped in whose serious findings nothing reproduced. */
  unbacked: number;
  /** The user's ruling on the last round, until a correction or a round has acted on it. */
  decision: Decision | null;
  /** The calls that failed since the last round. */
  failures: Failure[];
  extraRounds: number;
  extraAttempts: number;
  pendingPanel: PendingPanel | null;
  panels: number;
}

export const isBlocking = (finding: Pick<Finding, "severity">): boolean =>
  finding.severity === "P0" || finding.severity === "P1";
export const isGrave = ({ severity }: Pick<Finding, "severity">): boolean => severity === "P0";
/** The engine's service could not take the call, which time alone may cure. */
export function isOutage(failure: Failure): failure is Failure & { kind: "limit" | "overload" } {
  return failure.kind === "limit" || failure.kind === "overload";
}

/** Only a failure that another try at once could cure spends one of the review's attempts. */
const spendsAttempt = ({ kind }: Failure): boolean => ["timeout", "idle", "crash", "answer"].includes(kind);
/** The user's own finding, or one that they took from the pull request. Only a correction closes these. */
export const isUsers = (id: string): boolean => id.startsWith("U") || id.startsWith("PR");

export function noReviews(): Reviews {
  return {
    rounds: [],
    findings: [],
    open: [],
    undecided: false,
    unbacked: 0,
    decision: null,
    failures: [],
    extraRounds: 0,
    extraAttempts: 0,
    pendingPanel: null,
    panels: 0,
  };
}

/** Who approved a round's commit: its first reviewer, and the panel members who voted for it. */
export function approversOf(round: Round): Pick<Round, "engine" | "model">[] {
  if (round.outcome !== "converged") return [];
  const members = round.panel?.votes.filter(({ approves }) => approves) ?? [];
  return [round, ...members].map(({ engine, model }) => ({ engine, model }));
}

export function findingsById(reviews: Reviews, ids: string[]): TrackedFinding[] {
  return reviews.findings.filter((finding) => ids.includes(finding.id));
}

/** The minor findings of all rounds, each once, without those that a later round found mended. */
export function followUps(
  { findings, rounds = [] }: { findings: Finding[]; rounds?: Pick<Round, "mended">[] },
): Finding[] {
  const gone = new Set([
    ...findings.map(({ repeats }) => repeats),
    ...rounds.flatMap(({ mended }) => mended ?? []),
  ]);
  return findings.filter((finding) => !isBlocking(finding) && !gone.has(finding.id));
}

export const MAX_UNBACKED_ROUNDS = 5;
/** The first failure, and one after each of three corrections. */
const MAX_FAILED_TRIALS = 4;

/** The serious findings of the last round. */
export const lastSerious = (reviews: Reviews): TrackedFinding[] =>
  findingsById(reviews, reviews.rounds.at(-1)?.findings.filter(isBlocking).map(({ id }) => id) ?? []);

/** Those of them that a ruling is about: the ones whose `repro` passed only if there are no others. */
export function standingFindings(reviews: Reviews): TrackedFinding[] {
  const serious = lastSerious(reviews);
  return serious.every(({ isDoubted }) => isDoubted)
    ? serious
    : serious.filter(({ isDoubted }) => !isDoubted);
}

/** The open findings whose `repro` has yet to run, and those that a panel has just outvoted. */
export function untried(reviews: Reviews): TrackedFinding[] {
  const outvoted =
    reviews.rounds.at(-1)?.findings.filter((finding) => !isBlocking(finding)).map(({ id }) => id) ?? [];
  return findingsById(reviews, [...reviews.open, ...outvoted]).filter(({ repro, trial }) => repro && !trial);
}

export function releaseRepros({ findings }: Reviews, isStale: (finding: TrackedFinding) => boolean): void {
  for (const finding of findings.filter(isStale)) finding.isReleased = true;
}

/** Says who acts on the last round, once its repros have run. */
function settleRound(reviews: Reviews): void {
  const { toDecide, outcome } = reviews.rounds.at(-1)!;
  const serious = lastSerious(reviews);
  if (serious.length === 0) reviews.unbacked = 0;
  else if (!serious.some(({ isReproduced }) => isReproduced)) reviews.unbacked++;
  const needsUser = toDecide?.some((id) => reviews.open.includes(id)) ?? outcome === "needs-decision";
  reviews.undecided = needsUser || reviews.unbacked >= MAX_UNBACKED_ROUNDS;
}

function noteTrial(reviews: Reviews, trial: Trial): void {
  const [finding] = findingsById(reviews, [trial.finding]);
  const { id, history, repeats, isReproduced } = finding!;
  const isNews = finding!.trial?.outcome !== "passed" || trial.outcome !== "passed";
  const { outcome, why, output } = finding!.trial = trial;
  if (!isNews) return;
  const result = outcome === "passed"
    ? "passed"
    : `${outcome === "failed" ? "failed" : "could not run"} (${why})`;
  history.push(`oah ran its repro, which ${result}${outcome === "passed" || !output ? "." : `:\n${output}`}`);
  if (outcome === "failed" || (isReproduced && outcome !== "passed")) {
    const failedTrials = (finding!.failedTrials ?? 0) + 1;
    Object.assign(finding!, { isReproduced: true, failedTrials });
    // No vote overrules a fault that has been seen.
    if (!isBlocking(finding!)) {
      Object.assign(finding!, { severity: "P1", title: finding!.title.replace(/^Outvoted: /, "") });
    }
    if (failedTrials < MAX_FAILED_TRIALS && !reviews.open.includes(id)) reviews.open.push(id);
  } else if (!isReproduced && !findingsById(reviews, [repeats ?? ""])[0]?.isDoubted) {
    finding!.isDoubted = true;
    reviews.open = reviews.open.filter((other) => other !== id);
  }
}

const tracked = (finding: Finding): TrackedFinding => ({
  ...finding,
  history: [],
  corrected: false,
  dismissed: false,
});

function decide(reviews: Reviews, decision: Decision): void {
  const ids = decision.findings ?? standingFindings(reviews).map(({ id }) => id);
  for (const finding of findingsById(reviews, ids)) {
    finding.history.push(`The user decided: ${decision.text}`);
    finding.dismissed = decision.then === "dismiss";
    finding.failedTrials &&= 1;
  }
  const others = reviews.open.filter((id) => !ids.includes(id));
  reviews.open = [...others, ...(decision.then === "fix" ? ids : [])];
  const undecided = reviews.undecided &&
    (reviews.rounds.at(-1)?.toDecide ?? []).some((id) => others.includes(id));
  Object.assign(reviews, { undecided, unbacked: 0, decision });
}

/** The code that they were about has been replaced. The user's own findings stay open. */
export function dropReviewersFindings(reviews: Reviews): void {
  Object.assign(reviews, { open: reviews.open.filter(isUsers), undecided: false, unbacked: 0 });
}

export function updateReviews(reviews: Reviews, event: TaskEvent, call: CallStart | null): void {
  if (event.type === "reviewed") {
    const { round } = event;
    reviews.rounds.push(round);
    reviews.findings.push(...round.findings.map(tracked));
    reviews.open = [
      ...reviews.open.filter(isUsers),
      ...round.findings.filter(isBlocking).map(({ id }) => id),
    ];
    Object.assign(reviews, {
      undecided: false,
      decision: null,
      failures: [],
      extraAttempts: 0,
      pendingPanel: null,
    });
    if (untried(reviews).length === 0) settleRound(reviews);
  } else if (event.type === "reproduced") {
    const isFirst = untried(reviews).length > 0;
    for (const trial of event.trials) noteTrial(reviews, trial);
    if (isFirst) settleRound(reviews);
  } else if (event.type === "revision-asked") {
    // The reviewer reads these words, and says what still stands.
    if (reviews.undecided || reviews.rounds.at(-1)?.outcome !== "converged") {
      reviews.decision = { text: event.text, then: "review" };
    }
    dropReviewersFindings(reviews);
  } else if (event.type === "panel-called") {
    const { first, triggers, seats } = event;
    reviews.pendingPanel = { first, triggers, seats, number: ++reviews.panels, ballots: [] };
    Object.assign(reviews, { failures: [], extraAttempts: 0 });
  } else if (event.type === "voted") {
    reviews.pendingPanel!.ballots.push(event.ballot);
  } else if (event.type === "panel-adjourned") {
    reviews.failures.push(event.failure);
  } else if (event.type === "call-finished" && call) {
    const { failure, reply } = event.end;
    if (call.purpose.kind === "review" && failure && spendsAttempt(failure)) {
      reviews.failures.push(failure);
    }
    // A builder's brief has all that the user has said.
    if (call.purpose.kind === "build" && !failure) {
      reviews.open = reviews.open.filter((id) => !id.startsWith("U"));
    }
    if (call.purpose.kind !== "fix" || failure) return;
    const { findings } = call.purpose;
    const { blocked } = readReply(reply);
    for (const finding of findingsById(reviews, findings)) {
      finding.history.push(`${call.engine} was asked to correct it and replied: ${reply || "(nothing)"}`);
      finding.corrected ||= !blocked;
    }
    if (blocked) return;
    reviews.open = reviews.open.filter((id) => !findings.includes(id));
    reviews.decision = null;
  } else if (event.type === "adopted") {
    const raised = reviews.open.filter((id) => !isUsers(id));
    for (const finding of findingsById(reviews, raised)) {
      finding.history.push("The code was then edited by hand.");
    }
    dropReviewersFindings(reviews);
  } else if (event.type === "decided") {
    decide(reviews, event.decision);
  } else if (event.type === "extended") {
    reviews[event.what === "round" ? "extraRounds" : "extraAttempts"]++;
  } else if (event.type === "feedback") {
    const id = `U${reviews.findings.filter(({ id }) => id.startsWith("U")).length + 1}`;
    const place = { path: null, line: null, in_scope: true, fix_kind: "local", repeats: null } as const;
    reviews.findings.push(
      tracked({
        id,
        severity: "P1",
        title: `The user asks: ${shortened(event.text, 80)}`,
        detail: event.text,
        ...place,
      }),
    );
    reviews.open.push(id);
  } else if (event.type === "objected") {
    for (const { id, title, detail, path, line } of event.objections) {
      const kind = { severity: "P1", in_scope: true, fix_kind: "local", repeats: null } as const;
      reviews.findings.push(tracked({ id, title, detail, path, line, ...kind }));
      reviews.open.push(id);
    }
  }
}
