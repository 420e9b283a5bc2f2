import assert from "node:assert/strict";
import * as fc from "fast-check";
import { languageOf, loadLanguage } from "../../src/impact/languages.ts";
import { damaged, forAll } from "../support/unit.ts";
import { edgesOf, empty, graphOf } from "./support.ts";

const json = JSON.stringify;

const CASES = {
  "JavaScript: every form of import, and nothing that only looks like one": [{
    ...empty("a.ts b.js c/index.tsx d.ts e.cjs f.json g.d.ts h.ts i.css j.ts no.ts"),
    "main.ts": [
      '/// <reference path="g.d.ts" />',
      'import a, {\n  from,\n} from "./a.js"; import "./i.css?inline"; export * as b from "./b"',
      'import type { C } from "./c"; import e = require("./e.cjs"); import f from "./f.json" with { type: "json" }',
      '// import "./no"\n/* require("./no") */ const s = \'import "./no"\', r = /import ".\\/no"/;',
      'const t = `require("./no") ${await import(/* lazy */ `./d`)}`; thing.require("./no"); Array.from("./no");',
      'import("./no" + suffix); let h: import("./h").H; export { j } from "./j";',
    ].join("\n"),
    "view.tsx":
      'const p = <p>Don\'t import "./no"</p>;\nconst id = <T,>(x: T) => x;\nexport { a } from "./a";\n',
    "page.vue":
      '<template><p>import "./no"</p></template>\n<script setup generic="T extends A<B>">\nimport "./a"\n</script>',
    "c/inner.ts": 'import "."; import "../../a";',
  }, {
    "main.ts": "a.ts b.js c/index.tsx d.ts e.cjs f.json g.d.ts h.ts i.css j.ts",
    "view.tsx": "a.ts",
    "page.vue": "a.ts",
    "c/inner.ts": "c/index.tsx",
  }],
  "TypeScript: paths, baseUrl, extends and references": [{
    ...empty("shared/x.ts shared/deep/x.ts other/x.ts app/src/util.ts web/src/y.ts"),
    "tsconfig.base.json":
      '{ // comment\n"compilerOptions": {"paths": {"@s/*": ["gone/*", "shared/*"], "@s/deep/*": ["other/*"],},}}',
    "lib/tsconfig.json": json({ extends: ["../tsconfig.base", "./tsconfig.json"] }),
    "lib/a.ts": 'import "@s/x"; import "@s/deep/x"; import "util";',
    "app/tsconfig.json": json({ compilerOptions: { baseUrl: "src" } }),
    "app/src/b/b.ts": 'import "util"; import "@s/x"; import "constructor";',
    "web/tsconfig.json": json({ references: [{ path: "./tsconfig.app.json" }] }),
    "web/tsconfig.app.json": json({ compilerOptions: { paths: { "@/*": ["./src/*"] } } }),
    "web/src/c.ts": 'import "@/y";',
  }, {
    "lib/a.ts": "other/x.ts shared/x.ts",
    "app/src/b/b.ts": "app/src/util.ts",
    "web/src/c.ts": "web/src/y.ts",
  }],
  "JavaScript: workspaces, exports, imports and import maps": [{
    ...empty(
      "pkg/ui/src/index.ts pkg/ui/src/parts/tab.ts pkg/old/lib/main.js fixtures/react/index.js own/a.js",
    ),
    ...empty("tools/t/index.js local/index.js deno/std/x.ts deno/old.ts deno/m/mod.ts deno/far.ts"),
    "package.json": json({
      workspaces: ["pkg/*"],
      imports: { "#own/*": { node: "./own/*.js" } },
      dependencies: { near: "file:local" },
    }),
    "pnpm-workspace.yaml": "packages:\n  - 'tools/*' # ours\nother:\n  - fixtures/*\n",
    "pkg/ui/package.json": json({
      name: "@x/ui",
      exports: { ".": { import: "./dist/index.mjs" }, "./*": "./dist/parts/*.js" },
    }),
    "pkg/old/package.json": json({ name: "old", main: "lib/main" }),
    "tools/t/package.json": json({ name: "t" }),
    "fixtures/react/package.json": json({ name: "react" }),
    "main.js": ["@x/ui", "@x/ui/tab", "old", "react", "#own/a", "t", "near"].map((name) =>
      `require("${name}");`
    ).join(""),
    "deno/deno.jsonc": json({
      importMap: "import_map.json",
      workspace: ["./m"],
      imports: { "std/": "./std/" },
      scopes: { "./v1/": { "std/x.ts": "./old.ts" } },
    }),
    "deno/import_map.json": json({ imports: { far: "./far.ts", chalk: "npm:chalk" } }),
    "deno/m/deno.json": json({ name: "@d/m", exports: "./mod.ts" }),
    "deno/a.ts": 'import "std/x.ts"; import "@d/m"; import "far"; import "chalk";',
    "deno/v1/b.ts": 'import "std/x.ts";',
  }, {
    "main.js":
      "local/index.js own/a.js pkg/old/lib/main.js pkg/ui/src/index.ts pkg/ui/src/parts/tab.ts tools/t/index.js",
    "deno/a.ts": "deno/far.ts deno/m/mod.ts deno/std/x.ts",
    "deno/v1/b.ts": "deno/old.ts",
  }],
  "Python: absolute, relative, late and dynamic imports": [{
    ...empty(
      "api/src/shop/__init__.py api/src/shop/cart.py api/src/shop/json.py api/src/shop/pay/__init__.py",
    ),
    ...empty("api/src/shop/late.py api/src/shop/no.py space/part.py tests/fixtures/os/__init__.py"),
    "api/src/shop/pay/card.py":
      'import json, os\nfrom . import fee\nfrom ..cart import (a,  # import b\n  c as d)\n"""\nimport shop.no\n"""\ndef f():\n    if x: from .. import late\n',
    "tests/test_cart.py":
      'import shop.cart as c\nfrom space import part\nm = importlib.import_module("shop.pay.card")\n',
  }, {
    "api/src/shop/pay/card.py": "api/src/shop/cart.py api/src/shop/late.py api/src/shop/pay/__init__.py",
    "tests/test_cart.py": "api/src/shop/cart.py api/src/shop/pay/card.py space/part.py",
  }],
  "Go: packages of each module, and names within one": [{
    "go.mod": "module example.com/shop // ours\n",
    "tools/go.mod": "module example.com/tools\n",
    "tools/t.go": "package tools\n",
    "main.go":
      'package main\nimport (\n "fmt"\n c "example.com/shop/cart"\n _ "example.com/tools"\n "example.com/shopping/cart"\n)\n',
    "cart/cart.go": "package cart\ntype Cart struct{}\nfunc Total(c Cart) int { return c.tax() } // fee\n",
    "cart/tax.go": "package cart\nfunc (c Cart) tax() int { return 1 }\n",
    "cart/fee.go": "package cart\nconst fee = 1\n",
    "cart/cart_test.go": "package cart\nfunc TestTotal() { Total(nil) }\n",
  }, {
    "main.go": "cart/cart.go cart/fee.go cart/tax.go tools/t.go",
    "cart/cart.go": "cart/tax.go",
    "cart/tax.go": "cart/cart.go",
    "cart/cart_test.go": "cart/cart.go",
  }],
  "Rust: modules, use trees, paths, macros and other crates": [{
    ...empty("core/src/a/b.rs core/src/odd/place.rs core/src/inline/deep.rs core/src/no.rs"),
    "core/Cargo.toml": '[package]\nname = "shop-core"\n',
    "core/src/lib.rs":
      'pub mod a; mod c;\n#[path = "odd/place.rs"] mod p;\ncfg! { mod m; }\nmod inline { mod deep; }\n// mod no;\n',
    "core/src/a.rs":
      'pub mod b;\nmod tests { use super::*; }\nfn f() { println!("{} crate::p::x", crate::m::x()); }\n',
    "core/src/c/mod.rs": "use super::{a::{b::Thing as T}, p::*};\nuse std::fmt;\n",
    "core/src/m.rs": "use super::*;\nfn f() { c::g(); }\n",
    "core/tests/it.rs": "use shop_core::a::b;\n",
    "core/tests/via.rs": "use shop_core::a;\nfn f() { a::b::g(); c::g(); }\n",
    "app/Cargo.toml":
      '[package]\nname = "app"\n[dependencies]\nbase = { package = "shop-core", path = "../core" }\n',
    "app/src/main.rs": "fn main() { base::a::f(); }\n",
  }, {
    "core/src/lib.rs":
      "core/src/a.rs core/src/c/mod.rs core/src/inline/deep.rs core/src/m.rs core/src/odd/place.rs",
    "core/src/a.rs": "core/src/a/b.rs core/src/m.rs",
    "core/src/c/mod.rs": "core/src/a/b.rs core/src/odd/place.rs",
    "core/src/m.rs": "core/src/c/mod.rs core/src/lib.rs",
    "core/tests/it.rs": "core/src/a/b.rs",
    "core/tests/via.rs": "core/src/a.rs core/src/a/b.rs",
    "app/src/main.rs": "core/src/a.rs",
  }],
  "Java and Kotlin: imports, wildcards, one package, and each other": [{
    "j/Cart.java": "package shop;\npublic class Cart { class Line {} }\nrecord Extra(int a) {}",
    "j/No.java": "package shop; class No {}",
    "j/Fee.java": "package shop; class Fee {}",
    "j/Till.java":
      'package shop;\n/* a/* No */ class Till { Extra e; String s = """\nNo"""; int x = util.MoneyKt.round(1); }',
    "j/App.java": "package app;\nimport static shop.Cart.Line.of;\nimport shop.*;\nclass App { Fee fee; }",
    "k/money.kt":
      "package util\nfun <T> List<T>.total(): Int = 0\nfun round(x: Int) = x\nprivate val hidden = 1\n",
    "k/other.kt": "package util\n/* a /* nested */ round */ val x = hidden\n",
    "k/show.kt": 'package util\nimport shop.Cart as Basket\nclass Show { val s = "No ${items.total()}" }\n',
  }, {
    "j/Till.java": "j/Cart.java k/money.kt",
    "j/App.java": "j/Cart.java j/Fee.java",
    "k/show.kt": "j/Cart.java k/money.kt",
  }],
};

