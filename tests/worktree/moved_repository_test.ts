import assert from "node:assert/strict";
import { join } from "node:path";
import { claimsOf } from "../support/clones.ts";
import { eventsOf, fire } from "../support/hooks.ts";
import { connect } from "../support/mcp_client.ts";
import { assertLands, contentsOf, relocate, STAGES, worktreeOf } from "../support/moves.ts";
import { awaits, does, marks, step, teamWorld } from "../support/team.ts";
import { APPROVES, BUILDS, exists, isAlive, makeWorld, manualWorld, plans, until } from "../support/world.ts";

const SHARED = { config: "[leases]\nshared = true" };

for (const [stage, open] of Object.entries(STAGES)) {
  Deno.test(`a ${stage} task goes on in a renamed repository, also with another one at the old path`, async () => {
    await using world = await open();
    const old = relocate(world, "mv", "else where/renamed");
    world.sh(`git init -q '${old}' && cd '${old}' && git commit -q --allow-empty -m Other`);
    (await world.oah("start", "t", "--scope", "x", { cwd: old })).ok();
    const other = contentsOf(old);

    assert.match((await world.oah("status")).ok().stderr, /OAH_MOVE_FOLLOWED: This repository was moved/);
    assert.equal((await world.oah("status")).stderr, "", "it is said once");
    (await world.oah("report", "t")).ok();
    await assertLands(world);
    (await world.oah("clean")).ok();
    assert.equal(world.sh("git worktree list | wc -l"), "1");
    assert.deepEqual(contentsOf(old), other);
  });

  Deno.test(`a copy lands its ${stage} task without writing to the original`, async () => {
    await using world = await open();
    const worktree = await worktreeOf(world);
    const original = relocate(world, "cp -r", "copy");
    const before = contentsOf(original, worktree);

    await assertLands(world);
    assert.notEqual(await worktreeOf(world), worktree);
    (await world.oah("clean", "--log-days", "0")).ok();
    assert.deepEqual(contentsOf(original, worktree), before);
  });
}

