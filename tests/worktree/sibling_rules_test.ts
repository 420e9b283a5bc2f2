import assert from "node:assert/strict";
import { relative } from "node:path";
import * as fc from "fast-check";
import { makeLink } from "../../src/platform/files.ts";
import { findSiblings, innerPath } from "../../src/worktree/siblings/find.ts";
import { mentionsIn } from "../../src/worktree/siblings/mentions.ts";
import { placeSiblings } from "../../src/worktree/siblings/place.ts";
import { Folder } from "../../src/worktree/siblings/reach.ts";
import { scratch } from "../support/unit.ts";
import { exists, put } from "../support/world.ts";

/** `project` has the files of `home/code/app`, and `around` those of `home`. */
function survey(folder, project, around) {
  const home = `${Deno.realPathSync(folder.path)}/home`;
  const checkout = `${home}/code/app`;
  for (const [path, text] of Object.entries(around)) put(`${home}/${path}`, text.replaceAll("APP", checkout));
  for (const [path, text] of Object.entries(project)) put(`${checkout}/${path}`, text);
  const named = Object.entries(project).flatMap(([file, text]) => new Folder(checkout).reachesOf(file, text));
  const found = findSiblings({ env: { HOME: home }, platform: "linux" }, checkout, named);
  const names = found.siblings.map(({ path, leadsBack }) => relative(home, path) + (leadsBack ? " <" : ""));
  return { found, home, checkout, names: names.sort(), inner: innerPath(found) };
}

const AROUND = { "code/shared/a": "", "code/my 공유/a": "", "code/other/a": "", "libs/deep/a": "" };

Deno.test("a sibling is found however a project names it", () => {
  for (
    const [file, text, name = "code/shared", inner = "/app"] of [
      ["package.json", '\ufeff{"dependencies": {"s": "file:../shared"}}\r\n'],
      ["package.json", '{"dependencies": {"s": "link:../my 공유"}}', "code/my 공유"],
      ["web/ui/package.json", '{"dependencies": {"s": "file:../../../shared"}}'],
      ["Cargo.toml", 'deep = { path = "../../libs/deep" }', "libs", "/code/app"],
      ["go.mod", "replace x.test/s => ../shared\r\n"],
      ["go.work", "use (\n\t.\n\t../shared\n)\n"],
      ["requirements.txt", "-e ../shared[dev] # ours\n"],
      ["tsconfig.json", '{"paths": {"@s/*": ["./../shared/src/*"]}}'],
      ["Makefile", "CFLAGS = -I../shared/include -O2\n"],
      ["Makefile", "all:\n\tcd web && npm i ../../shared\n"],
      ["scripts/test.sh", "cat ../shared/a\n"],
      ["src/A/A.csproj", '<ProjectReference Include="..\\..\\..\\shared\\S.csproj" />'],
      ["test/a.js", 'require(path.join(__dirname, "..", "..", "shared"))'],
      ["conftest.py", "ROOT / '..' / 'shared'"],
      ["Makefile", "X = ../../code/shared\n", "code/shared", "/code/app"],
    ]
  ) {
    using folder = scratch();
    const found = survey(folder, { [file]: text }, AROUND);
    assert.deepEqual([found.names, found.inner], [[name], inner], text);
  }
});

Deno.test("the project's own paths, build output, hidden folders and what is not there give no sibling", () => {
  using folder = scratch();
  const { names, inner } = survey(folder, {
    "src/shared.ts": "",
    "src/a/b.ts": 'import "../shared.js"; import "../shared";',
    "Makefile":
      "cmake -B ../build; cmake -B ../debug; cp x ../gone; cat ../../.ssh/id ../../../../../etc/passwd",
  }, { ...AROUND, "code/build/a": "", "code/debug/CMakeCache.txt": "", ".ssh/id": "" });
  assert.deepEqual([names, inner], [[], ""]);
});

