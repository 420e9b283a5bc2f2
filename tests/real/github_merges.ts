// The stand-in's branch rules, reviews and merges.
import { join } from "node:path";
import { put } from "../support/world.ts";
import { failure, paged } from "./github_api.ts";

const REFUSES_PUSHES = `#!/bin/sh
grep -q ' refs/heads/main$' || exit 0
echo 'error: GH006: Protected branch update failed for refs/heads/main.' >&2
echo '- Changes must be made through a pull request.' >&2
exit 1
`;

export const pullRule = (parameters = {}) => ({
  type: "pull_request",
  parameters: {
    ...{ required_approving_review_count: 0, require_code_owner_review: false },
    ...{ require_last_push_approval: false, required_review_thread_resolution: false },
    ...parameters,
  },
});
export const checksRule = (...checks) => ({
  type: "required_status_checks",
  parameters: { required_status_checks: checks.map((check) => check.context ? check : { context: check }) },
});

/**
 * The server gains `settings`, `refusePushes()` and `merge(number, method)`, which is the button in the browser.
 * A pull request takes `reviews`, `owners`, `threadStates`, `decision`, `mergeState` and `queued`. The stand-in
 * merges whatever they say, as GitHub does for an administrator, so it is oah that must hold back.
 */
export function serveMerges(github, world) {
  const git = (words) => world.sh(`git ${words}`, world.remote);
  const settings = github.settings = {
    rules: [],
    /** In the form of `branches/B/protection`. */
    protection: null,
    isAdmin: true,
    isFree: false,
    methods: ["merge", "squash", "rebase"],
  };
  github.refusePushes = () => put(join(world.remote, "hooks/pre-receive"), REFUSES_PUSHES, 0o755);

  github.merge = (number, method = "merge") => {
    const pull = github.pull(number);
    const [base, head] = [git(`rev-parse ${pull.base.ref}`), pull.head.sha];
    const commit = (tree, ...parents) =>
      git(`commit-tree ${tree} -p ${parents.join(" -p ")} -m 'Pull request ${number}'`);
    const made = method === "rebase"
      // Right only on an unmoved base, which is all that the tests rebase onto.
      ? pull.commitIds.toReversed().reduce((parent, each) => commit(`${each}^{tree}`, parent), base)
      : commit(git(`merge-tree --write-tree ${base} ${head}`), base, ...method === "merge" ? [head] : []);
    git(`update-ref refs/heads/${pull.base.ref} ${made} && git branch -qD ${pull.head.ref}`);
    Object.assign(pull, { state: "closed", merged_at: new Date().toISOString(), merge_commit_sha: made });
    return made;
  };

  const upgrade = () =>
    failure(403, "Upgrade to GitHub Pro or make this repository public to enable this feature.");
  github.route(
    "GET",
    /^rules\/branches\/main$/,
    (call) => settings.isFree ? upgrade() : paged(call, settings.rules),
  );
  github.route("GET", /^branches\/main$/, () => ({
    name: "main",
    protected: settings.protection !== null || settings.rules.length > 0,
    protection: {
      enabled: settings.protection !== null,
      required_status_checks: settings.protection?.required_status_checks ?? { contexts: [], checks: [] },
    },
  }));
  github.route("GET", /^branches\/main\/protection$/, ({ url }) => {
    if (!settings.isAdmin) return failure(404, "Not Found");
    return settings.protection ? { url, ...settings.protection } : failure(404, "Branch not protected");
  });
  github.graphql(/^query UpdateRule/, () => {
    const { protection, isAdmin } = settings;
    const reviews = protection?.required_pull_request_reviews;
    const refUpdateRule = !protection || isAdmin ? null : {
      requiredApprovingReviewCount: reviews?.required_approving_review_count ?? 0,
      requiresCodeOwnerReviews: reviews?.require_code_owner_reviews ?? false,
      requiresConversationResolution: protection.required_conversation_resolution?.enabled ?? false,
      requiresLinearHistory: protection.required_linear_history?.enabled ?? false,
      viewerCanPush: true,
    };
    return { repository: { ref: { refUpdateRule } } };
  });

  github.graphql(/^query MergeState/, ({ number }) => {
    const { decision = null, mergeState = "CLEAN", queued = false } = github.pull(number);
    const [merge, squash, rebase] = ["merge", "squash", "rebase"].map((each) =>
      settings.methods.includes(each)
    );
    const pullRequest = {
      ...{ reviewDecision: decision, mergeStateStatus: mergeState, isInMergeQueue: queued },
      isMergeQueueEnabled: settings.rules.some(({ type }) => type === "merge_queue"),
    };
    return { repository: { merge, squash, rebase, pullRequest } };
  });
  const listing = (name, nodesOf) =>
    github.graphql(new RegExp(`^query ${name}`), ({ number }, page) => (
      { repository: { pullRequest: { list: page(nodesOf(github.pull(number))) } } }
    ));
  listing(
    "Opinions",
    ({ reviews = {} }) => Object.entries(reviews).map(([login, state]) => ({ state, author: { login } })),
  );
  listing("ThreadStates", ({ threadStates = [] }) => threadStates.map((isResolved) => ({ isResolved })));
  listing(
    "Owners",
    ({ owners = [] }) =>
      owners.map((combinedSlug) => ({ asCodeOwner: true, requestedReviewer: { combinedSlug } })),
  );

  github.route("PUT", /^pulls\/(\d+)\/merge$/, ({ body: { sha, merge_method: method } }, number) => {
    const pull = github.pull(number);
    if (pull.state !== "open") return failure(405, "Pull Request is not mergeable");
    if (sha && sha !== pull.head.sha) {
      return failure(409, "Head branch was modified. Review and try the merge again.");
    }
    const isAllowed = settings.methods.includes(method) &&
      settings.rules.every(({ parameters }) => parameters?.allowed_merge_methods?.includes(method) ?? true);
    if (!isAllowed) return failure(405, `The method ${method} is not allowed on this repository.`);
    return { merged: true, sha: github.merge(number, method), message: "Pull Request successfully merged" };
  });
}
