import assert from "node:assert/strict";
import { runFarewell } from "../support/wiki.ts";
import { APPROVES, BUILDS, finding, FIXES, makeWorld, plans, reviews } from "../support/world.ts";

const minor = (title, more = {}) => finding({ severity: "P2", title, ...more });
const openIn = async (world) =>
  (await world.oah("follow-ups", "--json")).ok().json.follow_ups.map(({ id, taken_by }) =>
    taken_by ? `${id} in ${taken_by}` : id
  );
const DEFAULTS = plans({
  gates: [{ title: "It has a default", check: "sh src/hi.sh", expect: "Hello, world!", covers: ["AC1"] }],
});

async function worldWith(...findings) {
  const world = makeWorld().script({ plan: [plans()], initial: [BUILDS], review: [reviews(...findings)] });
  (await world.run()).ok();
  return world;
}

Deno.test("a follow-up is closed by hand, or by the landing of a task that was made from it", async () => {
  await using world = await worldWith(
    minor("No default name", { detail: "It prints Hello, !\nFollow-up: t/R1-F3" }),
    minor("Apostrophes are untested"),
    minor("No usage line"),
  );
  (await world.oah("follow-ups", "run", "R1-F1")).refused("OAH_FOLLOW_UP_IN_TASK");
  (await world.land()).ok();
  assert.match((await world.oah("follow-ups")).ok().stdout, /^t\/R1-F1 P2 No default name \(src\/hi.sh:1\)/);

  (await world.oah("follow-ups", "close", "R1-F2", { env: { OAH_WORKER: "1" } })).refused(
    "OAH_WORKER_REFUSED",
  );
  (await world.oah("follow-ups", "close", "R1-F2", "R9-F9")).refused("OAH_FOLLOW_UP_NOT_FOUND");
  (await world.oah("follow-ups", "close", "r1-f2")).ok();
  assert.equal((await world.oah("wiki", "search", "apostrophes", "--json")).ok().json.total, 0);

  world.script({ plan: [DEFAULTS], initial: [FIXES], review: [APPROVES] });
  (await world.oah("follow-ups", "run", "t/R1-F1", "--task", "u", "--yes")).ok();
  assert.match(world.brief("plan", 2), /No default name\n.*src\/hi.sh:1.*\n.*> It prints Hello, !/);
  assert.deepEqual(await openIn(world), ["t/R1-F1 in u", "t/R1-F3"]);
  (await world.oah("follow-ups", "run", "t/R1-F1")).refused("OAH_FOLLOW_UP_IN_TASK");
  (await world.land("u")).ok();
  assert.deepEqual(await openIn(world), ["t/R1-F3"]);
});

Deno.test("a reviewer sees the follow-ups in the changed files, and what it finds mended closes at the landing", async () => {
  await using world = await worldWith(
    minor("No default name", { path: "./src/hi.sh" }),
    minor("No usage line"),
    minor("A typo", { path: "README.md" }),
  );
  (await world.land()).ok();
  const mends = APPROVES.replace('"findings"', '"mended":["T/r1-f1","nobody/R1-F1","R1-F2"],"findings"');
  world.script({ plan: [DEFAULTS], initial: [FIXES], review: [mends] });
  (await world.oah("run", "greet the world", "--task", "u", "--yes")).ok();
  assert.deepEqual(world.brief("review", 2).match(/^- t\/.*/gm), [
    '- t/R1-F1 in ./src/hi.sh: "No default name"',
    '- t/R1-F2 in src/hi.sh: "No usage line"',
  ]);
  assert.deepEqual(await openIn(world), ["t/R1-F1", "t/R1-F2", "t/R1-F3"]);
  (await world.land("u")).ok();
  assert.deepEqual(await openIn(world), ["t/R1-F2", "t/R1-F3"]);
});

Deno.test("a reviewer is not shown a follow-up in work that its task does not build on", async () => {
  await using world = await worldWith(minor("No farewell", { path: "bye/bye.sh" }));
  (await runFarewell(world)).ok();
  assert.deepEqual(await openIn(world), ["t/R1-F1"]);
  assert.doesNotMatch(world.brief("review", 2), /No farewell/);
});
