// The stand-in's pull requests. Their commits are those of the world's bare remote.
import { failure, HOST, OWNER, paged, REPOSITORY, VIEWER } from "./github_api.ts";

const MAX_BODY = 65_536;
const MAX_TITLE = 256;

const invalid = (message) => failure(422, "Validation Failed", { errors: [{ code: "custom", message }] });

/** The server gains `pulls`, `pull(number)`, `openPull(fields)` and `nextNumber()`, which issues share. */
export function servePulls(github, world) {
  const tipOf = (branch) =>
    world.sh(`git rev-parse -q --verify 'refs/heads/${branch}' || true`, world.remote);
  let numbers = 0;
  github.nextNumber = () => ++numbers;
  github.pulls = [];

  /** An open pull request follows its branch, and GitHub keeps its head under a ref of its own. */
  function refresh(pull) {
    if (pull.state !== "open") return pull;
    const sha = tipOf(pull.head.ref);
    if (!sha) return Object.assign(pull, { state: "closed" });
    if (sha === pull.head.sha) return pull;
    const listed =
      `git update-ref refs/pull/${pull.number}/head ${sha} && git rev-list ${pull.base.ref}..${sha}`;
    pull.commitIds = world.sh(listed, world.remote).split("\n").filter(Boolean);
    pull.head.sha = sha;
    return pull;
  }

  github.openPull = ({ head, base = "main", title = "By hand", body = null, draft = false }) => {
    const number = github.nextNumber();
    const repo = { full_name: REPOSITORY };
    github.pulls.push({
      ...{ number, node_id: `PR_${number}`, html_url: `https://${HOST}/${REPOSITORY}/pull/${number}` },
      ...{ state: "open", title, body, draft, user: { login: VIEWER, type: "User" } },
      ...{ head: { ref: head, sha: null, repo }, base: { ref: base, repo } },
      ...{ merged_at: null, merge_commit_sha: null },
    });
    return refresh(github.pulls.at(-1));
  };

  const tooLong = ({ title, body }) =>
    [...body ?? ""].length > MAX_BODY
      ? invalid(`body is too long (maximum is ${MAX_BODY} characters)`)
      : [...title ?? ""].length > MAX_TITLE &&
        invalid(`title is too long (maximum is ${MAX_TITLE} characters)`);
  github.pull = (number) => github.pulls.map(refresh).find((pull) => pull.number === Number(number));
  const withPull = (answer) => (call, number) => {
    const pull = github.pull(number);
    return pull ? answer(pull, call) : failure(404, "Not Found");
  };

  github.graphql(/^query BranchPulls/, ({ branch }, page) => {
    const nodes = github.pulls.map(refresh).filter(({ head }) => head.ref === branch).reverse().map((
      pull,
    ) => ({
      ...{ number: pull.number, url: pull.html_url, body: pull.body ?? "", isDraft: pull.draft },
      state: pull.merged_at ? "MERGED" : pull.state.toUpperCase(),
      ...{ baseRefName: pull.base.ref, headRefOid: pull.head.sha },
      isCrossRepository: pull.head.repo.full_name !== REPOSITORY,
      mergeCommit: pull.merge_commit_sha && { oid: pull.merge_commit_sha },
      commits: { nodes: pull.commitIds.map((oid) => ({ commit: { oid } })) },
    }));
    return { repository: { pullRequests: page(nodes) } };
  });

  github.route("GET", /^pulls$/, (call) => {
    const { state = "open", head, base } = call.query;
    const matches = (pull) =>
      [pull.state, "all"].includes(state) && (!base || base === pull.base.ref) &&
      // GitHub ignores a `head` that names no owner.
      (!head?.includes(":") || head === `${OWNER}:${pull.head.ref}`);
    return paged(call, github.pulls.map(refresh).filter(matches).reverse());
  });
  github.route("POST", /^pulls$/, ({ body }) => {
    const head = body.head.replace(`${OWNER}:`, "");
    if (!tipOf(head) || !tipOf(body.base)) return invalid("head or base is invalid");
    const isSame = (pull) => pull.state === "open" && pull.head.ref === head && pull.base.ref === body.base;
    if (github.pulls.map(refresh).some(isSame)) {
      return invalid(`A pull request already exists for ${OWNER}:${head}.`);
    }
    return tooLong(body) || Response.json(github.openPull({ ...body, head }), { status: 201 });
  });
  github.route("GET", /^pulls\/(\d+)$/, withPull((pull) => pull));
  github.route(
    "GET",
    /^pulls\/(\d+)\/files$/,
    withPull(({ base, head }, call) => {
      const paths = world.sh(`git diff --name-only ${base.ref}...${head.sha}`, world.remote).split("\n");
      return paged(call, paths.map((filename) => ({ filename })));
    }),
  );
  github.route(
    "PATCH",
    /^pulls\/(\d+)$/,
    withPull((pull, { body }) => tooLong(body) || Object.assign(pull, body)),
  );
}
