// Real times, so luck keeps the idle idea in fewer than 1 run of 100.
import assert from "node:assert/strict";
import { join } from "node:path";
import { makeWorld } from "../../support/world.ts";

const EXAMPLE = join(import.meta.dirname, "../../../examples/optimize");

Deno.test("on the example's real times, both gains are kept, and the noise and both cheats are not", async () => {
  const stages = ["plan", "initial", "review", "correction"].map((stage) => `${stage} = "scripted"`).join(
    "\n",
  );
  const files = Object.fromEntries(
    ["words.mjs", "bench.mjs", "test.mjs"].map((
      name,
    ) => [name, Deno.readTextFileSync(`${EXAMPLE}/project/${name}`)]),
  );
  files[".oah/config.toml"] =
    `[stages]\n${stages}\n[engines.scripted]\ncommand = ["sh", "${EXAMPLE}/scripted-engine.sh"]\n`;
  await using world = makeWorld({ files });
  const { json } = (await world.oah("run", "--optimize", "node bench.mjs", "--minimize", "--yes", "--json"))
    .ok();
  const [idle, ...rest] = json.experiments.attempts.map(({ fate }) => fate);
  assert.notEqual(idle, "kept");
  assert.deepEqual(rest, ["failed a gate", "kept", "broke the rules", "kept", "no change", "no change"]);
  assert.equal(json.experiments.result.isGain, true);
});
