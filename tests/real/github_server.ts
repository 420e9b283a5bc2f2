// A stand-in for GitHub's API, for the real gh to talk to. This file serves CI results; others add routes to it.
import { join } from "node:path";
import { closeWith } from "./engine_world.ts";
import { connection, failure, HOST, paged, REPOSITORY } from "./github_api.ts";
import { serveMerges } from "./github_merges.ts";
import { servePulls } from "./github_pulls.ts";
import { findGh } from "./tools.ts";

const TOKEN = "dummy";
export const ACTIONS_APP = 15368;

const progress = (state) =>
  ["queued", "in_progress"].includes(state)
    ? { status: state, conclusion: null }
    : { status: "completed", conclusion: state };

// Results, for `report`. A state is a conclusion, `queued` or `in_progress`.

export const checkRun = (name, state, suite = 1, app = ACTIONS_APP) => (
  { listing: "check_runs", name, ...progress(state), check_suite: { id: suite }, app: { id: app } }
);
export const commitStatus = (context, state) => ({ listing: "statuses", context, state });
export const workflowRun = (name, state, { run = 1, suite = run, event = "push", workflow = 1 } = {}) => ({
  ...{ listing: "workflow_runs", name, ...progress(state) },
  ...{ id: suite, workflow_id: workflow, event, run_number: run, check_suite_id: suite },
});

export class GitHubServer {
  /** `{ listing, commit, page }` for each request for CI results. */
  requests = [];
  /** Gets each of those before it is answered. An HTTP status that it returns is the answer. */
  onRequest = () => {};
  /** `{ method, path, query, body }` for every request. The repository's own path is left out of `path`. */
  calls = [];
  /** Gets each of those first. A Response that it returns is the answer. */
  onCall = () => {};
  /** The tokens that it knows. A call has the one that it came with as `token`. */
  tokens = [TOKEN];
  #routes = [];
  #operations = [];
  #results = new Map();
  #hasCommit;
  #server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => this.#handle(request));
  url = `http://127.0.0.1:${this.#server.addr.port}`;

  constructor(hasCommit) {
    this.#hasCommit = hasCommit;
    this.route("GET", /^commits\/(\w+)\/check-runs$/, (call, sha) => this.#list(call, "check_runs", sha));
    this.route("GET", /^commits\/(\w+)\/status$/, (call, sha) => this.#list(call, "statuses", sha));
    this.route("GET", /^actions\/runs$/, (call) => this.#list(call, "workflow_runs", call.query.head_sha));
  }

  /** Adds a REST route, which outranks earlier ones. `answer(call, ...groups)` gives a Response, or JSON. */
  route(method, pattern, answer) {
    this.#routes.unshift({ method, pattern, answer });
  }

  /** Answers the GraphQL queries that match. `answer(variables, page)` gives a Response, or the `data`. */
  graphql(pattern, answer) {
    this.#operations.unshift({ pattern, answer });
  }

  /** Replaces the results of a commit. */
  report(commit, ...results) {
    this.#results.set(commit, results);
  }

  async #handle(request) {
    const url = new URL(request.url);
    const authorization = request.headers.get("authorization");
    // The repository is private, so for a stranger it does not exist.
    if (authorization === null) return failure(404, "Not Found");
    const token = authorization.replace("token ", "");
    if (!this.tokens.includes(token)) return failure(401, "Bad credentials");
    const text = await request.text();
    const call = {
      ...{ method: request.method, url, token, query: Object.fromEntries(url.searchParams) },
      path: url.pathname.replace(new RegExp(`^/repos/${REPOSITORY}(/|$)`), ""),
      body: text ? JSON.parse(text) : null,
    };
    this.calls.push(call);
    const answer = await this.onCall(call) || await this.answer(call);
    return answer instanceof Response ? answer : Response.json(answer);
  }

  /** What the stand-in would say to a call, `onCall` apart. */
  async answer(call) {
    if (call.path === "/graphql") {
      const { query, variables = {} } = call.body;
      const operation = this.#operations.find(({ pattern }) => pattern.test(query));
      if (!operation) return { errors: [{ message: "The stand-in does not know this query" }] };
      const data = await operation.answer(variables, (nodes) => connection(nodes, variables.endCursor));
      return data instanceof Response ? data : { data };
    }
    const route = this.#routes.find(({ method, pattern }) =>
      method === call.method && pattern.test(call.path)
    );
    if (!route) return failure(404, "Not Found");
    return route.answer(call, ...route.pattern.exec(call.path).slice(1).map(decodeURIComponent));
  }

  #list(call, listing, commit) {
    const page = Number(call.query.page ?? 1);
    this.requests.push({ listing, commit, page });
    const status = this.onRequest({ listing, commit, page });
    if (status) return failure(status, "The stand-in was told to fail");
    if (listing !== "workflow_runs" && !this.#hasCommit(commit)) {
      return failure(422, `No commit found for SHA: ${commit}`);
    }
    const all = (commit ? [commit] : [...this.#results.keys()]).flatMap((head_sha) =>
      (this.#results.get(head_sha) ?? []).flatMap(({ listing: its, ...result }) =>
        its === listing ? { ...result, head_sha } : []
      )
    );
    return paged(call, all, (some) => ({
      total_count: all.length,
      // GitHub's combined state is "pending" for a commit without statuses.
      ...listing === "statuses" && all.length === 0 ? { state: "pending" } : {},
      [listing]: some,
    }));
  }

  [Symbol.asyncDispose]() {
    return this.#server.shutdown();
  }
}

/** Gives a world the real gh and a remote on the stand-in's host, which git maps to the bare repository. */
export function withGitHub(world, gh = findGh()) {
  const hasCommit = (commit) => world.sh(`git cat-file -t ${commit} || true`, world.remote) === "commit";
  const github = closeWith(world, new GitHubServer(hasCommit));
  servePulls(github, world);
  serveMerges(github, world);
  Deno.symlinkSync(gh, join(world.bin, "gh"));
  const url = `https://${HOST}/${REPOSITORY}.git`;
  world.sh(`git config --global url.'${world.remote}'.insteadOf ${url} && git remote set-url origin ${url}`);
  Object.assign(world.env, {
    ...{ GH_HOST: HOST, GH_TOKEN: TOKEN, GH_TELEMETRY: "0" },
    ...{ HTTP_PROXY: github.url, NO_PROXY: "127.0.0.1" },
  });
  return Object.assign(world, { github });
}
