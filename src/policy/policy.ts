// @ts-types="@types/picomatch"
import picomatch from "picomatch/posix.js";
import * as v from "valibot";
import { refuse } from "../platform/errors.ts";
import { POLICY_FILE } from "../platform/paths.ts";
import { locateKey, readJson, suggestion } from "../platform/schema.ts";
import { among, unique } from "../platform/text.ts";

/** Each is compiled, which past this takes seconds. */
const MAX_GLOBS = 10_000;

const names = v.array(v.pipe(v.string(), v.trim(), v.nonEmpty("must not be empty")));
const globs = v.array(v.pipe(
  v.string(),
  v.nonEmpty("must not be empty"),
  v.maxLength(1000, "is longer than 1000 characters"),
  // In a list, such a glob would match nearly every path rather than take some away.
  v.regex(/^(?!!)/, "cannot start with !"),
));

const about = <S extends v.GenericSchema>(schema: S, text: string) => v.pipe(schema, v.description(text));

const tierRule = v.strictObject({
  requiredChecks: v.optional(about(names, "The names of the CI checks that must pass on the commit."), []),
  reviewers: v.optional(about(
    v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(9)),
    "How many of oah's reviewers must approve the commit.",
  )),
  browserFlows: v.optional(
    about(names, "The browser flows that need evidence for the commit's content."),
    [],
  ),
});
const docsRule = v.strictObject({
  when: about(globs, "A change to any of these paths sets the rule off."),
  require: about(globs, "The change must then touch each of these."),
});

const flowText = v.pipe(
  v.string(),
  v.nonEmpty("must not be empty"),
  v.maxLength(200, "is longer than 200 characters"),
);
const flowRule = v.strictObject({
  entrypoint: v.optional(about(flowText, "Where the flow must start.")),
  account: v.optional(
    about(v.nullable(flowText), "Whom it must run as; null for a visitor who is not signed in."),
  ),
});

export const policySchema = v.strictObject({
  $schema: v.optional(v.string()),
  version: v.literal(1),
  riskTierRules: v.optional(
    about(v.record(v.string(), globs), "Each tier's paths. A change is in every tier that it touches."),
    {},
  ),
  mergePolicy: v.optional(about(v.record(v.string(), tierRule), "What each tier asks of a change."), {}),
  browserEvidence: v.optional(
    about(v.record(v.string(), flowRule), "What each browser flow's evidence must state."),
    {},
  ),
  docsDriftRules: v.optional(about(v.array(docsRule), "Docs that must change with the code."), []),
  noCi: v.optional(about(
    v.pipe(
      v.string(),
      v.regex(/\S/, "must give the reason in words"),
      v.maxLength(500, "is longer than 500 characters"),
    ),
    "Why the project has no CI that oah can read. Each landing records this, and does not ask.",
  )),
});

export type Policy = v.InferOutput<typeof policySchema>;

/** What a policy asks of one change. */
export interface Demands {
  tiers: string[];
  requiredChecks: string[];
  reviewers: number;
  /** A tier names a number of reviewers. Otherwise a change made without oah needs no review by it. */
  asksForReview: boolean;
  browserFlows: string[];
  /** Docs that had to change with the code, and did not. */
  staleDocs: string[];
}

/** Null text gives a policy that asks for nothing. */
export function parsePolicy(text: string | null, name = POLICY_FILE): Policy {
  const source = { name, text: text ?? '{"version": 1}', invalid: "OAH_POLICY_INVALID" } as const;
  const policy = readJson(policySchema, source);
  const lists = [
    ...Object.values(policy.riskTierRules),
    ...policy.docsDriftRules.flatMap(({ when, require }) => [when, require]),
  ];
  if (lists.flat().length > MAX_GLOBS) refuse("OAH_POLICY_INVALID", `${name} has more than 10,000 globs.`);
  const tiers = Object.keys(policy.riskTierRules);
  const orphan = Object.keys(policy.mergePolicy).find((tier) => !Object.hasOwn(policy.riskTierRules, tier));
  if (orphan !== undefined) {
    const where = locateKey(source, ["mergePolicy", orphan]);
    const hint = suggestion(orphan, tiers);
    refuse(
      "OAH_POLICY_INVALID",
      `${where}: mergePolicy has the tier "${orphan}", which riskTierRules lacks.${hint}`,
    );
  }
  const flows = Object.values(policy.mergePolicy).flatMap(({ browserFlows }) => browserFlows);
  const isAsked = among(flows);
  const unasked = Object.keys(policy.browserEvidence).find((flow) => !isAsked(flow));
  if (unasked !== undefined) {
    const where = locateKey(source, ["browserEvidence", unasked]);
    refuse(
      "OAH_POLICY_INVALID",
      `${where}: browserEvidence has the flow "${unasked}", which no tier asks for.${
        suggestion(unasked, flows)
      }`,
    );
  }
  return policy;
}

/**
 * A glob that matches nothing would silently ask for nothing, so each is read in every way that people mean
 * it: with Windows' separators, from the top as in CODEOWNERS, as a folder, and with its parentheses as part
 * of a name such as `app/(auth)`.
 */
function readingsOf(written: string): string[] {
  const glob = written.trim().normalize("NFC").replace(/\\(?![()[\]{}])/g, "/").replace(/^(\.?\/)+|\/$/g, "");
  if (glob === "" || glob === ".") return ["**"];
  const asFolder = written.endsWith("/") || !/[*?]/.test(glob.slice(glob.lastIndexOf("/") + 1));
  return unique([glob, glob.replace(/(?<!\\)[()]/g, "\\$&")])
    .flatMap((each) => asFolder ? [each, `${each}/**`] : each);
}

export function matcherOf(written: string[]): (path: string) => boolean {
  // Any letter case, and a line break in a file's name is a character like another.
  const matches = picomatch(written.flatMap(readingsOf), { dot: true, flags: "is" });
  return (path) => matches(path.normalize("NFC"));
}

/** A change must meet every tier that any of its paths falls in, so the order of the tiers does not matter. */
export function demandsOf(policy: Policy, changed: string[]): Demands {
  const touches = (written: string[]) => changed.some(matcherOf(written));
  const tiers = Object.entries(policy.riskTierRules).filter(([, written]) => touches(written)).map(([tier]) =>
    tier
  );
  const applies = among(tiers);
  const rules = Object.entries(policy.mergePolicy).flatMap(([tier, rule]) => applies(tier) ? rule : []);
  return {
    tiers,
    requiredChecks: unique(rules.flatMap((rule) => rule.requiredChecks)),
    reviewers: Math.max(1, ...rules.map((rule) => rule.reviewers ?? 1)),
    asksForReview: rules.some((rule) => rule.reviewers !== undefined),
    browserFlows: unique(rules.flatMap((rule) => rule.browserFlows)),
    staleDocs: unique(
      policy.docsDriftRules.filter(({ when }) => touches(when)).flatMap((rule) =>
        rule.require.filter((doc) => !touches([doc]))
      ),
    ),
  };
}
