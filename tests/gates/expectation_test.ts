import assert from "node:assert/strict";
import { meetsExpectation } from "../../src/gates/expectation.ts";

Deno.test("EXPECT is exact text, unless it is written /source/flags", async () => {
  const cases = [
    ["1 passed (a.b)", "ok: 1 passed (a.b)\n", true],
    ["a.b", "axb", false],
    ["Hello", "hello", false],
    ["/api/users", "GET /api/users", true],
    ["/api/users", "api", false],
    ["/^hello, \\w+$/im", "start\r\nHello, Ada\r\n", true],
    ["/^Ada/", "Hello\nAda", false],
    ["/a/g", "a", true],
    // A global pattern that was kept would now start after the first match.
    ["/a/g", "a", true],
  ];
  for (const [expect, output, met] of cases) {
    assert.equal(await meetsExpectation(expect, output), met, expect);
  }
});

Deno.test("a pattern that backtracks without end gives no verdict", async () => {
  assert.equal(await meetsExpectation("/^(a+)+$/", `${"a".repeat(60)}!`), null);
});
