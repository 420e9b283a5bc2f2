// The points at which a review cannot go on without the user.
import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import { count, linesOf } from "../platform/text.ts";
import { unmended } from "../review/standing.ts";
import { describeFinding } from "../review/verdict.ts";
import { MAX_UNBACKED_ROUNDS, standingFindings, type TrackedFinding } from "../task/review_state.ts";
import type { Facts } from "./facts.ts";
import { reviewOf, subjectOf } from "./rules.ts";
import { type Choice, recording, type Stop, stopAt } from "./stop.ts";

export const findingLines = (findings: TrackedFinding[]): string[] =>
  findings.flatMap((finding) => {
    const { detail, repro, history } = finding;
    const lines = [detail, repro ? `$ ${repro.check}` : "", ...history.slice(-1)].flatMap(linesOf).filter(
      Boolean,
    );
    return [describeFinding(finding), ...lines.map((line) => `    ${line}`)];
  });

/** The ids that the words start with, or else all. */
function meantBy(words: string, ids: string[]): string[] {
  const named = /^(?:(?:and\b|R\d+-F\d+|[\s,&]))*/i.exec(words)![0].toUpperCase().match(/R\d+-F\d+/g) ?? [];
  const unknown = named.find((id) => !ids.includes(id));
  if (unknown) refuse("OAH_USAGE", `${unknown} is none of the findings in question: ${ids.join(", ")}.`);
  return named.length > 0 ? named : ids;
}

export const dismiss = (ids: string[]): Choice => ({
  name: "dismiss",
  does: ids.length > 1
    ? "rule that all of these may stay, or those whose ids your words start with, and review again"
    : "rule that it may stay, and review again",
  needs: "why",
  async effect(task, { text }) {
    const findings = meantBy(text, ids);
    (await import("../lessons/from_checks.ts")).withdrawFindings(task, findings);
    task.record({ type: "decided", decision: { text, then: "dismiss", findings } });
  },
});

function decisionStop(name: string, message: string, findings: TrackedFinding[], mayReview = true): Stop {
  const ids = findings.map(({ id }) => id);
  const next = mayReview ? oah`review ${name} --decision "your ruling"` : undefined;
  return stopAt({ code: "OAH_REVIEW_NEEDS_DECISION", message, details: findingLines(findings), next }, {
    name: "fix",
    does: "have it corrected as you say",
    needs: "how",
    effect: recording((text) => ({ type: "decided", decision: { text, then: "fix", findings: ids } })),
  }, dismiss(ids));
}

/** Why the review cannot go on without the user, or null where it can. */
export function reviewStop(facts: Facts): Stop | null {
  const { name, reviews } = facts.state;
  const standing = reviewOf(facts);
  const last = reviews.rounds.at(-1);
  if (standing === "out-of-rounds") {
    const message = `The review has used the ${
      count(facts.baseSettings.review.max_rounds ?? 0, "round")
    } that [review] max_rounds allows.`;
    return stopAt(
      { code: "OAH_REVIEW_ROUNDS_EXHAUSTED", message, next: oah`review ${name} --extra-round` },
      {
        name: "more",
        does: "allow one more round",
        effect: recording(() => ({ type: "extended", what: "round" })),
      },
    );
  }
  if (standing === "out-of-attempts") {
    return stopAt({
      code: "OAH_REVIEW_ATTEMPTS_EXHAUSTED",
      message: `The review could not run in ${
        count(reviews.failures.length, "attempt")
      }. That is neither approval nor rejection.`,
      details: reviews.failures.slice(-3).map(({ message }) => `The reviewer failed: ${message}`),
      next: oah`review ${name} --extra-attempt`,
    }, {
      name: "more",
      does: "allow one more attempt",
      effect: recording(() => ({ type: "extended", what: "attempt" })),
    });
  }
  if (standing === "unmended") {
    const failing = unmended(reviews, subjectOf(facts));
    const hasRun = failing.every(({ trial }) => trial?.on === facts.content);
    return hasRun
      ? decisionStop(name, "These were reproduced, and the corrections have not mended them:", failing, false)
      : null;
  }
  if (!last || (standing !== "undecided" && standing !== "unchanged")) return null;
  const message = standing === "unchanged"
    ? "The correction changed nothing, so these findings stand:"
    : reviews.unbacked >= MAX_UNBACKED_ROUNDS
    ? `${reviews.unbacked} rounds of review have rested on findings that nothing reproduces. The last found:`
    : last.reasons.join(" ");
  return decisionStop(name, message, standingFindings(reviews));
}
