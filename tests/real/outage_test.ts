import assert from "node:assert/strict";
import { join } from "node:path";
import { hanging, HANGS, RUN } from "../support/unattended.ts";
import { GREETING, isAlive, until } from "../support/world.ts";
import { engineWorld, otherThan, stages } from "./engine_world.ts";
import { APPROVES, BUILDS, plans, replies, writes } from "./turns.ts";

const inSeconds = (seconds) => Math.ceil(Date.now() / 1000) + seconds;
const failures = (world) => world.callRecords().map(({ failure }) => failure?.kind ?? null);

/** Claude Code reports a reset only when it is signed in to a plan. */
function planWorld(config) {
  const world = engineWorld({ config });
  delete world.env.ANTHROPIC_API_KEY;
  world.env.CLAUDE_CODE_OAUTH_TOKEN = "dummy";
  return world;
}

/** A loopback port that was ours a moment ago, and on which nothing listens now. */
function closedUrl() {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  listener.close();
  return `http://127.0.0.1:${listener.addr.port}`;
}

for (const engine of ["claude", "codex"]) {
  Deno.test(`${engine} at its usage limit is waited for until the reset, and no review attempt is spent`, async () => {
    await using world = planWorld(`${stages(otherThan(engine))}[review]\nround_attempts = 1\n`);
    let resetsAt;
    // Later than the first back-off would try again.
    world.model.script(plans(), BUILDS, replies((call) => call.limit(resetsAt = inSeconds(8))), APPROVES);

    const { json, stderr } = (await world.run("--json")).ok();
    assert.deepEqual([json.code, json.rounds.length], ["OAH_READY", 1]);
    assert.deepEqual(failures(world), [null, null, "limit", null]);
    assert.match(stderr, new RegExp(`waiting until .*: ${engine} is at its usage limit`));
    assert.ok(world.model.calls[3].at >= resetsAt * 1000, "it was not tried before the reset");
  });

  Deno.test(`a reset of ${engine}'s beyond the time budget stops the run at once`, async () => {
    await using world = planWorld(stages(engine, engine));
    const resetsAt = inSeconds(3 * 86_400);
    world.model.script(replies((call) => call.limit(resetsAt)));
    assert.match((await world.run()).refused("OAH_ENGINE_LIMIT", 69).stderr, /past the task's --max-minutes/);
    const [{ failure }, ...others] = world.callRecords();
    const late = failure.resetAt / 1000 - resetsAt;
    assert.ok(late >= 0 && late <= 60, `the reset was read ${late} seconds late`);
    assert.deepEqual(others, []);
  });

  Deno.test(`a refused connection of ${engine}'s is waited out`, async () => {
    await using world = engineWorld({ config: stages(engine) });
    // Only the first call is sent to the closed port. Without a stage, the engine is asked for its models.
    const [launcher, closed] = [join(world.bin, engine), closedUrl()];
    const detour = engine === "claude"
      ? `export ANTHROPIC_BASE_URL=${closed}`
      : `set -- "$@" -c 'model_providers.scripted.base_url="${closed}/v1"'`;
    const once = `if [ -n "$OAH_STAGE" ] && mkdir "$WORLD/detoured" 2>/dev/null; then ${detour}; fi`;
    world.write(launcher, world.read(launcher).replace("\nexec", () => `\n${once}\nexec`));
    world.model.script(plans(), BUILDS, APPROVES);
    assert.match((await world.run()).ok().stderr, new RegExp(`${engine} is overloaded or out of reach`));
    assert.deepEqual(failures(world), ["overload", null, null, null]);
  });

  Deno.test(`a command of ${engine}'s that runs for longer than idle_min is not silence`, async () => {
    await using world = engineWorld({ config: `${stages(engine)}[engines.${engine}]\nidle_min = 0.15\n` });
    function* slow(call) {
      yield call.longShell("sleep 13; echo slept");
      return yield* writes("src/hi.sh", GREETING)(call);
    }
    world.model.script(plans(), slow, APPROVES);
    (await world.run()).ok();
    assert.match(world.model.calls[1].outputs[0], /slept/);
    assert.deepEqual(failures(world), [null, null, null]);
  });
}

// Codex's sandbox has process ids of its own, so only Claude Code's commands can name theirs.
Deno.test("a cancel ends claude, its command, and a server that an earlier command left", async () => {
  await using world = engineWorld();
  world.model.script(plans(), function* (call) {
    yield call.shell('sleep 600 >/dev/null 2>&1 & echo $! >"$WORLD/server"');
    yield call.shell(`ALSO="$PPID $(cat "$WORLD/server")"; ${HANGS}`);
    return call.say("Done.");
  });
  const run = world.spawn(...RUN);
  using worker = await hanging(world);
  assert.equal(worker.pids.filter(isAlive).length, 4);
  (await world.oah("cancel")).ok();
  await worker.assertGone();
  await until(() => run.ended, "the run to end");
  assert.equal((await world.status()).state, "cancelled");
});
