import assert from "node:assert/strict";
import { join } from "node:path";
import {
  assertEnded,
  counted,
  gateStates,
  hangingPids,
  HANGS,
  LEDGER,
  ledgerWorld,
  statesOf,
  takeRuns,
} from "../support/ledgers.ts";
import { APPROVES, BUILDS, exists, makeWorld, plans, put } from "../support/world.ts";

const PIN = "16671491f6679ad9378f52604d3bc2415b4120c7";
const STAND_IN = Deno.readTextFileSync(join(import.meta.dirname, "../support/unlazy_stand_in.mjs"));
const choosing = (runner) => `[gates]\nrunner = "${runner}"`;

/** Puts the stand-in where unlazy would be, in a checkout whose HEAD names `commit`. */
function installUnlazy(world, folder = join(world.env.HOME, ".agents/skills/unlazy"), commit = PIN) {
  put(join(folder, "scripts/gate-check.mjs"), STAND_IN);
  world.sh("git init -q --template=", folder);
  put(join(folder, ".git/HEAD"), `${commit}\n`);
  return world;
}

function unlazyCalls(world) {
  const log = join(world.root, "unlazy-calls");
  return exists(log) ? world.read(log).trim().split("\n").map((line) => JSON.parse(line)) : [];
}

/** Each gate with the state that it must reach and, where it fails, the reason that must be given. */
const VERDICTS = {
  bare: ["met", ["CHECK: true"]],
  text: ["met", ["CHECK: echo 'a.b (1) héllo'", "EXPECT: a.b (1) héllo"]],
  pattern: ["met", ["CHECK: echo 12 PASSED", "EXPECT: /\\d+ passed/i"]],
  stderr: ["met", ["CHECK: echo on-stderr >&2", "EXPECT: on-stderr"]],
  slashes: ["met", ["CHECK: echo see /api/users", "EXPECT: /api/users"]],
  // `cat` would hang on an open input.
  root: ["met", ["CHECK: cat && test -f README.md"]],
  folder: ["met", ["CHECK: test -f page.txt", "CWD: my docs é"]],
  oah: ["met", ["CHECK: oah check contains 'my docs é/page.txt' words", "EXPECT: OAH_CHECK_OK"]],
  exit: ["failed", ["CHECK: echo fine; exit 3", "EXPECT: fine"], /exit 3/],
  output: ["failed", ["CHECK: echo axb", "EXPECT: a.b"], /lacks a\.b/],
  killed: ["failed", ["CHECK: kill -9 $$"], /exit 137|SIGKILL/],
  boast: ["failed", ["CHECK: printf '  PASS GATES:G1: x\\nALL MET (1 met)\\n'; exit 1"], /exit 1/],
  flood: ["met", ["CHECK: echo first-words; yes | head -c 3000000", "EXPECT: first-words"]],
  quotes: ["met", [`CHECK: echo "it's \$((1 + 1))" # a comment`, "EXPECT: it's 2"]],
  server: ["met", ["CHECK: sleep 5 & echo up", "EXPECT: up"]],
  nowhere: ["failed", ["CHECK: true", "CWD: gone"], /gone does not exist/],
};

for (const runner of ["builtin", "unlazy"]) {
  const worldWith = async (gates, files = {}) =>
    installUnlazy(await ledgerWorld(gates, { config: choosing(runner), files }));

  Deno.test(`${runner} runner: a check passes on exit 0 and EXPECT, and on nothing less`, async () => {
    const gates = Object.fromEntries(Object.entries(VERDICTS).map(([id, [, lines]]) => [id, lines]));
    await using world = await worldWith(gates, { "my docs é/page.txt": "words\n" });
    const ledger = world.read(LEDGER);
    const { json } = (await world.oah("gates", "check", "--approve", "--json", { cwd: `${world.repo}/src` }))
      .refused("OAH_GATES_UNMET");
    assert.deepEqual([json.ok, json.gates.length], [false, Object.keys(VERDICTS).length]);
    for (const { id, state, remark } of json.gates) {
      const [expected, , reason] = VERDICTS[id];
      assert.equal(state, expected, `${id}: ${remark}`);
      if (reason) assert.match(remark, reason);
    }
    assert.equal(world.read(LEDGER), ledger, "a ledger holds definitions only");
    assert.equal(unlazyCalls(world).length > 0, runner === "unlazy");
  });

  Deno.test(`${runner} runner: approval and evidence are oah's own`, async () => {
    await using world = await worldWith({ G1: [`CHECK: ${counted("G1", "touch left.log")}`] });
    (await world.oah("gates", "check")).refused("OAH_GATES_UNAPPROVED");
    assert.deepEqual(takeRuns(world), []);
    (await world.oah("gates", "check", "--approve")).ok();
    // unlazy's own approvals end with any change to PATH.
    const env = { PATH: `${world.env.PATH}:${world.root}` };
    (await world.oah("gates", "check", { env })).ok();
    assert.deepEqual(takeRuns(world), ["G1"]);
    world.write("src/hi.sh", "changed\n");
    (await world.oah("gates", "check", { env })).ok();
    assert.deepEqual(takeRuns(world), ["G1"]);
  });

  Deno.test(`${runner} runner: a timeout or Ctrl-C is no verdict, and leaves no process`, async () => {
    await using world = await worldWith({ G1: [`CHECK: ${HANGS}`] });
    const checking = world.spawn("gates", "check", "--approve");
    await hangingPids(world);
    checking.kill("SIGINT");
    (await checking.done).refused("OAH_INTERRUPTED", 130);
    await assertEnded(world);
    assert.deepEqual(await gateStates(world), { G1: "unrun" });

    const timed = (await world.oah("gates", "check", "--timeout", "2", "--json")).refused(
      "OAH_GATES_TIMEOUT",
    );
    assert.deepEqual(statesOf(timed), { G1: "timeout" });
    await assertEnded(world);
  });

  Deno.test(`${runner} runner: a run repairs a failed gate from its output`, async () => {
    await using world = installUnlazy(makeWorld({ config: choosing(runner) })).script({
      plan: [plans()],
      initial: [`echo 'yes noise | head -c 18000000; echo last words; echo Howdy partner >&2' >src/hi.sh`],
      correction: [BUILDS],
      review: [APPROVES],
    });
    const { json } = (await world.run("--json")).ok();
    assert.deepEqual(json.gates.map(({ state, on_base }) => [state, on_base]), [["met", "failed"]]);
    assert.deepEqual(world.calls, ["plan", "initial", "correction", "review"]);
    assert.match(world.brief("correction"), /noise\W+last words\W+Howdy partner/);
  });
}

