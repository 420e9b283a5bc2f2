import assert from "node:assert/strict";
import { expectedTargets } from "../../src/impact/brief.ts";
import { isTest } from "../../src/impact/languages/paths.ts";
import { impactOf } from "../../src/impact/query.ts";
import { mermaidLines } from "../../src/impact/show.ts";
import { edgesOf, empty, graphOf } from "./support.ts";

const ask = async (files, targets, { commits = [], task } = {}) =>
  impactOf(await graphOf(files), { commits, gap: null }, { targets, task });
const ledger = (...checks) =>
  checks.map((check, n) => `- [ ] G${n + 1}: It holds\n  CHECK: ${check}\n`).join("");

Deno.test("documents link by address or by wiki name, and any text mentions by path or by name", async () => {
  const files = {
    ...empty(
      "src/cart.c src/cart.h lib/shop/tax.rb lib/order_line.rb scripts/deploy.sh docs/wiki/Pricing.md data/rates.csv",
    ),
    ...empty("a/index.js b/index.js c/index.js d/index.js lib/users.rb Kit/Base/Bridge.h src/types.h"),
    ...empty("css/_base.scss css/_vars.scss shop/cli.py shop/pay.py"),
    "docs/my notes.md": "[code](../src/cart.c#L3) [[pricing|prices]] [far](https://example.com/src/cart.h)",
    "README.md": "[notes](docs/my%20notes.md)\nsrc/cart.h를 보세요. See index.js, the cart and OrderLine.",
    "src/main.c": '#include "cart.h"\n#include <Kit/Bridge.h>\n#include <sys/types.h>\n',
    "app.rb": 'require "shop/tax"\nOrderLine.new\nget "/users"\n',
    "css/main.scss": '@use "./base";\n@import "vars";\n',
    "pyproject.toml": 'shop = "shop.cli:main"\n',
    "settings.py": 'HANDLER = "shop.pay.charge"\nshop.cli\n',
    "Makefile": "all:\n\tsh $ROOT/scripts/deploy.sh\n",
    "load.ts": 'read("rates.csv"); cart.h; // see scripts/deploy.sh.\n',
  };
  assert.deepEqual(await edgesOf(files, ["link"]), {
    "docs/my notes.md": "docs/wiki/Pricing.md src/cart.c",
    "README.md": "docs/my notes.md",
  });
  assert.deepEqual(await edgesOf(files, ["mention"]), {
    "README.md": "lib/order_line.rb src/cart.h",
    "src/main.c": "Kit/Base/Bridge.h src/cart.h",
    "app.rb": "lib/order_line.rb lib/shop/tax.rb",
    "css/main.scss": "css/_base.scss css/_vars.scss",
    "pyproject.toml": "shop/cli.py",
    "settings.py": "shop/pay.py",
    "Makefile": "scripts/deploy.sh",
    "load.ts": "data/rates.csv scripts/deploy.sh",
  });
});

Deno.test("JSDoc's types and a platform's own module are found, and are told from plain imports", async () => {
  const files = {
    ...empty("types.d.ts b.js c.js c.ios.js d.ios.js d.android.tsx e.d.ts e.web.js f/index.native.js"),
    "package.json": JSON.stringify({ imports: { "#types": "./types.d.ts" } }),
    "doc.js": '/** @import { A } from "#types" */\n/** @type {import("./b").B} */\nimport "./b";',
    "app.js": 'import "./c"; import "./d"; import "./e"; import "./f"; import "./none";',
  };
  assert.deepEqual(await edgesOf(files), { "app.js": "c.js e.d.ts", "doc.js": "b.js" });
  assert.deepEqual(await edgesOf(files, ["platform"]), {
    "app.js": "c.ios.js d.android.tsx d.ios.js e.web.js f/index.native.js",
  });
  assert.deepEqual(await edgesOf(files, ["mention"]), {
    "doc.js": "types.d.ts",
    "package.json": "types.d.ts",
  });
});

Deno.test("SQL objects join their definitions to queries, mappers and other SQL", async () => {
  const files = {
    "db/1.sql": 'CREATE TABLE IF NOT EXISTS public."Users" (id int);\n-- drop table orders\n',
    "db/2.sql":
      "create table orders (u int references users);\ncreate function total() returns int as $$ $$;",
    "db/3.sql": "grant select on orders to clerk;\nselect total();",
    "query.ts": "db.run(`select *\n from users join unknown`)",
    "model.py": 'from users import x\n__tablename__ = "orders"\n',
    "notes.md": "We heard from users.",
  };
  assert.deepEqual(await edgesOf(files, ["sql"]), {
    "db/2.sql": "db/1.sql db/3.sql",
    "db/3.sql": "db/2.sql",
    "query.ts": "db/1.sql",
    "model.py": "db/2.sql db/3.sql",
  });
  assert.deepEqual(
    (await ask(files, ["db_table:users"])).results.slice(0, 3).map(({ path, reason }) => `${path} ${reason}`),
    [
      "db/1.sql defines the table users (line 1)",
      "db/2.sql uses the table users of db/1.sql (line 1)",
      "query.ts uses the table users of db/1.sql (line 2)",
    ],
  );
});

