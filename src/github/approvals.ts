// Whether GitHub will merge a pull request, and what it still waits for.
import * as v from "valibot";
import { sleep } from "../platform/context.ts";
import type { Session } from "../platform/repository.ts";
import { capped, count } from "../platform/text.ts";
import { type BranchRules, MERGE_METHODS, type MergeMethod } from "./branch_rules.ts";
import {
  type GitHubAnswer,
  type GitHubRepository,
  graphql,
  graphqlPages,
  type PagedAnswer,
  type Read,
  repositoryVariables,
  shaped,
} from "./client.ts";

/** GitHub works out whether a pull request can be merged only once it is asked. */
const UNKNOWN_PAUSES_MS = [500, 1500, 3000];

const about = (name: string, repository: string, pull: string, paged = "") =>
  `query ${name}($owner: String!, $name: String!, $number: Int!${paged}) {
    repository(owner: $owner, name: $name) { ${repository} pullRequest(number: $number) { ${pull} } }
  }`;
const listing = (name: string, field: string, node: string, filter = "") =>
  about(
    name,
    "",
    `list: ${field}(first: 100, after: $endCursor${filter}) { pageInfo { hasNextPage endCursor } nodes { ${node} } }`,
    ", $endCursor: String",
  );

const STATE = about(
  "MergeState",
  "merge: mergeCommitAllowed squash: squashMergeAllowed rebase: rebaseMergeAllowed",
  "reviewDecision mergeStateStatus isMergeQueueEnabled isInMergeQueue",
);
const OPINIONS = listing(
  "Opinions",
  "latestOpinionatedReviews",
  "state author { login }",
  ", writersOnly: true",
);
const THREADS = listing("ThreadStates", "reviewThreads", "isResolved");
const OWNERS = listing(
  "Owners",
  "reviewRequests",
  "asCodeOwner requestedReviewer { ... on User { login } ... on Team { combinedSlug } }",
);

const state = v.object({
  data: v.object({
    repository: v.object({
      merge: v.boolean(),
      squash: v.boolean(),
      rebase: v.boolean(),
      pullRequest: v.object({
        reviewDecision: v.nullable(v.string()),
        mergeStateStatus: v.string(),
        isMergeQueueEnabled: v.boolean(),
        isInMergeQueue: v.boolean(),
      }),
    }),
  }),
});
const opinion = v.object({ state: v.string(), author: v.nullable(v.object({ login: v.string() })) });
const owner = v.object({
  asCodeOwner: v.boolean(),
  requestedReviewer: v.nullable(
    v.object({ login: v.optional(v.string()), combinedSlug: v.optional(v.string()) }),
  ),
});

interface MergeState {
  /** GitHub's `mergeStateStatus`. */
  status: string;
  decision: string | null;
  queue: "none" | "required" | "entered";
  methods: MergeMethod[];
  approvers: string[];
  objectors: string[];
  /** Code owners who were asked, and have not answered. */
  owners: string[];
  openThreads: number;
}

export async function readMergeState(
  session: Session,
  repository: GitHubRepository,
  number: number,
  rules: BranchRules,
): Promise<Read<MergeState>> {
  const variables = { ...repositoryVariables(repository), number };
  const list = (query: string) => graphqlPages(session, repository, query, variables);
  async function settled(pauses: number[]): Promise<GitHubAnswer> {
    const answer = await graphql(session, repository, STATE, variables);
    const read = shaped(state, answer);
    const isUnknown = read.kind === "read" &&
      read.value.data.repository.pullRequest.mergeStateStatus === "UNKNOWN";
    if (!isUnknown || pauses.length === 0) return answer;
    await sleep(pauses[0]!, session.signal);
    return await settled(pauses.slice(1));
  }
  return mergeStateIn(
    rules,
    await Promise.all([
      settled(UNKNOWN_PAUSES_MS),
      list(OPINIONS),
      rules.threads ? list(THREADS) : null,
      rules.codeOwners ? list(OWNERS) : null,
    ]),
  );
}

