// Approval and evidence, through the single steps in the user's own checkout.
import assert from "node:assert/strict";
import {
  counted,
  edit,
  gateStates,
  LEDGER,
  ledgerWorld,
  openTask,
  statesOf,
  takeRuns,
} from "../support/ledgers.ts";
import { exists } from "../support/world.ts";

/** Checks the gates, which must all be met, and gives the ones that ran. */
async function runsOf(world, ...more) {
  (await world.oah("gates", "check", ...more)).ok();
  return takeRuns(world);
}

Deno.test("a check runs only once that exact text is approved, and that holds for the whole repository", async () => {
  const check = counted("G1", "echo one two");
  const gates = { G1: [`CHECK: ${check}`, "EXPECT: one"] };
  await using world = await ledgerWorld(gates);
  assert.ok((await world.oah("gates", "check")).refused("OAH_GATES_UNAPPROVED").stderr.includes(check));
  assert.deepEqual(takeRuns(world), []);
  assert.deepEqual(await runsOf(world, "--approve"), ["G1"]);
  assert.deepEqual(await runsOf(world, "--rerun"), ["G1"]);

  const approved = world.read(LEDGER);
  for (
    const [from, to] of [["one two", "one  two"], ["EXPECT: one", "EXPECT: o"], [
      "  COVERS",
      "  OAH-INPUTS: src\n$&",
    ]]
  ) {
    edit(world, LEDGER, from, to);
    assert.match(
      (await world.oah("gates", "check")).refused("OAH_GATES_UNAPPROVED").stderr,
      /only after you/,
    );
    world.write(LEDGER, approved);
  }
  assert.deepEqual(takeRuns(world), []);

  const cwd = `${world.root}/other`;
  world.sh("git worktree add -q -b other ../other && echo more >>../other/README.md");
  await openTask(world, gates, { task: "u", cwd });
  assert.deepEqual(await runsOf(world, { cwd }), ["G1"], "another task in another worktree needs no new yes");

  world.sh("git clone -q remote.git clone", world.root);
  await openTask(world, gates, { cwd: `${world.root}/clone` });
  (await world.oah("gates", "check", { cwd: `${world.root}/clone` })).refused("OAH_GATES_UNAPPROVED");
});

Deno.test("only the gates whose inputs changed run again", async () => {
  const gate = (id, inputs) => [`CHECK: ${counted(id)}`, `OAH-INPUTS: ${inputs}`];
  await using world = await ledgerWorld({
    all: [`CHECK: ${counted("all")}`],
    code: gate("code", "src"),
    docs: gate("docs", "./README.md, my docs/**/*.md"),
    built: gate("built", "out/**"),
    // Evidence that no change could end would be worse than a needless run.
    slip: gate("slip", "scr"),
    tool: ["CHECK: tool", "OAH-INPUTS: README.md"],
  }, {
    config: '[gates]\ninput_env = ["MODE"]',
    files: { ".gitignore": "out/\n*.log\n", "out/é 1.bin": "1", "out/odd\x1b\n.bin": "1" },
  });
  const tool = (more) => world.write(`${world.bin}/tool`, `#!/bin/sh\n${counted("tool")}\n${more}`, 0o755);
  tool("");
  assert.equal((await runsOf(world, "--approve")).length, 6);

  const changes = [
    ["echo more >>src/hi.sh", ["all", "code", "slip"]],
    ["mkdir -p 'my docs/é' && echo new >'my docs/é/a.md'", ["all", "docs", "slip"]],
    ["echo 2 >'out/é 1.bin'", ["built"]],
    // Neither a commit, an ignored file that no gate names, nor a task's paperwork is an input.
    [`git add -A && git commit -qm Work && touch README.md debug.log && echo >>${LEDGER}`, []],
  ];
  for (const [change, runs] of changes) {
    world.sh(change);
    assert.deepEqual(await runsOf(world), runs, change);
  }
  tool("# a new version\n");
  assert.deepEqual(await runsOf(world, { env: { OTHER: "1" } }), ["tool"]);
  assert.equal((await runsOf(world, { env: { MODE: "fast" } })).length, 6);
});

