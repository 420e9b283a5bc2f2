import assert from "node:assert/strict";
import project from "../../deno.json" with { type: "json" };
import { exists, makeWorld, readyWorld } from "../support/world.ts";

const WORKFLOW = ".github/workflows/oah.yml";
const POLICY = JSON.stringify({
  version: 1,
  riskTierRules: { high: ["src", "auht/**"], low: ["*.md"] },
  mergePolicy: { high: { requiredChecks: ["test"], reviewers: 1 } },
  docsDriftRules: [{ when: ["src"], require: ["README.md"] }],
});

Deno.test("policy check reads the checkout's file, and explain the base's, for a task and for a branch", async () => {
  await using world = await readyWorld({ files: { ".oah/policy.json": POLICY } });
  assert.match((await world.oah("policy", "check")).ok().stdout, /is valid[^]*auht\/\*\* matches no file/);
  const standing = async (...args) => {
    const { task, rulings } = (await world.oah("policy", "explain", "--json", ...args)).ok().json;
    return [task, ...rulings.map(({ demand, state }) => `${demand} ${state}`)];
  };
  assert.deepEqual(await standing(), ["t", "docs unmet", "reviewers met", "checks unknown"]);

  // The default branch moves on in a file that the branch does not touch.
  world.pushAsTeammate({ "README.md": "# Theirs\n" });
  world.sh("git fetch -q && git switch -qc mine && git mv src/hi.sh hi.sh && git commit -qm Move");
  world.write(".oah/policy.json", '{"version": 1,\n"mergePolicy": {"hihg": {}}}');
  assert.match(
    (await world.oah("policy", "check")).refused("OAH_POLICY_INVALID", 69).stderr,
    /policy\.json:2/,
  );
  assert.deepEqual(await standing(), [null, "docs unmet", "reviewers unknown", "checks unknown"]);
  assert.match(
    (await world.oah("policy", "explain")).stdout,
    /edits \.oah\/policy\.json[^]*high asks for CI to pass test; 1 reviewer\n +src\/hi\.sh matches src/,
  );
  assert.deepEqual(await standing("--base", "HEAD"), [null]);
  (await world.oah("policy", "explain", "--base=--all")).refused("OAH_BASE_INVALID");
});

Deno.test("ci init writes only after a yes, keeps its choices, and leaves an edited workflow alone", async () => {
  await using world = makeWorld({ files: { "go.mod": "module a\n" } });
  const init = (...flags) => world.oah("ci", "init", ...flags);
  const release = ["--release-url", "https://github.com/owner/name.git"];
  (await init("--yes")).refused("OAH_CI_RELEASE_UNKNOWN", 2);
  const bad = [
    ...["http://example.invalid/r", "https://me:key@example.invalid", "r"].map((
      url,
    ) => ["--release-url", url]),
    ...[["--os", "bsd"], ["--test", "echo ${{ github.head_ref }}"], ["--test", " "]].map((
      f,
    ) => [...release, ...f]),
  ];
  for (const flags of bad) (await init("--yes", ...flags)).refused("OAH_USAGE", 2);
  assert.match((await init(...release)).refused("OAH_CI_UNCONFIRMED", 2).stdout, /run: go test/);
  (await init(...release, "--yes", { env: { OAH_WORKER: "1" } })).refused("OAH_WORKER_REFUSED");
  (await init(...release, "--dry-run")).ok();
  assert.ok(!exists(`${world.repo}/.github`));

  const { json } =
    (await init(...release, "--os", "windows", "--os", "linux", "--test", "make it", "--yes", "--json")).ok();
  assert.deepEqual(
    json.ruleset.rules.at(-1).parameters.required_status_checks.map(({ context }) => context),
    ["oah-preflight", "oah-gates", "test", "test-windows"],
  );
  const written = world.read(WORKFLOW);
  assert.ok(written.includes(`https://github.com/owner/name/releases/download/v${project.version}\n`));
  world.write(WORKFLOW, written.replaceAll("\n", "\r\n"));
  assert.deepEqual((await init("--json")).ok().json.written, []);

  const older = `${written.replaceAll(project.version, "0.0.1")}# mine\n`;
  world.write(WORKFLOW, older);
  (await init("--yes")).refused("OAH_CI_WORKFLOW_EDITED");
  assert.equal(world.read(WORKFLOW), older);
  (await init("--yes", "--force")).ok();
  assert.equal(world.read(WORKFLOW), written);
  (await init("--yes", "--os", "macos")).ok();
  assert.match(world.read(WORKFLOW), /test-macos:[^]*run: make it\n$/);
});
