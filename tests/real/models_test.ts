import assert from "node:assert/strict";
import { join } from "node:path";
import { indexCsv } from "../support/catalogues.ts";
import { BUILDS, makeWorld, manualWorld, plans, put } from "../support/world.ts";
import { stages, withEngines } from "./engine_world.ts";
import { signIn } from "./subscriber.ts";
import { APPROVES, replies, reviews } from "./turns.ts";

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

Deno.test("a subscriber gets no model that bills usage credits, unless the config names it", async () => {
  await using world = withEngines(await manualWorld(), ["claude"]);
  const sent = async (config = "") => {
    world.write(".oah/config.toml", stages("claude", "claude") + config);
    world.model.script(replies((call) => call.say("So.")));
    (await world.oah("call", "claude", "--stage", "plan", "--tier", "max")).ok();
    return world.model.calls.at(-1).model;
  };
  const settings = join(world.env.HOME, ".claude/settings.json");
  signIn(world);
  put(settings, '{"model": "fable"}');
  assert.equal(await sent(), "claude-opus-5-6", "the choice for their own sessions is no leave");

  await importScores(world);
  Deno.removeSync(join(world.env.HOME, ".claude/.credentials.json"));
  put(settings, '{"apiKeyHelper": "echo dummy"}');
  (await world.oah("models", "--refresh")).ok();
  assert.equal(await sent(), "claude-fable-5-2", "an API key pays for every model alike");
  put(settings, "{}");
  signIn(world);
  assert.equal(await sent(), "claude-opus-5-6", "the list from before the login does not count");
  assert.match((await world.oah("models")).ok().stdout, /Left out: claude-fable-5-2 .*usage credits/);
  assert.equal(await sent('[engines.claude]\ntiers.max.model = "fable"'), "claude-fable-5-2");
  assert.equal(await sent('[engines.claude]\nallowed_models = ["opus", "fable"]'), "claude-fable-5-2");
  world.env.CLAUDE_CODE_OAUTH_TOKEN = "dummy";
  assert.equal(await sent(), "claude-opus-5-6", "a token does not say which plan it has");
});

const inHours = (hours) => Math.ceil(Date.now() / 1000) + hours * 3600;
const OWN_LIMIT = {
  claude: (call) => {
    const step = call.limit(inHours(28));
    const claim = `seven_day_${/opus|sonnet/.exec(call.model)}`;
    return {
      ...step,
      headers: { ...step.headers, "anthropic-ratelimit-unified-representative-claim": claim },
    };
  },
  codex: (call) => ({
    ...call.limit(inHours(111)),
    headers: {
      "x-codex-active-limit": "codex_own",
      "x-codex-own-limit-name": call.model,
      "x-codex-own-primary-used-percent": "100",
    },
  }),
};

/** Only the reviewer is real. */
function reviewedBy(engine) {
  const world = signIn(withEngines(makeWorld(), [engine]), "max");
  world.sh(
    `sed -i 's/^review = .*/review = "${engine}"/' .oah/config.toml && git commit -qam Real && git push -q`,
  );
  return world.script({ plan: [plans()], initial: [BUILDS] });
}
const modelsOf = (world) => world.model.calls.map(({ model }) => model);

for (const [engine, [, first, second]] of Object.entries(LADDERS)) {
  Deno.test(`a limit on one of ${engine}'s models hands the call to another at once`, async () => {
    await using world = reviewedBy(engine);
    await importScores(world);
    world.model.script(replies(OWN_LIMIT[engine]), APPROVES);
    const { stderr } = (await world.run()).ok();
    assert.deepEqual(modelsOf(world), [first, second]);
    assert.match(stderr, new RegExp(`${first} is at its usage limit`));
    assert.doesNotMatch(stderr, /waiting until/);
  });
}

Deno.test("where only the limited model reaches the floor within the plan, no other is tried", async () => {
  await using world = reviewedBy("claude");
  await importScores(world);
  world.model.script(replies(OWN_LIMIT.claude));
  const { stderr } = (await world.run("--floor", "max")).refused("OAH_ENGINE_LIMIT", 69);
  assert.match(stderr, /usage limit for Opus, and no other model/);
  assert.deepEqual(modelsOf(world), ["claude-opus-5-6"]);
});

Deno.test("models that a ChatGPT account lacks give way to the next, also without scores", async () => {
  await using world = reviewedBy("codex");
  const lacking = replies((call) =>
    call.fail(
      400,
      "invalid_request_error",
      `The '${call.model}' model is not supported when using Codex with a ChatGPT account.`,
    )
  );
  world.model.script(lacking, lacking, lacking, APPROVES);
  (await world.run()).ok();
  assert.equal(new Set(modelsOf(world)).size, 4);
});
