// tests/long has the commands, and the ways in which a record can go wrong.
import assert from "node:assert/strict";
import { APPROVES, BUILDS, makeWorld, plans, prints } from "../support/world.ts";
import { recordOf, runFarewell } from "../support/wiki.ts";

Deno.test("a task is recorded in the commit that is reviewed, and its decision is in a later task's briefs", async () => {
  const decision = "Greetings stay in English, because the translation service is gone";
  await using world = makeWorld({ standing: 'echo ran >>"$WORLD/suite"' }).script({
    plan: [plans({ constraints: ["Only POSIX sh"] })],
    initial: [`${BUILDS}; ${prints(`Done.\nDecision: ${decision}`)}; echo "Decision: $PWD/src stays"`],
    review: [`cp "$OAH_DIFF" "$WORLD/diff"; ${APPROVES}`],
  });
  const { json: { head, rounds } } = (await world.run("--json")).ok();
  assert.match(world.brief("initial"), /`Decision: what, because why`/);
  assert.deepEqual(recordOf(world, "oah/t").lines, [
    "Goal: The greeting names the person.",
    "Why: The greeting has no name in it.",
    "Constraint: Only POSIX sh",
    `Decided by builder: ${decision}`,
    "Decided by builder: src stays",
    "Paths: src/hi.sh",
  ]);
  assert.ok(world.read("../diff").includes(decision), "the reviewer sees the page");
  assert.deepEqual(rounds.map((round) => [round.head, round.authors]), [[head, ["builder"]]]);
  assert.equal(world.sh("git rev-list --count main..oah/t"), "1");
  assert.equal(world.read("../suite"), "ran\nran\n", "once on the base and once on the work");
  (await world.land()).ok();

  // Only the request has these words; the intent has others.
  (await runFarewell(world, "farewell greetings, with a translation")).ok();
  for (const stage of ["plan", "initial", "review"]) {
    assert.match(
      world.brief(stage, 2),
      new RegExp(`^    \\| .*Decided by builder: ${decision}$`, "m"),
      stage,
    );
    assert.doesNotMatch(world.brief(stage, 1), /From the project's wiki/);
  }
});
