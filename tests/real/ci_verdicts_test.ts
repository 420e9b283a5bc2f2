// Results that say nothing about the change, tokens that may do less, and rate limits: the real gh against the stand-in.
import assert from "node:assert/strict";
import { join } from "node:path";
import { agrees, connect } from "../support/mcp_client.ts";
import { APPROVES, BUILDS, FIXES, plans, put, writes } from "../support/world.ts";
import { ADA, factoryWorld, LINT, pullWorld } from "./factory_world.ts";
import { failure, paged } from "./github_api.ts";
import { checksRule } from "./github_merges.ts";
import { checkRun, workflowRun } from "./github_server.ts";

const UNVERIFIED = "OAH_LAND_CI_UNVERIFIED";
const BUILT = ["plan", "initial", "review"];
const GREEN = [checkRun("test", "success"), workflowRun("CI", "success")];
const canary = (
  state,
) => [checkRun("canary", state, 2), workflowRun("Canary", state, { workflow: 2, run: 2 })];
const check = (world, ...flags) => world.oah("land", "t", "--check", "--json", ...flags);
const except = (why) => ["--accept-unverified-ci", why];

Deno.test("cancelled, unapproved and advisory checks cost no correction, and each has a way to land", async (t) => {
  await using world = await pullWorld();
  const { github, head, number } = world;
  const base = world.remoteHead;
  const correctsNothing = async () => {
    const { json } = (await world.fix("--yes", "--wait")).ok();
    assert.deepEqual([json.findings, world.calls], [[], BUILT]);
    return json;
  };

  await t.step("a cancelled run beside a passing one", async () => {
    const cancelled = [
      checkRun("test", "cancelled", 2),
      workflowRun("CI", "cancelled", { run: 2, event: "pull_request" }),
    ];
    github.report(head, ...cancelled, ...GREEN);
    assert.equal((await check(world)).ok().json.code, "OAH_LAND_READY");
    github.report(head, ...cancelled);
    const { next } = (await check(world, "--wait")).refused(UNVERIFIED).json;
    assert.match(next, /^gh run rerun 2 --repo github.localhost\/acme\/hi\noah land t --wait\n/);
  });

  await t.step("a run that awaits approval", async () => {
    github.report(head, workflowRun("CI", "action_required", { event: "pull_request" }));
    const approve = /^Approve the run at https:\S+\/actions\/runs\/1\noah land t --wait/;
    assert.match((await check(world)).refused(UNVERIFIED).json.next, approve);
    assert.match((await correctsNothing()).next, approve);
    github.settings.rules = [checksRule("test")];
    assert.doesNotMatch((await check(world, ...except("hurry"))).refused(UNVERIFIED).json.next, /accept/);
    github.settings.rules = [];
    assert.equal((await check(world, ...except("hurry"))).ok().json.ci.exception, "hurry");
  });

  await t.step(
    "a new failure is not covered by an earlier reason, or by one that does not name it",
    async () => {
      github.report(base, ...GREEN, ...canary("success"));
      github.report(head, ...GREEN, ...canary("failure"));
      const { next } = (await check(world, ...except("hurry"))).refused("OAH_LAND_CI_FAILED").json;
      assert.match(
        next,
        /^oah fix t --from-pr\n.*: oah land t --accept-unverified-ci ["']canary failed: why["']$/,
      );
    },
  );

  await t.step(
    "a check that fails on the base too needs a reason of its own, and no correction",
    async () => {
      github.report(base, ...GREEN, ...canary("failure"));
      const { message, next } = (await check(world)).refused(UNVERIFIED).json;
      assert.match(message, /canary \(as on the base\)/);
      assert.equal(next, 'oah land t --accept-unverified-ci "why"');
      assert.match((await correctsNothing()).ignored[0], /"canary", which failed, but is not required/);
      assert.equal((await check(world, ...except("old"))).ok().json.ci.exception, "canary failed: old");
    },
  );

  await t.step("required, it is never excused; left out of those that are, it does not block", async () => {
    github.settings.rules = [checksRule("canary")];
    const { next } = (await check(world, ...except("canary failed: old"))).refused("OAH_LAND_CI_FAILED").json;
    assert.equal(next, "oah fix t --from-pr");
    github.settings.rules = [checksRule("test")];
    assert.equal((await check(world)).ok().json.code, "OAH_LAND_READY");
    github.settings.rules = [];
  });

  await t.step("it keeps no bot's thread open, and a failure that is named lands", async () => {
    const thread = github.openThread(number, [[LINT, "Mind the empty name."]]);
    world.script({ correction: [FIXES], review: [APPROVES] });
    assert.deepEqual((await world.fix("--yes")).ok().json.findings, ["PR1"]);
    const corrected = world.tip();
    github.report(corrected, ...GREEN, ...canary("failure"));
    (await world.fix()).ok();
    assert.equal(thread.isResolved, true);
    github.report(base);
    await using client = await connect(world);
    client.user = agrees;
    await client.gets("OAH_LAND_CI_FAILED", "answer", { choice: "land", text: "flaky" });
    await client.gets("OAH_LAND_LANDED_WITH_CI_EXCEPTION", "answer", {
      choice: "land",
      text: "canary failed: flaky",
    });
    assert.equal(world.remoteHead, corrected);
  });
});

Deno.test("a token that cannot read check runs goes by the jobs, and a rate limit is left alone until it ends", async (t) => {
  await using world = await pullWorld();
  const { github, head } = world;
  const denied = () => failure(403, "Resource not accessible by personal access token");
  const isChecks = ({ path }) => path.includes("check-runs");
  let end = "success";
  github.route("GET", /^actions\/runs\/1\/jobs$/, (call) => {
    const jobs = ["a", "b", "test"].map((name, id) => (
      { id, name, head_sha: head, status: "completed", conclusion: name === "test" ? end : "success" }
    ));
    return paged(call, jobs, (some) => ({ total_count: jobs.length, jobs: some }));
  });
  github.report(head, ...GREEN, checkRun("scan", "failure", 9, 77));

  await t.step("the jobs stand in for the check runs", async () => {
    github.onCall = (call) => isChecks(call) && denied();
    github.settings.rules = [checksRule({ context: "test", integration_id: 15368 })];
    assert.match((await check(world)).ok().json.checks.at(-1).note, /test.*sees only GitHub Actions/);
    github.settings.rules = [checksRule("scan")];
    assert.match((await check(world, ...except("hurry"))).refused(UNVERIFIED).json.next, /gh auth login/);
    github.settings.rules = [];
  });

  await t.step("a workflow's own token reads what the other cannot", async () => {
    github.tokens.push("second");
    github.onCall = (call) => isChecks(call) && call.token !== "second" && denied();
    const { json } = (await check(world, { env: { GITHUB_TOKEN: "second" } })).refused("OAH_LAND_CI_FAILED");
    assert.match(json.message, /scan/);
  });

  await t.step("a token that can read neither is not waited for", async () => {
    github.onCall = (call) => (isChecks(call) || call.path === "actions/runs") && denied();
    github.calls.length = 0;
    assert.match(
      (await check(world, "--wait")).refused("OAH_LAND_CI_PENDING").json.next,
      /^Let gh's token read/,
    );
    assert.equal(github.calls.filter(isChecks).length, 1);
  });

  await t.step(
    "nothing is asked during a long limit, and a wait that it would outlast ends at once",
    async () => {
      const reset = String(Math.round(Date.now() / 1000) + 7200);
      const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset };
      github.onCall = (call) => isChecks(call) && failure(403, "API rate limit exceeded", {}, headers);
      github.calls.length = 0;
      const { json } = (await check(world, "--wait")).refused("OAH_LAND_CI_WAITING", 75);
      assert.match(json.message, /rate limit holds until \d\d:\d\d/);
      assert.equal(github.calls.filter(isChecks).length, 1);
    },
  );

  await t.step("a wait outlasts a limit that keeps coming back", async () => {
    github.report(head, ...GREEN);
    let refusals = 3;
    github.onCall = (call) =>
      isChecks(call) && refusals-- > 0 && failure(429, "Slow down", {}, { "retry-after": "1" });
    (await check(world, "--wait")).ok();
  });

  await t.step("a failed job goes to a correction with its log", async () => {
    github.onCall = (call) => isChecks(call) && denied();
    github.report(head, workflowRun("CI", end = "failure"));
    github.logs[2] = "expected Hello, world!\n";
    world.script({ correction: [FIXES], review: [APPROVES] });
    assert.deepEqual((await world.fix("--yes")).ok().json.findings, ["PR1"]);
    assert.match(world.brief("correction"), /expected Hello, world!/);
  });

  await t.step("a gh that lacks a flag is told by its first line, and counts as none", async () => {
    Deno.removeSync(join(world.bin, "gh"));
    put(
      join(world.bin, "gh"),
      "#!/bin/sh\nprintf 'unknown flag: --include\\n\\n  --verbose  More\\n' >&2\nexit 1\n",
      0o755,
    );
    assert.match(
      (await check(world)).refused(UNVERIFIED).json.message,
      /gh is too old \(unknown flag: --include\)/,
    );
  });
});

