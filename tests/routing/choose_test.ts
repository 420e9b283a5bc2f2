import assert from "node:assert/strict";
import * as fc from "fast-check";
import { EFFORTS, engineSettings, parseConfig, PROFILES, TIERS } from "../../src/platform/config.ts";
import { checked } from "../../src/platform/errors.ts";
import { choose } from "../../src/routing/choose.ts";
import { ladderOf } from "../../src/routing/ladder.ts";
import { LISTINGS } from "../../src/routing/listings.ts";
import { identityOf, keyOf } from "../../src/routing/names.ts";
import { readScoreFiles } from "../../src/routing/score_files.ts";
import { claudeListing, codexListing, FIRES, indexCsv, LEVELS, SCORES } from "../support/catalogues.ts";
import { forAll, refuses } from "../support/unit.ts";

const scoresOf = (scores) => ({ names: {}, ...readScoreFiles([{ name: "s.csv", text: indexCsv(scores) }]) });
const birds = LISTINGS.get("claude").read(claudeListing());
const fires = (slugs) => LISTINGS.get("codex").read(codexListing(slugs));
const BIRDS = ladderOf(birds, scoresOf(SCORES));
const USUAL = engineSettings(parseConfig(null), "e");

const wish = (toml = "", changes = {}) => ({
  ...{ engine: "e", settings: engineSettings(parseConfig(`[engines.e]\n${toml}`), "e"), profile: "balanced" },
  ...{ floor: "low", isReview: false, unavailable: [], ...changes },
});
const perTier = (ladder, toml, changes) =>
  TIERS.map((tier) => choose(wish(toml, { tier, ...changes }), ladder))
    .map(({ model, effort }) => `${model?.replace(/^(claude|gpt)-/, "") ?? "default"} ${effort}`).join(", ");

Deno.test("each profile takes the cheapest model at its mark, at the tier's effort", () => {
  const under = (profile) => perTier(BIRDS, "", { profile });
  assert.equal(under("efficient"), "wren-3 low, wren-3 medium, heron-3 high, hawk-3 max");
  assert.equal(under("balanced"), "wren-3 low, heron-3 medium, hawk-3 high, condor-2 max");
  assert.equal(under("performance"), "heron-3 low, hawk-3 medium, condor-2 high, condor-2 max");
  const bargain = birds.map((bird) => bird.id === "claude-hawk-3" ? { ...bird, price: 2.5 } : bird);
  assert.match(perTier(ladderOf(bargain, scoresOf(SCORES))), /^wren-3 low, hawk-3 medium/);
  const near = ladderOf(birds, scoresOf({ ...SCORES, "Claude Hawk 2": 159.5 }));
  assert.equal(choose(wish("", { tier: "max" }), near).model, "claude-hawk-3");
  assert.equal(choose(wish("", { tier: "max", floor: "max" }), near).model, "claude-condor-2");
});

Deno.test("a newcomer takes its family's last score and says so; a retiring or unscored model does not compete", () => {
  const reason = (tier, ladder) => choose(wish("", { tier }), ladder).reason;
  assert.match(reason("high", BIRDS), /score 145, inherited from Claude Hawk 2/);
  assert.doesNotMatch(reason("medium", BIRDS), /inherited/);
  const listed = fires([...FIRES, "gpt-9-spark", "gpt-7"]).map((each) => ({
    ...each,
    isRetiring: each.id === "gpt-7",
  }));
  const ladder = ladderOf(listed, scoresOf({ ...SCORES, "GPT-7": 131, "GPT-10 Flame": 199 }));
  assert.equal(perTier(ladder), "9-ember low, 9-flame medium, 9-blaze high, 9-blaze max");
  const flagship = ladderOf(fires(["gpt-9-nova", ...FIRES]), scoresOf(SCORES));
  assert.match(perTier(flagship), /9-blaze high, 9-nova max$/);
  assert.match(reason("max", flagship), /no score yet/);
});

Deno.test("without scores or a catalogue, the engine's default runs and the reason says why", () => {
  const unscored = ladderOf(birds, { tables: [], names: {} });
  assert.equal(perTier(unscored), "default low, default medium, default high, default max");
  assert.match(choose(wish("", { tier: "low" }), unscored).reason, /default model: no scores/);
  assert.match(perTier(unscored, 'allowed_models = ["hawk"]'), /^hawk-3 low/);
  const none = ladderOf([], scoresOf(SCORES));
  assert.equal(
    perTier(none, 'tier_pools.max = ["big"]'),
    "default low, default medium, default high, big xhigh",
  );
});

