// The workflow of `oah ci init --factory`. Its own shell steps run here, with the real gh against the stand-in.
import assert from "node:assert/strict";
import { join } from "node:path";
import { APPROVES, BUILDS, makeWorld, OAH, plans, put } from "../support/world.ts";
import { HOST } from "./github_api.ts";
import { withGitHub } from "./github_server.ts";
import { person, serveTalk } from "./github_talk.ts";
import { tool } from "./install_tools.ts";
import { addTools, start } from "./releases.ts";
import { readWorkflows } from "./workflow_runner.ts";

Deno.test("the factory's workflow passes actionlint, asks for little, and its steps build an issue", async () => {
  await using world = withGitHub(makeWorld());
  const github = serveTalk(world.github);
  world.script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  const file = join(world.repo, ".github/workflows/oah-factory.yml");
  // Without a config, the engines are Claude Code and Codex.
  world.sh("rm .oah/config.toml");
  const flags = ["--factory", "--yes", "--release-url", "https://example.invalid/v"];
  assert.match((await world.oah("ci", "init", ...flags)).ok().stdout, /standing consent[^]*CODEX_API_KEY/);
  world.sh("git checkout -q .oah");

  const lint = [tool("actionlint"), `-shellcheck=${tool("shellcheck")}`, file];
  assert.deepEqual(await start(world, lint), { code: 0, all: "" });
  const [{ on, env, permissions, jobs: { list, work } }] = await readWorkflows(world, file);
  assert.deepEqual(Object.keys(on), ["issues", "issue_comment", "schedule", "workflow_dispatch"]);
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

  for (const login of ["eve", "tester", "tester"]) github.openIssue(person(login), "Greet $(by) `name`", "");
  await run(list.steps.at(-1));
  assert.equal(world.read(output), "issues=[2,3]\n");
  await run(work.steps.at(-1), { FACTORY_ISSUE: "3" });
  assert.deepEqual(github.pulls.map(({ head }) => head.ref), ["oah/factory-3"]);
});
