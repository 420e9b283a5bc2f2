import assert from "node:assert/strict";
import { join } from "node:path";
import { installLister, SCORES } from "../support/catalogues.ts";
import { importScores } from "../support/routed.ts";
import { BUILDS, manualWorld, put } from "../support/world.ts";
import { interleaved } from "./measure.ts";
import { launcherIn, verdict } from "./rows.ts";

const LIMIT_MS = 10;
const POLICY = {
  version: 1,
  riskTierRules: { high: ["db/**", ".github/workflows/**"], low: ["**"] },
  mergePolicy: { high: { requiredChecks: [] }, low: { requiredChecks: [] } },
};

/** Each imports five others. A fifth of them are in the task's scope. */
function modules(count) {
  const pathOf = (n) => `${n % 5 === 0 ? "src" : "lib"}/m${n % 40}/f${n}.js`;
  return Object.fromEntries(Array.from({ length: count }, (_, n) => [
    pathOf(n),
    [2, 3, 5, 7, 11].map((step) => `import "../../${pathOf(Math.floor(n / step))}";\n`).join(""),
  ]));
}

/** The first call of a process, which also loads routing's code. It is bundled and started as oah is. */
async function firstCall() {
  const { writeEntry } = await import("../../scripts/bundle.ts");
  for (const count of [1200, 12_000]) {
    const files = { ...modules(count), ".oah/config.toml": "", ".oah/policy.json": JSON.stringify(POLICY) };
    await using world = await manualWorld({ config: null, files });
    installLister(world, "codex");
    // As many models as Epoch AI's index has.
    const others = Array.from({ length: 200 }, (_, n) => [`Other${n % 20}x ${n}`, 100 + n / 4]);
    await importScores(world, { ...SCORES, ...Object.fromEntries(others) });
    world.sh(BUILDS);
    const folder = join(world.root, "probe");
    const probe = launcherIn(folder);
    const entry = await writeEntry("tests/bench/routing_probe.ts", join(folder, "lib"));
    put(join(folder, "lib/main.js"), `await (await import("./${entry}")).probe();`);
    const [ms] = interleaved(31, [() => {
      const [ms, model] = world.sh(probe).split(" ");
      assert.equal(model, "gpt-9-flame");
      return Number(ms);
    }]);
    const name = `routing, warm cache, ${count.toLocaleString("en")} files`;
    verdict(name, `${ms.toFixed(1)} ms`, `< ${LIMIT_MS} ms`, ms < LIMIT_MS);
  }
}

export const BENCHES = { "routing models": firstCall };