Deno.test("pins, pools, an order, an allow list and caps steer the choice", async () => {
  const cases = {
    'model = "hawk"\ntiers.low = { model = "mine", effort = "highest" }':
      "mine xhigh, hawk medium, hawk high, hawk max",
    'tier_pools.medium = ["gone", "condor", "wren"]':
      "wren-3 low, condor-2 medium, hawk-3 high, condor-2 max",
    'quality_order = ["hawk", "heron", "wren"]': "wren-3 low, heron-3 medium, hawk-3 high, hawk-3 max",
    'allowed_models = ["heron", "claude-hawk-3"]': "heron-3 low, heron-3 medium, hawk-3 high, hawk-3 max",
    'effort_caps = { condor = "high", hawk = "low" }':
      "wren-3 low, heron-3 medium, hawk-3 low, condor-2 high",
  };
  for (const [toml, expected] of Object.entries(cases)) assert.equal(perTier(BIRDS, toml), expected, toml);
  const ladder = ladderOf(fires(FIRES), scoresOf(SCORES));
  assert.match(perTier(ladder, 'model = "flame"\neffort = "highest"'), /^9-flame max/);

  const risky = { tier: "high", floor: "high" };
  assert.equal(choose(wish('effort_caps.hawk = "medium"', risky), BIRDS).model, "claude-condor-2");
  assert.equal(choose(wish('tier_pools.high = ["wren", "condor"]', risky), BIRDS).model, "claude-condor-2");
  await refuses(() => choose(wish('allowed_models = ["wren"]', risky), BIRDS), "OAH_MODEL_UNRESOLVED");
  await refuses(() => choose(wish('effort = "hgih"', risky), BIRDS), "OAH_EFFORT_UNSUPPORTED", /low, medium/);
});

Deno.test("a model that could not be reached gives way to another, and after two to the engine's default", () => {
  const after = (unavailable, toml) => choose(wish(toml, { tier: "high", unavailable }), BIRDS).model;
  assert.equal(after(["claude-hawk-3"]), "claude-condor-2");
  assert.equal(after(["claude-hawk-3", "claude-condor-2"]), null);
  assert.equal(after(["claude-hawk-3"], 'allowed_models = ["hawk"]'), "claude-hawk-3");
});

Deno.test("ids, display names and benchmark labels of one model are one identity", () => {
  const same = {
    "claude-opus 4.5": [
      "Claude Opus 4.5",
      "claude-opus-4-5-20251101_32K",
      "claude-opus-4-5[1m]",
      "us.anthropic.claude-opus-4-5-20251101-v1:0",
      "claude-opus-4-5@20251101",
      "Claude 4.5 Opus (Reasoning)",
    ],
    "gpt-sol 5.6": ["GPT-5.6 Sol", "gpt-5.6-sol_promax", "openai/gpt-5.6-sol", "gpt-5-6-sol-xhigh"],
    "gpt 5.4": ["gpt-5.4-2026-03-05_high", "gpt-5.4-pre-release_xhigh"],
    "gpt-codex-max 5.1": ["GPT-5.1-Codex-Max"],
    "gpt 6": ["GPT-6.0"],
  };
  for (const [key, names] of Object.entries(same)) {
    for (const name of names) assert.equal(keyOf(identityOf(name)), key, name);
  }
});

