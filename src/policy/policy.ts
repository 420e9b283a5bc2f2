// @ts-types="@types/picomatch"
import picomatch from "picomatch/posix.js";
import * as v from "valibot";
import { refuse } from "../platform/errors.ts";
import { POLICY_FILE } from "../platform/paths.ts";
import { readJson } from "../platform/schema.ts";
import { unique } from "../platform/text.ts";

const names = v.array(v.pipe(v.string(), v.nonEmpty("must not be empty")));

const schema = v.strictObject({
  $schema: v.optional(v.string()),
  version: v.literal(1),
  riskTierRules: v.optional(v.record(v.string(), names), {}),
  mergePolicy: v.optional(
    v.record(
      v.string(),
      v.strictObject({
        requiredChecks: v.optional(names, []),
        reviewers: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1)), 1),
        browserFlows: v.optional(names, []),
      }),
    ),
    {},
  ),
  docsDriftRules: v.optional(v.array(v.strictObject({ when: names, require: names })), []),
});

export type Policy = v.InferOutput<typeof schema>;

/** What a policy asks of one change. */
export interface Demands {
  tiers: string[];
  requiredChecks: string[];
  reviewers: number;
  browserFlows: string[];
  /** Docs that had to change with the code, and did not. */
  staleDocs: string[];
}

/** Null text gives a policy that asks for nothing. */
export function parsePolicy(text: string | null, name = POLICY_FILE): Policy {
  const policy = readJson(schema, { name, text: text ?? '{"version": 1}', invalid: "OAH_POLICY_INVALID" });
  const orphan = Object.keys(policy.mergePolicy).find((tier) => !Object.hasOwn(policy.riskTierRules, tier));
  if (orphan) {
    refuse("OAH_POLICY_INVALID", `${name}: mergePolicy has the tier "${orphan}", which riskTierRules lacks.`);
  }
  return policy;
}

/** A change must meet every tier that any of its paths falls in, so the order of the tiers does not matter. */
export function demandsOf(policy: Policy, changed: string[]): Demands {
  const touches = (globs: string[]) => {
    const matches = picomatch(globs, { dot: true, nocase: true });
    return changed.some((path) => matches(path));
  };
  const tiers = Object.entries(policy.riskTierRules).filter(([, globs]) => touches(globs)).map(([tier]) =>
    tier
  );
  const rules = tiers.flatMap((tier) => policy.mergePolicy[tier] ?? []);
  return {
    tiers,
    requiredChecks: unique(rules.flatMap((rule) => rule.requiredChecks)),
    reviewers: Math.max(1, ...rules.map((rule) => rule.reviewers)),
    browserFlows: unique(rules.flatMap((rule) => rule.browserFlows)),
    staleDocs: unique(
      policy.docsDriftRules.filter(({ when }) => touches(when)).flatMap((rule) =>
        rule.require.filter((doc) => !touches([doc]))
      ),
    ),
  };
}