/** Refuses a new workflow file in GitHub's words. */
const REFUSES_WORKFLOWS = `#!/bin/sh
while read -r _ new ref; do
  git log --name-only --format= "$new" --not --all 2>/dev/null | grep -q '^.github/workflows/' || continue
  echo 'refusing to allow a GitHub App to create or update workflow \`a.yml\` without \`workflows\` permission' >&2
  exit 1
done
`;

Deno.test("a factory pays no builder for a workflow that it cannot push, and no correction for an advisory check", async () => {
  await using world = factoryWorld();
  const { github } = world;
  const policy = {
    version: 1,
    riskTierRules: { ci: [".github/**"] },
    mergePolicy: { ci: { requiredChecks: ["test"] } },
  };
  world.pushAsTeammate({ ".oah/policy.json": JSON.stringify(policy) });
  const hook = put(join(world.remote, "hooks/pre-receive"), REFUSES_WORKFLOWS, 0o755);
  const issue = github.openIssue(ADA, "Greet by name, and test that in CI", "");
  const plan = plans({ scope: ["src", ".github/workflows/hi.yml"] });
  const builds = `${BUILDS} && ${writes(".github/workflows/hi.yml", "on: push\n")}`;
  world.script({ plan: [plan, plan], initial: [builds], review: [APPROVES] });
  const pass = async () => (await world.once(world.machine()))[0];
  assert.deepEqual([await pass(), await pass(), world.calls], ["asked", "waiting", ["plan"]]);
  assert.match(issue.comments[0].body, /OAH_PUSH_WORKFLOWS_REFUSED[^]*OAH_FACTORY_TOKEN/);

  Deno.removeSync(hook);
  issue.comments.push(github.said(ADA, "/oah retry"));
  // More often than one call waits for.
  let refusals = 3;
  github.onCall = ({ path }) =>
    path === "pulls" && refusals-- > 0 && failure(429, "Slow down", {}, { "retry-after": "1" });
  assert.equal(await pass(), "opened");
  assert.equal(
    world.sh("git branch --list 'oah/*' --format='%(refname:short)'", world.remote),
    "oah/factory-1",
  );

  const due = async (...results) => {
    github.report(world.tip(issue), ...results);
    return (await world.oah("factory", "--list", "--json")).ok().json.due;
  };
  assert.deepEqual(await due(workflowRun("CI", "action_required")), []);
  assert.deepEqual(await due(...GREEN, ...canary("failure")), []);
  github.report(world.remoteHead, checkRun("test", "failure"), ...canary("success"));
  assert.deepEqual(await due(...GREEN, ...canary("failure")), [1]);
  assert.deepEqual(await due(checkRun("test", "failure")), [1]);
});

