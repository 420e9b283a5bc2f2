import assert from "node:assert/strict";
import { estimateUsd } from "../../src/engines/codex_prices.ts";
import { usageIn } from "../../src/engines/command.ts";
import { spentSoFar } from "../../src/platform/text.ts";
import { codexSays, installStandIns } from "../support/engine_stand_ins.ts";
import { APPROVES, BUILDS, makeWorld, PLAN, plans, put } from "../support/world.ts";

Deno.test("cached input has its own price, a newer model has its family's, and a stranger has none", () => {
  const tokens = { input: 3e6, cached: 2e6, output: 1e6 };
  assert.equal(estimateUsd("gpt-6-sol", tokens), 12.4);
  assert.equal(estimateUsd("gpt-6.1-sol", tokens), 12.2);
  assert.equal(estimateUsd("gpt-9-sol", tokens), 12.2);
  for (const model of ["", "llama-4", "gpt-4"]) assert.equal(estimateUsd(model, tokens), null);
});

Deno.test("a progress line shows only what is known", () => {
  assert.equal(spentSoFar({ calls: 2, usd: 0, unpriced: 2 }), "");
  assert.equal(spentSoFar({ calls: 2, usd: 1, unpriced: 1 }), " · $1.00 or more");
  assert.equal(spentSoFar({ calls: 2, usd: 1, unpriced: 0, estimated: true }), " · about $1.00");
});

Deno.test("a command engine's figures are read as people save them, and a bad one is unknown", () => {
  assert.deepEqual(usageIn('\uFEFF{\r\n\t"usd": 0.5, "input_tokens": 9, "output_tokens": 0\r\n}\r\n'), {
    usd: 0.5,
    tokens: { input: 9, output: 0 },
  });
  for (const text of ["", "free", '{"usd": -1}', '{"usd": "1"}']) assert.equal(usageIn(text).usd, null);
});

Deno.test("Codex's estimate, at the model of its own config, counts towards --max-usd", async () => {
  await using world = installStandIns(makeWorld(), "codex").script({ plan: [codexSays(PLAN)] });
  put(
    `${world.repo}/.oah/config.toml`,
    world.read(".oah/config.toml").replace(/^plan = .*/m, 'plan = "codex"'),
  );
  world.sh("git commit -qam 'Plan with Codex' && git push -q");
  put(`${world.env.HOME}/.codex/config.toml`, '\uFEFF# Mine\r\nmodel = "gpt-6.2-astra"\r\n');
  const { all } = (await world.run("--max-usd", "0.04")).refused("OAH_BUDGET_EXHAUSTED");
  assert.match(all, /about \$0\.05 \(limit \$0\.04\)/);
});

Deno.test("a command engine reports its own cost, and a call without one is mentioned once", async () => {
  const costs = `echo '{"usd": 0.5}' >"$OAH_COST_FILE"`;
  await using world = makeWorld().script({
    plan: [plans()],
    initial: [`${BUILDS}; ${costs}`],
    review: [APPROVES],
  });
  const { all } = (await world.run()).ok();
  assert.deepEqual(all.match(/\$.*unknown.*|cost unknown/g), ["$0.50 + 2 calls of unknown cost"]);
});
