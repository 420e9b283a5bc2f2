// The real gh against the GitHub stand-in. The engines here are scripted commands.
import assert from "node:assert/strict";
import { openTerminal } from "../support/terminal.ts";
import { APPROVES, BUILDS, FIXES, makeWorld, plans, writes } from "../support/world.ts";
import { checkRun, commitStatus, withGitHub, workflowRun } from "./github_server.ts";

const WORKFLOW = { ".github/workflows/ci.yml": "on: push\n" };
const GREEN = [checkRun("test", "success"), workflowRun("CI", "success")];
/** Two pages of them, so that what follows is on the third. */
const MANY_GREEN = ["lint", "types", "docs", "build"].map((name) => checkRun(name, "success"));
const EXCEPTION = ["--accept-unverified-ci", "in a hurry"];

function githubWorld(files = {}) {
  const world = makeWorld({ files: { ...WORKFLOW, ...files } });
  return withGitHub(world).script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
}

async function runToReady(world) {
  return (await world.run("--json")).ok().json.head;
}

const publish = (world) => world.sh("git push -q origin oah/t");
const branchOnRemote = (world) => world.sh("git rev-parse -q --verify oah/t || true", world.remote);

/** Plays CI for whatever is pushed: it has nothing at first, then runs, then ends with `state`. */
function runCiOnPush(world, state = "success") {
  const polls = new Map();
  world.github.onRequest = ({ listing, commit }) => {
    if (listing !== "check_runs" || commit !== branchOnRemote(world)) return;
    polls.set(commit, (polls.get(commit) ?? 0) + 1);
    const now = [null, "in_progress"].concat(state)[Math.min(polls.get(commit), 3) - 1];
    if (now) world.github.report(commit, checkRun("test", now), workflowRun("CI", now));
  };
}

Deno.test("CI that has not passed blocks a landing, whatever exception is given, and green lands", async (t) => {
  await using world = githubWorld();
  const { github } = world;
  const [head, before] = [await runToReady(world), world.remoteHead];
  publish(world);

  const blocks = (name, code, cause, results, onRequest = () => {}) =>
    t.step(name, async () => {
      github.report(head, ...results);
      github.onRequest = onRequest;
      for (const flags of [[], EXCEPTION]) {
        const { json } = (await world.oah("land", "t", "--confirm", head, "--json", ...flags)).refused(code);
        assert.match(json.message, cause);
        assert.notEqual(json.ci.state, "passed");
        assert.equal(json.ci.exception, null);
      }
      assert.equal(world.remoteHead, before);
    });
  const [FAILED, PENDING] = ["OAH_LAND_CI_FAILED", "OAH_LAND_CI_PENDING"];

  await blocks("a failed check on the last page", FAILED, /e2e/, [...MANY_GREEN, checkRun("e2e", "failure")]);
  await blocks("a running check on the last page", PENDING, /e2e/, [
    ...MANY_GREEN,
    checkRun("e2e", "in_progress"),
  ]);
  await blocks("a failed commit status on the last page", FAILED, /deploy/, [
    ...[commitStatus("a", "success"), commitStatus("b", "success"), commitStatus("deploy", "error")],
  ]);
  await blocks("a queued workflow that has no checks yet", PENDING, /Nightly/, [
    ...GREEN,
    workflowRun("Nightly", "queued", { workflow: 2, suite: 2 }),
  ]);
  await blocks("an unknown conclusion", FAILED, /e2e/, [...GREEN, checkRun("e2e", "partly_successful")]);
  await blocks("a failed run beside a later green one for another event", FAILED, /test/, [
    ...[checkRun("test", "failure", 1), workflowRun("CI", "failure")],
    ...[checkRun("test", "success", 2), workflowRun("CI", "success", { run: 2, event: "pull_request" })],
  ]);
  await blocks("HTTP 404 for a user who is signed in", PENDING, /HTTP 404/, GREEN, () => 404);
  await blocks("HTTP 403", PENDING, /HTTP 403/, GREEN, () => 403);
  await blocks(
    "HTTP 500 for one listing",
    PENDING,
    /HTTP 500/,
    GREEN,
    ({ listing }) => listing === "statuses" && 500,
  );
  await blocks("HTTP 500 for a later page", PENDING, /HTTP 500/, MANY_GREEN, ({ page }) => page === 2 && 500);

  await t.step("a green rerun supersedes the failed run, and lands", async () => {
    github.onRequest = () => {};
    github.report(
      head,
      ...[checkRun("test", "failure", 1), workflowRun("CI", "failure")],
      ...[
        checkRun("test", "success", 2),
        checkRun("lint", "success", 2),
        workflowRun("CI", "success", { run: 2 }),
      ],
    );
    const { json } = (await world.oah("land", "t", "--confirm", head, "--json")).ok();
    assert.deepEqual([json.code, json.ci.state], ["OAH_LAND_LANDED", "passed"]);
    assert.deepEqual(json.ci.results.map(({ name }) => name), ["test", "lint", "workflow CI"]);
    assert.equal(world.remoteHead, head);
  });
});

