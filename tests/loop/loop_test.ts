import assert from "node:assert/strict";
import {
  APPROVES,
  BUILDS,
  finding,
  FIXES,
  makeWorld,
  manualWorld,
  plans,
  reviews,
  World,
} from "../support/world.ts";

Deno.test("one request becomes a proven, reviewed, landed commit in two commands", async () => {
  await using world = makeWorld({ standing: "sh src/hi.sh" });
  world.script({
    plan: [plans()],
    initial: [BUILDS],
    review: [reviews(finding()), APPROVES],
    correction: [FIXES],
  });
  const before = world.remoteHead;

  assert.match((await world.run()).ok().stdout, /^OAH_READY: /m);
  assert.deepEqual(world.calls, ["plan", "initial", "review", "correction", "review"]);
  assert.equal(world.remoteHead, before, "a run never lands");
  assert.equal(world.sh("git status --porcelain"), "", "the user's checkout is untouched");
  const { head, branch, worktree, next } = await world.status();
  assert.deepEqual([branch, next], ["oah/t", "oah land t"]);
  assert.ok(worktree.startsWith(`${world.env.HOME}/oah-work/`), worktree);

  (await world.land()).ok();
  assert.equal(world.remoteHead, head);
  assert.equal(
    world.sh("git log --format='%(trailers:key=Agent-Engine,valueonly,separator=+)' -1", world.remote),
    "builder+critic",
  );
  assert.equal(world.sh("git pull -q --ff-only && sh src/hi.sh"), "Hello, world!");
  assert.equal(world.sh(`git log --format=%s --name-only ${before}..`), "Greet by name\n\nsrc/hi.sh");
});

Deno.test("the single steps reach the same landing", async () => {
  await using world = await manualWorld();
  world.script({ initial: [BUILDS], review: [reviews(finding()), APPROVES], correction: [FIXES] });
  (await world.oah("gates", "check", "--approve")).refused("OAH_GATES_UNMET");
  (await world.oah("call", "builder", "--stage", "initial")).ok();
  (await world.oah("gates", "check")).ok();
  (await world.oah("review")).refused("OAH_REVIEW_CHANGES_REQUESTED");
  (await world.oah("fix")).ok();
  (await world.oah("finish")).refused("OAH_GATES_STALE");
  (await world.oah("gates", "check")).ok();
  assert.match((await world.oah("review")).ok().stdout, /^OAH_REVIEW_CONVERGED: /m);
  (await world.oah("finish")).ok();
  (await world.land()).ok();
  assert.equal(world.remoteHead, world.sh("git rev-parse work"));
});

Deno.test("the demo lands its task, and says that no model is involved", async () => {
  await using world = new World();
  const { stdout } = (await world.oah("demo")).ok();
  assert.match(stdout, /No model is involved/);
  assert.match(stdout, /R1-F1 P1 An empty name/);
  assert.match(stdout, /^OAH_LAND_LANDED/m);
  assert.deepEqual([...Deno.readDirSync(world.env.TMPDIR)], [], "it cleans up after itself");
});