Deno.test("what a sibling needs comes too, and each way back to the checkout is seen", () => {
  using folder = scratch();
  const { names } = survey(folder, { "Makefile": "../a ../c ../full ../common.mk" }, {
    "code/a/Cargo.toml": 'path = "../b"',
    "code/b/Cargo.toml": 'path = "../app"\npath = "../a"',
    "code/c/Cargo.toml": 'path = "../d"',
    "code/c/README.md": "See ../app",
    "code/d/x": "APP-2",
    "code/full/x": "APP/src",
    "code/common.mk": "include ./d/x",
  });
  assert.deepEqual(names, ["code/a <", "code/b <", "code/c", "code/common.mk", "code/d", "code/full <"]);
});

Deno.test("a go.work above the checkout counts only if the project is in it", () => {
  for (const [used, wanted] of [["app", ["code/go.work <", "code/shared"]], ["other", []]]) {
    using folder = scratch();
    const around = { ...AROUND, "code/go.work": `use (\n\t./${used}\n\t./shared\n)\n` };
    assert.deepEqual(survey(folder, { "go.mod": "" }, around).names, wanted);
  }
});

Deno.test("in the copy of a sibling, every way back leads to the worktree", () => {
  using folder = scratch();
  const around = {
    "code/s/full": "APP/src",
    "code/s/node_modules/@x/dep/a": "",
    "code/s/target/CACHEDIR.TAG": "",
  };
  const { found, home, checkout } = survey(folder, { "Makefile": "../s" }, around);
  Deno.symlinkSync(checkout, `${home}/code/s/node_modules/app`);
  const worktree = `${home}/nest/app`;
  put(`${worktree}/a`, "");
  for (let round = 0; round < 2; round++) assert.deepEqual(placeSiblings(found, worktree), []);
  assert.equal(Deno.readTextFileSync(`${home}/nest/s/full`), `${worktree}/src`);
  assert.equal(Deno.realPathSync(`${home}/nest/s/node_modules/app`), worktree);
  assert.equal(Deno.realPathSync(`${home}/nest/s/node_modules/@x/dep`), `${home}/code/s/node_modules/@x/dep`);
  assert.ok(!exists(`${home}/nest/s/target`));
  assert.equal(Deno.readTextFileSync(`${home}/code/s/full`), `${checkout}/src`);

  put(`${home}/code/s/full`, "newer");
  put(`${home}/code/s/two`, "theirs");
  put(`${home}/nest/s/two`, "built here");
  placeSiblings(found, worktree);
  assert.deepEqual(["full", "two"].map((name) => Deno.readTextFileSync(`${home}/nest/s/${name}`)), [
    "newer",
    "built here",
  ]);

  Deno.removeSync(`${home}/nest/s`, { recursive: true });
  Deno.truncateSync(put(`${home}/code/s/large`, ""), 300 << 20);
  assert.deepEqual(placeSiblings(found, worktree), ["s"], "one that is too large is named");
  assert.ok(Deno.lstatSync(`${home}/nest/s`).isSymlink);
});

Deno.test("a path is read between any delimiters", () => {
  const name = fc.stringMatching(/^[a-z가-힣][\w-]{0,8}$/);
  const edge = fc.constantFrom('"', "'", " ", "\t", "\r\n", "=", ",", ")", ":");
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 5 }), name, edge, edge, fc.constantFrom("/", "\\", "\\\\"), (
      up,
      down,
      before,
      after,
      slash,
    ) =>
      mentionsIn(`x${before}${`..${slash}`.repeat(up)}${down}${after}y`).some((each) =>
        each.up === up && each.down === down
      )),
    { seed: 1 },
  );
});

Deno.test("on Windows a folder gets a junction by its full path, and a file a hard link", () => {
  using folder = scratch();
  const file = put(`${folder.path}/a/file`, "");
  makeLink("a", `${folder.path}/b`, "windows");
  makeLink(file, `${folder.path}/c`, "windows");
  assert.equal(Deno.readLinkSync(`${folder.path}/b`), `${folder.path}/a`);
  assert.equal(Deno.lstatSync(`${folder.path}/c`).nlink, 2);
});
