import assert from "node:assert/strict";
import { join } from "node:path";
import { usualWay } from "../../src/setup/red_checks.ts";
import { assertReady, mark, marks, offlineNpm, SMOOTH } from "../support/first_day.ts";
import { engineStandIn } from "../support/setting_up.ts";
import { CTRL_U, DOWN, ENTER, openTerminal } from "../support/terminal.ts";
import { BUILDS, exists, makeWorld } from "../support/world.ts";

const FAILING = 'require("node:test")("adds", () => require("node:assert").equal(1 + 1, 3));\n';

function project(scripts, files = {}, manifest = {}) {
  const all = {
    "package.json": JSON.stringify({ name: "hi", scripts, ...manifest }),
    "t.js": "process.exit(0);\n",
    ...files,
  };
  const world = offlineNpm(makeWorld({ config: null, files: all }));
  for (const name of ["claude", "codex"]) engineStandIn(world, name);
  return world;
}

/** The config names the scripted engines before `init` runs, so that nothing is edited after it. */
function withEngines(world, setup = []) {
  world.write(".oah/config.toml", world.config(`[worktree]\nsetup = ${JSON.stringify(setup)}\n`));
  return world.script({ ...SMOOTH, initial: [`${mark("suite", "built")}; ${BUILDS}`] });
}

const checksIn = (world) =>
  [...world.read(".oah/GATES.md").matchAll(/CHECK: (.*)/g)].map(([, check]) => check);

Deno.test("without a person, a red check goes unless it is the tests, or somebody chose it", () => {
  const run = (kind, failure) => ({
    kind,
    failure: failure && { isLearnt: true, why: "exit 1", ...failure },
  });
  const [green, red, idle] = [null, { isIdle: false }, { isIdle: true }];
  const cases = [
    [run("check", idle), [run("test", green)], "drop"],
    [run("check", red), [run("test", red)], "drop"],
    [run("check", idle), [], "drop"],
    [run("check", idle), [run("test", idle)], "keep"],
    [run("check", { ...red, isLearnt: false }), [run("test", green)], "keep"],
    [run("test", red), [run("test", green)], "keep"],
    [run("test", idle), [run("check", green)], "keep"],
    [run("test", idle), [run("test", green)], "drop"],
    [run("test", { ...idle, why: "it ran no test" }), [], "drop"],
  ];
  for (const [one, others, way] of cases) {
    assert.equal(usualWay(one, [one, ...others]), way, JSON.stringify([one, others]));
  }
});

Deno.test("--yes runs nothing; --try runs each once outside the checkout, and the first task reuses that", async () => {
  await using world = withEngines(
    project({ test: `${mark("suite", "$PWD")} && touch litter && node t.js` }),
    [
      mark("set-up"),
    ],
  );
  assert.match((await world.oah("init", "--yes")).ok().stdout, /oah init --try/);
  (await world.oah("init", "--try", "--dry-run")).ok();
  assert.deepEqual([marks(world, "suite"), marks(world, "set-up")], [[], []]);
  assert.ok(exists(join(world.repo, ".git/oah/impact.db")));

  const before = world.sh("git status --porcelain; git worktree list; git for-each-ref");
  const { stdout } = (await world.oah("init", "--try")).ok();
  assert.match(stdout, /^✓ echo ran .*: passed \([\d.]+m?s\)\n✓ npm test: passed \([\d.]+m?s\)$/m);
  assert.equal(world.sh("git status --porcelain; git worktree list; git for-each-ref"), before);
  const [room, ...more] = marks(world, "suite");
  assert.deepEqual([room.startsWith(world.repo), exists(room), more], [false, false, []]);

  assertReady(await world.run());
  assert.equal(marks(world, "suite")[1], "built", "it did not run again on the base");
  assert.ok(marks(world, "suite").length > 2, "it ran on the change");
});

Deno.test("a tried gate needs no approval, where an untried one does", async () => {
  await using world = makeWorld({ standing: "true" });
  const plan = { title: "t", problem: "p", outcome: "o", conditions: ["c"], scope: ["src"] };
  world.write("../plan.json", JSON.stringify({ ...plan, gates: [{ title: "by eye", covers: ["AC1"] }] }));
  (await world.oah("packet", "new", "t", "--from", join(world.root, "plan.json"))).ok();
  const state = async () =>
    (await world.oah("gates", "status", "t", "--json")).json.gates.find(({ standing }) => standing).state;
  assert.equal(await state(), "unapproved");
  (await world.oah("init", "--yes", "--try")).ok();
  assert.notEqual(await state(), "unapproved");
});

Deno.test("--try --yes leaves out a lint whose program is missing, and the first task runs", async () => {
  await using world = withEngines(project({ test: "node t.js", lint: "eslint ." }));
  const { stdout } = (await world.oah("init", "--yes", "--try")).ok();
  assert.match(
    stdout,
    /✗ npm run lint: failed[^]*eslint is missing[^]*^Left out npm run lint, since it cannot run/m,
  );
  assert.deepEqual(checksIn(world), ["npm test"]);
  assert.deepEqual((await world.oah("init", "--yes", "--json")).ok().json.written, []);
  assertReady(await world.run());
});

Deno.test("--try --yes keeps a red suite and explains it, and never drops a committed gate", async () => {
  await using world = project({ test: "node --test" }, { "test/a.js": FAILING });
  const { stdout } = (await world.oah("init", "--yes", "--try", "--commit")).ok();
  assert.match(
    stdout,
    /\| .*adds[^]*looks like the code[^]*^Kept npm test, which fails\. The first task will stop/m,
  );
  world.sh("printf -- '- [ ] S2: Lint\\n  CHECK: no-such-linter\\n' >>.oah/GATES.md && git commit -qam Lint");
  const { trial } = (await world.oah("init", "--try", "--json")).ok().json;
  assert.deepEqual(trial.tried.map(({ cause }) => cause), ["code", "worktree"]);
  assert.equal(world.sh("git status --porcelain"), "");
});

