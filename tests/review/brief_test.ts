import assert from "node:assert/strict";
import { touchedChecks } from "../../src/review/brief.ts";

const gate = (command, cwd = null) => ({ gate: { check: command && { command, cwd } } });

Deno.test("the reviewer is told of changed tests and runner settings, and not of other files", () => {
  const proof = [
    ...["tests/a.js", "pkg/__tests__/a.js", "src/a.test.ts", "src/a_test.go", "test_a.py", "test.sh"],
    ...["src/a.spec.js", "src/LoginTest.java", "web/package.json", "Makefile", "vitest.config.mts"],
  ];
  const others = [
    "src/latest.js",
    "src/contest/a.js",
    "src/inspect.py",
    "README.md",
    ".oah/tasks/test/GATES.md",
  ];
  assert.deepEqual(touchedChecks([...others, ...proof], [gate(null)]), proof);
});

Deno.test("the reviewer is told of changed files that a check names", () => {
  const gates = [gate('sh ./ci/a.sh && diff out "want.txt" --config=b.toml'), gate("node c.js", "web")];
  const named = ["ci/a.sh", "want.txt", "b.toml", "web/c.js"];
  assert.deepEqual(touchedChecks([...named, "c.js", "a.sh"], gates), named);
});

Deno.test("a check's script is recognised however its path and folder are spelt", () => {
  const spellings = [["sh ci/a.sh", "."], ["sh a.sh", "./ci/"], ["sh ../ci/a.sh", "web"]];
  for (const [command, cwd] of spellings) {
    assert.deepEqual(touchedChecks(["ci/a.sh"], [gate(command, cwd)]), ["ci/a.sh"], `${command} in ${cwd}`);
  }
});
