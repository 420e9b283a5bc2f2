import assert from "node:assert/strict";
import { join } from "node:path";
import { indexCsv } from "../support/catalogues.ts";
import { BUILDS, makeWorld, manualWorld, plans, put } from "../support/world.ts";
import { stages, withEngines } from "./engine_world.ts";
import { replies, reviews } from "./turns.ts";

const TIERS = ["low", "medium", "high", "max"];
/** Made up, for earlier generations than the CLIs list. Astra has none. */
const SCORES = {
  ...{
    "Claude Haiku 4.5": 100,
    "Claude Sonnet 5": 105,
    "Claude Sonnet 5.6": 125,
    "Claude Opus 5": 145,
    "Claude Fable 5": 160,
  },
  ...{ "GPT-5.6 Luna": 100, "GPT-5.6 Terra": 125, "GPT-5.6 Sol": 160 },
};
const LADDERS = {
  claude: ["claude-haiku-5-5", "claude-sonnet-5-6", "claude-opus-5-6", "claude-fable-5-2"],
  codex: ["gpt-6-luna", "gpt-6.1-terra", "gpt-6.2-sol", "gpt-6.3-astra"],
};
/** Each tier's place on the ladder. */
const PROFILES = { efficient: [0, 0, 1, 2], balanced: [0, 1, 2, 3], performance: [1, 2, 3, 3] };

const importScores = async (world) =>
  (await world.oah("models", "import", put(join(world.root, "scores.csv"), indexCsv(SCORES)))).ok();

for (const [engine, ladder] of Object.entries(LADDERS)) {
  Deno.test(`${engine} lists its models, and is sent the chosen one and its effort for each tier and profile`, async () => {
    await using world = withEngines(await manualWorld(), [engine]);
    world.write(".oah/config.toml", stages(engine, engine));
    await importScores(world);
    const [{ version, models }] = (await world.oah("models", "--json")).ok().json.engines;
    assert.match(version, /\d+\.\d+\.\d+/);
    for (const id of ladder) {
      assert.deepEqual(models.find((model) => model.id === id).efforts.slice(0, 5), [
        "low",
        "medium",
        "high",
        "xhigh",
        "max",
      ]);
    }
    assert.ok(models.every(({ price }) => engine === "claude" ? price > 0 : price === null));
    assert.deepEqual(world.model.calls, [], "listing asks no model");

    for (const [profile, places] of Object.entries(PROFILES)) {
      world.write(".oah/config.toml", `${stages(engine, engine)}[models]\nprofile = "${profile}"\n`);
      for (const [index, tier] of TIERS.entries()) {
        world.model.script(replies((call) => call.say("So.")));
        const ran =
          (await world.oah("call", engine, "--stage", "plan", "--tier", tier, "--json")).ok().json.model;
        const { model, effort } = world.model.calls.at(-1);
        const expected = ladder[places[index]];
        assert.deepEqual([model, ran, effort], [expected, expected, tier], `${profile} ${tier}`);
      }
    }
  });
}

Deno.test("an alias of claude's that falls back below a review's floor is recorded, and approves nothing", async () => {
  await using world = withEngines(makeWorld({ config: '[engines.claude]\nmodel = "sonnet"' }), ["claude"]);
  world.sh(
    `sed -i 's/^review = .*/review = "claude"/' .oah/config.toml && git commit -qam Claude && git push -q`,
  );
  world.script({ plan: [plans()], initial: [BUILDS] });
  await importScores(world);
  world.model.script(function* (call) {
    while (call.requests.at(-1).model === "claude-sonnet-5-6") {
      yield call.fail(404, "not_found_error", "model: claude-sonnet-5-6");
    }
    return yield* reviews()(call);
  });
  assert.match((await world.run()).refused("OAH_MODEL_BELOW_FLOOR").stderr, /claude-sonnet-5-5 answered/);
  const { route, model, failure } = world.callRecords().at(-1);
  assert.deepEqual([route.model, model, failure.kind], ["sonnet", "claude-sonnet-5-5", "floor"]);
  assert.deepEqual((await world.status()).rounds, []);
});
