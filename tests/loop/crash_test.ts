// Kills at chosen moments. recovery_test.ts has the rarer cases, and tests/soak kills at every event.
import assert from "node:assert/strict";
import {
  ageLease,
  detachedSleeper,
  holdsAt,
  killWhenHeld,
  launch,
  leaseOf,
  linesIn,
  reached,
  release,
  sleepersOf,
  withSleepers,
} from "../support/crash.ts";
import { killAfterFinalEvents } from "../support/crash_cases.ts";
import { killsAtEvents, makeTemplate, RUN, undisturbed } from "../support/crash_story.ts";
import { APPROVES, BUILDS, isAlive, makeWorld, plans, until, writes } from "../support/world.ts";

Deno.test("killed after set-up, a build, a commit, a review and the push, each not yet on record, a task lands the same", async () => {
  await using template = await makeTemplate();
  const plain = await undisturbed(template);
  const types = plain.events.map(({ type }) => type);
  const first = ["set-up", "edited", "committed"].map((type) => types.indexOf(type));
  const [, job] = killsAtEvents(template, plain, [
    ...first,
    types.lastIndexOf("reviewed"),
    types.indexOf("closed"),
  ], "process");
  await job();
});

Deno.test("a Claude or Codex stand-in whose final event reached the log is not called again, and its cost counts", async () => {
  assert.deepEqual(await killAfterFinalEvents("claude", "codex", "claude"), {
    calls: 3,
    usd: 0.5,
    unpriced: 1,
  });
});

Deno.test("status tells running from died; of two resumes one proceeds, ends the orphans and keeps their edits", async () => {
  // With a cleared environment, this sleeper can be found only through the check that started it.
  const stays = detachedSleeper('require("fs").writeFileSync(env.WORLD + "/check.reached", ""); child.ref()');
  const check = `[ -e src/half ] && [ ! -e "$WORLD/check.reached" ] || exit 0
    until [ -e "$WORLD/cut.reached" ]; do sleep 0.05; done
    echo litter >litter; env -i PATH="$PATH" WORLD="$WORLD" NAP="$NAP" ${stays}`;
  await using world = withSleepers(makeWorld({ standing: "sh check.sh", files: { "check.sh": check } }));
  world.script({
    plan: [plans()],
    initial: [
      // This sleeper's parent has gone by the time of the crash.
      `${writes("src/half", "done")}; echo $$ >"$WORLD/worker"; ${detachedSleeper()}; ${holdsAt("build")}`,
      `cat src/half >"$WORLD/found"; ${BUILDS}`,
    ],
    review: [holdsAt("cut"), `${holdsAt("review")}; ${APPROVES}`],
  });
  const run = launch(world, RUN);
  await reached(world, "build");
  assert.equal((await world.status()).state, "running");
  await run.kill("group");
  const died = await world.status();
  assert.deepEqual([died.state, died.next], ["died", "oah resume t"]);
  const [worker] = linesIn(world, "worker");
  const [first] = sleepersOf(world);
  assert.ok(isAlive(worker) && first);

  await killWhenHeld(world, ["resume"], "check");
  assert.ok(!isAlive(worker));
  assert.deepEqual(sleepersOf(world), [Number(linesIn(world, "sleepers")[1])], "only the check's is left");
  assert.deepEqual(linesIn(world, "found"), ["done"]);

  const resumes = [world.spawn("resume"), world.spawn("resume")];
  (await Promise.race(resumes.map(({ done }) => done))).refused("OAH_TASK_BUSY");
  await reached(world, "review");
  assert.deepEqual(sleepersOf(world), []);

  // Most of the lease is gone, and no step will end before it is.
  ageLease(world, 600_000);
  await until(() => leaseOf(world).expiresAt > Date.now() + 3_600_000, "the run to renew its lease");

  release(world, "review");
  const codes = await Promise.all(resumes.map(async ({ done }) => (await done).code));
  assert.deepEqual(codes.sort(), [0, 1]);
  assert.deepEqual(world.calls, ["plan", "initial", "initial", "review", "review"]);
  assert.equal(
    world.sh("git diff --name-only main oah/t -- . ':!.oah' ':!docs/wiki'"),
    "src/half\nsrc/hi.sh",
  );
  assert.match(
    world.sh("git log --format=%B main..oah/t"),
    /^Greet by name\n\n.*\n\n.*\n\nOah-Task: t\nAgent-Engine: builder$/,
  );
});
