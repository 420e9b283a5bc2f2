import * as fc from "fast-check";
import assert from "node:assert/strict";
import { instrumentOf, tamperedWith } from "../../../src/modes/optimize/instrument.ts";
import { readNumber } from "../../../src/modes/optimize/measure.ts";
import { chanceOf, weigh } from "../../../src/modes/optimize/noise.ts";
import { frozenPaths } from "../../../src/modes/optimize/state.ts";
import { forAll } from "../../support/unit.ts";
import { put } from "../../support/world.ts";

/** Adds runs from `draw` until there is a finding. */
function trial(draw, shift, repeats) {
  for (const comparison = { before: [], after: [] };;) {
    comparison.before.push(draw());
    comparison.after.push(draw() + shift);
    const finding = weigh(comparison, { better: "lower", repeats });
    if (finding) return finding;
  }
}

Deno.test("the chance is the share of all orders of the runs that do as well", () => {
  assert.equal(chanceOf({ before: [6, 7, 8, 9, 10], after: [1, 2, 3, 4, 5] }, "lower"), 1 / 252);
  assert.equal(chanceOf({ before: [3, 5, 6], after: [1, 2, 4] }, "lower"), 2 / 20);
  assert.equal(chanceOf({ before: [3, 5, 6], after: [1, 2, 4] }, "higher"), 19 / 20);
  assert.equal(chanceOf({ before: [1, 1, 1], after: [1, 1, 1] }, "lower"), 1);
});

Deno.test("with skewed noise and outliers, luck keeps under 1% of idle ideas, and a clear gain is kept", () => {
  let seed = 7;
  const uniform = () => (seed = seed * 48_271 % 2_147_483_647) / 2_147_483_647;
  const draw = () => 100 - 5 * Math.log(uniform()) + (uniform() < 0.03 ? 300 : 0);
  const kept = (shift, repeats) =>
    Array.from({ length: 2000 }, () => trial(draw, shift, repeats)).filter((each) => each === "gain").length /
    2000;
  for (const repeats of [3, 5]) assert.ok(kept(0, repeats) < 0.01, `${kept(0, repeats)} at ${repeats}`);
  assert.ok(kept(-30, 5) > 0.9, `${kept(-30, 5)}`);
});

Deno.test("a number is read back from any last line that holds only that one", async () => {
  const number = fc.double({ noNaN: true, noDefaultInfinity: true });
  const around = fc.constantFrom(["", ""], ["p95: ", " ms"], ["loss=", ""], ["\x1b[32m시간 ", "s\x1b[0m"]);
  await forAll(300, number, around, fc.constantFrom("", "\n", "\r\n\r\n"), (value, [before, after], end) => {
    assert.ok(readNumber(`run 1 of 2\n${before}${value}${after}${end}`).value === value);
  });
  for (const output of ["", "done", "1,234", "1.2.3 4", "3 of 4", "1e999", "5\nok", "NaN"]) {
    assert.equal(typeof readNumber(output), "string", output);
  }
});

Deno.test("the measuring command's files are found however it names them", () => {
  const root = Deno.makeTempDirSync();
  for (const path of ["src/a.js", "src/timer.js", "perf/run.js", "perf/data.json", "tools/score.py"]) {
    put(`${root}/${path}`, "");
  }
  put(
    `${root}/package.json`,
    JSON.stringify({ scripts: { speed: "npm run inner", inner: "node ./perf/run.js" } }),
  );
  const frozen = (command) =>
    frozenPaths({
      scope: ["src"],
      experiments: { aim: { protect: [] }, base: { instrument: instrumentOf(root, command) } },
    });
  assert.deepEqual(frozen("npm run -s speed"), ["perf"]);
  assert.deepEqual(frozen("python3 -m tools.score"), ["tools"]);
  assert.deepEqual(frozen("cd src && node 'timer.js' ../../etc /bin/sh"), ["src/timer.js"]);
  assert.deepEqual(frozen("du -s src"), []);
  Deno.removeSync(root, { recursive: true });
  const fooling = ["a.bench.ts", "benches/x.rs", "src/a_test.go", "conftest.py", "uv.lock"];
  assert.deepEqual(tamperedWith([...fooling, "src/workbench.ts", "src/a.js"]), fooling);
});
