import assert from "node:assert/strict";
import { EXCEPT_CI, readyTask } from "../support/landing.ts";
import { openTerminal } from "../support/terminal.ts";
import { APPROVES, BUILDS, exists, makeWorld, plans, writes } from "../support/world.ts";

async function tested(options) {
  const gates = [{ title: "tests", check: "sh src/test.sh", expect: "Ada", covers: ["AC1"] }];
  const world = makeWorld(options).script({
    plan: [plans({ gates })],
    initial: [`${BUILDS}; ${writes("src/test.sh", "sh src/hi.sh Ada | grep Ada\n")}`],
    review: [APPROVES],
  });
  (await world.run()).ok();
  return world;
}

Deno.test("a landing offers to keep the proved test command, and its advice does", async () => {
  await using world = await tested();
  assert.match((await world.land()).ok().stdout, /no standing gate.*`sh src\/test\.sh`: oah gates keep t$/m);
  assert.ok(!exists(`${world.repo}/.oah/GATES.md`));
  for (let times = 0; times < 2; times++) (await world.oah("gates", "keep", "t")).ok();
  assert.match(world.read(".oah/GATES.md"), /^[^[]*\[ \] S1: .*\n {2}CHECK: sh src\/test\.sh\n$/);
});

Deno.test("in a terminal it is one question", async () => {
  await using world = await tested();
  const { head } = await world.status();
  await using screen = openTerminal(world, ["land", "t", "--confirm", head, ...EXCEPT_CI]);
  await screen.sees(/Fast-forward your main/);
  await screen.type("y");
  await screen.sees(/Have every task pass/);
  await screen.type("y");
  assert.equal(await screen.exit(), 0, screen.text);
  assert.match(world.read(".oah/GATES.md"), /CHECK: sh src\/test\.sh/);
});

Deno.test("nothing is offered beside a standing gate, or for a check that runs no tests", async () => {
  await using guarded = await tested({ standing: "true" });
  assert.doesNotMatch((await guarded.land()).ok().stdout, /no standing gate/);
  await using plain = await readyTask();
  assert.doesNotMatch((await plain.land()).ok().stdout, /no standing gate/);
  (await plain.oah("gates", "keep", "t")).refused("OAH_USAGE", 2);
});
