// Inputs that once crashed a parser, or took it minutes or gigabytes.
import assert from "node:assert/strict";
import { threadCpuUsage } from "node:process";
import { inertCode } from "../../src/github/markdown.ts";
import { codeOf, languageOf } from "../../src/hashline/slips/syntax.ts";
import { withoutComments } from "../../src/platform/markdown.ts";
import { withScope } from "../../src/task/packet.ts";
import { findOutOfScope } from "../../src/task/scope.ts";
import { refusalOf } from "../support/unit.ts";
import { grown } from "./cases.ts";
import { PARSERS } from "./parsers.ts";
import { linksAmong } from "./parsers/projects.ts";

/** Several times what the slowest case needs, so that a busy machine cannot fail the test. */
const CPU_CAP_MS = 10_000;
const STEP =
  '{"title":"a","problem":"a","outcome":"a","conditions":["a"],"scope":[],"gates":[],"steps":[{"id":"a","instructions":"';
const NO_STATUSES = '{"statuses":[]}';
const RUN = '{"workflow_id":1,"run_number":1,"event":""}';

const LONG = [
  ["paste", { unit: "\n", after: "a" }],
  ["skill", { before: "---\ndescription: a\npaths: a", unit: ",", after: "\n---\n" }],
  ["skill", { before: "---\ndescription: a\npaths: ", unit: "{", closer: "}", after: "\n---\n" }, 1000],
  ["wiki line", { unit: "`" }],
  ["wiki page", { unit: "[a](b (" }],
  ["TOML settings", { before: "a = [\n", unit: "1,\n", after: "]\n" }, 256 << 10],
  [
    "TOML settings",
    { before: "[servers.oah]\n", unit: `a§="${"b".repeat(190)}"\n`, after: "[other]\n" },
    8 << 20,
  ],
  ["plan and design answer", { before: "```json", unit: "\n", after: "a" }],
  ["team answer", { before: STEP, unit: "a", after: '"}]}' }],
  ["shell command", { before: "sh -", unit: "c", after: "1" }],
  ["shell command", { unit: "cd a;" }],
  ["shell command", { unit: "A§=1 a;" }],
  ["shell command", { before: "env ", unit: "A=1 ", after: "a" }],
  ["hashline new lines", { before: "function a(b) {\n  // c\n  if (b) {\n", unit: "\nd" }],
  ["imports of a.rs", { before: "use ", unit: "a::{b,", closer: "}", after: ";" }, 256 << 10],
  ["imports of a.rs", { unit: "use " }],
  ["imports of A.java", { before: "class A ", unit: "{", closer: "}" }],
  ["imports of A.java", { unit: "/* " }],
  ["imports of a.md", { unit: "](<" }],
  ["imports of a.rb", { before: "use ", unit: "." }],
  ["imports of go.mod", { unit: "\n" }],
  ["outline of a.go", { before: "package a\n", unit: "import§ (\n" }],
  ["outline of A.java", { before: "package a.b;\nimport ", unit: "static c.D.*;\n/** e *" }, 200_000],
  ["workflow triggers", { before: "on: [push, a", unit: "{", closer: "}", after: "]\n" }, 1000],
  ["workflow triggers", { before: "on:\n  pull_request:\n  push:\n    branches: a", unit: "/" }, 65_000],
  ["exemptions from the secret scan", { unit: "a" }],
  ["exemptions from the secret scan", { unit: "{", closer: "}" }, 65_000],
  ["git log", { before: "a\nb\nCo-authored-by: ", unit: "claude " }],
  ["imports of a.py", { unit: "from a import (b\n" }],
  ["imports of a.py", { unit: "import_module(a\n" }],
  ["init's reading of deno.json", { unit: '"tasks": { "test": { "a' }],
  ["an earlier workflow", { before: "a: { b", unit: "\r", after: "!" }, 128 << 10],
  ["an earlier workflow", { unit: "a§:\n" }],
  ["gh's branch rules", { before: "[[", unit: '{"type":"a"},', after: '{"type":"a"}],{"protected":false}]' }],
  ["gh's failed checks", {
    before: '[{"check_runs":[',
    unit: '{"name":"§","status":"a"},',
    after: `{"name":"a","status":"a"}]},${NO_STATUSES},{"workflow_runs":[]}]`,
  }],
  ["gh's CI results", {
    before: `[{"check_runs":[]},${NO_STATUSES},{"workflow_runs":[`,
    unit: `${RUN},`,
    after: `${RUN}]}]`,
  }],
  ["check output", { unit: "a:\\" }],
  ["text for a terminal", { unit: "\n" }, 256 << 10],
  ["imports of A.java", { unit: '\\"""a"\n' }],
  ["imports of a.rs", { before: "use", unit: " " }, 256 << 10],
  ["imports of a.md", { unit: "[\u2028" }],
  ["imports of a.sql", { unit: "alter " }],
  ["imports of a.kt", { before: " ".repeat(1 << 19), unit: "val a§;" }],
  ["links of a.md", { before: "[a](", unit: "a/", after: ")" }],
  ["links of a.go", { before: 'package a\nimport "', unit: "a/", after: 'b"' }],
  ["links of a.py", { before: `from ${"a".repeat(1 << 18)} import `, unit: "b§,", after: "c" }, 320 << 10],
  ["links of a.rs", { unit: "use a§::*;\n" }, 256 << 10],
  ["links of a.rs", { before: "use crate::", unit: "a::", after: "b;" }, 256 << 10],
  ["links of A.java", { before: "import ", unit: "a.", after: "b;" }],
  ["links of A.java", { before: grown({ unit: "import a§.*;\n" }, 1 << 19), unit: "B§ c;\n" }, 600_000],
  ["placeholders", { unit: `/${"*".repeat(150)}\u2028a\n` }, 4 << 20],
  ["placeholders", { unit: "// a§ omitted for brevity\n" }, 4 << 20],
  ["wiki line", { unit: "``\\`" }, 4 << 20],
  ["wiki log", { unit: "<!--" }, 3 << 20],
  ["TOML settings", { before: '[servers.oah]\n"', unit: "a", after: '"=1\n' }, 8 << 20],
];

