// What GitHub asks of a branch: the union of its rulesets and its branch protection.
import * as v from "valibot";
import type { Session } from "../platform/repository.ts";
import {
  type GitHubAnswer,
  type GitHubRepository,
  graphql,
  type PagedAnswer,
  type Read,
  readPages,
  repositoryVariables,
  request,
  shaped,
} from "./client.ts";

/** In the order of preference: only a merge commit puts the reviewed commit itself on the target. */
export const MERGE_METHODS = ["merge", "squash", "rebase"] as const;
export type MergeMethod = typeof MERGE_METHODS[number];

export interface RequiredCheck {
  name: string;
  /** The GitHub App that must report it, or null for any. */
  app: number | null;
}

export interface BranchRules {
  checks: RequiredCheck[];
  /** An administrator's push would get past this rule unasked, so oah must know of it beforehand. */
  pullOnly: boolean;
  queue: boolean;
  approvals: number;
  codeOwners: boolean;
  lastPush: boolean;
  threads: boolean;
  methods: MergeMethod[];
}

export const unionOf = (...parts: Partial<BranchRules>[]): BranchRules => unionOfAll(parts);

function unionOfAll(parts: Partial<BranchRules>[]): BranchRules {
  const any = (key: keyof BranchRules) => parts.some((part) => part[key] === true);
  const checks = parts.flatMap(({ checks }) => checks ?? []);
  return {
    checks: [...new Map(checks.map((check) => [JSON.stringify(check), check])).values()],
    pullOnly: any("pullOnly"),
    queue: any("queue"),
    threads: any("threads"),
    codeOwners: any("codeOwners"),
    lastPush: any("lastPush"),
    approvals: parts.reduce((most, { approvals }) => Math.max(most, approvals ?? 0), 0),
    methods: MERGE_METHODS.filter((method) =>
      parts.every(({ methods }) => methods?.includes(method) ?? true)
    ),
  };
}

const LINEAR: Partial<BranchRules> = { methods: ["squash", "rebase"] };
const flag = v.nullish(v.boolean(), false);
const amount = v.nullish(v.number(), 0);
/** GitHub writes "any app" as null or as -1. */
const app = v.pipe(v.nullish(v.number(), -1), v.transform((id) => id > 0 ? id : null));
const becomes = <T>(convert: (value: T) => Partial<BranchRules>) => v.transform(convert);

const rule = v.union([
  v.pipe(
    v.object({
      type: v.literal("required_status_checks"),
      parameters: v.object({
        required_status_checks: v.array(v.object({ context: v.string(), integration_id: app })),
      }),
    }),
    becomes(({ parameters }) => ({
      checks: parameters.required_status_checks.map((each) => ({
        name: each.context,
        app: each.integration_id,
      })),
    })),
  ),
  v.pipe(
    v.object({
      type: v.literal("pull_request"),
      parameters: v.optional(
        v.object({
          required_approving_review_count: amount,
          require_code_owner_review: flag,
          require_last_push_approval: flag,
          required_review_thread_resolution: flag,
          allowed_merge_methods: v.optional(v.array(v.string())),
        }),
        {},
      ),
    }),
    becomes(({ parameters: given }) => ({
      pullOnly: true,
      approvals: given.required_approving_review_count,
      codeOwners: given.require_code_owner_review,
      lastPush: given.require_last_push_approval,
      threads: given.required_review_thread_resolution,
      methods: MERGE_METHODS.filter((method) => given.allowed_merge_methods?.includes(method) ?? true),
    })),
  ),
  v.pipe(
    v.object({ type: v.pipe(v.string(), v.notValues(["required_status_checks", "pull_request"])) }),
    becomes(({ type }) =>
      type === "required_linear_history" ? LINEAR : {
        queue: type === "merge_queue",
        // GitHub judges these on a pull request alone.
        pullOnly: ["merge_queue", "workflows", "code_scanning"].includes(type),
      }
    ),
  ),
]);

const branch = v.object({
  protected: v.boolean(),
  protection: v.optional(v.object({
    enabled: v.optional(v.boolean()),
    required_status_checks: v.nullish(v.object({
      contexts: v.optional(v.array(v.string()), []),
      checks: v.optional(v.array(v.object({ context: v.string(), app_id: app })), []),
    })),
  })),
});

