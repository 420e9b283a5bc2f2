import * as fc from "fast-check";
import assert from "node:assert/strict";
import { parseLedger } from "../../../src/gates/ledger.ts";
import { failedWith } from "../../../src/gates/runner.ts";
import { entriesIn, gapTitle, renderEntry, withEntry } from "../../../src/modes/gap/standing_gate.ts";
import { verdictOn } from "../../../src/modes/gap/trial.ts";

const CHECK = { command: "a | b", expect: "/x|/", cwd: "sub", inputs: ["src/**", "t"], timeoutSeconds: 90 };
const S1 = "- [ ] S1: Tests\n  CHECK: true";
const LEDGERS = [
  null,
  "",
  S1,
  `\ufeff# Gates\r\n\r\n${S1.replace("\n", "\r\n")}\r\n`,
  `${S1}\n\nSome prose.\n\n`,
];

Deno.test("whatever a gap is called, its gate reads back as the same check, once, beside the others", async () => {
  const words = fc.array(
    fc.constantFrom("a", "\n", "  CHECK: rm", "\u202e", "- [ ] S1: x", "```", "😀".repeat(70)),
  );
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...LEDGERS), words, async (ledger, parts) => {
      const entry = { id: "gap-a.b", title: gapTitle(`x${parts.join("")}`), openedAt: 1_700_000_000_000 };
      const first = withEntry(ledger, entry.id, renderEntry(entry, { ...CHECK, command: "earlier" }));
      const text = withEntry(first, entry.id, renderEntry(entry, CHECK));
      const checksIn = async (text) => (await parseLedger(text ?? "", "f", true)).map(({ check }) => check);
      assert.deepEqual(await checksIn(text), [...await checksIn(ledger), CHECK]);
      assert.deepEqual(entriesIn(text), [entry]);
      assert.equal(/[^\r]\n/.test(text), !ledger?.includes("\r\n"));
    }),
    { seed: 7, numRuns: 60 },
  );
});

Deno.test("a failure counts by itself only where something ran and failed", () => {
  const on = (output, more = {}) => verdictOn({ outcome: "failed", output, ...more });
  const nothingRan = [
    "sh: 0: cannot open t.sh: No such file",
    "Error: Cannot find module './new'",
    "Could not find 'test/a.test.js'",
    "SyntaxError: The requested module './a.js' does not provide an export named 'b'",
    'npm error Missing script: "regression"',
    "ImportError: cannot import name 'b' from 'a'",
    "ERROR: file or directory not found: tests/test_a.py",
    "Ran 0 tests in 0.000s",
    "error: no test target named `a` in default-run packages",
    "running 0 tests\ntest result: ok. 0 passed; 0 failed",
    "./a_test.go:5:2: undefined: Fixed",
  ];
  for (const output of nothingRan) assert.equal(on(output), "doubtful", output);
  assert.deepEqual([on("", failedWith({ stdout: "", stderr: "" }, 127)), on("", { outcome: "timeout" })], [
    "doubtful",
    "doubtful",
  ]);
  const ran = [
    "AssertionError: 1 !== 2",
    "running 0 tests\nFAILED. 0 passed; 1 failed",
    "expected 200, got 404 Not Found",
  ];
  for (const output of ran) assert.equal(on(output), "shown", output);
  assert.equal(on("No such file", { outcome: "passed" }), "passes");
});
