import type { Code } from "../platform/codes.ts";
import { count } from "../platform/text.ts";
import type { Demands } from "./policy.ts";

/** What has been shown of one exact commit. Null where the caller cannot know, which is never read as met. */
export interface Known {
  /** How many reviewers approved it. */
  reviewers: number | null;
  /** The browser flows whose evidence holds for its content. */
  flows: string[] | null;
  /** The CI checks that passed on it. */
  passedChecks: string[] | null;
}

export interface PolicyRuling {
  demand: "docs" | "reviewers" | "flows" | "checks";
  state: "met" | "unmet" | "unknown";
  /** The docs, flows or checks that are not shown. */
  missing: string[];
  /** The code under which an unmet demand is refused. */
  code: Code;
  /** A sentence. */
  message: string;
}

function byName(wanted: string[], shown: string[] | null): Pick<PolicyRuling, "state" | "missing"> {
  const missing = wanted.filter((name) => !shown?.includes(name));
  return { state: missing.length === 0 ? "met" : shown ? "unmet" : "unknown", missing };
}

/** One ruling for each thing that the policy asks of a change. Local landing and CI both judge by this. */
export function judgeChange(demands: Demands, known: Known): PolicyRuling[] {
  const { staleDocs, reviewers, asksForReview, browserFlows, requiredChecks, tiers } = demands;
  const asks = `The policy (${tiers.join(", ")}) asks for`;
  const rulings: PolicyRuling[] = [];
  if (staleDocs.length > 0) {
    const message = `The policy wants these to change with the code: ${staleDocs.join(", ")}.`;
    rulings.push({ demand: "docs", ...byName(staleDocs, []), code: "OAH_LAND_CHECKS_REQUIRED", message });
  }
  if (asksForReview) {
    const approved = known.reviewers;
    rulings.push({
      demand: "reviewers",
      state: approved === null ? "unknown" : approved >= reviewers ? "met" : "unmet",
      missing: [],
      code: "OAH_POLICY_REVIEWERS",
      message: `${asks} ${count(reviewers, "reviewer")}${
        approved === null ? "" : `; ${approved} approved this commit`
      }.`,
    });
  }
  const named = [
    ["flows", browserFlows, known.flows, "OAH_POLICY_FLOWS", "browser evidence of", "not verified"],
    ["checks", requiredChecks, known.passedChecks, "OAH_LAND_CI_UNVERIFIED", "CI to pass", "not passed"],
  ] as const;
  for (const [demand, wanted, shown, code, what, lack] of named) {
    if (wanted.length === 0) continue;
    const { state, missing } = byName(wanted, shown);
    const rest = state === "unmet" ? `; ${lack}: ${missing.join(", ")}` : "";
    rulings.push({ demand, state, missing, code, message: `${asks} ${what} ${wanted.join(", ")}${rest}.` });
  }
  return rulings;
}
