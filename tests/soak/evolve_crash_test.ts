import assert from "node:assert/strict";
import { join } from "node:path";
import { eventOf, mustKillAt, twoAtATime } from "../support/crash.ts";
import { castWorld, judges, reflects } from "../support/evolving.ts";
import { APPROVES, BUILDS, FIXES, writes } from "../support/world.ts";

const adds = (text, check, expect) => reflects(["AC1"], { conditions: [{ id: null, text, check, expect }] });

/** Generation 2 passes its gates, loses AC1 in its reviewer's eyes and is rolled back. Generation 3 converges. */
const story = () =>
  castWorld({
    builder: [BUILDS, writes("src/loud.sh", "echo HELLO\n"), FIXES],
    reviewer: [APPROVES, judges({ conditions: [{ id: "AC1", met: false }, { id: "E1", met: true }] })],
    corrector: "true",
    reflector: [
      adds("It can shout", "sh src/loud.sh", "HELLO"),
      adds("The world is greeted", "sh src/hi.sh", "Hello, world!"),
      reflects(["AC1", "E2"]),
    ],
  });

async function outcome(world, kills) {
  (await world.run("--evolve", "--approve-new-checks", "--max-calls", "1")).refused("OAH_BUDGET_EXHAUSTED");
  const resume = ["resume", "t", "--max-calls", "60"];
  for (const when of kills) await mustKillAt(world, resume, when, "process");
  (await world.oah(...resume)).ok();
  const { worktree, evolution } = await world.status();
  const files = ["src/hi.sh", ".oah/tasks/t/PACKET.md", ".oah/tasks/t/GATES.md"];
  return {
    evolution,
    calls: world.calls.toSorted(),
    listing: world.sh("git ls-files src; git status --porcelain", worktree),
    files: files.map((path) => world.read(join(worktree, path))),
  };
}

Deno.test("an evolution ends the same, with no call repeated, when it is killed at each of its own events", async () => {
  await using world = story();
  const plain = await outcome(world, []);
  assert.deepEqual(
    plain.evolution.generations.map(({ regressed, rolled_back_to }) => [regressed, rolled_back_to]),
    [
      [[], null],
      [["AC1"], 1],
      [[], null],
    ],
  );
  assert.deepEqual([plain.evolution.ended, plain.listing], ["converged", "src/hi.sh"]);

  const stories = [
    [
      eventOf("evaluated"),
      eventOf("reflected"),
      eventOf("accepted", "generation-began"),
      eventOf("rolled-back"),
    ],
    [
      eventOf("wondered"),
      eventOf("generation-began"),
      eventOf("spec-written"),
      eventOf("accepted", "rolled-back"),
    ],
    [
      eventOf("ledger-approved", "rolled-back"),
      eventOf("panel-called"),
      eventOf("reviewed", "voted"),
      eventOf("evolution-ended"),
    ],
  ];
  await twoAtATime(stories.map((kills) => [kills.join("; "), async () => {
    await using world = story();
    assert.deepEqual(await outcome(world, kills), plain);
  }]));
});
