import assert from "node:assert/strict";
import { join } from "node:path";
import {
  assertBlocked,
  callsAt,
  edits,
  EXCEPT_CI,
  landAt,
  linesIn,
  program,
  readyTask,
  scriptedWorld,
  standInForGh,
} from "../support/landing.ts";
import { openTerminal } from "../support/terminal.ts";
import { APPROVES, BUILDS, writes } from "../support/world.ts";

const LINES = [
  ...["lease", "intent", "scope", "review", "gates"],
  ...["impact", "required checks", "fast-forward", "secret scan", "CI"],
];
const policy = (rules) => JSON.stringify({ version: 1, ...rules });

Deno.test("land shows nine lines, and lands only when the full id of that very commit is confirmed", async () => {
  await using world = await readyTask();
  const { head, base } = world.ready;
  const report = standInForGh(world);
  report(head, "completed", "success");

  const { stdout } = (await world.oah("land", "--check")).ok();
  assert.deepEqual([...stdout.matchAll(/^passed +(\S+(?: \S+)?) {2}/gm)].map(([, name]) => name), LINES);
  assert.match(stdout, /^OAH_LAND_READY: /m);
  (await world.oah("land", "--check", "--confirm", head)).refused("OAH_USAGE", 2);
  const unconfirmed = (await world.oah("land", "--json")).refused("OAH_LAND_CONFIRM_REQUIRED");
  assert.equal(unconfirmed.json.next, `oah land t --confirm ${head}`);
  for (const wrong of [head.slice(0, 12), base]) {
    (await world.oah("land", "--confirm", wrong)).refused("OAH_LAND_CONFIRM_MISMATCH");
  }
  (await world.oah("land", "--confirm", head, { env: { OAH_WORKER: "1" } })).refused("OAH_WORKER_REFUSED");
  assert.equal(
    world.sh("git for-each-ref --format='%(objectname)'", world.remote),
    base,
    "nothing was pushed",
  );

  const { json } = (await world.oah("land", "--merge", "--confirm", head, "--json")).ok();
  assert.deepEqual([json.ok, json.code, json.ci.state], [true, "OAH_LAND_LANDED", "passed"]);
  assert.equal(world.sh("git for-each-ref --format='%(objectname)'", world.remote), head);
  assert.equal(world.sh("git rev-parse HEAD"), base, "the checkout moves only if the user says so");
  assert.equal(json.next, "git pull --ff-only");
  assert.equal((await world.status()).state, "landed");
  assert.match((await world.oah("land", "t", "--confirm", head)).ok().stdout, /has already landed/);
  (await world.oah("land", "t", "--confirm", "0".repeat(40))).refused("OAH_LAND_CONFIRM_MISMATCH");
  (await world.oah("fix", "t", "more")).refused("OAH_TASK_CLOSED");
});

Deno.test("the lease, intent, scope, gates and fast-forward lines each stop a landing by themselves", async () => {
  await using world = await readyTask({ config: '[gates]\ninput_env = ["FLAVOUR"]', commitsPackets: true });
  const { head, worktree } = world.ready;
  const blocked = (code, line, options) => assertBlocked(world, head, code, [line], options);

  (await world.oah("start", "t", { cwd: worktree })).ok();
  await blocked("OAH_LAND_LEASE_OPEN", "lease");
  (await world.oah("finish", "t", { cwd: worktree })).ok();

  (await world.oah("start", "rival", "--scope", "src/other.sh")).ok();
  assert.match((await blocked("OAH_LEASE_CONFLICT", "lease")).json.message, /rival/);
  (await world.oah("release", "rival")).ok();
  (await world.oah("start", "neighbour", "--scope", "docs")).ok();

  // git is told to overlook the edit, so that the intent line has to see it unaided.
  const packet = ".oah/tasks/t/PACKET.md";
  world.sh(`git update-index --assume-unchanged ${packet}`, worktree);
  const accepted = world.read(join(worktree, packet));
  world.write(join(worktree, packet), accepted.replace("names the person", "is optional"));
  await blocked("OAH_INTENT_REVISION_REQUIRED", "intent");
  world.write(join(worktree, packet), accepted);
  world.sh(`git update-index --no-assume-unchanged ${packet}`, worktree);

  world.sh("echo more >>README.md", worktree);
  (await world.oah("gates", "check", "t")).ok();
  await blocked("OAH_LAND_DIRTY_TREE", "scope");
  world.sh("git commit -qam Stray", worktree);
  const stray = await assertBlocked(world, head, "OAH_LAND_LEASE_OPEN", ["lease", "scope", "review"]);
  assert.equal(linesIn(stray).scope.code, "OAH_SCOPE_EXCEEDED");
  world.sh(`git reset -q --hard ${head}`, worktree);

  await blocked("OAH_LAND_GATES_UNMET", "gates", { env: { FLAVOUR: "never checked" } });

  const base = world.remoteHead;
  world.pushAsTeammate({ "NEWS.md": "News\n" });
  assert.equal((await blocked("OAH_LAND_BASE_MOVED", "fast-forward")).json.next, "oah sync t");
  world.sh(`git update-ref refs/heads/main ${base}`, world.remote);

  (await landAt(world, head)).ok();
  assert.equal(world.remoteHead, head);
  assert.equal(callsAt(world, "review"), 1);
});

