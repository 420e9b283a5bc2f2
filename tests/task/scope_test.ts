import * as fc from "fast-check";
import assert from "node:assert/strict";
import {
  covers,
  findOutOfScope,
  isProtected,
  overlap,
  parseScope,
  showPath,
  widen,
} from "../../src/task/scope.ts";
import { forAll, refusalOf, refuses, textFrom } from "../support/unit.ts";

const segments = fc.array(fc.constantFrom("a", "ab", "a.b", "café", "한글", "my dir"), {
  minLength: 1,
  maxLength: 3,
});
const path = segments.map((parts) => parts.join("/"));
const paths = fc.array(path, { maxLength: 5 });
const RESPELLINGS = [
  (text) => text.toUpperCase(),
  (text) => text.normalize("NFD"),
  (text) => `./${text}`,
  (text) => `${text}/`,
  (text) => `x/../${text}`,
  (text) => text.replaceAll("/", "//"),
  (text) => text.replaceAll("/", "\\"),
  (text) => ` ${text} `,
];

Deno.test("every spelling of a path is that one path", async () => {
  await forAll(200, path, fc.subarray(RESPELLINGS), (plain, changes) => {
    const written = changes.reduce((text, change) => change(text), plain);
    assert.deepEqual(parseScope([plain, written]), [plain]);
    assert.deepEqual(overlap([plain], parseScope([written])), [plain]);
    assert.ok(covers(parseScope([written]), `${plain}/file`));
  });
});

Deno.test("two paths overlap, in both directions, exactly when one holds the other by whole segments", async () => {
  await forAll(300, segments, segments, (a, b) => {
    const expected = a.slice(0, b.length).every((part, index) => part === b[index]);
    assert.equal(overlap([a.join("/")], [b.join("/")]).length > 0, expected);
    assert.equal(overlap([b.join("/")], [a.join("/")]).length > 0, expected);
  });
  assert.deepEqual(overlap(["src/a", "docs", "lib"], ["src/ab", "docs/api", "lib"]), ["docs", "lib"]);
});

Deno.test("`repo` is everything, and `./repo` a folder of that name", () => {
  for (const written of ["repo", ".", "./", "**", "src/.."]) {
    const scope = parseScope(["docs", written]);
    assert.deepEqual(scope.map(showPath), ["repo"], written);
    assert.deepEqual([overlap(scope, ["x/y"]).length, overlap(["x/y"], scope).length], [1, 1]);
  }
  assert.deepEqual(["repo/a", "src"].map((each) => covers(parseScope(["./repo"]), each)), [true, false]);
  assert.deepEqual(parseScope(["src/**", "app/[id]", "app/(auth)"]), ["src", "app/[id]", "app/(auth)"]);
  assert.equal(covers([], "src"), false);
});

Deno.test("widening covers what both sides covered and no more, with no path inside another", async () => {
  await forAll(200, paths, paths, path, (a, b, probe) => {
    const wider = widen(parseScope(a), b);
    assert.equal(covers(wider, probe), [...a, ...b].some((each) => `${probe}/`.startsWith(`${each}/`)));
    wider.forEach((each, index) => assert.deepEqual(overlap([each], wider.toSpliced(index, 1)), []));
  });
});

Deno.test("a path that is empty, absolute, outside, a pattern or unportable is refused", async () => {
  const invalid = ["", " ", "/etc", "\\\\host\\share", "C:\\src", "~/src", "..", "a/../../b", "src/*.ts"];
  for (const written of [...invalid, "a?", "**/tests", "a:b", "src./a", "src /a", "a\nb", "a\0"]) {
    await refuses(() => parseScope([written], "here: "), "OAH_SCOPE_INVALID", /^here: "/, written);
  }
});

Deno.test("any text is refused, or gives a path inside the repository that reads back as itself", async () => {
  await forAll(400, textFrom(["/", "\\", "./", "..", "~", "repo", "**", ".", "b"], 5), async (written) => {
    if (await refusalOf(() => parseScope([written]))) return;
    const scope = parseScope([written]);
    assert.doesNotMatch(scope[0], /^\/|\\|(^|\/)\.\.(\/|$)/);
    assert.deepEqual(parseScope(scope.map(showPath)), scope);
  });
});

const strays = (scope, changed, { staged = [], kept = {} } = {}) =>
  findOutOfScope(
    { name: "t", scope: parseScope(scope), kept },
    changed.map((path) => ({ path, blob: "1" })),
    staged,
  );

Deno.test("changes outside the scope are strays, also those that are only staged", () => {
  assert.deepEqual(
    strays(["src"], ["src/a", "src2/a", "README.md", "constructor"], { staged: ["src2/a", "x"] }),
    [
      "src2/a",
      "README.md",
      "constructor",
      "x",
    ],
  );
});

Deno.test("a kept file is agreed only while it has the content that was kept", () => {
  const kept = { same: { blob: "1", tree: "t" }, edited: { blob: "2", tree: "t" } };
  assert.deepEqual(strays(["src"], ["same", "edited"], { kept }), ["edited"]);
});

Deno.test("no scope reaches oah's own files, other than the task's packet and ledger", () => {
  const guarded = [".oah/config.toml", ".OAH/policy.json", ".oah/GATES.md", ".oah/tasks/other/GATES.md"];
  const free = [".oah/tasks/t/PACKET.md", ".oah/tasks/t/GATES.md"];
  for (const scope of ["repo", ".oah", ".oah/config.toml"]) {
    assert.deepEqual(strays([scope], [...free, ...guarded]), guarded);
  }
  assert.deepEqual([".oahx/a", "src/.oah/a"].filter(isProtected), []);
});

Deno.test("a lock file is in scope with its own manifest, and with no other", () => {
  assert.deepEqual(strays(["package.json"], ["package-lock.json", "Cargo.lock", "web/yarn.lock"]), [
    "Cargo.lock",
    "web/yarn.lock",
  ]);
  assert.deepEqual(strays(["api/go.mod"], ["api/go.sum", "go.sum"]), ["go.sum"]);
});

Deno.test("a workspace's lock file follows a member's manifest only when that manifest changed in scope", () => {
  assert.deepEqual(strays(["pkg/a"], ["pkg/a/package.json", "pnpm-lock.yaml"]), []);
  assert.deepEqual(strays(["pkg/a"], ["pkg/a/index.js", "pnpm-lock.yaml"]), ["pnpm-lock.yaml"]);
  const elsewhere = ["pkg/b/package.json", "pnpm-lock.yaml"];
  assert.deepEqual(strays(["pkg/a"], elsewhere), elsewhere);
  assert.deepEqual(strays(["pkg/a"], ["pkg/a/package.json", "pkg/b/yarn.lock"]), ["pkg/b/yarn.lock"]);
});
