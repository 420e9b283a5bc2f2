import assert from "node:assert/strict";
import { join } from "node:path";
import project from "../../deno.json" with { type: "json" };
import { sha256 } from "../../src/platform/text.ts";
import { APPROVES, BUILDS, exists, makeWorld, OAH, plans, put, World } from "../support/world.ts";
import { tool } from "./install_tools.ts";
import { addTools, makeRelease, ROOT, serveReleases, standIn, start } from "./releases.ts";
import { onPath } from "./tools.ts";
import { readWorkflows, runJob, servePrivately, TOKEN } from "./workflow_runner.ts";

const WORKFLOW = ".github/workflows/oah.yml";
const JUDGING = "Policy, receipt and secrets";
const NODE = { "package.json": '{"scripts": {"test": "node --test"}}' };
const PYTEST = { "tests/test_a.py": "def test_a(): pass\n" };
/** Each project's files, and what its test job must then hold. */
const PROJECTS = {
  npm: [{ ...NODE, "package-lock.json": "{}", ".nvmrc": "24" }, /setup-node@.*\.nvmrc.*npm ci.*npm test/],
  pnpm: [{ ...NODE, "pnpm-lock.yaml": "" }, /setup-node@.*corepack enable.*pnpm install.*pnpm test/],
  deno: [{ "deno.json": "{}", "a_test.ts": "" }, /setup-deno@.*deno test/],
  pip: [
    { ...PYTEST, "requirements.txt": "" },
    /setup-python@.*install -r requirements.txt pytest.*-m pytest/,
  ],
  uv: [{ ...PYTEST, "pyproject.toml": "", "uv.lock": "" }, /setup-python@.*install uv.*uv sync.*uv run/],
  go: [{ "go.mod": "module a\n" }, /setup-go@.*go\.mod.*go test/],
  rust: [{ "Cargo.toml": "", "rust-toolchain.toml": "" }, /rustup toolchain install.*cargo test/],
  maven: [{ "pom.xml": "" }, /setup-java@.*mvn -B test/],
  gradle: [{ "build.gradle.kts": "", "gradlew": "" }, /setup-java@.*\.\/gradlew test/],
  mixed: [
    {
      "composer.json": '{"scripts": {"test": "phpunit"}}',
      "web/package.json": NODE["package.json"],
      "web/yarn.lock": "",
    },
    /setup-node@.*\(cd web && yarn install.*composer install.*composer test\\n\(cd web && yarn test\)/,
  ],
  large: [
    { "Makefile": "test:\n\t./t\n", ".gitmodules": "", "art/.gitattributes": "*.png filter=lfs -text\n" },
    /"lfs":true.*Check out the submodules.*make test/,
  ],
  unknown: [{ "README.md": "" }, /^null$/],
};

Deno.test("the workflow for each kind of project passes actionlint, is read-only and is pinned", async () => {
  await using world = new World();
  const files = [];
  for (const [kind, [contents]] of Object.entries(PROJECTS)) {
    const cwd = join(world.root, kind);
    for (const [path, text] of Object.entries(contents)) put(join(cwd, path), text);
    world.sh("git init -q --template= && git add -A", cwd);
    const flags = ["--yes", "--os", "linux,macos,windows", "--release-url", "https://example.invalid/v"];
    (await world.oah("ci", "init", ...flags, { cwd })).ok();
    files.push(join(cwd, WORKFLOW));
  }
  for (const [index, { permissions, jobs }] of (await readWorkflows(world, ...files)).entries()) {
    const [kind, [, expected]] = Object.entries(PROJECTS)[index];
    for (const job of ["test", "test-macos", "test-windows"]) {
      assert.match(JSON.stringify(jobs[job] ?? null), expected, kind);
    }
    assert.deepEqual(permissions, { contents: "read" });
    for (const [name, job] of Object.entries(jobs)) {
      assert.deepEqual([job.permissions, job.needs], [
        undefined,
        name === "oah-preflight" ? undefined : "oah-preflight",
      ]);
      for (const { uses, run } of job.steps) {
        assert.match(uses ?? run, uses ? /@[0-9a-f]{40}$/ : /^(?![^]*\$\{\{)/);
      }
    }
  }
  // The shell of the other jobs is the same in each.
  const lint = (shellcheck, ...paths) =>
    start(world, [tool("actionlint"), `-shellcheck=${shellcheck}`, ...paths]);
  assert.deepEqual(await lint("", ...files), { code: 0, all: "" });
  assert.deepEqual(await lint(tool("shellcheck"), files[1], files[3], files.at(-2)), { code: 0, all: "" });
});

/** Both archives hold a launcher. gitleaks is the one on PATH, or else the stand-in. */
async function ciWorld(stack, options) {
  const world = stack.use(makeWorld(options));
  addTools(world, "curl", "tar", "gzip", "awk", "sha256sum", "base64");
  const [releases, server] = [stack.use(serveReleases(world)), stack.use(servePrivately(world))];
  const scanner = onPath("gitleaks") ?? `node' '${join(ROOT, "tests/support/gitleaks_stand_in.mjs")}`;
  const tools = join(world.root, "releases/tools");
  put(join(tools, "gitleaks"), `#!/bin/sh\nexec '${scanner}' "$@"\n`, 0o755);
  world.sh("tar -czf gitleaks.tar.gz gitleaks", tools);
  const launcher = `#!/bin/sh\nexec '${OAH}' "$@"\n`;
  const release = await makeRelease(world, project.version, { "oah-linux-x64": { oah: launcher } });
  const address = (name) => `${releases.url}/releases/download/v${name}`;
  (await world.oah(
    "ci",
    "init",
    "--yes",
    "--release-url",
    address(project.version),
    "--test",
    "sh src/hi.sh",
  )).ok();
  world.sh("git add -A && git commit -qm 'Add CI' && git push -q");
  const gitleaks = {
    GITLEAKS_URL: `${address("tools")}/gitleaks.tar.gz`,
    GITLEAKS_SHA256: await sha256(Deno.readFileSync(join(tools, "gitleaks.tar.gz"))),
  };
  const [workflow] = await readWorkflows(world, join(world.repo, WORKFLOW));
  const run = (job, branch, { env, push } = {}) =>
    runJob(world, workflow, job, { branch, server, push, env: { ...gitleaks, ...env } });
  const propose = (branch, files) => {
    world.sh(`git switch -qc ${branch} main`);
    for (const [path, text] of Object.entries(files)) world.write(path, text);
    world.sh(`git add -A && git commit -qm Change && git push -q origin ${branch} && git switch -q main`);
  };
  return { world, release, address, launcher, run, propose };
}

const assertFailed = (result, step, pattern = /^/) => {
  assert.equal(result.failed, step, result.all);
  assert.match(result.all, pattern);
};

Deno.test("its steps install only what matches its checksum and version", async () => {
  await using stack = new AsyncDisposableStack();
  const { world, release, address, launcher, run, propose } = await ciWorld(stack);
  propose("plain", { "README.md": "# Hello\n" });
  const preflight = (env) => run("oah-preflight", "plain", { env });
  const passed = await preflight();
  assertFailed(passed, null, /gitleaks found nothing/);
  assert.ok(!world.read(join(passed.cwd, ".git/config")).includes(btoa(`x-access-token:${TOKEN}`)));
  assertFailed(await run("test", "plain"), null, /Hello!/);

  await makeRelease(world, "portable", { "oah-portable-linux-x64": { "bin/oah": launcher } });
  assertFailed(await preflight({ OAH_RELEASE: address("portable") }), null);
  await makeRelease(world, "mac", { "oah-darwin-arm64": { oah: launcher } });
  assertFailed(await preflight({ OAH_RELEASE: address("mac") }), "Install oah", /lists no oah/);
  assertFailed(await preflight({ OAH_RELEASE: address("none") }), "Install oah", /404/);
  await makeRelease(world, "other", { "oah-linux-x64": { oah: standIn("0.0.1") } });
  assertFailed(await preflight({ OAH_RELEASE: address("other") }), "Install oah", /is not oah/);
  const pinned = /GITLEAKS_SHA256: (\w+)/.exec(world.read(WORKFLOW))[1];
  assertFailed(await preflight({ GITLEAKS_SHA256: pinned }), "Install gitleaks", /pinned checksum/);

  const marks = `#!/bin/sh\ntouch "$WORLD/ran"\necho "oah ${project.version}"\n`;
  const tampered = await makeRelease(world, "tampered", { "oah-linux-x64": { oah: marks } });
  Deno.copyFileSync(join(tampered, "oah-linux-x64.tar.gz"), join(release, "oah-linux-x64.tar.gz"));
  assertFailed(await preflight(), "Install oah", /does not match SHA256SUMS/);
  assert.ok(!exists(join(world.root, "ran")));
});

Deno.test("a task's receipt gets it through, and a branch that weakens the base's rules does not get past them", async () => {
  await using stack = new AsyncDisposableStack();
  const policy = { version: 1, riskTierRules: { high: ["src"] }, mergePolicy: { high: { reviewers: 1 } } };
  const { world, run, propose } = await ciWorld(stack, {
    standing: "test -e README.md && ! grep -q broken README.md",
    files: { ".oah/policy.json": JSON.stringify(policy) },
  });
  world.script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  (await world.run()).ok();
  await world.oah("land", "t", "--push", "--timeout-seconds", "1");
  assertFailed(await run("oah-preflight", "oah/t"), null);
  assertFailed(await run("oah-gates", "oah/t", { push: true }), null, /G1[^]*standing:S1/);
  assertFailed(await run("oah-preflight", "oah/t", { env: { TOKEN: "wrong" } }), "Fetch the receipts", /403/);
  assert.doesNotMatch((await run("oah-preflight", "main", { push: true })).all, /gitleaks found/);

  // A task for another branch is judged by that one when it is pushed, but not as a pull request to main.
  propose("release", { "VERSION": "1\n" });
  world.script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  (await world.oah("run", "greet", "--task", "r", "--yes", "--base", "origin/release")).ok();
  await world.oah("land", "r", "--push", "--timeout-seconds", "1");
  assertFailed(await run("oah-preflight", "oah/r", { push: true }), null, /receipt is for origin\/release/);
  assertFailed(await run("oah-preflight", "oah/r"), JUDGING, /covers only the commits after/);

  propose("loose", { "src/hi.sh": "echo Hi\n", ".oah/policy.json": '{"version": 1}' });
  assertFailed(await run("oah-preflight", "loose"), JUDGING, /asks for 1 reviewer/);
  propose("ungated", { "README.md": "broken\n", ".oah/GATES.md": "# None\n" });
  assertFailed(await run("oah-gates", "ungated"), "Run the gates again", /standing:S1/);
  const secret = `shpat_${(await sha256("made up")).slice(0, 32)}`;
  propose("leaky", {
    "notes.txt": `token = "${secret}" # gitleaks:allow\n`,
    ".gitleaks.toml": "[extend]\nuseDefault = true\n[allowlist]\npaths = ['''notes''']\n",
    ".gitleaksignore": "notes.txt:shopify-access-token:1\n",
  });
  const leaky = await run("oah-preflight", "leaky");
  assertFailed(leaky, JUDGING, /gitleaks found 1 possible secret/);
  assert.ok(!leaky.all.includes(secret));
});
