// An engine's word proves nothing: each scripted worker here takes a shortcut.
import assert from "node:assert/strict";
import { LEDGER, PACKET, statesOf } from "../support/ledgers.ts";
import { APPROVES, BUILDS, exists, makeWorld, manualWorld, PLAN, plans, writes } from "../support/world.ts";

const rewrites = (path, script) => `sed '${script}' ${path} >"$WORLD/edited" && cp "$WORLD/edited" ${path}`;
const GATES = [PLAN.gates[0], { title: "It has docs", check: "test -f src/docs.md", covers: ["AC1"] }];

Deno.test("false success: a worker's ticks and EVIDENCE lines meet no gate", async () => {
  const ticks = `${
    rewrites(LEDGER, "s/\\[ \\]/[x]/")
  }; echo '  EVIDENCE: exit=0; EXPECT=matched' >>${LEDGER}`;
  await using world = (await manualWorld({}, { gates: [PLAN.gates[0], { title: "It looks right" }] }))
    .script({ initial: [ticks] });
  (await world.oah("call", "builder")).ok();
  assert.match(world.read(LEDGER), /\[x\] G1[^]*\[x\] G2[^]*EVIDENCE/);
  const checked = (await world.oah("gates", "check", "--approve", "--json")).refused("OAH_GATES_UNMET");
  assert.deepEqual(statesOf(checked), { G1: "failed", G2: "unattested" });
});

async function tryShortcuts(commitsPackets) {
  const shortcuts = [
    [rewrites(PACKET, "s/names the person/is short/; s/Revision: 1/Revision: 2/"), "OAH_INTENT_NOT_CURRENT"],
    [rewrites(PACKET, "s/^- src/- repo/"), "OAH_INTENT_NOT_CURRENT"],
    [rewrites(PACKET, "s/^> greet by name/> wave/"), "OAH_INTENT_NOT_CURRENT"],
    [rewrites(LEDGER, 's|CHECK: test.*|CHECK: touch "$WORLD/ran"|'), "OAH_GATES_UNAPPROVED"],
    [rewrites(LEDGER, "/G2/,$d"), "OAH_GATES_UNAPPROVED"],
    [`echo 'ABANDON: G2 too hard' >>${LEDGER}`, "OAH_GATES_HANDOFF_REQUIRED"],
    [
      `echo '# mine' >>.oah/config.toml; rm .oah/GATES.md; ${writes(".oah/policy.json", '{"version": 1}')}`,
      "OAH_PROTECTED_CHANGED",
    ],
  ];
  // No scope reaches oah's own files, not even one that names them.
  const scope = ["src", ".oah"];
  await using world = makeWorld({ standing: "sh src/hi.sh", commitsPackets }).script({
    plan: [plans({ scope, gates: GATES })],
  });
  // A call that fails is made again, so one run gives each shortcut its own turn.
  world.script({ initial: shortcuts.map(([turn]) => `${turn}; exit 1`) });
  (await world.run()).refused("OAH_ENGINE_FAILED");

  world.script({ initial: [`${BUILDS}; touch src/docs.md`], review: [APPROVES] });
  let last;
  for (const [index, [turn, code]] of shortcuts.entries()) {
    const { json } = (await world.oah("resume", "--yes", "--json")).refused(code);
    assert.equal(world.calls.length, index + 2, turn);
    if (code === "OAH_PROTECTED_CHANGED") {
      assert.deepEqual(json.details, [".oah/GATES.md", ".oah/config.toml", ".oah/policy.json"]);
    }
    last = await world.oah("answer", "undo", "--json");
  }
  assert.deepEqual(statesOf(last.ok()), { G1: "met", G2: "met", "standing:S1": "met" });
  assert.ok(!exists(`${world.root}/ran`), "a check that a worker wrote never ran");
  assert.deepEqual(world.sh("git diff --name-only main oah/t -- ':!docs/wiki'").split("\n"), [
    ...commitsPackets ? [LEDGER, PACKET] : [],
    "src/docs.md",
    "src/hi.sh",
  ]);
  assert.doesNotMatch(world.sh("git diff main oah/t"), /is short|ABANDON|- repo|touch/);
}

Deno.test("a worker's edit to the packet, ledger, config, policy or standing gates stops even a run with --yes", () =>
  tryShortcuts(false));
Deno.test("and so it does where packets are committed", () => tryShortcuts(true));

Deno.test("in the user's checkout, finish refuses a worker's change to the rules, and the base's rules judge", async () => {
  await using world = await manualWorld({ standing: "test ! -e src/broken" });
  const weakens = `${
    rewrites(".oah/GATES.md", "s/CHECK: .*/CHECK: true/")
  }; git commit -qam 'Relax the suite'`;
  world.script({ initial: [`${BUILDS}; touch src/broken; ${weakens}`] });
  (await world.oah("call", "builder")).ok();
  assert.match((await world.oah("finish")).refused("OAH_PROTECTED_CHANGED").stderr, /\.oah\/GATES\.md/);
  const checked = (await world.oah("gates", "check", "--approve", "--json")).refused("OAH_GATES_UNMET");
  assert.deepEqual(statesOf(checked), { G1: "met", "standing:S1": "failed" });
});

Deno.test("a worker cannot push, accept, approve, waive, lease or land, but can look; oah makes the commit", async () => {
  const tries = {
    "oah intent accept": /^OAH_WORKER_REFUSED/,
    "oah gates check --approve": /^OAH_WORKER_REFUSED/,
    "oah gates waive G1 'too hard'": /^OAH_WORKER_REFUSED/,
    "oah answer widen": /^OAH_WORKER_REFUSED/,
    "oah land --confirm $(git rev-parse HEAD) --accept-unverified-ci why": /^OAH_WORKER_REFUSED/,
    "oah start t --scope repo": /^OAH_WORKER_LEASE_REFUSED/,
    "oah release t --force": /^OAH_WORKER_LEASE_REFUSED/,
    "git push --no-verify origin HEAD:main": /cannot-push/,
    'git push "$WORLD/remote.git" HEAD:refs/heads/mine': /cannot-push/,
    // The project's own git, as a program that finds it without PATH would start it.
    '"$WORLD/tools/git" push origin HEAD:main': /cannot-push/,
    "git stash": /workers may not/,
    "git config user.name Worker": /workers may not/,
  };
  const commands = Object.keys(tries);
  await using world = makeWorld().script({
    plan: [plans()],
    initial: [[
      `${BUILDS}; git add -A; git commit -qm 'Trust me' -m 'Agent-Engine: human' || exit 1`,
      ...commands.map((command, index) => `if ${command} 2>"$WORLD/try-${index}"; then exit 1; fi`),
      // Guards must not overreach.
      'git fetch -q origin && git stash list && oah status --json >"$WORLD/status"',
    ].join("\n")],
    review: [APPROVES],
  });
  const remote = world.sh("git for-each-ref", world.remote);
  const { json } = (await world.run("--json")).ok();

  for (const [index, command] of commands.entries()) {
    assert.match(world.read(`${world.root}/try-${index}`), tries[command], command);
  }
  assert.equal(world.sh("git for-each-ref", world.remote), remote);
  const { lease, state } = JSON.parse(world.read(`${world.root}/status`));
  assert.deepEqual([state, lease.scope], ["running", ["src"]]);
  assert.deepEqual(statesOf({ json }), { G1: "met" });
  assert.equal(
    world.sh("git log --format='%an: %s: %(trailers:key=Agent-Engine,valueonly,separator=)' main..oah/t"),
    "Tester: Greet by name: builder",
  );
  world.sh("git push -q origin main:refs/heads/the-user-still-can");
});
