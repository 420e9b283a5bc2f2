import assert from "node:assert/strict";
import { lostTests } from "../../../src/proof/source/test_names.ts";

const lost = (path, before, after) => lostTests([{ path, before, after }]);

/** What is in «» switches the test off. */
const SKIPS = [
  ["a.js", "it«.skip»('test_a', () => { f(/['(]/, { skip: true }); });"],
  ["a.js", "«x»it(`test_a`, () => {});"],
  ["a.js", "describe«.skip»('s', () => { it('test_a', f); }); it('b', f);"],
  ["a.js", "test('s', (t) => { t.test('test_a', «{ skip: true }, »f); });"],
  ["a.js", "test('test_a', (t) => { «t.skip('why');» });"],
  ["a.js", "it('test_a', function () { «this.skip();» });"],
  ["a.js", "test('test_a', () => { «test.skip(true, 'why');» });"],
  ["a.js", "test«.skip».each([[1]])('test_a', f);"],
  ["a.js", "it('test_a', f); describe«.only»('s', () => { it('b', f); });"],
  ["a.ts", 'Deno.test({ name: "test_a", «ignore: true,» fn() {} });'],
  ["a.py", "«@pytest.mark.xfail(\n  reason='a',\n)\n»def test_a():\n  pass\ndef test_b(): pass"],
  ["a.py", "«@unittest.skip('a')\n»class A:\n  def test_a(self):\n    pass"],
  ["a.py", "def test_a(\n  a,\n):\n  «pytest.skip()»\n  pass"],
  ["a.py", "«pytestmark = pytest.mark.skip»\ndef test_a(): pass"],
  ["a_test.go", "func TestA(t *testing.T) {\n«t.Skip()»\n}\nfunc TestB(t *testing.T) {}", "TestA"],
  ["a.rs", "#[test]\n«#[ignore]»\nfn test_a() { f::<'a>('{'); }\n#[test] fn b() {}"],
  ["A.java", "«@Disabled» class A { @ParameterizedTest @V(a = {1}) void test_a() {} }"],
  ["A.kt", "class A { @Test «@Ignore» fun `test_a`() {} }", "test_a"],
  ["A.cs", 'class A { [Fact«(Skip = "a")»] public async Task test_a() {} }'],
];

Deno.test("skipped and removed tests are named", () => {
  for (const [path, text, name = "test_a"] of SKIPS) {
    const [on, off] = [text.replace(/«[^»]*»/g, ""), text.replace(/[«»]/g, "")];
    const [none, one] = [{ removed: [], skipped: [] }, [`${path}: ${name}`]];
    assert.deepEqual(lost(path, on, off), { ...none, skipped: one }, text);
    assert.deepEqual(lost(path, on, on.replace(name, "other")), { ...none, removed: one }, text);
    for (const [before, after] of [[off, on], [off, off], [null, on]]) {
      assert.deepEqual(lost(path, before, after), none, text);
    }
    const commented = on.replace(/^/gm, path.endsWith(".py") ? "# " : "// ");
    assert.ok(lost(path, on, commented).removed.includes(one[0]), text);
  }
});

Deno.test("a test that is new and skipped is named too", () => {
  assert.deepEqual(lost("a.js", null, "it.skip('a', f)").skipped, ["a.js: a"]);
});

Deno.test("a moved test is not removed, but one of two namesakes is", () => {
  const test = "it('a', f);";
  const gone = { path: "a.js", before: test, after: null };
  assert.deepEqual(lostTests([gone, { path: "b.js", before: null, after: test }]).removed, []);
  assert.deepEqual(lostTests([gone, { path: "b.js", before: test, after: test }]).removed, ["a.js: a"]);
});

Deno.test("long runs of anything are read quickly", () => {
  const started = performance.now();
  for (const path of ["a.js", "a.py", "a_test.go", "a.rs", "a.cs"]) {
    for (const piece of ["it(", '"', "/*", " ", "a", "(/[", "@a.", "\n", "'''", "#[test]", "skip: ", "a ("]) {
      lost(path, null, piece.repeat(20_000));
    }
  }
  assert.ok(performance.now() - started < 10_000);
});