Deno.test("stale proof does not land: any commit after the review voids it, even one of the same files", async () => {
  await using world = await readyTask();
  const { head: reviewed, worktree, base } = world.ready;
  const after = (script) =>
    world.sh(`git reset -q --hard ${reviewed}; ${script}; git rev-parse HEAD`, worktree);

  const sameFiles = after("git commit -q --amend -m 'Other words'");
  (await world.oah("finish", "t", { cwd: worktree })).ok();
  await assertBlocked(world, sameFiles, "OAH_LAND_REVIEW_REQUIRED", ["review"]);

  // Nor does an edit get in while the question stands.
  assert.equal(after("true"), reviewed);
  (await world.oah("finish", "t", { cwd: worktree })).ok();
  await using screen = openTerminal(world, ["land", ...EXCEPT_CI]);
  await screen.sees(/Land \w+ on origin\/main\?/);
  after(`${edits("slipped in")} && git commit -qam Late`);
  await screen.type("y");
  assert.equal(await screen.exit(), 1, screen.text);
  assert.match(screen.text, /^OAH_LAND_LEASE_OPEN: /m);
  assert.equal(world.remoteHead, base);
});

Deno.test("the push changes nothing when the remote moves after the check, or refuses it", async () => {
  await using world = scriptedWorld({ review: [APPROVES] });
  const earlier = world.remoteHead;
  const base = world.pushAsTeammate({ "NEWS.md": "News\n" });
  const { head } = (await world.run("--json")).ok().json;
  const later = world.pushAsTeammate({ "NEWS.md": "More news\n" });
  const moveTo = (commit) => `git --git-dir="$WORLD/remote.git" update-ref refs/heads/main ${commit}`;
  world.sh(moveTo(base));

  const hook = program(world, ".git/hooks/pre-push", moveTo(later));
  (await landAt(world, head)).refused("OAH_LAND_BASE_MOVED");
  assert.equal(world.remoteHead, later, "the teammate's commit stays");
  Deno.removeSync(hook);
  world.sh(moveTo(base));

  // A plain push would go through here, and bring back the commit that someone has just taken out.
  const rewinds = program(world, "../rewinds", `${moveTo(earlier)}; exec git receive-pack "$@"`);
  world.sh(`git config remote.origin.receivepack "${rewinds}"`);
  (await landAt(world, head)).refused("OAH_LAND_BASE_MOVED");
  assert.equal(world.remoteHead, earlier);
  world.sh(`git config --unset remote.origin.receivepack && ${moveTo(base)}`);

  const refuses = program(world, "../remote.git/hooks/pre-receive", 'echo "main is frozen" >&2; exit 1');
  assert.match((await landAt(world, head)).refused("OAH_LAND_PUSH_FAILED").stderr, /main is frozen/);
  assert.equal(world.remoteHead, base);
  Deno.removeSync(refuses);

  const hangsUp = program(world, "../hangs-up", 'git receive-pack "$@"; touch "$WORLD/hung-up"; exit 1');
  world.sh(`git config remote.origin.receivepack "${hangsUp}"`);
  assert.match(
    (await landAt(world, head)).ok().stdout,
    /^OAH_LAND_LANDED/m,
    "it arrived, whatever git reported",
  );
  assert.deepEqual([world.remoteHead, world.read("../hung-up")], [head, ""]);
});

Deno.test("a push whose outcome cannot be told is reported so, and the next land pushes nothing twice", async () => {
  await using world = await readyTask();
  const { head } = world.ready;
  const vanishes = program(
    world,
    "../vanishes",
    'echo push >>"$WORLD/pushes"; git receive-pack "$@"; mv "$WORLD/remote.git" "$WORLD/away"; exit 1',
  );
  world.sh(`git config remote.origin.receivepack "${vanishes}"`);

  (await landAt(world, head)).refused("OAH_LAND_OUTCOME_UNCERTAIN");
  assert.notEqual((await world.status()).state, "landed");
  (await landAt(world, head)).refused("OAH_REMOTE_UNREACHABLE", 69);

  world.sh('mv "$WORLD/away" "$WORLD/remote.git"');
  assert.equal(world.remoteHead, head);
  const later = world.pushAsTeammate({ "NEWS.md": "News\n" });
  (await landAt(world, head)).ok();
  assert.deepEqual([world.remoteHead, world.read("../pushes")], [later, "push\n"]);
  assert.equal((await world.status()).state, "landed");
});