function listIn<S extends v.GenericSchema>(answer: PagedAnswer, node: S): Read<v.InferOutput<S>[]> {
  const pullRequest = v.object({ list: v.object({ nodes: v.array(node) }) });
  const read = shaped(
    v.array(v.object({ data: v.object({ repository: v.object({ pullRequest }) }) })),
    answer,
  );
  if (read.kind !== "read") return read;
  return { kind: "read", value: read.value.flatMap(({ data }) => data.repository.pullRequest.list.nodes) };
}

export function mergeStateIn(
  rules: BranchRules,
  answers: [
    state: GitHubAnswer,
    opinions: PagedAnswer,
    threads: PagedAnswer | null,
    owners: PagedAnswer | null,
  ],
): Read<MergeState> {
  const read = shaped(state, answers[0]);
  const opinions = listIn(answers[1], opinion);
  const threads = answers[2] && listIn(answers[2], v.object({ isResolved: v.boolean() }));
  const requests = answers[3] && listIn(answers[3], owner);
  if (read.kind !== "read") return read;
  if (opinions.kind !== "read") return opinions;
  if (threads && threads.kind !== "read") return threads;
  const { pullRequest: pull, ...allowed } = read.value.data.repository;
  const who = (said: string) =>
    opinions.value.filter(({ state }) => state === said).map(({ author }) =>
      author?.login ?? "a deleted account"
    );
  // Only their names are at stake, and a token may not be allowed to read teams.
  const asked = requests?.kind === "read" ? requests.value.filter(({ asCodeOwner }) => asCodeOwner) : [];
  const value: MergeState = {
    status: pull.mergeStateStatus,
    decision: pull.reviewDecision,
    approvers: who("APPROVED"),
    objectors: who("CHANGES_REQUESTED"),
    queue: pull.isInMergeQueue ? "entered" : pull.isMergeQueueEnabled || rules.queue ? "required" : "none",
    methods: MERGE_METHODS.filter((method) => allowed[method] && rules.methods.includes(method)),
    owners: asked.flatMap(({ requestedReviewer: who }) => who?.login ?? who?.combinedSlug ?? []),
    openThreads: threads?.value.filter(({ isResolved }) => !isResolved).length ?? 0,
  };
  return { kind: "read", value };
}

const named = (people: string[]): string => capped(people, 5).join(", ");

/** What people have yet to do, in words. It is counted here too, since GitHub lets an administrator merge without. */
export function missingApprovals(rules: BranchRules, now: MergeState): string[] {
  const { approvers, objectors, owners, openThreads, decision } = now;
  const short = rules.approvals - approvers.length;
  const awaitsReview = decision !== null && decision !== "APPROVED" && decision !== "CHANGES_REQUESTED";
  const missing = [
    ...objectors.length > 0 || decision === "CHANGES_REQUESTED"
      ? [`changes were requested${objectors.length > 0 ? ` by ${named(objectors)}` : ""}`]
      : [],
    ...short > 0
      ? [
        `it has ${approvers.length} of ${count(rules.approvals, "approval")}${
          approvers.length > 0 ? ` (${named(approvers)})` : ""
        }`,
      ]
      : [],
    // One owner's approval is enough, while the requests to the others stay.
    ...owners.length > 0 && decision !== "APPROVED" && (decision !== null || now.status === "BLOCKED")
      ? [`a code owner must approve (${named(owners)})`]
      : [],
  ];
  if (awaitsReview && missing.length === 0) {
    const whose = [
      ...rules.codeOwners ? ["a code owner's approval"] : [],
      ...rules.lastPush ? ["an approval of the last push by someone else"] : [],
    ];
    missing.push(`it needs ${whose.join(" or ") || "an approving review"}`);
  }
  return openThreads > 0 ? [...missing, `it has ${count(openThreads, "unresolved thread")}`] : missing;
}

const OBSTACLES: Record<string, string> = {
  BEHIND: "its branch is behind the base",
  BLOCKED: "a rule of the branch blocks it",
  DIRTY: "it has conflicts",
  UNKNOWN: "it has not worked out yet whether it can",
};

/** Null only for a status that is known to allow the merge. Checks that did not pass are the CI line's matter. */
export function obstacleIn({ status }: MergeState): string | null {
  if (["CLEAN", "HAS_HOOKS", "UNSTABLE"].includes(status)) return null;
  return Object.hasOwn(OBSTACLES, status) ? OBSTACLES[status]! : `its state is ${status}`;
}
