// One run of 500 engine calls. Memory and CPU time are read from /proc, so this needs Linux.
import assert from "node:assert/strict";
import { join } from "node:path";
import { sample, usageAt } from "../support/unattended.ts";
import { APPROVES, BUILDS, finding, makeWorld, plans, reviews } from "../support/world.ts";

const ROUNDS = 249;
const WINDOW = 50;

Deno.test("over 500 calls, memory, CPU time per call and the size of a brief stay flat", async () => {
  await using world = makeWorld({ standing: "sh src/hi.sh" }).script({
    plan: [plans()],
    initial: [`${BUILDS}; echo case 0 >src/cases`],
  });
  // Each round reproduces something new, so the run is never stuck: correct, check, commit, review.
  for (let round = 1; round <= ROUNDS; round++) {
    const detail = `Case ${round} goes wrong. `.repeat(20);
    const repro = { check: `test "$(cut -c6- src/cases)" -ge ${round}`, expect: null };
    world.script({
      review: [
        `${sample(round)}; ${reviews(finding({ title: `Case ${round} is not handled`, detail, repro }))}`,
      ],
      correction: [`echo 'case ${round}' >src/cases; echo '${"It is handled now. ".repeat(40)}'`],
    });
  }
  world.script({ review: [`${sample(ROUNDS + 1)}; ${APPROVES}`] });

  const { spend, code } = (await world.run("--max-calls", "501", "--json")).ok().json;
  assert.deepEqual([code, spend.calls], ["OAH_READY", 501]);

  const windows = [];
  for (let last = WINDOW; last <= ROUNDS + 1; last += WINDOW) {
    const first = last - WINDOW + 1;
    const [from, to] = [usageAt(world, first), usageAt(world, last)];
    const perCall = (name) => Math.round((to[name] - from[name]) / (2 * (last - first)) * 10) / 10;
    const resident = Array.from({ length: WINDOW }, (_, n) => usageAt(world, first + n).resident);
    windows.push({
      calls: 2 * last,
      mib: resident.sort((a, b) => a - b)[WINDOW / 2],
      peakMib: to.peak,
      ownMs: perCall("own"),
      childrenMs: perCall("children"),
      briefBytes: Deno.statSync(join(world.turns, `review.${last}.brief`)).size,
    });
  }
  console.table(windows);

  // The first window holds the warm-up of the heap and the compiler.
  const [early, late] = [windows[1], windows.at(-1)];
  assert.ok(late.peakMib < 300, "peak memory");
  assert.ok(late.mib < early.mib + 25, "resident memory");
  assert.ok(late.ownMs < 1.75 * early.ownMs, "oah's own CPU time");
  assert.ok(late.childrenMs < 1.75 * early.childrenMs, "the CPU time of git, checks and engines");
  assert.ok(late.briefBytes < 1.1 * early.briefBytes, "the reviewer's brief");
});
