import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Cache } from "../../src/impact/cache.ts";
import { edgesWhere } from "../../src/impact/graph.ts";
import { mapOfCheckout, mapOfTree } from "../../src/impact/map.ts";
import { forAll } from "../support/unit.ts";
import { makeWorld } from "../support/world.ts";
import { siteOf } from "./support.ts";

const script = ["", 'import "./a"', '\nexport * from "@/b"', 'require("./b"); sql("select 1 from t")', "\0"];
/** Each file's possible contents. Most of them change what another file's imports mean. */
const CONTENTS = {
  "a.ts": script,
  "b.js": script,
  "a/index.ts": script,
  "lib/b.ts": script,
  "tsconfig.json": [
    '{"compilerOptions":{"paths":{"@/*":["lib/*"]}}}',
    '{"compilerOptions":{"paths":{"@/*":["*"]}}}',
    "{",
  ],
  "A.java": ["package p; class A { B b; }", "package q; import p.*; class A { B b; C c; }"],
  "B.java": ["package p; class B { A a; }", "package p; class C {}", "package p; class B {}"],
  "m.py": ["import n", "from . import a"],
  "n.py": ["import m", ""],
  "1.sql": ["create table t ();", "create table u ();"],
  "doc.md": ["[a](a.ts)", "[[b]] and m.py"],
  ".oah/GATES.md": ["- [ ] S1: Runs\n  CHECK: node b.js\n", "- [ ] S1: Reads\n  CHECK: cat a.ts\n"],
};
const path = fc.constantFrom(...Object.keys(CONTENTS));
const quoted = (text) => `'${text.replaceAll("\0", "\\000")}'`;
const write = (to, n) =>
  `mkdir -p a lib .oah && printf -- ${quoted(CONTENTS[to][n % CONTENTS[to].length])} >${to}`;
const COMMIT = "git add -A && git commit -q --allow-empty -m step";

const step = fc.oneof(
  { weight: 6, arbitrary: fc.tuple(path, fc.nat(20)).map(([to, n]) => write(to, n)) },
  fc.tuple(path, path).map(([from, to]) =>
    `mkdir -p a lib .oah; [ ${from} = ${to} -o ! -e ${from} ] || mv ${from} ${to}`
  ),
  path.map((gone) => `rm -f ${gone}`),
  fc.constantFrom(COMMIT, "git add -A", "git reset -q --hard"),
  fc.constantFrom("main", "other").map((branch) => `${COMMIT} && git switch -q ${branch}`),
);

const contentOf = (graph) =>
  JSON.parse(JSON.stringify({ ...graph, labels: null, edges: edgesWhere(graph, () => true) }));

async function fresh(work) {
  const cache = new Cache(":memory:");
  cache.open();
  return contentOf(await work(cache).finally(() => cache.close()));
}

/** After each step, the maps of the checkout and of its last commit are compared with ones made from nothing. */
function incrementalEqualsFresh(runs, steps) {
  return forAll(runs, fc.array(step, { minLength: steps, maxLength: steps }), async (scripts) => {
    await using world = makeWorld({ config: null, remote: false });
    world.sh(
      `${Object.keys(CONTENTS).map((each) => write(each, 2)).join(" && ")} && ${COMMIT} && git branch other`,
    );
    const site = siteOf(world);
    const cache = new Cache(`${world.root}/impact.db`);
    // Not through withCache, which would hide a fault by starting afresh.
    using _ = { [Symbol.dispose]: () => cache.close() };
    cache.open();
    for (const script of scripts) {
      const head = world.sh(`${script}; git rev-parse HEAD`);
      const checkout = async (cache) => (await mapOfCheckout(site, cache)).graph;
      const tree = (cache) => mapOfTree(site, cache, head);
      for (const map of script.includes("commit") ? [checkout, tree] : [checkout]) {
        assert.deepEqual(contentOf(await map(cache)), await fresh(map), script);
      }
    }
  });
}

Deno.test("over many longer sequences the map equals a fresh one", () => incrementalEqualsFresh(6, 40));

Deno.test("after any edits, renames and branch switches the map equals a fresh one", () =>
  incrementalEqualsFresh(1, 25));
