import assert from "node:assert/strict";
import { readResults } from "../../src/gates/results.ts";

const output = (name: string) => Deno.readTextFileSync(new URL(`outputs/${name}.txt`, import.meta.url));
const read = (text: string, reports?: string[]) => readResults(text, "/project", reports);
const NODE = ["n.js > math > divides", "n.js > math > deep > throws"];
const PYTEST = ["test_a.py::Math::test_divides", "test_a.py::Math::test_none"];

const RUNS: Record<string, [passed: number, skipped: number, failures: string[]]> = {
  bats: [1, 1, ["divides"]],
  cargo: [2, 1, ["divides", "src/lib.rs - a"]],
  deno: [1, 1, ["math ... divides => ./a_test.ts", "throws => ./a_test.ts"]],
  dotnet_from_docs: [1, 1, ["Demo.MathTest.Divides"]],
  go: [1, 0, ["demo/a > TestMath/divides"]],
  go_v: [2, 1, ["demo/a > TestMath/divides"]],
  gradle_from_docs: [1, 1, ["MathTest > divides()"]],
  jest: [1, 1, ["a.test.js › math › divides", "a.test.js › math › deep › throws"]],
  maven_from_docs: [1, 1, ["demo.MathTest.divides"]],
  mocha: [1, 1, ["math > divides", "math > deep > throws"]],
  node20_junit: [1, 2, ["math > test > divides", "math > deep > test > throws"]],
  node20_spec: [1, 2, NODE],
  node24_spec: [1, 2, NODE],
  node24_tap: [1, 2, NODE],
  playwright: [1, 1, ["e/a.spec.js › math › divides"]],
  pytest_junit: [1, 1, ["pytest > test_a.Math > test_divides", "pytest > test_a.Math > test_none"]],
  pytest_q: [1, 1, PYTEST],
  pytest_v: [1, 1, PYTEST],
  tape: [1, 1, ["math > should be strictly equal", "text > should be strictly equal"]],
  unittest: [1, 1, ["test_none (test_a.Math.test_none)", "test_divides (test_a.Math.test_divides)"]],
  vitest: [1, 1, ["a.test.js > math > divides", "a.test.js > math > deep > throws"]],
};

for (const [name, [passed, skipped, failures]] of Object.entries(RUNS)) {
  Deno.test(`${name} is read, also with colour, CRLF and a monorepo's prefix`, () => {
    const text = output(name);
    const results = read(text);
    const counts = { passed, failed: failures.length, skipped, failures, isComplete: true };
    assert.deepEqual(results, { ...results, ...counts });
    assert.deepEqual(read(text.replaceAll("\n", "\x1b[0m\r\n")), results);
    if (name.endsWith("junit")) return;
    const both = read(text.replace(/(.*)\n/g, "a:test: $1\nb:test: $1\n"));
    assert.deepEqual(both?.failures, ["a", "b"].flatMap((pkg) => failures.map((f) => `${pkg}:test: ${f}`)));
  });
}

Deno.test("the runs of one output add up", () => {
  const runs = Object.entries(RUNS);
  const results = read(runs.map(([name]) => output(name)).join(""));
  assert.deepEqual(results?.failures.toSorted(), runs.flatMap(([, run]) => run[2]).toSorted());
  assert.equal(results?.passed, runs.reduce((sum, [, run]) => sum + run[0], 0));
});

Deno.test("no test ran only where the runner says so", () => {
  for (const name of "cargo deno go jest mocha node20 node22 pytest unittest vitest".split(" ")) {
    const results = read(output(`${name}_none`));
    assert.deepEqual([results?.passed, results?.failed], [0, 0], name);
  }
  assert.equal(read("> Task :test NO-SOURCE\n")?.passed, 0);
  const others = ["", "ok", "ok 1", "0 errors in 0.10s", "  3 passed", "✔ built", "TAP version 13"];
  for (const text of [...others, "> Task :a:test NO-SOURCE\n> Task :b:test\n"]) {
    assert.equal(read(text), null, text);
  }
});

Deno.test("a run is not complete where more went wrong than its failures name", () => {
  const names = "cargo_stopped deno_load go_build go_panic jest_build node20_load node24_load pytest_load " +
    "tape_crash unittest_missing vitest_build";
  for (const name of names.split(" ")) assert.equal(read(output(name))?.isComplete, false, name);
  for (
    const text of [
      `${output("vitest")}ERROR: Coverage for lines (1%) does not meet global threshold (90%)\n`,
      `${output("jest")}running 2 tests\n`,
      `${output("bats")}Bail out!\n`,
      output("node24_tap").replace(/^[^]*not ok 2 - divides/, ""),
    ]
  ) assert.equal(read(text)?.isComplete, false, text);
});

Deno.test("reports stand in for an output that is unreadable or lacks names", () => {
  const reports = [output("pytest_junit")];
  assert.deepEqual(read("BUILD FAILED", reports), read(reports[0]!));
  assert.deepEqual(read("2 failed, 1 passed, 1 skipped in 0.11s", reports), read(reports[0]!));
  assert.deepEqual(read(output("pytest_q"), reports)?.failures, PYTEST);
});