Deno.test("paid work that could not be pushed is not done again unasked, whatever the cause", async () => {
  await using world = factoryWorld();
  const { github } = world;
  const [first, second] = ["A", "B"].map((title) => github.openIssue(ADA, title, ""));
  const pass = (issue) =>
    world.oah("factory", "--once", "--json", `--issue=${issue.number}`, world.machine());
  put(join(world.remote, "hooks/pre-receive"), REFUSES_WORKFLOWS, 0o755);
  // The plan does not show that a workflow will change.
  const initial = [`${BUILDS} && ${writes(".github/workflows/hi.yml", "on: push\n")}`, BUILDS];
  world.script({ plan: [plans({ scope: ["repo"] }), plans()], initial, review: [APPROVES, APPROVES] });
  (await pass(first)).ok();
  assert.match(first.comments[0].body, /OAH_PUSH_WORKFLOWS_REFUSED/);

  github.onCall = ({ path }) =>
    path === "/graphql" && world.calls.length === 6 && failure(502, "Bad Gateway");
  (await pass(second)).refused("OAH_FACTORY_INCOMPLETE", 69);
  github.onCall = () => {};
  assert.deepEqual([await world.once(world.machine()), world.calls], [["waiting", "waiting"], [
    ...BUILT,
    ...BUILT,
  ]]);
});
