import assert from "node:assert/strict";
import { onlyReads, runsTests } from "../../src/gates/commands.ts";
import { checkFilesAmong, isCheckScript, isTestFile } from "../../src/proof/test_files.ts";

Deno.test("tests and runner settings are told from other files by name", () => {
  const proof = [
    ...[
      "tests/a.js",
      "pkg/__tests__/a.js",
      "src/a.test.ts",
      "src/a_test.go",
      "test_a.py",
      "test.sh",
      "t/a.t",
    ],
    ...[
      "src/a.spec.js",
      "src/LoginTest.java",
      "App.Tests/A.cs",
      "web/package.json",
      "Makefile",
      "vitest.config.mts",
    ],
    ...[
      "tests/files/notes.md",
      "src/__snapshots__/a.js.snap",
      "conftest.py",
      "golden/a.txt",
      "out/a.approved.txt",
    ],
  ];
  const others = [
    "src/latest.js",
    "src/contest/a.js",
    "src/inspect.py",
    "docs/test-plan.md",
    ".oah/tasks/test/GATES.md",
  ];
  assert.deepEqual(checkFilesAmong([...others, ...proof]), proof);
});

Deno.test("a file that a check names is its test only if it looks like one", () => {
  const scripts = [["ci/verify.sh", ""], ["repro.py", ""], ["ci/all.sh", "set -e\npytest -q\n"]];
  const programs = [["src/hi.sh", "echo hi\n"], ["checkout.js", ""], ["src/spell-check.js", "main();"], [
    "README.md",
    "Run npm test\n",
  ], [
    "a.py",
    "# pytest\n",
  ]];
  assert.deepEqual([...scripts, ...programs].filter(([path, text]) => isCheckScript(path, text)), scripts);
});

Deno.test("a check's words tell whether it runs tests, or only reads files", () => {
  const kindOf = (command) => {
    const gate = { check: { command } };
    return onlyReads(gate) ? "reads" : runsTests({ gate, evidence: null }) ? "tests" : "runs";
  };
  const kinds = {
    reads: ["test -f a && ! grep -q 'x; npm test' tests/a.js", "oah check exists test/a.js", "cat a | wc -l"],
    tests: [
      "npm run test:unit",
      "cd web && npx vitest run",
      "go test ./...",
      "sh tests/a.sh",
      "./mvnw verify",
    ],
    runs: ["node src/latest.js", "test -e a && sh src/hi.sh", "npm run lint"],
  };
  for (const [kind, commands] of Object.entries(kinds)) {
    for (const each of commands) assert.equal(kindOf(each), kind, each);
  }
});

Deno.test("a file that is only named like a spec is code", () => {
  assert.ok(!isTestFile("src/openapi-spec.js", "exports.version = 3;"));
  assert.ok(isTestFile("src/login-spec.js", 'it("signs in", () => {});'));
  for (const path of ["src/a.spec.js", "spec/data.js", "src/test-utils.js"]) {
    assert.ok(isTestFile(path, ""), path);
  }
});
