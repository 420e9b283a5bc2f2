import * as fc from "fast-check";
import assert from "node:assert/strict";
import { folderFor, isSameFile, putAside } from "../../src/platform/aside.ts";
import { isFromSpans, spansIn } from "../../src/worktree/handiwork.ts";
import { forAll, scratch } from "../support/unit.ts";
import { exists, put } from "../support/world.ts";

const PATHS = ["a", "a/b", "a/b/c", "d"];

Deno.test("whatever is set aside, in any order, stays as it was and where it was said to be", () =>
  forAll(
    60,
    fc.array(fc.tuple(fc.constantFrom(...PATHS), fc.constantFrom("x", "y"), fc.boolean())),
    (turns) => {
      using folder = scratch();
      const said = turns.map(([path, text, moves], index) => {
        const root = `${folder.path}/tree${index}`;
        put(`${root}/${path}`, text);
        const place = folderFor(`${folder.path}/shelf`, root, [path]);
        putAside(place, root, [path], moves ? "move" : "copy");
        assert.equal(exists(`${root}/${path}`), !moves);
        return [`${place}/${path}`, text];
      });
      for (const [file, text] of said) assert.equal(Deno.readTextFileSync(file), text);
    },
  ));

Deno.test("the same file is kept once, and nothing is written through a link that was kept", () => {
  using folder = scratch();
  const [root, shelf] = [`${folder.path}/tree`, `${folder.path}/shelf`];
  const keep = (path) => {
    const place = folderFor(shelf, root, [path]);
    putAside(place, root, [path], "move");
    return place.slice(shelf.length + 1);
  };
  const large = "x".repeat(200_000);
  assert.deepEqual([large, large, `${large.slice(1)}y`].map((text) => (put(`${root}/f`, text), keep("f"))), [
    "1",
    "1",
    "2",
  ]);
  assert.ok(!isSameFile(`${shelf}/1/f`, `${shelf}/2/f`));
  Deno.symlinkSync(folder.path, `${root}/link`);
  assert.equal(keep("link"), "2");
  put(`${root}/link/inner`, "mine");
  assert.equal(keep("link/inner"), "3");
  assert.ok(!exists(`${folder.path}/inner`));
});

Deno.test("a file is a tool's only if it came to be while that tool ran", () => {
  const command = (what, at) => ({ type: "command-started", command: { what }, at });
  const spans = spansIn([
    ...[command("setup", 10_300), { type: "set-up", at: 15_300 }],
    ...[{ type: "call-started", at: 20_000 }, { type: "call-finished", at: 25_000 }],
    ...[command("plan", 30_000), { type: "command-ended", at: 35_000 }],
    ...[command("check", 40_000), { type: "took-over", at: 90_000 }, { type: "check-ended", at: 90_100 }],
  ]);
  for (
    const [what, writtenAt, changedAt, anywhere, amongPackages, bornAt = null] of [
      ["written by set-up", 10_400, 10_000, true, true],
      ["written just before it", 10_100, 10_000, false, false],
      ["written just after it", 15_400, 15_000, false, false],
      ["unpacked by it", 0, 12_000, true, true],
      ["old, and moved in the second in which it ended", 0, 15_000, false, true],
      ["written by it, and renamed later", 10_400, 17_000, false, false],
      ["made and written by it", 12_000, 12_000, true, true, 10_400],
      ["made before it, and added to by it", 12_000, 12_000, false, false, 9000],
      ["written in a call", 21_000, 21_000, false, true],
      ["written while the planner read", 31_000, 31_000, false, false],
      ["written after a crash in a check", 60_000, 60_000, false, false],
    ]
  ) {
    const verdicts = [false, true].map((isTools) =>
      isFromSpans(spans, { bornAt, writtenAt, changedAt }, isTools)
    );
    assert.deepEqual(verdicts, [anywhere, amongPackages], what);
  }
});
