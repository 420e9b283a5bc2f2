import assert from "node:assert/strict";
import * as fc from "fast-check";
import { commandsBehind, mayHoldTests, withTestsOf } from "../../../src/proof/source/test_parts.ts";
import { damaged, forAll } from "../../support/unit.ts";

const COMMANDS = ["npm test", "deno task test", "make test", "just test"];
const squeezed = (text) => text.replace(/\s/g, "");

/** CODE stands for what must stay, and TEST for what is exchanged. What is in «» one version lacks. */
const FILES = [
  ["a.rs", "fn f() { CODE }\n«#[cfg(test)]\nmod tests { fn t() { TEST } }\n#[cfg(test)] mod more;»"],
  ["a.rs", "mod m {\nfn f() { CODE }\n«#[test]\nfn t() { TEST }»\n}"],
  ["a.rs", "«//! ```\n//! TEST\n»/// CODE\nimpl A {\n«/// ```\n/// TEST\n»#[inline]\nfn f() { CODE }\n}"],
  [
    "a.py",
    'class A:\n  """CODE"""\n  def f():\n    """>>> TEST"""\n    CODE\nif __name__ == "__main__": CODE\n',
  ],
  ["a.ts", "CODE;\n«if (import.meta.vitest) { TEST }»"],
  [
    "package.json",
    '{"version":"CODE","scripts":{"b":"CODE","test":"npm run u","u":"TEST"«,"pretest":"TEST"»}}',
  ],
  ["package.json", '{"name":"CODE"«,"jest":{"a":"TEST"}»}'],
  [
    "deno.jsonc",
    '{// a\n"tasks":{"b":"CODE","test":{"dependencies":["u"]},"u":"TEST"}«,"test":{"a":"TEST"}»}',
  ],
  ["pyproject.toml", '[project]\nname = "CODE"\n«[tool.pytest.ini_options]\naddopts = "TEST"\n»'],
  ["setup.cfg", "[metadata]\nname = CODE\n«[tool:pytest]\naddopts =\n  TEST\n»"],
  [
    "Cargo.toml",
    '[package]\n«autotests = false\n»name = "CODE"\n[lib]\n«doctest = false\n»«[[test]]\nname = "TEST"»',
  ],
  ["Makefile", "A := CODE\n.PHONY: test u\ntest: u out\n\tTEST\nu:\n\tTEST\n\n\tTEST\nout:\n\tCODE\n"],
  ["justfile", 'a := "CODE"\nb:\n  CODE\ntest x="1": u\n  TEST\nu:\n  TEST\n'],
  [
    "pom.xml",
    "<project><properties><a>CODE</a>«<skipTests>TEST</skipTests>»</properties><build><plugins>" +
    "«<plugin><artifactId>maven-surefire-plugin</artifactId>TEST</plugin>»</plugins></build></project>",
  ],
  ["build.gradle", "sourceSets {\n  test { CODE }\n}\n«test {\n  exclude '}TEST'\n}»"],
  ["build.gradle.kts", "CODE\n«tasks.withType<Test> { TEST }»"],
];

const version = (text, code, test) =>
  text.replace(test ? /[«»]/g : /«[^»]*»/g, "").replaceAll("CODE", code).replaceAll("TEST", test ?? "none");

Deno.test("test parts are exchanged, added and cut, and code stays", async () => {
  for (const [path, text] of FILES) {
    assert.ok(mayHoldTests(path), path);
    for (const [ours, theirs] of [["t1", "t2"], [null, "t2"], ["t1", null]]) {
      const result = await withTestsOf(
        path,
        version(text, "c1", ours),
        version(text, "c2", theirs),
        COMMANDS,
      );
      assert.equal(squeezed(result), squeezed(version(text, "c1", theirs)));
    }
    const code = `\ufeff${version(text, "c1", "t").replaceAll("\n", "\r\n")}`;
    assert.equal(await withTestsOf(path, code, version(text, "c2", "t"), COMMANDS), code);
  }
});

Deno.test("what an added part needs around it is made", async () => {
  const python = await withTestsOf("a.py", "def f():\n  a\n", 'def f():\n  ">>> f()"\n  b\n', []);
  assert.equal(python, 'def f():\n  ">>> f()"\n  a\n');
  assert.match(
    await withTestsOf("Cargo.toml", "[package]", "[lib]\ntest = false", []),
    /\[lib\]\ntest = false/,
  );
  assert.match(
    await withTestsOf("Makefile", "a:\n", ".PHONY: test\ntest:\n\tb\n", COMMANDS),
    /\tb\s+.PHONY: test/,
  );
});

Deno.test("what cannot be read stays as it is", async () => {
  for (
    const [path, text] of [["package.json", "{"], ["Cargo.toml", "[a"], ["a.rs", "fn f() {"], [
      "pom.xml",
      "<a>",
    ]]
  ) {
    const other = version(FILES.find(([name]) => name === path)[1], "c", "t");
    assert.equal(await withTestsOf(path, text, other, COMMANDS), text);
    assert.equal(await withTestsOf(path, other, text, COMMANDS), other);
  }
});

Deno.test("damaged files throw nothing", () => {
  const pairs = fc.constantFrom(...FILES).chain(([path, text]) =>
    fc.tuple(
      fc.constant(path),
      ...["1", "2"].map((n) => damaged(version(text, `c${n}`, `t${n}`), ["{", '"', "["])),
    )
  );
  return forAll(300, pairs, ([path, code, tests]) => withTestsOf(path, code, tests, COMMANDS));
});

Deno.test("commands are followed through scripts and targets", () => {
  const scripts = { pretest: "a", test: "run-s t:*", "t:x": "yarn test && b", other: "c" };
  const behind = (command) => commandsBehind("package.json", JSON.stringify({ scripts }), [command]).slice(1);
  assert.deepEqual(behind("CI=1 npm t -- x"), ["run-s t:*", "a", "yarn test && b"]);
  assert.deepEqual(behind("bun test"), []);
  assert.deepEqual(commandsBehind("Makefile", "all:\n\t@$(MAKE) b\nb:\n\tc\n", ["make"]), [
    "make",
    "$(MAKE) b",
    "c",
  ]);
});