Deno.test("stale proof: gates status follows the files as they are now, and runs nothing", async () => {
  await using world = await ledgerWorld({ G1: [`CHECK: ${counted("G1")}`] });
  await runsOf(world, "--approve");
  const changes = [
    // The same size and time, which is all that a quick look would compare.
    "cp -p src/hi.sh ../old && echo 'echo \"Jello!\"' >src/hi.sh && touch -r ../old src/hi.sh",
    "chmod +x src/hi.sh",
    "echo new >'new é.txt'",
    "rm README.md",
  ];
  for (const change of changes) {
    world.sh(change);
    const { json } = (await world.oah("gates", "status", "--json")).refused("OAH_GATES_STALE");
    assert.deepEqual([json.ok, json.met, json.gates[0].state], [false, false, "unrun"], change);
    world.sh("git checkout -q . && git clean -qf -e .oah");
  }
  assert.equal(
    (await world.oah("gates", "status", "--json")).ok().json.met,
    true,
    "the old files, the old proof",
  );
  assert.deepEqual(takeRuns(world), []);
});

Deno.test("a submodule's uncommitted content is an input", async () => {
  await using world = await ledgerWorld({ all: ["CHECK: true"], lib: ["CHECK: :", "OAH-INPUTS: lib/src"] });
  world.sh(
    'git config --global protocol.file.allow always && git submodule -q add "$WORLD/remote.git" lib && git commit -qm Lib',
  );
  (await world.oah("gates", "check", "--approve")).ok();
  world.write("lib/src/hi.sh", "changed\n");
  assert.deepEqual(await gateStates(world), { all: "unrun", lib: "unrun" });
  world.sh("git -C lib commit -qam Change");
  assert.deepEqual(await gateStates(world), { all: "unrun", lib: "unrun" });
});

Deno.test("lost work: a check that rewrites tracked files fails, and the user's own are left alone", async () => {
  await using world = await ledgerWorld({ G1: ["CHECK: echo formatted >>README.md"] });
  world.write("README.md", "my own edit\n");
  const { stderr } = (await world.oah("gates", "check", "--approve")).refused("OAH_GATES_UNMET");
  assert.match(stderr, /rewrote tracked files: README\.md/);
  assert.equal(world.read("README.md"), "my own edit\n");
  assert.deepEqual(await gateStates(world), { G1: "failed" });
});

Deno.test("a manual gate needs attest, which holds for these files only", async () => {
  await using world = await ledgerWorld({ G1: ["CHECK: true"], G2: [] });
  (await world.oah("gates", "check", "--approve")).refused("OAH_GATES_MANUAL");
  (await world.oah("gates", "attest", "G1", "it works")).refused("OAH_GATE_NOT_MANUAL");
  (await world.oah("gates", "attest", "G2")).refused("OAH_USAGE", 2);
  (await world.oah("gates", "attest", "G2", "I saw the page")).ok();
  assert.match(
    (await world.oah("gates", "status")).ok().stdout,
    /^met +G2: .*attested by you: I saw the page/m,
  );
  world.write("src/hi.sh", "changed\n");
  assert.equal((await gateStates(world)).G2, "unattested");
});

Deno.test("an abandoned gate blocks until it is waived with a reason, and is never shown as met", async () => {
  await using world = await ledgerWorld({ G1: ['CHECK: touch "$WORLD/ran"'] });
  world.sh(`echo 'ABANDON: G1 no printer here' >>${LEDGER}`);
  const { stderr } = (await world.oah("gates", "check", "--approve")).refused("OAH_GATES_HANDOFF_REQUIRED");
  assert.match(stderr, /no printer here/);
  (await world.oah("gates", "waive", "G1", " ")).refused("OAH_USAGE", 2);
  (await world.oah("gates", "waive", "G1", "Ada prints it")).ok();
  assert.match((await world.oah("gates", "status")).ok().stdout, /^waived +G1: .*Ada prints it/m);
  assert.ok(!exists(`${world.root}/ran`));

  // A waiver is for the gate that the user saw.
  edit(world, LEDGER, "Gate G1", "Something else");
  assert.deepEqual(await gateStates(world), { G1: "abandoned" });
});

Deno.test("oah check asserts on files from inside a gate, with oah nowhere on the user's PATH", async () => {
  const assertions = {
    "exists a.json src": "met",
    "exists a.json gone": "failed",
    "contains --regex src/hi.sh '^echo .Hel+o'": "met",
    "absent src/hi.sh Hello": "failed",
    // A mistyped path must not pass for ever.
    "absent gone Hello": "failed",
    "json a.json --key list.1 --equals 2": "met",
    "json a.json --key list.1 --equals 3": "failed",
  };
  const gates = Object.keys(assertions).map((words, index) => [`G${index}`, [`CHECK: oah check ${words}`]]);
  await using world = await ledgerWorld(Object.fromEntries(gates), {
    files: { "a.json": '{"list": [1, 2]}' },
  });
  const checked = (await world.oah("gates", "check", "--approve", "--json")).refused("OAH_GATES_UNMET");
  assert.deepEqual(Object.values(statesOf(checked)), Object.values(assertions));
});
