// A stand-in for GitHub's runner. It runs a job's shell steps as they are written, on a checkout like that of
// actions/checkout, and passes over the other actions.
import assert from "node:assert/strict";
import { join } from "node:path";
import { put } from "../support/world.ts";
import { offlineBuildEnv } from "./install_tools.ts";
import { ROOT, start } from "./releases.ts";

export const TOKEN = "dummy-token";

/** These tests run without the project's packages, so another Deno reads the YAML. */
export async function readWorkflows(world, ...paths) {
  const script = `import { parse } from "yaml";
console.log(JSON.stringify(Deno.args.map((path) => parse(Deno.readTextFileSync(path)))));`;
  const command = [Deno.execPath(), "eval", "--quiet", script, ...paths];
  const { code, all } = await start(world, command, { cwd: ROOT, env: offlineBuildEnv() });
  assert.equal(code, 0, all);
  return JSON.parse(all);
}

/** The world's remote over HTTP, as a private repository: nothing is served without the job's token. */
export function servePrivately(world) {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const login = request.headers.get("authorization");
    if (login !== `basic ${btoa(`x-access-token:${TOKEN}`)}`) return new Response(null, { status: 403 });
    const body = await Deno.readFile(join(world.remote, new URL(request.url).pathname.replace("/repo", "")))
      .catch(() => null);
    return new Response(body, { status: body ? 200 : 404 });
  });
  return { url: `http://127.0.0.1:${server.addr.port}`, [Symbol.asyncDispose]: () => server.shutdown() };
}

/** Only the expressions that oah writes: values, `||`, and comparisons. An unknown name is an error. */
function evaluate(expression, context) {
  const valueOf = (word) => {
    assert.ok(word.startsWith("'") || word in context, `unknown in the stand-in: ${word}`);
    return word.startsWith("'") ? word.slice(1, -1) : context[word];
  };
  return expression.split("||").map((term) => {
    const [left, operator, right] = term.trim().split(" ");
    return operator ? (valueOf(left) === valueOf(right)) === (operator === "==") : valueOf(left);
  }).find(Boolean) ?? "";
}

/**
 * Runs the job for `branch` of the world's remote, as a pull request to main or as a push. `env` replaces
 * a step's values. Gives the name of the step that failed, or null, and all the output.
 */
export async function runJob(world, workflow, job, { branch, server, push = false, env = {} }) {
  const folder = Deno.makeTempDirSync({ dir: world.root });
  const cwd = join(folder, "work");
  const head = world.sh(`git update-server-info && git rev-parse ${branch}`, world.remote);
  world.sh(`git clone -q --template= '${world.remote}' work && mkdir temp`, folder);
  world.sh(
    `git checkout -q --detach ${push ? head : `origin/main && git merge -q --no-ff -m Merge ${head}`}
git branch -qD main && git remote set-url origin ${server.url}/repo`,
    cwd,
  );
  const context = {
    "github.token": TOKEN,
    "github.event_name": push ? "push" : "pull_request",
    "github.ref_name": push ? branch : "1/merge",
    "github.base_ref": push ? "" : "main",
    "github.sha": world.sh("git rev-parse HEAD", cwd),
    "github.event.repository.default_branch": "main",
    "github.event.pull_request.head.sha": push ? "" : head,
  };
  const applies = (part) => part.if === undefined || evaluate(part.if, context);
  const paths = put(join(folder, "path"), "");
  const pushed = { ref: `refs/heads/${branch}`, before: "0".repeat(40), after: head };
  const pull_request = { base: { sha: world.remoteHead }, head: { sha: head } };
  const event = { ...push ? pushed : { pull_request }, repository: { default_branch: "main" } };
  const GITHUB_EVENT_PATH = put(join(folder, "event.json"), JSON.stringify(event));
  const definition = workflow.jobs[job];
  let all = "";
  for (
    const step of applies(definition) ? definition.steps.filter((each) => each.run && applies(each)) : []
  ) {
    const own = Object.entries(step.env ?? {}).map(([name, value]) => [
      name,
      env[name] ?? value.replace(/\$\{\{(.*?)\}\}/g, (_, expression) => evaluate(expression, context)),
    ]);
    const script = put(join(folder, "step.sh"), step.run);
    const result = await start(world, ["bash", "--noprofile", "--norc", "-eo", "pipefail", script], {
      cwd,
      env: {
        ...{ GITHUB_ACTIONS: "true", GITHUB_SERVER_URL: server.url, GITHUB_PATH: paths, GITHUB_EVENT_PATH },
        ...{ RUNNER_TEMP: join(folder, "temp"), GITHUB_STEP_SUMMARY: join(folder, "summary") },
        PATH: [...world.read(paths).split("\n").filter(Boolean).reverse(), world.env.PATH].join(":"),
        ...Object.fromEntries(own),
      },
    });
    all += result.all;
    if (result.code !== 0) return { failed: step.name, all, cwd };
  }
  return { failed: null, all, cwd };
}