Deno.test("a check that fails on one of oah's files is said to", async () => {
  await using world = project({ test: "node t.js", lint: "grep -l oah ./AGENTS.md; node no-such.js" });
  assert.match(
    (await world.oah("init", "--yes", "--try")).ok().stdout,
    /It names AGENTS\.md, which oah wrote in/,
  );
});

Deno.test("a failing set-up goes only where the checks pass without it", async () => {
  const manifest = { dependencies: { "not-to-be-had": "1.0.0" } };
  await using spare = project({ test: "node t.js" }, {}, manifest);
  assert.match(
    (await spare.oah("init", "--yes", "--try")).ok().stdout,
    /^Left out npm install.*since it fails here/m,
  );
  assert.match(spare.read(".oah/config.toml"), /^setup = \[\]$/m);
  (await spare.oah("uninstall", "--yes")).ok();
  assert.ok(!exists(join(spare.repo, ".oah")), "the config is still known as oah's own");

  await using needed = project({ test: "not-to-be-had", lint: "not-to-be-had" }, {}, manifest);
  (await needed.oah("init", "--yes")).ok();
  const written = needed.sh("cat .oah/*");
  assert.match(
    (await needed.oah("init", "--try")).refused("OAH_TRIAL_FAILED").stderr,
    /npm install[^]*oah init --try/,
  );
  assert.equal(needed.sh("cat .oah/*"), written);
});

Deno.test("Enter three times sets a project up and tries it", async () => {
  await using world = project({ test: `${mark("suite")} && node t.js` });
  await using screen = openTerminal(world, ["init"]);
  for (
    const question of [
      /What shall oah add/,
      /npm test[^]*Will write[^]*Go ahead/,
      /✓ npm test[^]*Commit \d+ files/,
    ]
  ) {
    await screen.sees(question);
    await screen.type(ENTER);
  }
  assert.equal(await screen.exit(), 0, screen.text);
  assert.deepEqual(marks(world, "suite"), ["ran"]);
  assert.ok(exists(join(world.repo, "AGENTS.md")));
});

Deno.test("a person sees a red one's output, and changes it, adds to the set-up, or accepts its failures", async () => {
  await using world = project({}, { "test/a.js": FAILING, ".gitignore": "built\n" });
  (await world.oah("init", "--yes")).ok();
  const gates = ["cat built", "no-such-linter", "no-such-tool", "node --test"];
  world.write(".oah/GATES.md", gates.map((check, at) => `- [ ] S${at}: Check\n  CHECK: ${check}\n`).join(""));
  await using screen = openTerminal(world, ["init", "--try"]);
  const steps = [
    [/What shall oah add/, ENTER],
    [/\| cat: built: No such file[^]*What about the 4 checks[^]*go through/, DOWN, DOWN, DOWN, ENTER],
    [/What about cat built[^]*again/, DOWN, DOWN, DOWN, ENTER],
    [/The command/, "touch built", ENTER],
    [/✓ cat built[^]*What about no-such-linter[^]*again/, DOWN, DOWN, ENTER],
    [/The command/, CTRL_U, "`true`", ENTER],
    [/without backticks[^]*What about no-such-linter[^]*again/, DOWN, DOWN, ENTER],
    [/The command/, CTRL_U, "true", ENTER],
    [/✓ true[^]*What about no-such-tool[^]*again/, DOWN, ENTER],
    [/What about node --test[^]*as known[^]*again/, DOWN, DOWN, DOWN, ENTER],
    [/Left out no-such-tool[^]*oah init --commit/],
  ];
  for (const [question, ...keys] of steps) {
    await screen.sees(question);
    await screen.type(...keys);
  }
  assert.equal(await screen.exit(), 0, screen.text);
  assert.deepEqual(checksIn(world), ["cat built", "true", "node --test"]);
  assert.match(world.read(".oah/config.toml"), /^setup = \["touch built"\]$/m);
  const { trial } = (await world.oah("init", "--try", "--json")).ok().json;
  assert.deepEqual(trial.tried.filter(({ ok }) => !ok), []);
});

Deno.test("however many commands are red, the third question is the last, and settles them", async () => {
  const scripts = { test: "node --test", lint: "node -e 'process.exit(1)'", typecheck: "no-such-tsc" };
  const cases = [
    [
      [],
      /What about the 3 checks[^]*keep npm test; leave out[^]*go through/,
      [],
      ["npm test"],
      /Kept npm test/,
    ],
    [[], /What about the 3 checks[^]*go through/, [DOWN, DOWN, DOWN], ["npm test"], /^(?![^]*Kept npm test)/],
    [["false"], /What about false[^]*again/, [DOWN], ["npm test"], /Left out false[^]*Kept npm test/],
  ];
  for (const [setup, question, keys, checks, result] of cases) {
    await using world = project(scripts, { "test/a.js": FAILING });
    world.write(".oah/config.toml", `[worktree]\nsetup = ${JSON.stringify(setup)}\n`);
    await using screen = openTerminal(world, ["init"]);
    for (const [seen, ...first] of [[/What shall oah add/], [/Go ahead/], [question, ...keys]]) {
      await screen.sees(seen);
      await screen.type(...first, ENTER);
    }
    assert.equal(await screen.exit(), 0, screen.text);
    assert.deepEqual(checksIn(world), checks);
    assert.match(screen.text, result);
  }
});