Deno.test("a copy that drops and cleans leaves the original's worktrees, running worker and shared lease", async () => {
  await using world = makeWorld(SHARED).script({
    plan: [plans()],
    initial: [`echo $$ >"$WORLD/pid"; ${marks("building")}; ${awaits("go")}; ${BUILDS}`],
    review: [APPROVES],
  });
  world.sh("git worktree add -q ../mine");
  const run = world.spawn("run", "greet", "--task", "t", "--yes");
  await until(() => exists(join(world.root, "building")));
  const [worktree, claims] = [await worktreeOf(world), claimsOf(world)];
  const original = relocate(world, "cp -r", "copy");
  const before = contentsOf(worktree, join(world.root, "mine"));

  assert.match((await world.status()).doing, /is a copy, and the worktree .* is the original's/);
  await world.oah("cancel", "t");
  (await world.oah("release", "t", "--abandon")).ok();
  (await world.oah("clean", "--log-days", "0")).ok();
  assert.equal(world.sh("git worktree list | wc -l"), "1");
  assert.deepEqual(contentsOf(worktree, join(world.root, "mine")), before);
  assert.deepEqual(claimsOf(world), claims);
  assert.ok(isAlive(Number(world.read(join(world.root, "pid")))));

  world.write(join(world.root, "go"), "");
  (await run.done).ok();
  world.repo = original;
  (await world.landAndKeep()).ok();

  relocate(world, "cp -r", "later");
  (await world.oah("clean", "--log-days", "0")).ok();
  assert.ok(exists(join(worktree, "src/hi.sh")), "nor is a landed task's worktree the copy's to clean");
});

Deno.test("a copy is known for one when its original has moved, or has gone on, or shares its store", async () => {
  await using world = await STAGES.building();
  const worktree = await worktreeOf(world);
  world.sh("cp -r repo early && cp -rl repo linked", world.root);
  (await world.oah("status", { cwd: join(world.root, "linked") })).refused("OAH_REPOSITORY_COPIED", 69);
  relocate(world, "mv", "moved");
  const [early, before] = [{ cwd: join(world.root, "early") }, contentsOf(worktree)];
  (await world.oah("status", early)).ok();
  assert.deepEqual(contentsOf(worktree), before);

  (await world.finish()).ok();
  world.script({ initial: [BUILDS], review: [APPROVES] });
  assert.match((await world.oah("resume", "t", early)).ok().stderr, /The original has gone on/);
  assert.equal(await worktreeOf(world), worktree);

  world.sh(`cp -r '${worktree}' twin`, world.root);
  (await world.oah("resume", "t", { cwd: join(world.root, "twin") })).refused("OAH_REPOSITORY_COPIED", 69);
});

Deno.test("a moved home takes along the repository, its shared lease, submodules and the user's worktrees", async () => {
  await using world = makeWorld(SHARED);
  world.script({ plan: [plans()], initial: [`${BUILDS}; echo x >stray.txt`], review: [APPROVES] });
  world.sh(`git config --global protocol.file.allow always
    git init -q ../lib && git -C ../lib commit -q --allow-empty -m Lib
    git submodule -q add "$WORLD/lib" lib && git commit -qm Lib && git push -q`);
  relocate(world, "mv", "home/code/repo");
  world.sh("git worktree add -q ../mine");
  (await world.run()).refused("OAH_SCOPE_EXCEEDED");
  const [{ clone }] = claimsOf(world);

  world.sh("mkdir users && mv home users/ada", world.root);
  world.env.HOME = join(world.root, "users/ada");
  world.repo = join(world.env.HOME, "code/repo");
  const mine = { cwd: join(world.env.HOME, "code/mine") };
  assert.match((await world.oah("status", mine)).refused("OAH_REPOSITORY_MOVED", 69).stderr, /was moved/);
  assert.match((await fire(world, eventsOf("claude", mine.cwd).write("a"))).text, /was moved/);

  assert.ok((await worktreeOf(world)).startsWith(world.env.HOME));
  (await world.oah("renew", "t", mine)).ok();
  assert.deepEqual(claimsOf(world).map((claim) => claim.clone), [clone]);
  await assertLands(Object.assign(world, { finish: () => world.oah("answer", "t", "undo") }));
  assert.ok(!exists(join(world.root, "home")), "nothing was written at the old place");
});

Deno.test("a hook and a running MCP server follow a move by themselves", async () => {
  await using world = await manualWorld();
  await using client = await connect(world);
  await client.call("status");
  relocate(world, "mv", "first");
  const { write } = eventsOf("claude", world.repo);
  assert.match((await fire(world, write("README.md"))).text, /OAH_WRITE_OUTSIDE_LEASE/);
  assert.equal((await fire(world, write("src/hi.sh"))).decision, "none");
  relocate(world, "mv", "second");
  assert.ok((await client.call("status", { task: "t" })).text.includes(world.repo));
  (await world.oah("release", "t")).ok();
});

Deno.test("a store from before addresses were kept tells a move from a copy", async () => {
  await using world = await STAGES.ready();
  const worktree = await worktreeOf(world);
  world.sh("rm .git/oah/address.json && cp -r . ../copy");
  const copy = await world.oah("status", "t", "--json", { cwd: join(world.root, "copy") });
  assert.notEqual(copy.ok().json.worktree, worktree);
  relocate(world, "mv", "moved");
  assert.equal(await worktreeOf(world), worktree);
  await assertLands(world);
});

Deno.test("a run whose repository is moved under it names that, and resumes in the new place", async () => {
  await using world = makeWorld().script({
    plan: [plans()],
    initial: [`${BUILDS}; mv "$WORLD/repo" "$WORLD/moved"`],
    review: [APPROVES],
  });
  (await world.run()).refused("OAH_REPOSITORY_MOVED", 69);
  world.repo = join(world.root, "moved");
  (await world.oah("resume", "t")).ok();
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);
  (await world.land()).ok();
});

Deno.test("a new repository at the old path can use the same task name", async () => {
  await using world = await STAGES.planned();
  const old = relocate(world, "mv", "moved");
  world.sh(`git clone -q remote.git '${old}'`, world.root);
  world.script({ plan: [plans()] });
  await world.oah("run", "greet", "--task", "t", { cwd: old });
  assert.deepEqual(world.calls, ["plan", "plan"]);
  (await world.oah("release", "t", "--abandon", { cwd: old })).ok();
  await assertLands(world);
});

Deno.test("a team's unfinished step follows a move, and in a copy starts again elsewhere", async () => {
  const turns = [`${does("b")}; ${marks("half")}; ${awaits("never")}`, does("b"), "test -e src/b.txt"];
  await using world = teamWorld([step("a"), step("b", { turns, after: ["a"] })]);
  world.script({ review: [APPROVES, APPROVES] });
  const run = world.spawn("run", "greet", "--task", "t", "--yes", "--team", "2");
  await until(() => exists(join(world.root, "half")));
  run.kill("SIGINT");
  await run.done;
  const corner = join(await worktreeOf(world), "../..");
  world.sh("cp -r repo copy", world.root);
  const before = contentsOf(corner);
  (await world.oah("resume", "t", { cwd: join(world.root, "copy") })).ok();
  assert.deepEqual(contentsOf(corner), before);

  relocate(world, "mv", "moved");
  world.env.OAH_DATA_DIR = join(world.root, "data");
  world.sh('mv "$HOME/oah-work" "$OAH_DATA_DIR"');
  (await world.oah("resume", "t")).ok();
  assert.deepEqual([world.callsOf("a"), world.callsOf("b")], [1, 3]);
  (await world.land()).ok();
});