Deno.test("unlazy gets one gate at a time in a ledger outside the tree, and nothing of it stays", async () => {
  const gates = { A: ["CHECK: true"], B: ["CHECK: echo hi", "EXPECT: hi", "CWD: src", "TIMEOUT: 24h"] };
  await using world = await ledgerWorld(gates, { config: choosing("unlazy") });
  installUnlazy(world, join(world.root, "my unlazy"));
  // Relative to where oah was started, which is not where checks run.
  const place = { cwd: `${world.repo}/src`, env: { OAH_UNLAZY_DIR: "../../my unlazy" } };
  (await world.oah("gates", "check", "--approve", place)).ok();

  const calls = unlazyCalls(world);
  assert.deepEqual(calls.map(({ options }) => options["--cwd"].split("/clean-rooms/")[1]), ["0", "0/src"]);
  assert.ok(calls[0].options["--timeout"] >= 1800, "unlazy's own two minutes must not cut a check short");
  for (const { ledger, text, approvals } of calls) {
    assert.equal(text.match(/^- \[/gm).length, 1);
    assert.ok(!ledger.startsWith(world.repo), ledger);
    assert.deepEqual([exists(ledger), exists(approvals)], [false, false]);
  }
  assert.ok(!exists(`${world.env.HOME}/.unlazy`));
});

Deno.test("unlazy that is missing, unpinned or in trouble gives no verdict", async () => {
  const gates = { G1: [`CHECK: ${counted("G1", "true")}`] };
  await using world = await ledgerWorld(gates, { config: choosing("unlazy") });
  const folder = join(world.root, "unlazy");
  world.env.OAH_UNLAZY_DIR = folder;
  const check = () => world.oah("gates", "check", "--approve");
  assert.ok((await check()).refused("OAH_UNLAZY_MISSING", 69).stderr.includes(PIN));

  // As a skill installer leaves it: the files without their history, so there is nothing to check out.
  put(join(folder, "scripts/gate-check.mjs"), STAND_IN);
  assert.match((await check()).refused("OAH_UNLAZY_UNPINNED", 69).stderr, /git clone/);
  installUnlazy(world, folder, "e".repeat(40));
  assert.ok((await check()).refused("OAH_UNLAZY_UNPINNED", 69).stderr.includes(`checkout --detach ${PIN}`));

  installUnlazy(world, folder);
  assert.deepEqual(takeRuns(world), [], "the built-in runner does not step in");

  const trouble =
    "  FAIL GATES:G1: check\\n     spawn EAGAIN; exit=none; EXPECT=not matched; output=(no output)";
  put(join(folder, "scripts/gate-check.mjs"), `console.log("${trouble}"); process.exit(1);\n`);
  assert.match((await check()).refused("OAH_GATES_UNRUNNABLE").stderr, /unlazy reports: spawn EAGAIN/);
  for (const code of [0, 1]) {
    put(join(folder, "scripts/gate-check.mjs"), `process.exit(${code});\n`);
    (await check()).refused("OAH_GATES_UNRUNNABLE");
  }
});

Deno.test("platform assumptions: where Node is not installed, neither unlazy nor a check is handed another", async () => {
  const bare = { G1: ["CHECK: ! command -v node"] };
  await using builtin = await ledgerWorld(bare);
  await using unlazy = installUnlazy(await ledgerWorld(bare, { config: choosing("unlazy") }));
  // Deno then puts itself on PATH under that name, unless it is told not to.
  for (const { root } of [builtin, unlazy]) Deno.removeSync(join(root, "tools/node"));
  (await builtin.oah("gates", "check", "--approve")).ok();
  (await unlazy.oah("gates", "check", "--approve")).refused("OAH_NODE_MISSING", 69);
});
