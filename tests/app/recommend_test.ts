import assert from "node:assert/strict";
import { join } from "node:path";
import { makeWorld, manualWorld, PLAN, put } from "../support/world.ts";

const users = Array.from({ length: 50 }, (_, n) => [`app/u${n}.js`, 'import "../src/core.js";\n']);
const CORE_AND_USERS = { "src/core.js": "", ...Object.fromEntries(users) };

Deno.test("recommend explains fan-out, a design is judged or noticed, and a packet's floor counts once accepted", async () => {
  await using world = makeWorld({ files: CORE_AND_USERS });
  const plan = put(join(world.root, "plan.json"), JSON.stringify({ ...PLAN, scope: ["src/hi.sh"] }));
  assert.match(
    (await world.oah("recommend", "--scope", "src")).ok().stdout,
    /^initial: high .*rerank=unused\(not-enabled\)[^]*intensity high \(2\): 50 files elsewhere depend[^]*^builder: default model, effort high/m,
  );
  assert.match((await world.oah("packet", "new", "blind")).ok().stderr, /^OAH_DESIGN_UNJUDGED: /m);
  assert.equal(
    (await world.oah("recommend", "t", "--request", "redesign it", "--json")).ok().json.axes.kind,
    "design",
  );
  assert.doesNotMatch((await world.oah("packet", "new", "t", "--from", plan)).ok().stderr, /UNJUDGED/);

  (await world.oah("intent", "accept", "t")).ok();
  world.sh(String.raw`printf '\n## Plan\n\n- floor: max\n' >>.oah/tasks/t/PACKET.md`);
  (await world.oah("intent", "check", "t")).refused("OAH_INTENT_NOT_CURRENT");
  (await world.oah("intent", "accept", "t")).ok();
  const { tier, raised_by } = (await world.oah("recommend", "t", "--tier", "low", "--json")).ok().json;
  assert.deepEqual([tier, raised_by], ["max", ["floor"]]);
  (await world.oah("models", "import", plan, { env: { OAH_WORKER: "1" } })).refused("OAH_WORKER_REFUSED");
  (await world.oah("models", "import", plan)).refused("OAH_SCORES_INVALID");
});

Deno.test("deleting a file that many others use makes its review harder", async () => {
  await using world = await manualWorld({ files: CORE_AND_USERS });
  const intensity = async () =>
    (await world.oah("recommend", "t", "--stage", "review", "--json")).ok().json.axes.intensity;
  world.sh("echo >>src/hi.sh");
  assert.equal(await intensity(), "low");
  world.sh("git rm -q src/core.js");
  assert.deepEqual([await intensity(), await intensity()], ["high", "high"]);
});

Deno.test("a change that reaches one of the policy's risk paths raises the review's floor from then on", async () => {
  const policy = JSON.stringify({ version: 1, riskTierRules: { critical: ["src/db/**"], low: ["**"] } });
  await using world = await manualWorld({ files: { ".oah/policy.json": policy } });
  const floor = async () =>
    (await world.oah("recommend", "t", "--stage", "review", "--json")).ok().json.floor;
  assert.deepEqual([await floor(), await floor()], ["medium", "medium"]);
  world.write("src/db/open.sh", "true\n");
  assert.deepEqual([await floor(), await floor()], ["max", "max"]);
});
