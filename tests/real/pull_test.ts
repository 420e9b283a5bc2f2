// Pull requests and branch rules: the real gh against the GitHub stand-in. The engines are scripted commands.
import assert from "node:assert/strict";
import { edits } from "../support/landing.ts";
import { connect, picks } from "../support/mcp_client.ts";
import { openTerminal } from "../support/terminal.ts";
import { APPROVES, BUILDS, exists, finding, makeWorld, plans, put, reviews } from "../support/world.ts";
import { failure } from "./github_api.ts";
import { checksRule, pullRule } from "./github_merges.ts";
import { ACTIONS_APP, checkRun, withGitHub } from "./github_server.ts";

const SECRET = ["shp", "at_", "0123456789abcdef".repeat(2)].join("");
const EXCEPTION = ["--accept-unverified-ci", "in a hurry"];

/** A world whose task `t` is ready at `head`. */
async function readyOnGitHub({ settings = {}, review = APPROVES, files } = {}) {
  const world = withGitHub(makeWorld({ files })).script({
    plan: [plans()],
    initial: [`${BUILDS}; printf "It greets.\\nNote: restart it, @ops."`],
    review: [review],
  });
  Object.assign(world.github.settings, settings);
  const { head, worktree } = (await world.run("--json")).ok().json;
  return Object.assign(world, { head, worktree, base: world.remoteHead });
}

/** The same, with its pull request open and green. */
async function openOnGitHub(options) {
  const world = await readyOnGitHub(options);
  (await world.oah("pr", "--yes")).ok();
  world.github.report(world.head, checkRun("test", "success"));
  return world;
}

const remoteBranch = (world) => world.sh("git rev-parse -q --verify oah/t || true", world.remote);
const treeOf = (world, commit) => world.sh(`git rev-parse ${commit}^{tree}`, world.remote);
const merges = ({ github }) => github.calls.filter(({ method }) => method === "PUT").map(({ body }) => body);
const land = (world, ...flags) => world.oah("land", "t", "--confirm", world.head, "--json", ...flags);

function pushToBranch(world, path, text) {
  const clone = Deno.makeTempDirSync({ dir: world.root });
  world.sh(`git clone -qb oah/t '${world.remote}' .`, clone);
  put(`${clone}/${path}`, text);
  return world.sh(
    `git add -A && git commit -qm 'Suggest ${path}' && git push -q && git rev-parse HEAD`,
    clone,
  );
}

async function assertHeld(world, code, cause, ...flags) {
  const { json } = (await land(world, ...flags)).refused(code);
  assert.match(json.message, cause);
  assert.deepEqual([world.remoteHead, merges(world)], [world.base, []]);
  return json;
}