Deno.test("the CI exception is for one head, and never reads as passed", async () => {
  await using world = await readyTask();
  const { head, worktree, base } = world.ready;
  const unverified = async (commit) => {
    const result = (await world.oah("land", "--confirm", commit, "--json")).refused("OAH_LAND_CI_UNVERIFIED");
    assert.deepEqual(result.json.checks.filter(({ code }) => code).map(({ name }) => name), ["CI"]);
    assert.match(result.json.next, /--accept-unverified-ci/);
    assert.equal(world.remoteHead, base);
  };

  (await world.oah("land", "--confirm", head, "--accept-unverified-ci", " ")).refused("OAH_USAGE", 2);
  await unverified(head);
  (await world.oah("land", "--check", "--accept-unverified-ci", "the runners are down")).ok();
  const { stdout } = (await world.oah("land", "--check")).ok();
  assert.match(stdout, /^unverified +CI .*the runners are down[^]*^OAH_LAND_READY_WITH_CI_EXCEPTION: /m);

  world.sh(edits("one more thing"), worktree);
  world.script({ review: [APPROVES] });
  const next = (await world.oah("resume", "--json")).ok().json.head;
  await unverified(next);

  const { json } = (await landAt(world, next, "--json")).ok();
  assert.equal(json.code, "OAH_LAND_LANDED_WITH_CI_EXCEPTION");
  assert.deepEqual([json.ci.state, json.ci.exception], ["unverified", "local remote"]);
  assert.equal(world.remoteHead, next);
});

Deno.test("failed or pending CI always blocks, exception or not, and required checks wait for it (stand-in gh)", async () => {
  const rules = { riskTierRules: { code: ["src/**"] }, mergePolicy: { code: { requiredChecks: ["test"] } } };
  await using world = await readyTask({ files: { ".oah/policy.json": policy(rules) } });
  const { head, base } = world.ready;
  const report = standInForGh(world);
  const states = (result) => ["required checks", "CI"].map((name) => linesIn(result)[name].state);

  report(base, "completed", "success");
  const none = (await world.oah("land", "--confirm", head, "--json")).refused("OAH_LAND_CI_UNVERIFIED");
  assert.deepEqual(states(none), ["unverified", "unverified"], "another commit's result does not count");

  report(head, "in_progress");
  assert.deepEqual(states(await assertBlocked(world, head, "OAH_LAND_CI_PENDING", ["CI"])), [
    "pending",
    "pending",
  ]);
  report(head, "completed", "failure");
  assert.deepEqual(states(await assertBlocked(world, head, "OAH_LAND_CI_FAILED", ["CI"])), [
    "failed",
    "failed",
  ]);

  report(head, "completed", "success");
  const landed = (await world.oah("land", "--confirm", head, "--json")).ok();
  assert.deepEqual([landed.json.code, ...states(landed)], ["OAH_LAND_LANDED", "passed", "passed"]);
  assert.equal(world.remoteHead, head);
});

Deno.test("the base's policy judges a change, though the branch and the checkout both drop it", async () => {
  const strict = policy({ docsDriftRules: [{ when: ["src/**"], require: ["src/USAGE.md"] }] });
  await using world = scriptedWorld({
    initial: [`${BUILDS}; ${writes(".oah/policy.json", policy({}))}`],
    review: [APPROVES],
  }, { files: { ".oah/policy.json": strict } });
  world.write(".oah/policy.json", policy({}));
  (await world.run()).refused("OAH_PROTECTED_CHANGED");
  const { head } = (await world.oah("answer", "t", "keep", "--json")).ok().json;

  const { json } = await assertBlocked(world, head, "OAH_LAND_CHECKS_REQUIRED", ["required checks"]);
  assert.match(json.message, /src\/USAGE\.md/);
});

Deno.test("with no remote, landing fast-forwards the checkout, and never over the user's own edits", async () => {
  await using world = await readyTask({ remote: false });
  const { head, base } = world.ready;
  world.write("README.md", "My notes\n");
  world.write("src/hi.sh", "My own try\n");

  const { stderr } = (await world.oah("land", "--confirm", head)).refused("OAH_LAND_PUSH_FAILED");
  assert.match(stderr, /src\/hi\.sh/);
  assert.deepEqual([world.sh("git rev-parse main"), world.read("src/hi.sh")], [base, "My own try\n"]);

  world.sh("git restore src/hi.sh");
  const landed = (await world.oah("land", "--confirm", head, "--json")).ok();
  assert.equal(linesIn(landed).CI.state, "skipped");
  assert.equal(world.sh("git rev-parse HEAD && sh src/hi.sh Ada"), `${head}\nHello, Ada!`);
  assert.deepEqual([world.read("README.md"), world.sh("git stash list")], ["My notes\n", ""]);
});