Deno.test("CI without a result for the very commit is unverified, and lands only by exception", async (t) => {
  await using world = githubWorld();
  const [older, before] = [await runToReady(world), world.remoteHead];
  let head = older;
  const isUnverified = async (cause, env = {}) => {
    const { json } = (await world.oah("land", "t", "--confirm", head, "--json", { env }))
      .refused("OAH_LAND_CI_UNVERIFIED");
    assert.match(json.message, cause);
    assert.equal(world.remoteHead, before);
  };

  await t.step("a commit that was never pushed", () => isUnverified(/no results/));
  publish(world);
  await t.step("a pushed commit with no results", () => isUnverified(/no results/));
  world.github.report(older, ...GREEN);
  await t.step("gh is not signed in", () => isUnverified(/not signed in/, { GH_TOKEN: "" }));

  await t.step("a rejected token is no sign that there is no CI", async () => {
    const env = { GH_TOKEN: "expired" };
    const { stderr } = (await world.oah("land", "t", "--confirm", head, ...EXCEPTION, { env }))
      .refused("OAH_LAND_CI_PENDING");
    assert.match(stderr, /HTTP 401/);
    assert.match(stderr, /gh auth login/);
  });

  await t.step("green on an older commit does not count", async () => {
    assert.match((await world.oah("land", "t", "--check")).ok().stdout, /^OAH_LAND_READY: /m);
    world.script({ correction: [FIXES], review: [APPROVES] });
    (await world.oah("fix", "t", "also handle an empty name")).ok();
    head = (await world.status()).head;
    assert.notEqual(head, older);
    publish(world);
    await isUnverified(/no results/);
  });

  await t.step("the exception lands it, and is not called a pass", async () => {
    const { json } = (await world.oah("land", "t", "--confirm", head, "--json", ...EXCEPTION)).ok();
    assert.deepEqual([json.code, json.ci.state], ["OAH_LAND_LANDED_WITH_CI_EXCEPTION", "unverified"]);
    assert.equal(world.remoteHead, head);
  });
});

Deno.test("a check that the policy requires must have passed, not be missing or skipped", async () => {
  const policy = {
    version: 1,
    riskTierRules: { high: ["src/**"] },
    mergePolicy: { high: { requiredChecks: ["audit"] } },
  };
  await using world = githubWorld({ ".oah/policy.json": JSON.stringify(policy) });
  const [head, before] = [await runToReady(world), world.remoteHead];
  publish(world);
  for (const audit of [[], [checkRun("audit", "skipped")]]) {
    world.github.report(head, ...GREEN, ...audit);
    const { json } = (await world.oah("land", "t", "--confirm", head, "--json")).refused(
      "OAH_LAND_CI_UNVERIFIED",
    );
    assert.match(json.message, /audit/);
    assert.notEqual(json.checks.find(({ name }) => name === "required checks").state, "passed");
    assert.equal(world.remoteHead, before);
  }
  world.github.report(head, ...MANY_GREEN, checkRun("audit", "success"));
  (await world.oah("land", "t", "--confirm", head)).ok();
  assert.equal(world.remoteHead, head);
});

