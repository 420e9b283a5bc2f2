import assert from "node:assert/strict";
import { ENTER, openTerminal } from "../support/terminal.ts";
import { APPROVES, BUILDS, makeWorld, plans } from "../support/world.ts";

Deno.test("on a terminal, a run asks once and a landing takes y", async () => {
  await using world = makeWorld().script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  await using run = openTerminal(world, ["run", "greet by name"]);
  await run.sees(/Done when +AC1[^]*Scope +src[^]*\$ sh src\/hi\.sh Ada[^]*Build this/);
  assert.deepEqual(world.calls, ["plan"], "nothing is built before the yes");
  await run.type("y");
  assert.equal(await run.exit(), 0, run.text);
  assert.match(run.text, /OAH_READY/);

  const before = world.remoteHead;
  await using declined = openTerminal(world, ["land"]);
  await declined.sees(/Why may this land without CI/);
  await declined.type("no CI here", ENTER);
  await declined.sees(/Land \w+ on origin\/main/);
  await declined.type(ENTER);
  assert.equal(await declined.exit(), 1, declined.text);
  assert.equal(world.remoteHead, before, "Enter alone is a no");

  await using land = openTerminal(world, ["land"]);
  await land.sees(/you accepted that: no CI here[^]*Land \w+ on origin\/main/);
  await land.type("y");
  await land.sees(/Fast-forward your main/);
  await land.type("y");
  assert.equal(await land.exit(), 0, land.text);
  assert.equal(world.sh("git rev-parse HEAD"), world.remoteHead);
  assert.equal(world.sh("sh src/hi.sh Ada"), "Hello, Ada!");
});
