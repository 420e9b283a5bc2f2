import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { clean } from "../support/cleaning.ts";
import { assertReady, mark, marks, offlineNpm, SMOOTH } from "../support/first_day.ts";
import { wholeLoop } from "../support/repositories.ts";
import { step, teamWorld } from "../support/team.ts";
import { APPROVES, BUILDS, exists, hasTool, makeWorld, plans, put, writes } from "../support/world.ts";

const beside = (world, files) =>
  Object.entries(files).forEach(([path, text]) => put(join(world.root, path), text));
const publish = (world) => world.sh("git add -A && git commit -qm More && git push -q");
const contents = (world, folder) =>
  world.sh(`ls -lRA --time-style=full-iso ${folder} | tail -n +2`, world.root);
const NEEDS_SHARED = { standing: "grep -q ours ../shared/data" };

Deno.test("npm finds a sibling, from a nested package too, wherever the code runs, and clean leaves it whole", async () => {
  const manifest = (path) => JSON.stringify({ name: "x", dependencies: { shared: `file:${path}` } });
  const uses = `node -e 'require("shared")' && cd web && node -e 'require("shared")'`;
  await using world = makeWorld({
    files: {
      ".gitignore": "node_modules\n",
      "package.json": manifest("../shared"),
      "web/package.json": manifest("../../shared"),
    },
    config: `[worktree]\nsetup = ["npm ci", "cd web && npm ci", ${
      JSON.stringify(`${uses} && ${mark("ran", "$PWD")}`)
    }]`,
    standing: uses,
  });
  offlineNpm(world);
  beside(world, {
    "shared/package.json": '{"name": "shared", "version": "1.0.0"}',
    "shared/index.js": 'require("dep");',
    "shared/node_modules/dep/index.js": "",
  });
  world.sh("npm i && cd web && npm i");
  publish(world);
  const before = contents(world, "shared");
  await wholeLoop(world);
  for (const place of [/worktrees\/t\/repo/, /clean-rooms\/0\/repo/, /spares\/0\/repo/]) {
    assert.match(marks(world, "ran").join("\n"), place);
  }
  assert.equal(contents(world, "shared"), before);
  assert.equal(
    world.sh(
      "ls ~/oah-work/*/worktrees ~/oah-work/*/clean-rooms | grep -v : || true; git worktree list | wc -l",
    ).trim(),
    "1",
  );
});

Deno.test("a sibling that refers back tests the change, and an edit to its copy is kept", async () => {
  const back = `node -e 'process.exit(require("../plugin") === "new" ? 0 : 1)'`;
  await using world = makeWorld({
    files: { "src/word.js": 'module.exports = "old";', "Makefile": `test:\n\t${back}\n` },
  });
  beside(world, { "plugin/index.js": 'module.exports = require("../repo/src/word.js");' });
  world.script({
    plan: [plans({ gates: [{ title: "The plugin sees it", check: back, expect: null, covers: ["AC1"] }] })],
    initial: [writes("src/word.js", 'module.exports = "new";')],
    review: [APPROVES],
  });
  assert.doesNotMatch(assertReady(await world.run()).all, /OAH_SET_ASIDE|OAH_SIBLING/);
  world.sh("echo // mine >>../plugin/index.js", (await world.status()).worktree);
  (await world.land()).ok();
  await clean(world);
  assert.match(world.sh("cat ~/oah-work/*/set-aside/t/1/plugin/index.js"), /mine/);
  assert.doesNotMatch(world.read("../plugin/index.js"), /mine/);
});

Deno.test("a task may have a sibling's name, and follows a repository that is renamed", async () => {
  await using world = makeWorld(NEEDS_SHARED).script(SMOOTH);
  beside(world, { "shared/data": "ours" });
  assertReady(await world.oah("run", "greet", "--task", "shared", "--yes"));
  world.sh("mv repo renamed", world.root);
  world.repo = join(world.root, "renamed");
  (await world.oah("resume")).ok();
  assert.match((await world.status("shared")).worktree, /\/worktrees\/shared\+\/renamed$/);
  (await world.land("shared")).ok();
  await clean(world);
  assert.equal(world.sh("ls ~/oah-work/*/worktrees; cat ../shared/data"), "ours");
});

Deno.test("a sibling that the user gets after a failed set-up is there on resume", async () => {
  await using world = makeWorld({ config: '[worktree]\nsetup = "test -e ../shared/data"' }).script(SMOOTH);
  (await world.run()).refused("OAH_SETUP_FAILED", 69);
  beside(world, { "shared/data": "ours" });
  assertReady(await world.oah("resume", "--yes"));
  (await world.land()).ok();
});

Deno.test("a sibling that the worker is the first to name is there for the gates", async () => {
  await using world = makeWorld({ config: '[worktree]\nsetup = "true"' });
  beside(world, { "shared/hello": "Hello" });
  world.script({ ...SMOOTH, initial: [writes("src/hi.sh", 'echo "$(cat ../shared/hello), $1!"\n')] });
  assert.match(assertReady(await world.run()).all, /moved the worktree to .*t\+\/repo/);
  (await world.land()).ok();
  assert.equal((await clean(world)).kept.filter(({ kind }) => kind !== "logs").length, 0);
});

Deno.test("a team's workers and ci check have the siblings too", async () => {
  const turns = (id) => [`grep -q ours ../shared/data && ${writes(`src/${id}.txt`, id)}`];
  await using world = teamWorld(["a", "b"].map((id) => step(id, { turns: turns(id) })), NEEDS_SHARED);
  beside(world, { "shared/data": "ours" });
  assertReady(await world.script({ review: [APPROVES] }).run("--team", "2"));
  assert.equal(world.sh("ls ~/oah-work/*/steps; cat ../shared/data"), "ours");
  const { all } = await world.oah("ci", "check", "--gates", "--base", "origin/main", "--head", "oah/t");
  assert.match(all, /✓.*S1/);
});

Deno.test("inside the barrier a worker reads a sibling, and can write neither to it nor beside it", {
  ignore: !hasTool("bwrap"),
}, async () => {
  await using world = makeWorld(NEEDS_SHARED).withBarrier();
  beside(world, { "shared/data": "ours" });
  const tries =
    "cat ../shared/data >src/seen; echo x >>../shared/data; touch ../shared/new ../new; rm ../shared";
  assertReady(await world.script({ ...SMOOTH, initial: [`${tries}; ${BUILDS}`] }).run());
  const { worktree } = await world.status();
  assert.equal(world.envOf("initial").COMPOSE_PROJECT_NAME, "oah-t-repo");
  assert.equal(world.sh("cat src/seen ../shared/*", worktree), "oursours");
  assert.ok(!exists(join(dirname(worktree), "new")) && !exists(join(world.root, "shared/new")));
});
