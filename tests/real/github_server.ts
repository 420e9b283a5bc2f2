// A stand-in for the parts of GitHub's REST API that report CI, for the real gh to talk to.
import { join } from "node:path";
import { closeWith } from "./engine_world.ts";
import { findGh } from "./tools.ts";

/** gh speaks plain HTTP to this host alone, and sends it through `HTTP_PROXY`. */
const HOST = "github.localhost";
const REPOSITORY = "acme/hi";
const TOKEN = "dummy";
/** Smaller than was asked for, so that a few results already take several pages. */
const PAGE_SIZE = 2;

const progress = (state) =>
  ["queued", "in_progress"].includes(state)
    ? { status: state, conclusion: null }
    : { status: "completed", conclusion: state };

// Results, for `report`. A state is a conclusion, `queued` or `in_progress`.

export const checkRun = (name, state, suite = 1) => (
  { listing: "check_runs", name, ...progress(state), check_suite: { id: suite } }
);
export const commitStatus = (context, state) => ({ listing: "statuses", context, state });
export const workflowRun = (name, state, { run = 1, suite = run, event = "push", workflow = 1 } = {}) => ({
  ...{ listing: "workflow_runs", name, ...progress(state) },
  ...{ workflow_id: workflow, event, run_number: run, check_suite_id: suite },
});

const failure = (status, message) => Response.json({ message, status: String(status) }, { status });

export class GitHubServer {
  /** `{ listing, commit, page }` for each request that was understood. */
  requests = [];
  /** Gets each of those before it is answered. An HTTP status that it returns is the answer. */
  onRequest = () => {};
  #results = new Map();
  #hasCommit;
  #server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => this.#handle(request));
  url = `http://127.0.0.1:${this.#server.addr.port}`;

  constructor(hasCommit) {
    this.#hasCommit = hasCommit;
  }

  /** Replaces the results of a commit. */
  report(commit, ...results) {
    this.#results.set(commit, results);
  }

  #handle(request) {
    const url = new URL(request.url);
    const authorization = request.headers.get("authorization");
    // The repository is private, so for a stranger it does not exist.
    if (authorization === null) return failure(404, "Not Found");
    if (authorization !== `token ${TOKEN}`) return failure(401, "Bad credentials");
    const path = url.pathname.replace(`/repos/${REPOSITORY}/`, "");
    const [, commit = url.searchParams.get("head_sha"), last = path] = /^commits\/(\w+)\/(.*)$/.exec(path) ??
      [];
    const listing =
      { "check-runs": "check_runs", "status": "statuses", "actions/runs": "workflow_runs" }[last];
    if (request.method !== "GET" || !listing) return failure(404, "Not Found");

    const page = Number(url.searchParams.get("page") ?? 1);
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
    url.searchParams.set("page", page + 1);
    return Response.json({
      total_count: all.length,
      // GitHub's combined state is "pending" for a commit without statuses.
      ...listing === "statuses" && all.length === 0 ? { state: "pending" } : {},
      [listing]: all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE),
    }, { headers: all.length > page * PAGE_SIZE ? { link: `<${url}>; rel="next"` } : {} });
  }

  [Symbol.asyncDispose]() {
    return this.#server.shutdown();
  }
}

/** Gives a world the real gh and a remote on the stand-in's host, which git maps to the bare repository. */
export function withGitHub(world) {
  const hasCommit = (commit) => world.sh(`git cat-file -t ${commit} || true`, world.remote) === "commit";
  const github = closeWith(world, new GitHubServer(hasCommit));
  Deno.symlinkSync(findGh(), join(world.bin, "gh"));
  const url = `https://${HOST}/${REPOSITORY}.git`;
  world.sh(`git config --global url.'${world.remote}'.insteadOf ${url} && git remote set-url origin ${url}`);
  Object.assign(world.env, {
    ...{ GH_HOST: HOST, GH_TOKEN: TOKEN, GH_TELEMETRY: "0" },
    ...{ HTTP_PROXY: github.url, NO_PROXY: "127.0.0.1" },
  });
  return Object.assign(world, { github });
}