const setting = v.nullish(v.object({ enabled: flag }), {});
export const protection = v.pipe(
  v.object({
    url: v.string(),
    required_pull_request_reviews: v.nullish(v.object({
      required_approving_review_count: amount,
      require_code_owner_reviews: flag,
      require_last_push_approval: flag,
    })),
    required_conversation_resolution: setting,
    required_linear_history: setting,
  }),
  becomes(({ required_pull_request_reviews: reviews, ...rest }) => ({
    ...rest.required_linear_history.enabled ? LINEAR : {},
    pullOnly: Boolean(reviews),
    approvals: reviews?.required_approving_review_count,
    codeOwners: reviews?.require_code_owner_reviews,
    lastPush: reviews?.require_last_push_approval,
    threads: rest.required_conversation_resolution.enabled,
  })),
);

const UPDATE_RULE = `query UpdateRule($owner: String!, $name: String!, $ref: String!) {
  repository(owner: $owner, name: $name) {
    ref(qualifiedName: $ref) {
      refUpdateRule {
        requiredApprovingReviewCount requiresCodeOwnerReviews requiresConversationResolution
        requiresLinearHistory viewerCanPush
      }
    }
  }
}`;

const refUpdateRule = v.object({
  requiredApprovingReviewCount: amount,
  requiresCodeOwnerReviews: v.boolean(),
  requiresConversationResolution: v.boolean(),
  requiresLinearHistory: v.boolean(),
  viewerCanPush: v.boolean(),
});
export const updateRule = v.pipe(
  v.object({ data: v.object({ repository: v.object({ ref: v.object({ refUpdateRule }) }) }) }),
  becomes(({ data: { repository: { ref: { refUpdateRule: given } } } }) => ({
    ...given.requiresLinearHistory ? LINEAR : {},
    pullOnly: given.requiredApprovingReviewCount > 0 || given.requiresCodeOwnerReviews ||
      !given.viewerCanPush,
    approvals: given.requiredApprovingReviewCount,
    codeOwners: given.requiresCodeOwnerReviews,
    threads: given.requiresConversationResolution,
  })),
);

/**
 * REST shows a branch's protection to administrators alone, and GraphQL to those whom it binds. Where neither
 * does, a pull request is the way on which GitHub itself says what is missing.
 */
async function readProtection(
  session: Session,
  repository: GitHubRepository,
  name: string,
): Promise<Partial<BranchRules>> {
  const path = `branches/${encodeURIComponent(name)}/protection`;
  const full = shaped(protection, await request(session, repository, "GET", path));
  if (full.kind === "read") return full.value;
  const variables = { ...repositoryVariables(repository), ref: `refs/heads/${name}` };
  const seen = shaped(updateRule, await graphql(session, repository, UPDATE_RULE, variables));
  return seen.kind === "read" ? seen.value : { pullOnly: true };
}

/** What the rulesets and the branch's summary say. Where it `isProtected`, there is more to ask for. */
export function rulesIn(
  listing: PagedAnswer,
  answer: GitHubAnswer,
): Read<{ rules: BranchRules; isProtected: boolean }> {
  const [rulesets, summary] = [shaped(v.array(v.array(rule)), listing), shaped(branch, answer)];
  // A private repository on the free plan can have no rules. Any other refusal may hide some.
  const isFree = rulesets.kind === "error" && rulesets.status === 403 &&
    rulesets.why.startsWith("Upgrade to GitHub Pro");
  if (rulesets.kind !== "read" && !isFree) return rulesets;
  if (summary.kind !== "read") return summary;
  const { contexts = [], checks = [] } = summary.value.protection?.required_status_checks ?? {};
  const named = checks.map(({ context, app_id }) => ({ name: context, app: app_id }));
  const unnamed = [...new Set(contexts).difference(new Set(named.map(({ name }) => name)))];
  // `protected` is also true under a ruleset.
  const isProtected = summary.value.protected && summary.value.protection?.enabled !== false;
  const rules: Partial<BranchRules>[] = rulesets.kind === "read" ? rulesets.value.flat() : [];
  rules.push({ checks: [...named, ...unnamed.map((name) => ({ name, app: null }))] });
  return { kind: "read", value: { rules: unionOfAll(rules), isProtected } };
}

export async function readBranchRules(
  session: Session,
  repository: GitHubRepository,
  name: string,
): Promise<Read<BranchRules>> {
  const encoded = encodeURIComponent(name);
  const read = rulesIn(
    ...await Promise.all([
      readPages(session, repository, `rules/branches/${encoded}?per_page=100`),
      request(session, repository, "GET", `branches/${encoded}`),
    ]),
  );
  if (read.kind !== "read") return read;
  const { rules, isProtected } = read.value;
  return {
    kind: "read",
    value: unionOf(rules, isProtected ? await readProtection(session, repository, name) : {}),
  };
}
