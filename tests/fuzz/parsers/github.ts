// What gh answers. A sample is the list of the answers that one decision is made from.
import assert from "node:assert/strict";
import { issue, whyIgnored } from "../../../src/factory/issues.ts";
import { mergeStateIn, missingApprovals, obstacleIn } from "../../../src/github/approvals.ts";
import { protection, rulesIn, unionOf, updateRule } from "../../../src/github/branch_rules.ts";
import { resultsIn } from "../../../src/github/ci.ts";
import { judgeCi } from "../../../src/github/ci_verdict.ts";
import { shaped } from "../../../src/github/client.ts";
import { failuresIn } from "../../../src/github/feedback/checks.ts";
import { weighReviews, weighThreads } from "../../../src/github/feedback/objections.ts";
import { nodesIn, valueOf } from "../../../src/github/feedback/reader.ts";
import { thread } from "../../../src/github/feedback/threads.ts";
import { trustIn } from "../../../src/github/feedback/trust.ts";
import { causeIn, complaintIn, isUsageError, limitIn, repliesIn } from "../../../src/github/gh_output.ts";
import { ownPull, pullsIn } from "../../../src/github/pulls.ts";
import { parseJson } from "../../../src/platform/schema.ts";
import { unique } from "../../../src/platform/text.ts";

const SHA = "a".repeat(40);
const paged = (body) => ({ kind: "pages", pages: [body] });
const single = (body) => ({ kind: "answer", body });
const listings = (bodies) => ({
  checks: paged(bodies[0]),
  statuses: paged(bodies[1]),
  workflows: paged(bodies[2]),
});
const readable = (read) => valueOf("It", read);

/** gh's answer is cut off at 8 MiB. */
const fromGh = (read, ...samples) => ({
  read: (text) =>
    read(...[parseJson({ name: "gh", text, invalid: "OAH_FEEDBACK_UNREADABLE" })].flat().slice(0, 4)),
  samples,
  max: 4 << 20,
});

const run = (name, conclusion) => ({ name, head_sha: SHA, status: "completed", conclusion });
const results = (conclusion) => [
  {
    total_count: 2,
    check_runs: [run("lint", conclusion), {
      ...run("test", "success"),
      id: 1,
      app: { id: 2, slug: "a" },
      check_suite: { id: 3 },
      output: { title: "b" },
    }],
  },
  {
    total_count: 2,
    statuses: [{ context: "c", state: conclusion }, {
      context: "d",
      state: "success",
      avatar_url: "https://a.invalid/in/4",
    }],
  },
  {
    total_count: 2,
    workflow_runs: [1, 2].map((id) => ({
      workflow_id: id,
      run_number: 5,
      event: "push",
      check_suite_id: 3,
      ...run("CI", conclusion),
    })),
  },
];

const RULES = [
  { type: "required_linear_history" },
  {
    type: "required_status_checks",
    parameters: { required_status_checks: [{ context: "a", integration_id: 1 }, { context: "b" }] },
  },
  {
    type: "pull_request",
    parameters: { required_approving_review_count: 1, allowed_merge_methods: ["squash"] },
  },
];
const REQUIRED = {
  contexts: ["a", "b"],
  checks: [{ context: "a", app_id: -1 }, { context: "c", app_id: 2 }],
};
const UPDATE_RULE = {
  ...{ requiredApprovingReviewCount: 1, requiresCodeOwnerReviews: false, viewerCanPush: true },
  ...{ requiresConversationResolution: true, requiresLinearHistory: false },
};
const PULL = {
  ...{
    number: 1,
    url: "https://a.invalid/1",
    state: "OPEN",
    isDraft: false,
    isCrossRepository: false,
    body: "a",
  },
  ...{
    baseRefName: "main",
    headRefOid: SHA,
    mergeCommit: { oid: SHA },
    commits: { nodes: [{ commit: { oid: SHA } }] },
  },
};
const TASK = { pushed: SHA, finishedAt: null, reviews: { rounds: [] }, target: { branch: "main" } };

const ofRepository = (repository) => ({ data: { repository } });
const listOf = (...nodes) => ofRepository({ pullRequest: { list: { nodes } } });
const connection = (...nodes) => ({
  data: { totalCount: nodes.length, pageInfo: { hasNextPage: false }, nodes },
});
const ADA = { __typename: "User", login: "ada" };
const SAID = {
  id: "1",
  body: "a <!-- b -->\n```c```",
  author: ADA,
  editor: { __typename: "Bot", login: "bot" },
  lastEditedAt: "2030",
};
/** Everyone's access is known, so GitHub is not asked. */
const TRUST = trustIn(["bot"], { has: () => true, get: (login) => login === "ada" });

