import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { STAGES, worktreeOf } from "../support/moves.ts";
import { does, fileOf, step, teamWorld } from "../support/team.ts";
import { APPROVES, BUILDS, exists, makeWorld, plans } from "../support/world.ts";

const files = { ".gitignore": ".env*\n*.db\nmade\n" };
const copying = (more = "") => ({ files, config: `[worktree]\ncopy = [".env*", "*.db"]\n${more}` });
const gateStates = async (world) =>
  (await world.oah("gates", "status", "t", "--json")).json.gates.map(({ state }) => state);

Deno.test("a corrected, added or removed file reaches set-up, the worker and the checks, and voids evidence", async () => {
  await using world = makeWorld({ ...copying('setup = "cp .env made"'), standing: "grep -q good .env made" });
  const sees = 'cat .env* >"$WORLD/seen"';
  world.script({ plan: [plans()], initial: [`${BUILDS}; ${sees}`], review: [APPROVES] });
  world.write(".env", "MODE=wrong\n");
  world.write(".env.old", "OLD=1\n");
  (await world.run()).refused("OAH_BASE_RED");

  world.sh("echo MODE=good >.env && echo NEW=1 >.env.new && rm .env.old");
  (await world.oah("resume", "t")).ok();
  const worktree = await worktreeOf(world);
  assert.equal(world.read(join(world.root, "seen")), "MODE=good\nNEW=1\n");
  assert.equal(world.read(join(worktree, "made")), "MODE=good\n");

  world.sh("touch .env");
  assert.equal((await world.status()).state, "ready", "the content counts, and the time does not");
  world.write(".env", "MODE=evil\n");
  assert.deepEqual(await gateStates(world), ["unrun", "unrun"]);
  assert.notEqual((await world.land()).code, 0);
  (await world.oah("gates", "check", "t")).refused("OAH_GATES_UNMET");

  world.write(join(worktree, ".env"), "MODE=good by hand\n");
  assert.deepEqual(await gateStates(world), ["unrun", "unrun"]);
  world.write(".env", "MODE=good\n");
  assert.match((await world.oah("resume", "t")).ok().stderr, /OAH_SET_ASIDE: .*\.env/);
  world.sh('grep -rq "good by hand" "$HOME"');
  (await world.land()).ok();

  const guessable = [
    createHash("sha256").update("MODE=good\n").digest("hex"),
    world.sh("git hash-object .env"),
  ];
  const objects = "git cat-file --batch-all-objects --batch";
  const written = world.sh(
    `${objects}; ${objects.replace("git", "git -C ../remote.git")}; cat .git/oah/runs/t/*.json`,
  );
  for (const text of ["MODE=good", ...guessable]) assert.ok(!written.includes(text), text);
});

Deno.test("checks that write to a copied database do not void each other, and a tracked file is not replaced", async () => {
  await using world = makeWorld({ ...copying(), standing: "echo S >>test.db" });
  const gates = [{
    title: "Greets",
    check: "echo G >>test.db; sh src/hi.sh Ada",
    expect: "Ada",
    covers: ["AC1"],
  }];
  world.script({ plan: [plans({ gates })], initial: [BUILDS], review: [APPROVES] });
  world.sh("echo theirs >.env.shared && git add -f .env.shared && git commit -qm Env && git push -q");
  world.sh("git reset -q --hard HEAD~ && echo mine >.env.shared && echo rows >test.db");
  (await world.run()).ok();
  const worktree = await worktreeOf(world);
  assert.equal(world.read(join(worktree, "test.db")), "rows\nG\n");
  assert.equal(world.read(join(worktree, ".env.shared")), "theirs\n");
  assert.equal(world.read("test.db"), "rows\n");
});

Deno.test("in the user's own checkout, the files count as inputs too", async () => {
  await using world = await STAGES.manual(copying());
  world.write(".env", "A=1\n");
  (await world.finish()).ok();
  world.write(".env", "A=2\n");
  assert.deepEqual(await gateStates(world), ["unrun"]);
  assert.equal(world.read(".env"), "A=2\n");
});

Deno.test("a step's worktree follows before its next call", async () => {
  const turns = ['echo A=2 >"$WORLD/repo/.env"; exit 1', `grep -q A=2 .env && ${does("a")}`];
  await using world = teamWorld([step("a", { turns }), step("b")], copying()).script({ review: [APPROVES] });
  world.write(".env", "A=1\n");
  (await world.run("--team", "2")).ok();
  assert.equal(world.callsOf("a"), 2);
  assert.ok(exists(join(await worktreeOf(world), fileOf("a"))));
});
