import assert from "node:assert/strict";
import { APPROVAL, claudeFails, claudeSays, codexFails, codexSays } from "../support/engine_stand_ins.ts";
import { CLAUDE_PLANS, claudeAtLimit, standInWorld } from "../support/unattended.ts";
import { BUILDS, isAlive, makeWorld, until } from "../support/world.ts";

const inMinutes = (minutes) => Math.round(Date.now() / 1000) + 60 * minutes;

Deno.test("a run stops at once for what waiting cannot cure, and waits for the rest at no cost in attempts", async () => {
  await using world = standInWorld("[review]\nround_attempts = 1").script({
    plan: [
      claudeFails("authentication_failed", 401),
      claudeFails("billing_error", 400),
      claudeAtLimit(inMinutes(900)),
      claudeAtLimit(inMinutes(60)),
      CLAUDE_PLANS,
    ],
    initial: [`${BUILDS}; ${claudeSays("API Error: 429. You've hit your usage limit. Overloaded.")}`],
    review: [codexFails("We're currently experiencing high demand"), codexSays(APPROVAL)],
  });
  assert.match(
    (await world.run()).refused("OAH_ENGINE_AUTH", 69).stderr,
    /^Next: Sign in \(claude auth login\)/m,
  );
  assert.match((await world.oah("resume")).refused("OAH_ENGINE_BILLING", 69).stderr, /^Next: Add credit/m);
  assert.match(
    (await world.oah("resume")).refused("OAH_ENGINE_LIMIT", 69).stderr,
    /past the task's --max-minutes/,
  );
  assert.equal(world.calls.length, 3);

  const waiting = world.spawn("resume");
  await until(() => world.calls.length === 4);
  await until(async () =>
    /^waiting until .*: claude is at its usage limit/.test((await world.status()).doing)
  );
  const start = performance.now();
  (await world.oah("cancel")).ok();
  if (Deno.env.has("OAH_TIMES")) {
    console.log(`cancel in an outage: ${Math.round(performance.now() - start)} ms`);
  }
  (await waiting.done).refused("OAH_CANCELLED");

  const { json, stderr } = (await world.oah("resume", "--json")).ok();
  assert.deepEqual(world.calls.slice(4), ["plan", "initial", "review", "review"]);
  assert.deepEqual([json.code, json.rounds.length], ["OAH_READY", 1]);
  assert.deepEqual(stderr.match(/waiting until [\d:]+.*/g).map((line) => line.split(": ")[1]), [
    "codex is overloaded or out of reach",
  ]);
});

Deno.test("a silent engine is ended and started again, twice at most", async () => {
  await using world = makeWorld({ config: "idle_min = 0.008" });
  world.script({
    plan: Array(3).fill(`bash -c 'set -m; sleep 600 & echo $PPID $! >>"$WORLD/silent"'; exec sleep 600`),
  });
  assert.match((await world.run()).refused("OAH_ENGINE_TIMEOUT").stderr, /of silence/);
  assert.equal((await world.status()).spend.calls, 3);
  const pids = world.read("../silent").trim().split(/\s+/);
  await until(() => !pids.some(isAlive), "the silent engines to end", 5000);
});