Deno.test("oah pr asks, publishes a harmless summary, and keeps people's words and commits", async (t) => {
  const followUps = [
    { title: "Fixes #7, says @acme/admins\n<!-- oah:end -->\n<img src=x>", path: "/home/ada/work/src/hi.sh" },
    { title: `Uses ${SECRET}` },
  ];
  await using world = await readyOnGitHub({
    review: reviews(...followUps.map((each) => finding({ severity: "P2", ...each }))),
  });
  const { github } = world;

  await t.step("nothing is pushed without a yes, or by a worker", async () => {
    assert.match(
      (await world.oah("pr")).refused("OAH_PR_CONFIRM_REQUIRED").stderr,
      /^Next: oah pr t --yes$/m,
    );
    (await world.oah("pr", "--yes", { env: { OAH_WORKER: "1" } })).refused("OAH_WORKER_REFUSED");
    (await world.oah("pr", "--yes", { env: { GH_TOKEN: "" } })).refused("OAH_PR_UNAVAILABLE", 69);
    await using client = await connect(world);
    client.user = () => picks("no");
    await client.gets("OAH_USER_DECLINED", "answer", { choice: "pr" });
    assert.match(client.forms.at(-1), /open a pull request into main\?/);
    assert.equal(world.sh("git for-each-ref --format='%(refname)'", world.remote), "refs/heads/main");
  });

  await t.step("a yes opens it, with the proof and the receipt", async () => {
    await using terminal = openTerminal(world, ["pr"]);
    await terminal.sees(/open a pull request into main/);
    await terminal.type("y");
    assert.equal(await terminal.exit(), 0, terminal.text);
    const { title, body, head } = github.pull(1);
    assert.deepEqual([title, head.sha], ["Greet by name", world.head]);
    for (
      const part of [
        world.head,
        "no name in it",
        "sh src/hi.sh Ada",
        "Round 1",
        "independent",
      ]
    ) {
      assert.ok(body.includes(part), `${part} in ${body}`);
    }
    assert.match(body, /### Proof\n\n.*\*\*proven:\*\* AC1: G1 fails without the change/);
    assert.match(body, /builder's words\n\n.*Note:.* says: restart it.*\n.*Account:.* says: It greets/);
    assert.match(body, /### Follow-ups\n\n.*Fixes.*\n.*Uses \\\[secret\\\]/);
    assert.doesNotMatch(body, /#7|@acme|@ops|(?<!\\)<img|\/home\/ada|shp\\?at/);
    assert.equal(body.split("<!-- oah:end -->").length, 2);
    assert.ok(!body.includes(world.root));
    assert.match(world.sh(`git notes --ref oah show ${world.head}`, world.remote), /"task":"t"/);
  });

  await t.step("a teammate's commit is never overwritten, and resume takes it up", async () => {
    const pull = github.pull(1);
    Object.assign(pull, { title: "Mine", body: `Above\n\n${pull.body}\nBelow`.replaceAll("\n", "\r\n") });
    const theirs = pushToBranch(world, "src/note.txt", "a suggestion\n");
    (await world.oah("pr", "--yes")).refused("OAH_LAND_PUSH_FAILED");
    assert.equal((await assertHeld(world, "OAH_PR_DIVERGED", /#1/, ...EXCEPTION)).next, "oah resume t");
    world.script({ correction: [edits("more")], review: [APPROVES] });
    const { head, rounds } = (await world.oah("fix", "t", "say more", "--json")).ok().json;
    assert.ok(rounds.at(-1).authors.includes("human"));

    await using client = await connect(world);
    await client.gets("OAH_PR_UPDATED", "answer", { choice: "pr" });
    world.sh(`git merge-base --is-ancestor ${theirs} oah/t`, world.remote);
    assert.deepEqual([github.pulls.length, remoteBranch(world), pull.title], [1, head, "Mine"]);
    assert.match(
      pull.body,
      new RegExp(`^Above\r\n\r\n<!-- oah:begin -->\r\n.*${head}[^]*oah:end -->\r\n\r\nBelow$`),
    );
  });

  await t.step("a secret in a commit stops the push", async () => {
    const before = remoteBranch(world);
    world.sh(
      `echo ${SECRET} >src/key && git add -A && git commit -qm Key && git rm -q src/key && git commit -qm Gone`,
      world.worktree,
    );
    (await world.oah("pr", "--yes")).refused("OAH_LAND_SCAN_FAILED");
    assert.equal(remoteBranch(world), before);
  });
});

Deno.test("checks that rulesets and protection require cannot be excepted, and a free repository has none", async () => {
  const others = ["deletion", "non_fast_forward"].map((type) => ({ type }));
  await using world = await readyOnGitHub({
    settings: {
      rules: [...others, checksRule({ context: "audit", integration_id: ACTIONS_APP })],
      protection: {
        required_status_checks: { contexts: ["e2e"], checks: [{ context: "e2e", app_id: null }] },
      },
    },
  });
  const { github, head } = world;
  world.sh("git push -q origin oah/t");
  github.report(head, checkRun("test", "success"), checkRun("audit", "success", 1, 99));
  const { next } = await assertHeld(
    world,
    "OAH_LAND_CI_UNVERIFIED",
    /audit \(by app 15368\), e2e/,
    ...EXCEPTION,
  );
  assert.doesNotMatch(next, /accept-unverified/);

  const answers = [
    [/^rules/, () => failure(403, "API rate limit exceeded"), /rate limit/],
    [/^rules/, () => failure(404, "Not Found"), /HTTP 404/],
    [/^rules/, () => Response.json([{ type: "required_status_checks" }]), /unexpected shape/],
    [/^branches/, () => failure(403, "Resource not accessible by integration"), /HTTP 403/],
    [/check-runs$/, () => Response.json({ total_count: 3, check_runs: [] }), /unexpected shape/],
  ];
  for (const [path, answer, cause] of answers) {
    github.onCall = (call) => path.test(call.path) && answer();
    await assertHeld(world, "OAH_LAND_CI_PENDING", cause, ...EXCEPTION);
  }

  github.onCall = () => {};
  Object.assign(github.settings, { isFree: true, protection: null });
  // The commit was pushed by hand, and its CI has yet to start.
  const states = [null, null, "in_progress"];
  github.onRequest = ({ listing }) => {
    const state = listing === "check_runs" && (states.length > 0 ? states.shift() : "success");
    if (state !== false) github.report(head, ...state ? [checkRun("test", state)] : []);
  };
  assert.equal((await land(world, "--wait")).ok().json.code, "OAH_LAND_LANDED");
  assert.deepEqual([world.remoteHead, github.pulls], [head, []]);
});

Deno.test("a squash-only protected branch takes the reviewed tree, once people and CI agree", async (t) => {
  const rule = pullRule({
    ...{ required_approving_review_count: 3, require_code_owner_review: true },
    ...{ required_review_thread_resolution: true, allowed_merge_methods: ["squash", "merge"] },
  });
  await using world = await readyOnGitHub({
    settings: { rules: [rule, checksRule("test")], methods: ["squash", "rebase"] },
  });
  const { github, head } = world;
  github.report(head, checkRun("test", "success"));

  await t.step("it is not pushed to, though the remote would let an administrator", async () => {
    await assertHeld(world, "OAH_LAND_PULL_REQUIRED", /takes only pull requests/, ...EXCEPTION);
    await assertHeld(world, "OAH_LAND_APPROVAL_REQUIRED", /0 of 3 approvals/, "--push");
  });
  const pull = github.pull(1);

  await t.step("what is missing is named, from every page", async () => {
    Object.assign(pull, {
      ...{ decision: "CHANGES_REQUESTED", mergeState: "BLOCKED", owners: ["acme/core"] },
      reviews: { ada: "APPROVED", bob: "APPROVED", cy: "CHANGES_REQUESTED" },
      threadStates: [true, true, false],
    });
    const all =
      /requested by cy; it has 2 of 3 approvals \(ada, bob\); a code owner .*acme\/core.*1 unresolved thread/;
    await assertHeld(world, "OAH_LAND_APPROVAL_REQUIRED", all);
    Object.assign(pull, { decision: "APPROVED", threadStates: [] }).reviews.cy = "APPROVED";
    await assertHeld(world, "OAH_LAND_MERGE_REFUSED", /a rule of the branch/);
    Object.assign(pull, { mergeState: "CLEAN", queued: true });
    await assertHeld(world, "OAH_LAND_MERGE_QUEUE", /is in the merge queue/);
    pull.queued = false;
    await assertHeld(world, "OAH_LAND_MERGE_REFUSED", /only by squash/, "--method", "merge");
  });

  await t.step("a moved default branch needs a sync, and CI on the new head", async () => {
    world.base = world.pushAsTeammate({ "README.md": "# Hello\n" });
    await assertHeld(world, "OAH_LAND_BASE_MOVED", /is now at/);
    world.script({ review: [APPROVES] });
    world.head = (await world.oah("sync", "--json")).ok().json.head;
    await assertHeld(world, "OAH_LAND_PULL_REQUIRED", /#1 is still at/);
  });

  await t.step("it is squashed, the checkout catches up, and clean removes the worktree", async () => {
    github.report(world.head, checkRun("test", "success"));
    const { json } = (await land(world, "--push")).ok();
    assert.deepEqual(merges(world), [{ sha: world.head, merge_method: "squash" }]);
    assert.deepEqual([json.code, json.merge.commit], ["OAH_LAND_LANDED", world.remoteHead]);
    assert.notEqual(world.remoteHead, world.head);
    assert.equal(treeOf(world, "main"), treeOf(world, world.head));
    assert.equal(world.sh(`${json.next} -q && git rev-parse HEAD`), world.remoteHead);
    (await world.oah("clean")).ok();
    assert.deepEqual([exists(world.worktree), world.sh("git branch --list 'oah/*'")], [false, ""]);
  });
});

Deno.test("a rule that only a push reveals leads to a pull request, and a kill during the merge loses nothing", async () => {
  await using world = await openOnGitHub({
    settings: {
      isAdmin: false,
      protection: { required_pull_request_reviews: {}, required_linear_history: { enabled: true } },
    },
  });
  const { github } = world;
  github.refusePushes();
  await assertHeld(world, "OAH_LAND_PULL_REQUIRED", /takes only pull requests/);

  const landing = world.spawn("land", "t", "--confirm", world.head);
  github.onCall = async (call) => {
    if (call.method !== "PUT") return;
    landing.kill("SIGKILL");
    return await github.answer(call);
  };
  await landing.done;
  const { json } = (await land(world)).ok();
  assert.deepEqual([json.code, json.merge.commit], ["OAH_LAND_LANDED", world.remoteHead]);
  assert.deepEqual(merges(world), [{ sha: world.head, merge_method: "squash" }]);
});

Deno.test("a head that moves during the merge is not merged, and a base that does is reported", async () => {
  await using world = await openOnGitHub({ settings: { protection: { required_pull_request_reviews: {} } } });
  const during = (act) => world.github.onCall = ({ method }) => void (method === "PUT" && act());
  during(() => pushToBranch(world, "src/late.txt", "unreviewed\n"));
  assert.match(
    (await land(world)).refused("OAH_LAND_MERGE_REFUSED").json.message,
    /Head branch was modified/,
  );
  assert.equal(world.remoteHead, world.base);

  world.sh(`git update-ref refs/heads/oah/t ${world.head}`, world.remote);
  during(() => world.pushAsTeammate({ "README.md": "# Hello\n" }));
  assert.match((await land(world)).refused("OAH_LAND_TREE_MISMATCH").json.message, /not the reviewed ones/);
  assert.equal((await world.status()).state, "landed");
});

Deno.test("a merge in the browser counts as landed, and is flagged if it was at another head", async (t) => {
  await t.step("one that oah never heard of, and not an older one of the same name", async () => {
    await using world = await readyOnGitHub();
    const { github } = world;
    world.sh(`git update-ref refs/heads/oah/t $(git commit-tree main^{tree} -p main -m Older)`, world.remote);
    github.merge(github.openPull({ head: "oah/t" }).number, "squash");
    (await land(world)).refused("OAH_LAND_BASE_MOVED");
    world.sh("git push -q origin oah/t");
    const made = github.merge(github.openPull({ head: "oah/t" }).number, "squash");
    (await world.oah("clean")).ok();
    assert.equal(exists(world.worktree), false);
    const { json } = (await land(world)).ok();
    assert.deepEqual([json.code, json.merge.number, json.merge.commit], ["OAH_LAND_LANDED", 2, made]);
  });

  await t.step("one with a further commit", async () => {
    await using world = await openOnGitHub();
    world.github.pull(1).reviews = { cy: "CHANGES_REQUESTED" };
    assert.match(
      (await world.oah("land", "--check")).ok().stdout,
      /no rule asks for #1, but changes were requested by cy/,
    );
    const theirs = pushToBranch(world, "src/late.txt", "unreviewed\n");
    world.github.merge(1, "rebase");
    const flag = new RegExp(
      `merged at ${theirs.slice(0, 10)}, not at the reviewed ${world.head.slice(0, 10)}`,
    );
    assert.equal((await world.oah("status", "t", "--offline", "--json")).ok().json.state, "ready");
    const { stdout } = (await world.oah("status")).ok();
    assert.match(stdout, /State +landed/);
    assert.match(stdout, flag);
    const { json } = (await land(world)).ok();
    assert.equal(json.code, "OAH_LAND_LANDED_DIFFERENTLY");
    assert.match(json.message, flag);
  });
});

Deno.test("on a terminal, oah land opens the pull request, merges it, and catches the checkout up", async () => {
  const files = { ".github/workflows/ci.yml": "on:\n  push:\n    branches: [main]\n  pull_request:\n" };
  await using world = await readyOnGitHub({ files });
  const { github, head } = world;
  github.onCall = () => void (github.pulls.length > 0 && github.report(head, checkRun("test", "success")));
  await using terminal = openTerminal(world, ["land", "--method", "rebase"]);
  for (
    const question of [
      /and open a pull request\?/,
      /through pull request #1 \(rebase\)\?/,
      /Fast-forward your main/,
    ]
  ) {
    await terminal.sees(question);
    await terminal.type("y");
  }
  assert.equal(await terminal.exit(), 0, terminal.text);
  assert.equal(world.sh("git rev-parse HEAD"), github.pull(1).merge_commit_sha);
});