async function promptly(act) {
  const before = threadCpuUsage();
  const result = await act();
  assert.ok(threadCpuUsage(before).user / 1000 < CPU_CAP_MS);
  return result;
}

const times = (length, make) => Array.from({ length }, (_, index) => make(index));

for (const [name, shape, size] of LONG) {
  Deno.test(`${name}: a long run of ${JSON.stringify(shape.unit.slice(0, 20))}`, async () => {
    const { read, max = 1 << 20 } = PARSERS[name];
    const text = grown(shape, size ?? max);
    await promptly(() => refusalOf(() => read(text)));
  });
}

Deno.test("a script with an endless string or pattern proves no slip", async () => {
  for (const text of [`"${"\\\ra".repeat(100)}`, "=/[".repeat(1 << 18), `"${"a".repeat(16 << 20)}"`]) {
    assert.equal(await promptly(() => codeOf(text, languageOf("a.ts"))), null);
  }
});

Deno.test("settings and modules that are reached in many ways are read once", async () => {
  const parent = (index) => `./tsconfig${index + 1}.json`;
  const links = await promptly(() =>
    linksAmong({
      ...Object.fromEntries(times(40, (index) => [
        `tsconfig${index || ""}.json`,
        JSON.stringify({ extends: [parent(index), parent(index)] }),
      ])),
      "tsconfig40.json": JSON.stringify({
        compilerOptions: { paths: Object.fromEntries(times(20_000, (index) => [`p${index}/*`, ["./*"]])) },
      }),
      "a.ts": `${times(20_000, (index) => `import "q${index}";\n`).join("")}import "p19999/b";\n`,
      "b.ts": "",
      "lib.rs": "mod c;",
      "main.rs": "mod c;",
      "c.rs": times(30, (index) => `#[path = "c.rs"] mod d${index};\n`).join(""),
    })
  );
  const imported = (path) => links[path].filter(({ kind }) => kind === "import").map(({ to }) => to);
  assert.deepEqual([imported("a.ts"), imported("main.rs")], [["b.ts"], ["c.rs"]]);
});

Deno.test("many lock files among many changes are each judged by their own manifests", async () => {
  const paths = [...times(50_000, (index) => `a${index}/package-lock.json`), "a7/b/package.json"];
  const changes = paths.map((path) => ({ path, blob: "a" }));
  const strays = await promptly(() => findOutOfScope({ name: "t", scope: ["a7/b"], kept: {} }, changes, []));
  assert.deepEqual([strays.length, strays.includes(paths[7])], [49_999, false]);
});

Deno.test("more paths or backticks than a call has room for as arguments", () => {
  assert.ok(withScope("", times(150_000, (index) => `a${index}`)).endsWith("- a149999\n"));
  assert.ok(inertCode("`a".repeat(150_000)).startsWith("`` `a"));
});

Deno.test("a wiki comment ends at its first closer, if that is near", () => {
  assert.equal(withoutComments("a<!-- b <!-- c -->d<!-->e"), "ad<!-->e");
  const far = `<!--${"a".repeat(4000)}`;
  assert.deepEqual([withoutComments(`${far}-->`), withoutComments(`${far}<!--b-->`)], ["", far]);
});

Deno.test("a value of another type in an engine's event counts as absent", () => {
  const faults = [{ errors: "a" }, { result: [null] }, { total_cost_usd: "1" }, {
    modelUsage: { a: {}, b: null },
  }];
  for (const fault of [...faults, { api_error_status: { toString: 1 } }, { subtype: "constructor" }]) {
    PARSERS["Claude Code's events"].read(JSON.stringify({ type: "result", is_error: true, ...fault }));
  }
  for (const fault of [{ error: { message: { toString: 1 } } }, { usage: { input_tokens: "" } }]) {
    PARSERS["Codex's events"].read(JSON.stringify({ type: "turn.failed", ...fault }));
  }
  PARSERS["Codex's events"].read('{"type":"item.completed","item":{"type":"agent_message","text":0.5}}');
});

Deno.test("a .secretlintignore past its limit exempts nothing", () => {
  const exempts = (lines) => PARSERS["exemptions from the secret scan"].read("*.pem\n".repeat(lines));
  assert.deepEqual([exempts(1000), exempts(1001)], [true, false]);
});

Deno.test("an alias of nothing in a workflow, or a NUL in a script, is passed over", () => {
  assert.deepEqual(PARSERS["an earlier workflow"].read("jobs: *a\n"), { release: undefined, tests: {} });
  const named = PARSERS["a measure's scripts"].read('{"scripts":{"bench":"\\u0000 package.json"}}');
  assert.deepEqual(named.files, ["package.json"]);
});
