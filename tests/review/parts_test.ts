import assert from "node:assert/strict";
import * as fc from "fast-check";
import { encode } from "../../src/platform/text.ts";
import { splitDiff, unseenParts, withTokens } from "../../src/review/parts.ts";
import { forAll } from "../support/unit.ts";

const stretch = fc.tuple(
  fc.constantFrom("", "a", "한", "😀", "x = 1; "),
  fc.constantFrom(1, 30, 899, 900, 20_000),
  fc.constantFrom(1, 40, 4000),
).map(([text, length, lines]) => `+${text.repeat(length)}\n`.repeat(Math.min(lines, 60_000 / length)));

Deno.test("property: the parts hold the whole diff, and each is within every tool's limits", () =>
  forAll(40, fc.array(stretch, { minLength: 1, maxLength: 4 }), (stretches) => {
    const diff = stretches.join("");
    const parts = splitDiff(diff);
    assert.equal(`${parts.flat().join("\n")}\n`.replaceAll("\n\\+", ""), diff);
    for (const text of parts.map((lines) => withTokens(lines, ["a", "b"]))) {
      const lines = text.split("\n");
      assert.ok(encode(text).length < 28_000 && lines.length < 2000);
      assert.ok(lines.every((line) => line.length < 2000 && line.isWellFormed()));
    }
  }));

Deno.test("a part is seen whole, in stretches or with line numbers, and not by its tokens or its start", () => {
  const lines = Array.from({ length: 100 }, (_, n) => `+line ${n}`);
  const part = withTokens(lines, ["a", "b"]);
  const all = part.split("\n");
  const isSeen = (...outputs) => unseenParts([part], outputs.map((each) => each.join("\n"))).length === 0;
  assert.ok(isSeen(all) && isSeen(all.slice(0, 30), all.slice(30)));
  assert.ok(isSeen(all.map((line, n) => `   ${n + 1}\t${line}\r`)));
  assert.ok(!isSeen(all.filter((line) => line.includes("oah-token"))) && !isSeen(all.slice(0, 80)));
});