export const FROM_GITHUB = {
  "what gh prints": {
    read(text) {
      const last = repliesIn(text).at(-1);
      const limit = limitIn(last, 0);
      assert.ok(limit === null || limit.waitMs > 0);
      return [complaintIn(last), causeIn(text), isUsageError(text)];
    },
    samples: [
      'HTTP/1.1 200 OK\nLink: <a>\r\n\r\n[1]\nHTTP/2.0 403 Forbidden\nRetry-After: 3\r\n\r\n{"message":"a"}',
      'HTTP/2.0 200 OK\nX-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: 9\r\nDate: a\r\n\r\n{"errors":[{"message":"rate limit"}]}',
      "unknown flag: --a\n\nUsage: b\ngh: c (HTTP 404)\n",
    ],
    max: 4 << 20,
  },
  "gh's CI results": fromGh(
    (...bodies) => {
      const demands = { required: ["test"], enforced: [{ name: "test", app: 2 }] };
      const found = resultsIn(listings(bodies), SHA);
      if (!Array.isArray(found) || judgeCi(found, demands).state !== "passed") return;
      assert.ok(
        bodies[0].check_runs.some(({ name, conclusion }) =>
          name === "test" && /^(success|neutral)$/.test(conclusion)
        ),
      );
      assert.ok(bodies[1].statuses.every(({ state }) => state === "success"));
    },
    results("success"),
    results("failure"),
    results("cancelled"),
  ),
  "gh's failed checks": fromGh((...bodies) => {
    const found = resultsIn(listings(bodies), SHA);
    return failuresIn(
      listings(bodies),
      SHA,
      Array.isArray(found) ? unique(found.map(({ name }) => name)) : [],
    );
  }, results("failure")),
  "gh's branch rules": fromGh(
    (rules, branch) => readable(rulesIn(paged(rules), single(branch))),
    [RULES, { protected: true, protection: { enabled: true, required_status_checks: REQUIRED } }],
  ),
  "gh's branch protection": fromGh(
    (rest, graph) =>
      unionOf(readable(shaped(protection, single(rest))), readable(shaped(updateRule, single(graph)))),
    [
      {
        url: "a",
        required_pull_request_reviews: { required_approving_review_count: 2 },
        required_linear_history: { enabled: true },
      },
      ofRepository({ ref: { refUpdateRule: UPDATE_RULE } }),
    ],
  ),
  "gh's pull requests": fromGh(
    (page) => ownPull(TASK, readable(pullsIn(paged(page)))),
    [ofRepository({ pullRequests: { nodes: [PULL, PULL] } })],
  ),
  "gh's merge state": fromGh((state, ...lists) => {
    const rules = unionOf({ approvals: 1, threads: true, codeOwners: true });
    const now = readable(mergeStateIn(rules, [single(state), ...[0, 1, 2].map((at) => paged(lists[at]))]));
    assert.ok(missingApprovals(rules, now).length > 0 || (now.approvers.length > 0 && now.openThreads === 0));
    assert.ok(obstacleIn(now) === null || typeof obstacleIn(now) === "string");
  }, [
    ofRepository({
      ...{ merge: true, squash: true, rebase: false },
      pullRequest: {
        reviewDecision: "APPROVED",
        mergeStateStatus: "CLEAN",
        isMergeQueueEnabled: false,
        isInMergeQueue: false,
      },
    }),
    listOf({ state: "APPROVED", author: { login: "ada" } }, { state: "DISMISSED", author: null }),
    listOf({ isResolved: true }, { isResolved: true }),
    listOf({ asCodeOwner: true, requestedReviewer: { combinedSlug: "a/b" } }),
  ]),
  "gh's review threads": fromGh(async (page) => {
    const threads = nodesIn(paged(page), "It", { path: [], node: thread })
      .map((each) => ({ ...each, comments: each.comments.nodes }));
    const weighed = [
      await weighThreads(threads, TRUST),
      await weighReviews(threads.flatMap(({ comments }) => comments), TRUST),
    ];
    for (const { title, detail, path } of weighed.flatMap(({ objections }) => objections)) {
      assert.doesNotMatch(title + detail + path, /[^\P{Cc}\t\n]/u);
    }
  }, [
    connection({
      id: "t",
      isResolved: false,
      isOutdated: false,
      path: "a",
      line: 1,
      comments: { totalCount: 2, nodes: [SAID, SAID] },
    }),
  ]),
  "gh's issues": fromGh(
    (page) =>
      Promise.all(
        nodesIn(paged(page), "It", { path: [], node: issue }).map((each) =>
          whyIgnored(null, TRUST, each, "oah")
        ),
      ),
    [connection({
      ...SAID,
      number: 1,
      title: "a",
      state: "OPEN",
      labels: { nodes: [{ name: "b" }, { name: "oah" }] },
      timelineItems: { nodes: [{ actor: ADA }] },
    })],
  ),
};