const FAMILIES = ["ant", "bee", "cat", "doe", "elk"];
const someOf = fc.subarray(FAMILIES);
const tier = fc.constantFrom(...TIERS);
/** One model of each family. The first is the default. */
const zoo = fc.array(
  fc.record({
    score: fc.option(fc.integer({ min: 100, max: 160 })),
    price: fc.option(fc.integer({ min: 1, max: 9 }), { freq: 12 }),
    efforts: fc.constantFrom(LEVELS, LEVELS.slice(0, 4), LEVELS.slice(0, 2)),
  }),
  { minLength: 1, maxLength: FAMILIES.length },
).map((all) =>
  all.map((each, n) => ({
    ...each,
    id: `${FAMILIES[n]}-2`,
    aliases: [],
    isDefault: n === 0,
    isRetiring: false,
  }))
);
const steering = fc.record({
  allowed_models: fc.oneof(fc.constant([]), someOf),
  quality_order: fc.oneof(fc.constant([]), fc.shuffledSubarray(FAMILIES)),
  tier_pools: fc.record(Object.fromEntries(TIERS.map((each) => [each, fc.oneof(fc.constant([]), someOf)]))),
  effort_caps: fc.dictionary(fc.constantFrom(...FAMILIES), fc.constantFrom(...LEVELS), { maxKeys: 2 }),
});
const call = fc.record({ a: tier, b: tier, profile: fc.constantFrom(...PROFILES), isReview: fc.boolean() })
  .map(({ a, b, ...rest }) => {
    const [floor, tier] = [a, b].sort((x, y) => TIERS.indexOf(x) - TIERS.indexOf(y));
    return { ...rest, floor, tier, engine: "e", unavailable: [] };
  });

function chooseAmong(models, settings, call) {
  const rows = models.filter(({ score }) => score !== null).map(({ id, score }) => ({
    ...identityOf(id),
    name: id,
    score,
  }));
  const ladder = ladderOf(models, { tables: [{ source: "eci", at: 0, rows }], names: {} });
  return checked(() => choose({ ...call, settings: { ...USUAL, ...settings } }, ladder));
}

/** Worked out from the raw scores, not by the code under test. */
function isUnder(models, { model, effort }, floor) {
  const scores = models.flatMap(({ score }) => score ?? []);
  const score = models.find(({ id, isDefault }) => model === null ? isDefault : id === model)?.score ??
    Infinity;
  const [low, high] = [Math.min(...scores), Math.max(...scores)];
  const least = { low: "none", medium: "medium", high: "high", max: "xhigh" }[floor];
  return 3 * (score - low) < TIERS.indexOf(floor) * (high - low) ||
    EFFORTS.indexOf(effort) < EFFORTS.indexOf(least);
}

Deno.test("property: whatever steers it, oah's own choice is never below the floor", async () => {
  let chosen = 0;
  await forAll(600, zoo, steering, call, async (models, settings, call) => {
    const { value, problem } = await chooseAmong(models, settings, call);
    if (problem) {
      return assert.equal(problem.code, call.isReview ? "OAH_MODEL_BELOW_FLOOR" : "OAH_MODEL_UNRESOLVED");
    }
    chosen++;
    assert.ok(!isUnder(models, value, call.floor), JSON.stringify(value));
  });
  assert.ok(chosen > 400, `only ${chosen} cases got a model`);
});

Deno.test("property: a pin always wins; only a review below its floor is refused instead", () =>
  forAll(
    600,
    zoo,
    steering,
    call,
    fc.nat(),
    fc.nat(),
    fc.boolean(),
    async (models, settings, call, m, e, isPerTier) => {
      const { id: model, efforts } = models[m % models.length];
      const pin = { model, effort: efforts[e % efforts.length] };
      const pins = isPerTier
        ? { model: "other", effort: "other", tiers: { ...USUAL.tiers, [call.tier]: pin } }
        : pin;
      const { value, problem } = await chooseAmong(models, { ...settings, ...pins }, call);
      if (call.isReview && isUnder(models, pin, call.floor)) {
        assert.equal(problem?.code, "OAH_MODEL_BELOW_FLOOR");
      } else assert.deepEqual(value, { ...pin, modelFrom: "pin", reason: "pinned" });
    },
  ));

Deno.test("property: performance is never weaker than balanced, nor balanced than efficient", async () => {
  let differing = 0;
  await forAll(600, zoo, fc.oneof(fc.constant({}), steering), call, async (models, settings, call) => {
    const choices = await Promise.all(
      PROFILES.map((profile) => chooseAmong(models, settings, { ...call, profile })),
    );
    // An unscored default stands at the top. Any other unscored model is named by the user, for all profiles alike.
    const scores = choices.map(({ value }) => models.find(({ id }) => id === value?.model)?.score ?? 999);
    assert.deepEqual(scores, scores.toSorted((a, b) => a - b));
    differing += Number(scores[0] < scores[2]);
  });
  assert.ok(differing > 60, `the profiles differed in only ${differing} cases`);
});
