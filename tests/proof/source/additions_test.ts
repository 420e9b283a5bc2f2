import assert from "node:assert/strict";
import { onlyAddsNames, stubIn } from "../../../src/proof/source/additions.ts";
import { onlyFollowRename } from "../../../src/proof/source/renames.ts";

const OLD = "import os\n\nclass A:\n    def f(self):\n        return 1\n";

Deno.test("new definitions are told from changes to old code", () => {
  const adds = (after, path = "a.py") => onlyAddsNames([{ path, before: OLD, after }]);
  assert.ok(adds(`${OLD}\ndef g():\n    return 2\n`));
  assert.ok(adds(`${OLD.replace("os", "os, re")}\n    def g(self):\n        return 2\n`));
  assert.ok(!adds(OLD.replace("return 1", "return 2")));
  assert.ok(!adds(OLD.replace("        return", "        self.n += 1\n        return")));
  assert.ok(!adds(`${OLD}def g\n`, "a.rb"));
  assert.ok(!adds(null));
});

Deno.test("a stub is found by its line", () => {
  const lineOf = (path, added) => stubIn({ path, before: "x = 1\n", after: `x = 1\n${added}\n` });
  assert.equal(lineOf("a.py", 'def g(x):\n    """Soon."""\n    pass'), 2);
  assert.equal(lineOf("a.go", "\nfunc Sort(xs []int) {\n}"), 3);
  assert.equal(lineOf("a.js", "const g = (x) => { return null; };"), 2);
  assert.equal(lineOf("a.go", "func (x X) Get() Y {\n\treturn x.y\n}"), null);
  assert.equal(lineOf("a.py", "import math"), null);
  assert.equal(stubIn({ path: "a.js", before: null, after: "\n" }), 1);
  assert.equal(stubIn({ path: "p/__init__.py", before: null, after: "" }), null);
});

Deno.test("tests follow a rename only if they expect the same", () => {
  const before = "from tax import vat\n\ndef test_it():\n    assert vat(100) == 20\n";
  const follows = (after) =>
    onlyFollowRename(
      [{ before, after, isNew: false }],
      "E   ImportError: cannot import name 'vat' from 'tax'",
    );
  const renamed = before.replaceAll("vat", "levy");
  assert.ok(follows(renamed));
  assert.ok(!follows(renamed.replace("20", "21")));
  assert.ok(!follows(renamed.replace("assert", "print")));
  assert.ok(!follows(renamed.replace("def", "@skip\ndef")));
  assert.ok(!follows(null));
});