Deno.test("on a terminal, `oah run` and `oah land` are all it takes to push, wait for CI and land", async () => {
  await using world = githubWorld();
  runCiOnPush(world);
  const before = world.remoteHead;

  await using run = openTerminal(world, ["run", "greet by name", "--task", "t"]);
  await run.sees(/Build this/);
  await run.type("y");
  assert.equal(await run.exit(), 0, run.text);
  const head = world.sh("git rev-parse oah/t");

  await using land = openTerminal(world, ["land"]);
  await land.sees(/Push oah\/t to origin/);
  assert.equal(branchOnRemote(world), "", "nothing is pushed before the yes");
  await land.type("y");
  await land.sees(/passed +CI +test/);
  await land.sees(/Land \w+ on origin\/main/);
  assert.deepEqual([branchOnRemote(world), world.remoteHead], [head, before]);
  await land.type("y");
  await land.sees(/Fast-forward your main/);
  await land.type("y");
  assert.equal(await land.exit(), 0, land.text);
  assert.match(land.text, /^OAH_LAND_LANDED: /m);
  assert.deepEqual([world.remoteHead, world.sh("git rev-parse HEAD")], [head, head]);
});

Deno.test("without a terminal, --push --confirm waits for CI, and lands only if it passes", async () => {
  await using world = githubWorld();
  const [first, before] = [await runToReady(world), world.remoteHead];
  (await world.oah("land", "t", "--confirm", first)).refused("OAH_LAND_CI_UNVERIFIED");
  assert.equal(branchOnRemote(world), "", "nothing is pushed unasked");

  runCiOnPush(world, "failure");
  (await world.oah("land", "t", "--push", "--confirm", first)).refused("OAH_LAND_CI_FAILED");
  assert.deepEqual([branchOnRemote(world), world.remoteHead], [first, before]);

  world.script({ correction: [FIXES], review: [APPROVES] });
  (await world.oah("fix", "t", "CI fails on an empty name")).ok();
  const { head } = await world.status();
  runCiOnPush(world);
  assert.match(
    (await world.oah("land", "t", "--push", "--confirm", head)).ok().stdout,
    /^OAH_LAND_LANDED: /m,
  );
  assert.equal(world.remoteHead, head);
});

Deno.test("after a teammate lands a conflict, sync has it corrected, gated and reviewed, and CI runs again", async () => {
  await using world = githubWorld();
  const first = await runToReady(world);
  runCiOnPush(world);
  (await world.oah("land", "t", "--push", "--check")).ok();
  const theirs = world.pushAsTeammate({ "src/hi.sh": 'echo "Hello! Welcome."\n' });
  (await world.oah("land", "t", "--confirm", first)).refused("OAH_LAND_BASE_MOVED");

  world.script({ correction: [writes("src/hi.sh", 'echo "Hello, $1! Welcome."\n')], review: [APPROVES] });
  const { head, gates, rounds } = (await world.oah("sync", "t", "--json")).ok().json;
  assert.deepEqual(world.calls.slice(3), ["correction", "review"]);
  assert.match(world.brief("correction"), /conflicts:\s+(- )?src\/hi\.sh/);
  assert.deepEqual(gates.map(({ state }) => state), ["met"]);
  assert.deepEqual([rounds.at(-1).base, rounds.at(-1).head], [theirs, head]);

  (await world.oah("land", "t", "--confirm", head)).refused("OAH_LAND_CI_UNVERIFIED");
  assert.equal(world.remoteHead, theirs);
  (await world.oah("land", "t", "--push", "--confirm", head)).ok();
  assert.equal(world.remoteHead, head);
  assert.equal(world.sh("git pull -q --ff-only && sh src/hi.sh Ada"), "Hello, Ada! Welcome.");
  world.sh(`git merge-base --is-ancestor ${theirs} HEAD`);
});
