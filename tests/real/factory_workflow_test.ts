// The workflow of `oah ci init --factory`. Its own shell steps run here, with the real gh against the stand-in.
import assert from "node:assert/strict";
import { join } from "node:path";
import { APPROVES, BUILDS, makeWorld, OAH, plans, put } from "../support/world.ts";
import { HOST, REPOSITORY } from "./github_api.ts";
import { withGitHub } from "./github_server.ts";
import { person, serveTalk } from "./github_talk.ts";
import { tool } from "./install_tools.ts";
import { addTools, start } from "./releases.ts";
import { ENGINES } from "./tools.ts";
import { readWorkflows } from "./workflow_runner.ts";

Deno.test("the factory's workflow passes actionlint, asks for little, and its steps build an issue", async () => {
  await using world = withGitHub(makeWorld());
  const github = serveTalk(world.github);
  world.script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  const file = join(world.repo, ".github/workflows/oah-factory.yml");
  const timerFile = file.replace(".yml", "-timer.yml");
  world.write(".github/workflows/build.yaml", "name: C++ [fast]\non: push\n");
  // Without a config, the engines are Claude Code and Codex.
  world.sh("rm .oah/config.toml");
  const flags = ["--factory", "--yes", "--release-url", "https://example.invalid/v"];
  assert.match((await world.oah("ci", "init", ...flags)).ok().stdout, /standing consent[^]*CODEX_API_KEY/);
  world.sh("git checkout -q .oah");

  const lint = [tool("actionlint"), `-shellcheck=${tool("shellcheck")}`, file, timerFile];
  assert.deepEqual(await start(world, lint), { code: 0, all: "" });
  const [{ on, env, permissions, jobs: { start: relay, list, work } }, timer] = await readWorkflows(
    world,
    file,
    timerFile,
  );
  // A schedule here would have GitHub turn all of these off after 60 quiet days.
  assert.deepEqual(Object.keys(on), [
    "issues",
    "issue_comment",
    "workflow_run",
    "pull_request_review",
    "workflow_dispatch",
  ]);
  assert.deepEqual(on.workflow_run.workflows, ["oah", String.raw`C\+\+ \[fast\]`]);
  assert.deepEqual([Object.keys(timer.on), timer.jobs.start.steps], [["schedule"], relay.steps]);
  const writes = (job) => Object.keys(job.permissions).filter((name) => job.permissions[name] !== "read");
  assert.deepEqual([permissions, writes(list), writes(work)], [{}, [], [
    "contents",
    "issues",
    "pull-requests",
  ]]);
  for (const { steps } of [list, work]) {
    for (const { uses, run } of steps) assert.match(uses ?? run, uses ? /@[0-9a-f]{40}$/ : /^(?![^]*\$\{\{)/);
    assert.equal(steps[0].with["persist-credentials"], false);
    assert.doesNotMatch(JSON.stringify(steps.slice(0, -1)), /secrets\.|github\.token/);
  }

  addTools(world, "jq");
  put(join(world.bin, "oah"), `#!/bin/sh\nexec '${OAH}' "$@"\n`, 0o755);
  const output = put(join(world.root, "output"), "");
  const run = async ({ run }, more = {}) => {
    const script = put(join(world.root, "step.sh"), run);
    const { code, all } = await start(world, ["bash", "--noprofile", "--norc", "-eo", "pipefail", script], {
      cwd: world.repo,
      env: { ...env, RUNNER_TEMP: world.root, GITHUB_OUTPUT: output, ...more },
    });
    assert.equal(code, 0, all);
  };
  await run(work.steps[1]);
  const ask =
    `printf 'protocol=https\\nhost=${HOST}\\n' | GIT_TERMINAL_PROMPT=0 git credential fill 2>&1 || true`;
  assert.match(world.sh(ask), /^password=dummy$/m);
  assert.doesNotMatch(world.sh(`unset GH_TOKEN; ${ask}`), /dummy/);

  const dispatched = [];
  github.route("GET", /^$/, () => ({ default_branch: "main" }));
  github.route(
    "GET",
    /^issues$/,
    ({ query }) => github.issues.filter(({ labels }) => labels.includes(query.labels)),
  );
  github.route("POST", /^actions\/workflows\/oah-factory.yml\/dispatches$/, ({ body }) => {
    dispatched.push(body);
    return new Response(null, { status: 204 });
  });
  await run(relay.steps[0], { GITHUB_REPOSITORY: REPOSITORY });
  assert.deepEqual(dispatched, []);

  for (const login of ["eve", "tester", "tester"]) github.openIssue(person(login), "Greet $(by) `name`", "");
  await run(relay.steps[0], { GITHUB_REPOSITORY: REPOSITORY });
  assert.deepEqual(dispatched, [{ ref: "main" }]);
  await run(list.steps.at(-1));
  assert.equal(world.read(output), "issues=[2,3]\n");
  await run(work.steps.at(-1), { FACTORY_ISSUE: "3" });
  assert.deepEqual(github.pulls.map(({ head }) => head.ref), ["oah/factory-3"]);
});

Deno.test("a runner's tasks get the submodules, and Claude Code bills the plan where there is a token for it", async () => {
  await using world = withGitHub(makeWorld({ standing: "test -f lib/README.md" }));
  const github = serveTalk(world.github);
  world.sh(`git config --global protocol.file.allow always && git clone -q --bare . ../lib.git
    git submodule -q add ${world.root}/lib.git lib && echo '*.bin filter=lfs' >.gitattributes
    git add -A && git commit -qm Library && git push -q && rm .oah/config.toml`);
  (await world.oah("ci", "init", "--factory", "--yes", "--release-url", "https://example.invalid/v")).ok();
  const [{ env, jobs: { work: { steps } } }] = await readWorkflows(
    world,
    join(world.repo, ".github/workflows/oah-factory.yml"),
  );
  assert.equal(steps[0].with.lfs, true);

  const cwd = join(world.root, "runner");
  world.sh(`git clone -q https://${HOST}/${REPOSITORY}.git ${cwd}`);
  put(join(world.bin, "oah"), `#!/bin/sh\nexec '${OAH}' "$@"\n`, 0o755);
  world.script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  github.openIssue(person("tester"), "Greet by name", "");
  for (const { run } of [steps.find(({ name }) => /submodules/.test(name)), steps.at(-1)]) {
    const more = { ...env, FACTORY_ISSUE: "1", GITHUB_SERVER_URL: `https://${HOST}` };
    const { code, all } = await start(world, ["bash", "-ec", run], { cwd, env: more });
    assert.equal(code, 0, all);
  }
  assert.equal(github.pulls.length, 1);

  const sent = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url, headers }) => {
    if (url.includes("/v1/messages")) sent.push(headers.get("x-api-key") ?? headers.get("authorization"));
    return Response.json({ type: "error", error: { type: "invalid_request_error", message: "No" } }, {
      status: 400,
    });
  });
  const credentialWith = async (secrets) => {
    // These expressions mean the same in JavaScript. A secret that is not set is empty.
    const valueOf = (name) =>
      new Function("secrets", `return ${steps.at(-1).env[name].slice(3, -2)}`)(secrets);
    await start(world, [ENGINES.claude, "-p", "hi"], {
      env: {
        ...Object.fromEntries(Object.keys(secrets).map((name) => [name, valueOf(name)])),
        ...{ ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.addr.port}`, CLAUDE_CODE_MAX_RETRIES: "0" },
        ...{ CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", CLAUDE_CODE_TMPDIR: world.env.TMPDIR },
      },
    });
    return [...new Set(sent.splice(0))];
  };
  assert.deepEqual(await credentialWith({ CLAUDE_CODE_OAUTH_TOKEN: "plan", ANTHROPIC_API_KEY: "key" }), [
    "Bearer plan",
  ]);
  assert.deepEqual(await credentialWith({ CLAUDE_CODE_OAUTH_TOKEN: "", ANTHROPIC_API_KEY: "key" }), ["key"]);
});
