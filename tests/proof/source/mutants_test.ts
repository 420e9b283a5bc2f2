import assert from "node:assert/strict";
import * as fc from "fast-check";
import { mutantsOf } from "../../../src/proof/source/mutants.ts";
import { damaged, forAll } from "../../support/unit.ts";

const of = (path, after, before = null) => mutantsOf([{ path, before, after }], "seed", 99);

const FAULTS = [
  ["a.js", "function f(a) { if (a > 1) g(); return a + 1; }", ["if (!(a > 1))", "a <= 1", ") ; r", "a - 1"]],
  ["a.ts", "const f = (a: number): boolean => a === 1 && true;", [
    "undefined as never",
    "!==",
    "||",
    "false",
  ]],
  ["a.tsx", 'const o = { f(a) { return <b>{a ? "x" : 2}</b>; } };', ["{!(a) ?", ": 3}"]],
  ["a.py", "def f(a):\n  if a and 1:\n    g('x')\n  return a\n", ["not (a and 1)", "pass", "'XXx'", "None"]],
  ["a.go", "package a\nfunc f() error {\n\tif e := g(); e != nil {\n\t\treturn e\n\t}\n}", [
    "; e == nil",
    "return nil",
  ]],
  ["a.rs", "fn f(a: u8) -> u8 { if a < 2 { g(); } a * 2 }", ["if !(a < 2)", "{  }", "(a * 2) + 1"]],
  ["A.java", "class A { String f(int a) { if (a == 1) a += 2; return s; } }", ["(a != 1)", "-=", "null"]],
  ["a.js", "export const LIMIT = 5;", ["= 6"]],
];

Deno.test("each language gets its faults", async () => {
  for (const [path, text, wanted] of FAULTS) {
    const texts = (await of(path, text)).map(({ text }) => text);
    for (const part of wanted) {
      assert.ok(texts.some((it) => it.includes(part)), `${part} in ${texts.join("\n")}`);
    }
  }
});

Deno.test("what is no behaviour, or would break loading, gets none", async () => {
  for (
    const [path, text] of [
      [
        "a.js",
        '"use strict";\nconst a = require("a");\nmodule.exports = { a };\nif (require.main === module) a();',
      ],
      ["a.js", '(function () { setUp("a"); })();\nfunction f() { console.log("a" + 1); /* 1 + 1 */ }'],
      ["a.ts", 'import "a";\nexport * from "b";\ntype A = 1;\n@d(1) class B {}'],
      ["a.ts", 'if (import.meta.vitest) { it("a", () => f(1)); }'],
      ["a.py", '"""a"""\n__all__ = ["f"]\n@d(1)\ndef f(a: "T"):\n  """b"""\n  logger.info("c")\n'],
      ["a.go", 'package a\nimport "b"\ntype T struct { a int "c" }\nfunc init() { f(1) }'],
      ["a.rs", '#[cfg(test)]\nmod t { fn f() { g(1); } }\n#[doc = "a"]\nfn f() { debug!("a"); }'],
      ["A.java", 'class A { @B("c") void f() { LOG.info("a"); } }'],
      ["a.sh", "# a\n\n"],
      ["a.c", "/* a\n b */\n"],
      ["a.js", "function f(){return 1}".repeat(99)],
      ...["README.md", "a.json", "yarn.lock", ".gitignore", "LICENSE", "a.d.ts"].map((
        path,
      ) => [path, "a = 1\n"]),
    ]
  ) assert.deepEqual(await of(path, text), [], text);
});

Deno.test("only changed lines count, and the body under a changed header", async () => {
  const text = "function f() {\n  a();\n  b();\n}\nfunction g() {\n  c();\n}\n";
  const lines = async (before) => (await of("a.js", text, before)).map(({ line }) => line).sort();
  assert.deepEqual(await lines(text.replace("b()", "x()")), [3]);
  assert.deepEqual(await lines(text.replace("f()", "x()")), [2, 3]);
  assert.deepEqual(await lines(text.replace("b();", "b(); // why")), []);
  assert.deepEqual(await lines(text.replaceAll("  ", "\t")), []);
  assert.deepEqual(await lines(text.replace("{\n  c();\n}", "{ c(); }")), []);
});

Deno.test("other source has one hunk undone, and keeps its line ends and mark", async () => {
  const found = await of("a.sh", "\ufeffx\r\nb\r\nd\r\n", "a\nb\nc\nd\n");
  assert.deepEqual(found.map(({ text }) => text).sort(), [
    "\ufeffa\r\nb\r\nd\r\n",
    "\ufeffx\r\nb\r\nc\r\nd\r\n",
  ]);
  assert.equal((await of("a.c", "#define A 1\n"))[0].text, "");
  assert.equal((await of("a.py", "\ufeffdef f():\r\n  g()\r\n"))[0].text, "\ufeffdef f():\r\n  pass\r\n");
});

Deno.test("mutants spread over files and lines first", async () => {
  const after = "function f(a) {\n  if (a > 1) g(2);\n  return a;\n}";
  const found = await mutantsOf(["a.js", "b.js"].map((path) => ({ path, before: null, after })), "s", 4);
  assert.equal(new Set(found.map(({ path, line }) => path + line)).size, 4);
  assert.notEqual(found[0].path, found[1].path);
});

Deno.test("damaged source gives the same, real changes each time", () => {
  const files = fc.constantFrom(...FAULTS, ["a.sh", "a\nb\nc\n"]).chain(([path, before]) =>
    damaged(before, ["(", "}", '"', "if ", "return "]).map((after) => ({ path, before, after }))
  );
  return forAll(100, files, async (file) => {
    const found = await mutantsOf([file], "s", 3);
    assert.deepEqual(await mutantsOf([file], "s", 2), found.slice(0, 2));
    for (const { text, line } of found) {
      assert.ok(text !== file.after && line <= file.after.split("\n").length);
    }
  });
});
