// Tracked files that set-up rewrites.
import assert from "node:assert/strict";
import { join } from "node:path";
import {
  assertReady,
  changedBy,
  land,
  mark,
  marks,
  offlineNpm,
  plansCheck,
  SMOOTH,
  worktreeOf,
} from "../support/first_day.ts";
import { step, teamWorld } from "../support/team.ts";
import {
  APPROVES,
  BUILDS,
  exists,
  finding,
  FIXES,
  makeWorld,
  plans,
  reviews,
  until,
} from "../support/world.ts";

const FILES = {
  "package-lock.json": "old\n",
  "src/version.txt": "unknown\n",
  "run.sh": "true\n",
  "stub 파일.txt": "stub\n",
  "notes.txt": "a\nb\n",
};
/** It rewrites a lock, generates a file that is never the same twice, sets a mode, deletes a file and turns line ends. */
const SET_UP = `${mark("set-ups", '"$PWD"')}
grep -q normal package-lock.json || echo normal >>package-lock.json
echo "built $$" >src/version.txt
chmod +x run.sh
rm -f "stub 파일.txt"
printf 'a\\r\\nb\\r\\n' >notes.txt
`;
const SEES = "grep -q built src/version.txt && ./run.sh";

const rewriting = (files = {}, more = "") =>
  makeWorld({
    files: { ...FILES, "setup.sh": SET_UP + more, ...files },
    config: '[worktree]\nsetup = "sh setup.sh"',
    standing: SEES,
  });
const setUps = (world) => marks(world, "set-ups").filter((folder) => folder === worktreeOf(world)).length;

for (
  const [name, files] of Object.entries({
    "": {},
    ", where git converts line ends": { ".gitattributes": "* text=auto\n" },
  })
) {
  Deno.test(`workers and checks see what set-up rewrote, and only the work lands${name}`, async () => {
    await using world = rewriting(files).script({
      plan: [plansCheck(`${SEES} && sh src/hi.sh Ada`, "Hello, Ada!")],
      initial: [`${SEES} && ${BUILDS}; git add -A`],
      review: [reviews(finding()), APPROVES],
      correction: [FIXES],
    });
    const run = assertReady(await world.run());
    assert.doesNotMatch(run.all, /OAH_(?!READY)[A-Z_]+: .*(lock|version)/);
    assert.deepEqual([changedBy(world), setUps(world)], [["src/hi.sh"], 1]);
    assert.doesNotMatch((await world.oah("diff")).ok().stdout, /^diff .*(version\.txt|package-lock)/m);

    world.pushAsTeammate({ "package-lock.json": "new\n" });
    assertReady(await world.script({ review: [APPROVES] }).oah("sync"));
    const worktree = worktreeOf(world);
    assert.equal(world.read(join(worktree, "package-lock.json")), "new\nnormal\n");
    (await land(world)).ok();
    assert.equal(
      world.sh("git show main:package-lock.json main:src/version.txt", world.remote),
      "new\nunknown",
    );
    (await world.oah("clean")).ok();
    assert.ok(!exists(worktree));
  });
}

Deno.test("a worker's own change to such a file lands, without what set-up then makes of it", async () => {
  await using world = rewriting().script({
    ...SMOOTH,
    plan: [plans({ scope: ["src", "package-lock.json"] })],
    initial: [`${BUILDS}; echo left-pad >package-lock.json`],
  });
  assertReady(await world.run());
  assert.deepEqual([changedBy(world), setUps(world)], [["package-lock.json", "src/hi.sh"], 2]);
  assert.equal(world.sh("git show oah/t:package-lock.json"), "left-pad");
});

Deno.test("outside the scope it is the worker's, and once that is undone set-up runs again", async () => {
  await using world = rewriting().script({ ...SMOOTH, initial: [`${BUILDS}; echo false >run.sh`] });
  assert.match((await world.run()).refused("OAH_SCOPE_EXCEEDED").stderr, /1 changed file[^]*run\.sh/);
  assertReady(await world.oah("answer", "undo"));
  world.sh(SEES, worktreeOf(world));
  assert.deepEqual(changedBy(world), ["src/hi.sh"]);
});

Deno.test("a task whose scope names the file can commit it as set-up leaves it, by staging it", async () => {
  await using world = rewriting().script({
    ...SMOOTH,
    plan: [plans({ scope: ["src", "run.sh"] })],
    initial: [`${BUILDS}; git add -A`],
  });
  assertReady(await world.run());
  assert.deepEqual(changedBy(world), ["run.sh", "src/hi.sh"]);
});

Deno.test("a task that has only been set up is dropped whole, even where set-up stages its files", async () => {
  await using world = rewriting({}, "echo x >made.txt; git add -A\n").script({ plan: [plans()] });
  (await world.oah("run", "greet", "--task", "t")).refused("OAH_INTENT_NOT_ACCEPTED");
  const worktree = worktreeOf(world);
  assert.deepEqual(
    (await world.oah("diff", "--json")).ok().json.files.filter(({ path }) => !path.startsWith(".oah/")),
    [],
  );
  (await world.oah("answer", "discard")).ok();
  assert.ok(!exists(worktree));
});

Deno.test("an edit made after a set-up was killed is not passed over in silence", async () => {
  await using world = rewriting({}, '[ -e "$WORLD/go" ] || { touch "$WORLD/in"; sleep 60; }\n').script(
    SMOOTH,
  );
  const running = world.spawn("run", "greet", "--task", "t", "--yes");
  await until(() => exists(join(world.root, "in")));
  running.kill("SIGKILL");
  await running.done;
  world.sh('echo mine >>README.md && touch "$WORLD/go"', worktreeOf(world));
  const [, tree] = /OAH_REWRITE_UNDONE: README\.md.* git tree (\w+)/.exec(
    assertReady(await world.oah("resume")).all,
  );
  assert.match(world.sh(`git show ${tree}:README.md`), /mine/);
  assert.deepEqual(changedBy(world), ["src/hi.sh"]);
});

Deno.test("npm's rewrite of a stale lock stays out, and a dependency that a worker installs goes in", async () => {
  for (const adds of [false, true]) {
    await using world = offlineNpm(makeWorld({
      files: {
        ".gitignore": "node_modules\n",
        "package.json": '{"name":"x","version":"2.0.0"}',
        "package-lock.json": '{"name":"x","version":"1.0.0","lockfileVersion":3,"packages":{}}',
        "pad/package.json": '{"name":"pad","version":"1.0.0"}',
      },
      config: '[worktree]\nsetup = "npm install"',
    })).script({
      ...SMOOTH,
      plan: [plans({ scope: ["src", "package.json"] })],
      initial: [`${BUILDS}; npm install ${adds ? "./pad" : ""}`],
    });
    assertReady(await world.run());
    assert.deepEqual(changedBy(world), [...adds ? ["package-lock.json", "package.json"] : [], "src/hi.sh"]);
    assert.equal(world.sh("git show oah/t:package-lock.json").includes("node_modules/pad"), adds);
  }
});

Deno.test("a team's steps are not held to what their set-up rewrote", async () => {
  await using world = teamWorld([step("a"), step("b")], {
    files: { ...FILES, "setup.sh": SET_UP },
    config: '[worktree]\nsetup = "sh setup.sh"',
  }).script({ review: [APPROVES] });
  assert.doesNotMatch(assertReady(await world.run("--team", "2")).all, /OAH_REWRITE_UNDONE/);
  assert.deepEqual(changedBy(world), ["src/a.txt", "src/b.txt"]);
});
