import { unique } from "../platform/text.ts";
import { matcherOf, type Policy } from "./policy.ts";

/** A changed path, and the first of a rule's globs that it matches. */
export interface Match {
  path: string;
  glob: string;
}

interface Explanation {
  tiers: { tier: string; matches: Match[]; asks: Policy["mergePolicy"][string] | null }[];
  /** The changed paths that fall in no tier. */
  untiered: string[];
  docs: { matches: Match[]; require: { glob: string; changed: string[] }[] }[];
}

/** Which path sets off which rule. */
export function explainDemands(policy: Policy, changed: string[]): Explanation {
  const matchesOf = (globs: string[]): Match[] => {
    const matchers = globs.map((glob) => ({ glob, matches: matcherOf([glob]) }));
    return changed.flatMap((path) => {
      const glob = matchers.find(({ matches }) => matches(path))?.glob;
      return glob === undefined ? [] : [{ path, glob }];
    });
  };
  const asked = new Map(Object.entries(policy.mergePolicy));
  const tiers = Object.entries(policy.riskTierRules)
    .map(([tier, globs]) => ({ tier, matches: matchesOf(globs), asks: asked.get(tier) ?? null }))
    .filter(({ matches }) => matches.length > 0);
  const tiered = new Set(tiers.flatMap(({ matches }) => matches.map(({ path }) => path)));
  return {
    tiers,
    untiered: changed.filter((path) => !tiered.has(path)),
    docs: policy.docsDriftRules.flatMap((rule) => {
      const matches = matchesOf(rule.when);
      const require = () =>
        rule.require.map((glob) => ({ glob, changed: changed.filter(matcherOf([glob])) }));
      return matches.length > 0 ? [{ matches, require: require() }] : [];
    }),
  };
}

/** What is valid in a policy, but likely not what its author meant. `files` are the repository's. */
export function doubtsAbout(policy: Policy, files: string[], guarded: string[]): string[] {
  const { riskTierRules, mergePolicy, docsDriftRules } = policy;
  const globs = unique([
    ...Object.values(riskTierRules).flat(),
    ...docsDriftRules.flatMap((rule) => [...rule.when, ...rule.require]),
  ]);
  const reviewed = Object.entries(mergePolicy).filter(([, { reviewers }]) => reviewers !== undefined)
    .flatMap(([tier]) => riskTierRules[tier]!);
  const open = guarded.filter((path) => files.includes(path) && !matcherOf(reviewed)(path));
  return [
    ...globs.filter((glob) => !files.some(matcherOf([glob]))).map((glob) => `${glob} matches no file.`),
    ...Object.keys(riskTierRules).filter((tier) => !Object.hasOwn(mergePolicy, tier)).map((tier) =>
      `The tier ${tier} asks for nothing: mergePolicy does not name it.`
    ),
    ...policy.noCi !== undefined && Object.values(mergePolicy).some((rule) => rule.requiredChecks.length > 0)
      ? ["noCi does not hold for a change whose tier has requiredChecks."]
      : [],
    ...reviewed.length > 0 && open.length > 0
      ? [`No tier with reviewers holds ${open.join(", ")}, so CI lets the rules change without a review.`]
      : [],
  ];
}
