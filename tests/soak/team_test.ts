import assert from "node:assert/strict";
import { eventsOf, killAt, launch, twoAtATime } from "../support/crash.ts";
import { awaits, does, fileOf, step, teamWorld } from "../support/team.ts";
import { APPROVES, until, writes } from "../support/world.ts";

/** The checkout, the task's worktree and the clean room are three. */
const worktreesOf = (world) => world.sh("git worktree list --porcelain").match(/^worktree .*/gm).length;

Deno.test("32 workers at once finish with no store error or lost step", async () => {
  // Each also reads the store while the others write to it.
  const turn = (id) => `${awaits("go")}; oah status t >/dev/null && ${does(id)}`;
  const steps = Array.from({ length: 32 }, (_, n) => step(`s${n}`, { turns: [turn(`s${n}`)] }));
  await using world = teamWorld(steps).script({ review: [APPROVES] });
  const run = world.spawn("run", "greet", "--task", "t", "--yes", "--team", "32", "--json");
  await until(() => run.ended || steps.every(({ id }) => world.pidOf(id)), "32 workers", 120_000);
  world.mark("go");
  const { stderr, json } = (await run.done).ok();
  assert.doesNotMatch(stderr, /^OAH_|✗ step/m);
  for (const { id } of steps) {
    assert.deepEqual([world.sh(`git show oah/t:${fileOf(id)}`), world.callsOf(id)], [id, 1]);
  }
  assert.equal(new Set(steps.map(({ id }) => world.envOf(`step-${id}`).PORT)).size, 32);
  assert.deepEqual([json.spend.calls, worktreesOf(world)], [34, 3]);
});

/** Two steps that conflict in the lock file, and one after both. A call that a kill cuts off is made again. */
function conflictWorld() {
  const turn = (id) =>
    `if [ "$OAH_STAGE" = correction ]; then echo a b >package-lock.json; else
      ${writes(`src/${id}/package.json`, "{}")}; echo ${id} >package-lock.json; fi`;
  const steps = [
    ...["a", "b"].map((id) => step(id, { scope: [`src/${id}/package.json`], turns: [] })),
    step("c", { after: ["a", "b"], turns: [] }),
  ];
  return teamWorld(steps, { files: { "package-lock.json": "none\n" }, config: '[worktree]\nsetup = "true"' })
    .script({ review: [APPROVES] }).repeat("step-a", turn("a")).repeat("step-b", turn("b")).repeat(
      "step-c",
      `cp package-lock.json ${fileOf("c")}`,
    );
}

Deno.test("a team that is killed at any of its events resumes, and repeats no call that had returned", async () => {
  const start = ["run", "greet", "--task", "t", "--team", "2"];
  const yes = ["answer", "t", "yes"];
  await using model = conflictWorld();
  await model.oah(...start);
  (await model.oah(...yes)).ok();
  const all = eventsOf(model);
  const ids = all.slice(
    all.findIndex(({ type }) => type === "lane-opened"),
    all.findIndex(({ type }) => type === "team-done") + 1,
  )
    .filter(({ type }) => type !== "progress").map(({ id }) => id);
  assert.ok(ids.length > 50 && all.some(({ type }) => type === "step-resolved"));
  await twoAtATime(ids.map((id) => [`event ${id}`, async () => {
    await using world = conflictWorld();
    await world.oah(...start);
    await killAt(world, yes, `NEW.id = ${id}`, id % 2 ? "process" : "group");
    const resumed = await launch(world, ["resume", "t", "--json"]).done;
    assert.equal(resumed.code, 0, resumed.story);
    assert.deepEqual(
      [world.sh(`git show oah/t:${fileOf("c")}`), worktreesOf(world)],
      ["a b", 3],
      resumed.story,
    );
    assert.ok(!JSON.parse(resumed.stdout).rounds[0].authors.includes("human"), resumed.story);
    const ended = eventsOf(world).filter(({ event }) =>
      event?.type === "call-finished" && !event.end.failure
    );
    assert.equal(ended.length, 4, resumed.story);
  }]));
});