Deno.test("results come best first, each once and with its reason, through a cycle too", async () => {
  const files = {
    ...empty("rates.txt sometimes.txt tests/cart_test.ts"),
    "cart.ts": 'import "./far.ts";',
    "index.ts": '\nexport * from "./cart.ts"; // cart.ts',
    "a.test.ts": 'import "./index.ts";',
    "far.ts": 'import "./a.test.ts";',
    "doc.md": "[cart](cart.ts)",
  };
  const commits = [["cart.ts", "rates.txt", "gone.txt"], ["cart.ts", "rates.txt", "gone.txt"], [
    "cart.ts",
    "sometimes.txt",
  ]];
  const { results, tests } = await ask(files, ["cart.ts"], { commits });
  assert.deepEqual(results.map(({ kind, path, reason }) => `${kind} ${path} ${reason}`), [
    "import index.ts re-exports cart.ts (line 2)",
    "link doc.md links to cart.ts (line 1)",
    "indirect a.test.ts imports index.ts, which depends on cart.ts",
    "mention tests/cart_test.ts is named after cart.ts",
    "cochange rates.txt changed with cart.ts in 2 of its last 3 commits",
    "indirect far.ts imports a.test.ts, which depends on cart.ts",
  ]);
  assert.deepEqual(tests, ["a.test.ts", "tests/cart_test.ts"]);
});

Deno.test("a gate is found by the file that it reads or runs, and a past task's only by name", async () => {
  const files = {
    ...empty("src/cart.js src/other.js other/x.test.js"),
    "package.json": JSON.stringify({
      scripts: { test: "npm run unit && npm test", unit: "node --test tests/*.js" },
    }),
    "tests/cart.js": 'require("../src/cart")',
    "check.sh": "node src/cart.js",
    ".oah/GATES.md": ledger(
      ...["npm test", "grep -q total src/cart.js", "sh check.sh", "node cart.js\n  CWD: src", "pytest -q"],
      ...["make\n  OAH-INPUTS: src/**", "make\n  EXPECT: built src/cart.js", "! grep -r TODO src"],
      ...["node src/other.js", "node --test other/", "grep -q x tests/cart.js", "true"],
      ...["node --test", "cargo test --test other/x", "node --test-only x"],
    ),
    ".oah/tasks/old/GATES.md": ledger("npm test", "node ./tests/cart.js"),
    ".oah/tasks/old/PACKET.md": "Change src/cart.js",
  };
  const gates = async (task) =>
    (await ask(files, ["src/cart.js"], { task })).gates.map(({ id, kind, file }) => `${id} ${kind} ${file}`);
  const standing = [
    ...[
      "G1 exec tests/cart.js",
      "G2 pin src/cart.js",
      "G3 exec check.sh",
      "G4 exec src/cart.js",
      "G5 exec tests/cart.js",
    ],
    ...["G6 pin src/cart.js", "G7 pin src/cart.js", "G8 pin src/cart.js", "G13 exec tests/cart.js"],
  ];
  assert.deepEqual(await gates(), [...standing, "G2 exec tests/cart.js"]);
  assert.deepEqual(await gates("old"), [...standing, "G1 exec tests/cart.js", "G2 exec tests/cart.js"]);
  assert.ok((await ask(files, ["src/cart.js"])).results.every(({ path }) => !path.endsWith("PACKET.md")));
});

Deno.test("tests are told from their helpers and from words that end alike", () => {
  const tests =
    "a.test.ts AppTests/CartSpec.swift a_test.go test_a.py src/test/java/CartTest.java tests/it.rs spec/a_spec.rb __tests__/a.js";
  const others =
    "latest.ts ModuleSpec.java contest.py tests/support/world.ts tests/conftest.py tests/__init__.py tests/a.json tests/fixtures/a.js";
  assert.deepEqual([...tests.split(" "), ...others.split(" ")].filter(isTest), tests.split(" "));
});

Deno.test("in Mermaid a file's name stays text, and a cut leaves no arrow in the air", async () => {
  const name = 'x"] --> y["<b>.ts';
  const impact = await ask({ "a.ts": "", [name]: 'import "./a.ts"', "c.ts": `import './${name}'` }, ["a.ts"]);
  const lines = mermaidLines({ ...impact, results: impact.results.toReversed() }, 1);
  assert.deepEqual(lines.slice(0, -2), [
    "flowchart LR",
    '  n0["a.ts"]:::target',
    '  n1["x#34;#93; --#62; y#91;#34;#60;b#62;.ts"]',
    '  n2["c.ts"]',
    "  n2 -->|indirect| n1",
    "  n1 -->|import| n0",
  ]);
});

Deno.test("the planner's targets are the files that a request names, also in plain words", async () => {
  const graph = await graphOf({
    ...empty(
      "src/cart.js src/Order.py src/index.js docs/cart.md tests/cart.js a/item.js b/item.js c/item.js d/item.js",
    ),
    ...{ "src/till.js": 'import "./cart.js"', "app.js": 'import "./src/till.js"' },
  });
  const targets = (text) => expectedTargets(graph, { text, scope: [] }).sort();
  assert.deepEqual(targets("Index the items of carts and orders"), ["src/Order.py", "src/cart.js"]);
  assert.deepEqual(targets("Show the cart in till.js"), ["src/till.js"]);
  assert.deepEqual(targets("Add a dark mode"), []);
});
