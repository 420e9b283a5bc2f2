import assert from "node:assert/strict";
import { causeOfFailure } from "../../src/gates/failure_cause.ts";
import { readResults } from "../../src/gates/results.ts";

const output = (name: string) => Deno.readTextFileSync(new URL(`../gates/outputs/${name}`, import.meta.url));
const causeOf = (text: string) => causeOfFailure(text, readResults(text, "/project"));

Deno.test("each runner's output gives its cause", () => {
  for (const { name } of Deno.readDirSync(new URL("../gates/outputs", import.meta.url))) {
    // The first throws as it loads. In the second, node counts a file without tests as a test.
    const isReal = ["deno_load.txt", "node24_none.txt"].includes(name);
    const isMissing = !isReal && /_(missing|load|none|crash)/.test(name);
    const cause = isMissing ? "missing" : name.includes("_build") ? "build" : "behaviour";
    assert.equal(causeOf(output(name)), cause, name);
  }
});

Deno.test("one real failure outweighs the names that are missing", () => {
  for (const name of ["go", "jest", "mocha", "pytest_q"]) {
    assert.equal(
      causeOf(output(`${name.replace("_q", "")}_missing.txt`) + output(`${name}.txt`)),
      "behaviour",
    );
  }
});

Deno.test("a wrong value is not a missing name", () => {
  for (
    const text of [
      "",
      "AttributeError: 'NoneType' object has no attribute 'x'",
      "TypeError: Cannot read properties of undefined (reading 'x')",
      "AssertionError: expected 'x is not a function' to be ''",
      "expected 200, got 404 Not Found",
      "✔ says: command not found",
      "SyntaxError: Unexpected end of JSON input",
    ]
  ) assert.equal(causeOf(text), "behaviour", text);
});

Deno.test("a command, script or file that is not there is missing", () => {
  for (
    const text of [
      "sh: 1: greet: not found",
      "bash: line 1: greet: command not found",
      'npm error Missing script: "greet"',
      "cat: a.txt: No such file or directory",
      "sh: 0: cannot open t.sh: No such file",
      "error: no test target named `a` in default-run packages",
      "./a_test.go:5:2: undefined: Fixed",
      "web:test: ReferenceError: greet is not defined",
    ]
  ) assert.equal(causeOf(text), "missing", text);
});