const mapValues = (files, change) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, change(text)]));

for (const [name, [files, expected]] of Object.entries(CASES)) {
  Deno.test(name, async () => {
    assert.deepEqual(await edgesOf(files), expected);
    const asSaved = mapValues(files, (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`);
    assert.deepEqual(await edgesOf(asSaved), expected, "with CRLF and a byte order mark");
  });
}

Deno.test("no damage to a source or settings file fails the map, its outline or its code", async () => {
  const words = [
    '"',
    "`",
    "{",
    "}",
    "/*",
    "<",
    "null",
    "[]",
    "__proto__",
    "super::",
    "..",
    "*",
    "${",
    "import ",
  ];
  for (const [files] of Object.values(CASES)) {
    const paths = Object.keys(files).filter((path) => files[path]);
    const change = fc.constantFrom(...paths).chain((path) =>
      fc.tuple(fc.constant(path), damaged(files[path], words))
    );
    await forAll(15, change, async ([path, text]) => {
      assert.equal((await graphOf({ ...files, [path]: text })).paths.length, Object.keys(files).length);
      if (!languageOf(path)) return;
      const language = await loadLanguage(languageOf(path));
      assert.equal(language.code(text, path).length, text.length);
      for (const { line } of await language.outline(text, path)) assert.ok(line <= text.split("\n").length);
    });
  }
});

Deno.test("an outline has a file's definitions and their members, and nothing local", async () => {
  const outlines = {
    "a.ts": [
      "export const a = () => { const no = 1 };\nclass B { #c() {} }\ninterface D { e(): void }",
      "1 a|2 B|2 .#c|3 D|3 .e",
    ],
    "a.js": [
      "module.exports = { a() {}, b };\nexports.c = () => { exports.no = 1 };\nD.prototype.e = f;\nno.x = 1;\n" +
      "export const { g, h: i } = j;\nexport default function () {}",
      "1 exports|1 .a|1 .b|2 c|3 e|5 g|5 i|6 default",
    ],
    "a.py": ["A = 1\n@d\nclass B:\n  def c(self):\n    no = 1", "1 A|3 B|4 .c"],
    "a.go": ["package p\nvar a, b = 1, 2\ntype C struct{}\nfunc (c C) D() { var no int }", "2 a|2 b|3 C|4 D"],
    "a.rs": ["struct A;\nimpl B for A { fn c() { const NO: u8 = 1; } }", "1 A|2 B for A|2 .c"],
    "A.java": ["class A {\n int b;\n void c() { int no; } }", "1 A|2 .b|3 .c"],
    "a.kt": ["class A(val x: Int) {\n fun b() { val no = 1 }\n}\nfun A.c() { val no = 1 }", "1 A|2 .b|4 c"],
  };
  for (const [path, [text, expected]] of Object.entries(outlines)) {
    const found = await (await loadLanguage(languageOf(path))).outline(text, path);
    assert.equal(
      found.map(({ line, depth, name }) => `${line} ${".".repeat(depth)}${name}`).join("|"),
      expected,
    );
  }
});

Deno.test("an import map or an extended tsconfig counts under any name", async () => {
  const files = {
    ...empty("lib/a.ts lib/b.ts"),
    "d/deno.json": json({ importMap: "../config/modules.json" }),
    "config/modules.json": json({ imports: { a: "../lib/a.ts" } }),
    "d/main.ts": 'import "a"',
    "t/tsconfig.json": json({ extends: "../config/react" }),
    "config/react.json": json({ compilerOptions: { paths: { "~/*": ["../lib/*"] } } }),
    "t/main.ts": 'import "~/b"',
    "fixture.json": '{"imports": [',
  };
  assert.deepEqual(await edgesOf(files), { "d/main.ts": "lib/a.ts", "t/main.ts": "lib/b.ts" });
  assert.deepEqual((await graphOf(files)).skipped, []);
});
