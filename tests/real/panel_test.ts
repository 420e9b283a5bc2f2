import assert from "node:assert/strict";
import { join } from "node:path";
import { indexCsv } from "../support/catalogues.ts";
import { castWorld, judges } from "../support/evolving.ts";
import { put } from "../support/world.ts";
import { withEngines } from "./engine_world.ts";
import { APPROVES } from "./turns.ts";

/** Made up. */
const SCORES = {
  ...{ "Claude Haiku 4.5": 100, "Claude Sonnet 5.6": 125, "Claude Opus 5": 145, "Claude Fable 5": 160 },
  ...{ "GPT-5.6 Luna": 100, "GPT-5.6 Terra": 125, "GPT-5.6 Sol": 160 },
};

Deno.test("a panel of the real engines has three different models, each of which judges the conditions", async () => {
  const config = '[review]\npanel = ["claude", "codex"]';
  await using world = withEngines(castWorld({ reviewer: judges({ confidence: 0.5 }) }, { config }), [
    "claude",
    "codex",
  ]);
  (await world.oah("models", "import", put(join(world.root, "scores.csv"), indexCsv(SCORES)))).ok();
  world.model.script(APPROVES, APPROVES, APPROVES);
  const { stdout } = (await world.run()).ok();
  const asked = world.model.calls.map(({ model }) => model);
  assert.equal(new Set(asked).size, 3, asked.join());
  const [{ panel }] = (await world.status()).rounds;
  assert.deepEqual(panel.votes.map(({ engine }) => engine), ["claude", "codex", "claude"]);
  assert.match(stdout, /3 approved\n +its members were claude \(.+\), codex \(.+\), claude \(.+\)/);
});
