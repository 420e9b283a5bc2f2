import type { Ci } from "../github/ci.ts";
import type { Facts } from "../loop/facts.ts";
import { reviewOf } from "../loop/rules.ts";
import { namesThatHold } from "../modes/browser/flows.ts";
import { advise, type NextAdvice, oah } from "../platform/advice.ts";
import { count } from "../platform/text.ts";
import { judgeChange, type Known, type PolicyRuling } from "../policy/judge.ts";
import type { Demands } from "../policy/policy.ts";
import { approversOf } from "../task/review_state.ts";
import type { Task } from "../task/task.ts";
import { failed, type Line, passed } from "./line.ts";

/** What this clone has seen of the task's commit. */
export function knownOf(_task: Task, facts: Facts, ci: Ci | null): Promise<Known> {
  const last = facts.state.reviews.rounds.at(-1);
  // Uncommitted edits are the scope line's matter; the review is of the commit.
  const content = last && facts.snapshot.dirty.length > 0 ? last.content : facts.content;
  return Promise.resolve({
    reviewers: reviewOf({ ...facts, content }) === "approved" ? approversOf(last!).length : 0,
    flows: namesThatHold(facts.browser?.verdicts ?? []),
    passedChecks: ci?.results?.filter(({ state }) => state === "passed").map(({ name }) => name) ?? null,
  });
}

function remedy({ demand, missing }: PolicyRuling, name: string): NextAdvice {
  if (demand === "docs") return oah`fix ${name} ${`update ${missing[0]}`}`;
  return demand === "flows"
    ? advise(oah`evidence verify ${name}`.noting("says why"), oah`resume ${name}`)!
    : oah`review ${name}`;
}

/** The landing line for what the base's policy asks. */
export function requiredLine(
  demands: Demands,
  known: Known,
  ci: Ci | null,
  name: string,
): Line {
  const check = "required checks";
  const open = judgeChange(demands, known).filter(({ state }) => state !== "met");
  const blocking = open.find(({ demand }) => demand !== "checks");
  if (blocking) {
    const { code, message } = blocking;
    return failed(check, { code, message, next: remedy(blocking, name) });
  }
  if (open[0]) {
    // These are CI results, so the CI line is the one that blocks.
    const state = !ci ? "skipped" : ci.state === "failed" || ci.state === "pending" ? ci.state : "unverified";
    return { check, state, note: `not passed: ${open[0].missing.join(", ")}`, blocker: null };
  }
  const met = [
    ...demands.requiredChecks,
    ...demands.reviewers > 1 ? [count(demands.reviewers, "reviewer")] : [],
    ...demands.browserFlows.map((flow) => `browser flow ${flow}`),
  ];
  return passed(check, met.join(", ") || "the policy names none");
}
