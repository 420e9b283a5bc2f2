import assert from "node:assert/strict";
import * as fc from "fast-check";
import { retryAt } from "../../src/loop/outage.ts";
import { engineSettings, parseConfig, PROFILES, TIERS } from "../../src/platform/config.ts";
import { alternatives, choicesInTurn, choose } from "../../src/routing/choose.ts";
import { ladderOf } from "../../src/routing/ladder.ts";
import { LISTINGS } from "../../src/routing/listings.ts";
import { chooseAround } from "../../src/routing/route.ts";
import { readScoreFiles } from "../../src/routing/score_files.ts";
import { noRoutes, noteRoute } from "../../src/task/route.ts";
import { indexCsv, LEVELS } from "../support/catalogues.ts";
import { forAll } from "../support/unit.ts";

const claude = LISTINGS.get("claude");
const MODELS = [
  ["default", "claude-opus-5"],
  ["sonnet[1m]", "claude-sonnet-5[1m]"],
  ["best", "claude-fable-5"],
  ["fable", "claude-fable-5"],
  ["opus", "claude-opus-5"],
  ["sonnet", "claude-sonnet-5"],
  ["claude-sonnet-4", "claude-sonnet-4"],
  ["haiku", "claude-haiku-5"],
  ["saga", "claude-saga-1", "Draws from usage credits"],
  ["epic", "claude-epic-1", "Large · $9/$45 per Mtok"],
];
const COVERED = ["claude-opus-5", "claude-sonnet-5", "claude-sonnet-4", "claude-haiku-5"];

function listing(account) {
  const models = MODELS.map(([value, resolvedModel, description = "For work"]) => (
    { value, resolvedModel, description, supportedEffortLevels: LEVELS }
  ));
  return JSON.stringify({ type: "control_response", response: { response: { models, account } } });
}

const text = indexCsv({
  ...{ "Claude Haiku 5": 100, "Claude Sonnet 4": 120, "Claude Sonnet 5": 125, "Claude Opus 5": 145 },
  ...{ "Claude Fable 5": 160, "Claude Saga 1": 170, "Claude Epic 1": 180 },
});
const SCORED = { names: {}, ...readScoreFiles([{ name: "s.csv", text }]) };
const UNSCORED = { names: {}, tables: [] };

function setting(toml, changes, scores = SCORED) {
  const settings = engineSettings(parseConfig(`[engines.claude]\n${toml}`), "claude");
  const wish = { engine: "claude", settings, profile: "balanced", floor: "low", unavailable: [], ...changes };
  return [wish, ladderOf(claude.read(listing()), scores, settings.allowed_models)];
}

Deno.test("only an account that is known to pay by the token counts as having no plan", () => {
  const metered = [{ apiKeySource: "ANTHROPIC_API_KEY", tokenSource: "claude.ai" }, {
    apiProvider: "bedrock",
  }];
  const others = [
    ...[undefined, null, "pro", { tokenSource: "none", apiKeySource: "none" }],
    ...[{ tokenSource: "CLAUDE_CODE_OAUTH_TOKEN" }, {
      subscriptionType: "Claude Max",
      apiKeySource: "/login",
    }],
  ];
  for (const account of [...metered, ...others]) {
    assert.equal(claude.isMetered(listing(account)), metered.includes(account), JSON.stringify(account));
  }
});

Deno.test("property: no first choice, fallback or panel seat leaves the plan, and every floor can be met", () => {
  const call = fc.record({
    tier: fc.constantFrom(...TIERS),
    profile: fc.constantFrom(...PROFILES),
    unavailable: fc.subarray([...COVERED, "claude's default"]),
    preferred: fc.constantFrom(undefined, "claude-fable-5", "claude-sonnet-5"),
    isReview: fc.boolean(),
  });
  const toml = fc.constantFrom(
    ...["", 'allowed_models = ["sonnet", "claude-opus"]', 'quality_order = ["claude-sonnet", "haiku"]'],
    'effort_caps.fable = "max"',
  );
  const scores = fc.constantFrom(SCORED, UNSCORED);
  return forAll(400, call, toml, scores, fc.boolean(), (call, toml, scores, isFloored) => {
    const [wish, ladder] = setting(toml, { ...call, floor: isFloored ? call.tier : "low" }, scores);
    const models = [...choicesInTurn(wish, ladder).map(({ model }) => model), ...alternatives(wish, ladder)];
    assert.deepEqual(models.filter((model) => !COVERED.includes(model)), []);
  });
});

Deno.test("a model that is extra to the plan runs where the config names it, and only there", () => {
  const perTier = (toml) => ["high", "max"].map((tier) => choose(...setting(toml, { tier })).model).join(" ");
  assert.equal(perTier('tiers.max.model = "best"'), "claude-opus-5 best");
  assert.equal(perTier('tier_pools.max = ["fable"]'), "claude-opus-5 claude-fable-5");
  assert.equal(perTier('allowed_models = ["opus", "fable"]'), "claude-opus-5 claude-fable-5");
  assert.equal(perTier('tier_pools.high = ["sonnet[1m]"]'), "claude-sonnet-5[1m] claude-opus-5");
});

Deno.test("a limit on one family passes the call on down to the floor, and then waits for the first reset", () => {
  const routes = noRoutes();
  const next = (now) => chooseAround(...setting("", { tier: "medium", floor: "medium" }), routes, now);
  const limit = (limited, resetAt) => {
    const [route, failure] = [next(0), { kind: "limit", limited, resetAt }];
    noteRoute(routes, { route, purpose: {}, engine: "claude", startedAt: 0 }, failure);
    return [
      route.model,
      retryAt({ outage: { at: 0, count: 1, resetAt }, lastCall: { route, failure }, routes }),
    ];
  };
  assert.deepEqual(limit("Sonnet", 60_000), ["claude-sonnet-5", 0]);
  assert.deepEqual(limit("Opus", 900_000), ["claude-opus-5", 60_000]);
  assert.equal(next(60_000).model, "claude-sonnet-5");
  assert.deepEqual(chooseAround(...setting('model = "opus"', { tier: "low" }), routes, 0).spares, {
    models: [],
    replaceable: false,
  });
});
