import assert from "node:assert/strict";
import { seeded, twoAtATime } from "../support/crash.ts";
import {
  killsAtEvents,
  killsAtRandom,
  killsInGit,
  makeTemplate,
  undisturbed,
} from "../support/crash_story.ts";

const SEED = Number(Deno.env.get("OAH_CRASH_SEED") ?? 1);
/** One world takes several kills, far enough apart that each finds the task as an undisturbed run has it. */
const KILLS_PER_WORLD = 4;
const RANDOM_KILLS = 200;

Deno.test("a task lands the same, with nothing lost or repeated, when oah run or oah land is killed", async (t) => {
  await using template = await makeTemplate();
  const plain = await undisturbed(template);
  const indexes = plain.events.map((_, index) => index);

  await t.step(`at each of ${indexes.length} event boundaries`, async () => {
    const stride = Math.ceil(indexes.length / KILLS_PER_WORLD);
    const hits = { count: 0 };
    await twoAtATime(
      indexes.slice(0, stride).map((first) => {
        const share = indexes.filter((index) => index % stride === first);
        return killsAtEvents(template, plain, share, (first + SEED) % 2 ? "process" : "group", hits);
      }),
    );
    assert.ok(hits.count >= 0.9 * indexes.length, `only ${hits.count} kills hit`);
  });

  await t.step(`inside each of git's ${plain.refUpdates} ref updates`, async () => {
    assert.ok(plain.refUpdates > 0);
    await twoAtATime(Array.from({ length: plain.refUpdates }, (_, n) => killsInGit(template, plain, n + 1)));
  });

  await t.step(`at ${RANDOM_KILLS} random moments (seed ${SEED})`, async () => {
    const random = seeded(SEED);
    const hits = { run: 0, land: 0 };
    // A kill that comes after oah has ended does not count.
    await twoAtATime(function* () {
      for (let worlds = 0; hits.run + hits.land < RANDOM_KILLS && worlds < RANDOM_KILLS; worlds++) {
        yield killsAtRandom(template, plain, random, hits);
      }
    }());
    assert.ok(hits.run + hits.land >= RANDOM_KILLS && hits.land > 0, JSON.stringify(hits));
    console.log(`${hits.run} kills hit the run and ${hits.land} the landing`);
  });
});
