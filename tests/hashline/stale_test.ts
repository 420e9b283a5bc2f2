import assert from "node:assert/strict";
import { parseEdits } from "../../src/hashline/edits.ts";
import { verify } from "../../src/hashline/verify.ts";
import {
  allShown,
  anchorIn,
  editFor,
  fileOf,
  program,
  seeded,
  staleEdit,
} from "../support/hashline_trials.ts";

/** Where an edit of these lines of `read` goes in `now`, or null if it is refused. */
function placeOf(read, now, from, to = from + 1) {
  const shown = fileOf(read);
  const edits = parseEdits([editFor({ from, to, lines: ["edited"] }, anchorIn(shown))]);
  const [{ edit, fault }] = verify(edits, allShown(shown), fileOf(now));
  return fault ? null : edit.from;
}

Deno.test("no seeded stale edit is accepted wrongly, though tags alone would be fooled", () => {
  const pick = seeded(20_260_101);
  const trials = Array.from({ length: 3000 }, () => staleEdit(program(pick, 5), pick));
  const { wrong = [], accepted, refused } = Object.groupBy(trials, ({ outcome }) => outcome);
  assert.deepEqual(wrong.map(({ story }) => story), []);
  assert.ok(accepted.length > 1500 && refused.length > 300);
  assert.ok(trials.filter(({ foolsTags }) => foolsTags).length > 30);
});

Deno.test("any line follows an insertion above it, and stays for one below", () => {
  const pick = seeded(3);
  for (let trial = 0; trial < 300; trial++) {
    const read = program(pick, 4);
    const [at, line] = [pick(read.length + 1), pick(read.length)];
    assert.equal(placeOf(read, read.toSpliced(at, 0, "new", "lines"), line), line < at ? line : line + 2);
  }
});

// Each letter is a line, and a capital is that line after a change.
const CASES = [
  ["a change inside the range", "abcde", "abCde", 1, 4, null],
  ["a line added inside the range", "abcde", "abxcde", 1, 4, null],
  ["changes on both sides", "abcde", "xaBcDe", 2, 3, 3],
  ["a block that was moved", "abcdefghij", "aefghibcdj", 2, 3, 7],
  ["a brace among braces", "a}b}c}", "x}a}b}c}", 3, 4, 5],
  ["a brace whose block is gone", "a}b}c}", "a}c}", 3, 4, null],
  ["one more of a run of equal lines", "a}}b", "a}}}b", 1, 2, null],
  ["a line that was doubled", "abc", "abbc", 1, 2, null],
  ["a copy, where the original has changed", "abcdefgh", "aBcdefgbh", 1, 2, null],
  ["a copy with its neighbours, where theirs have changed", "abcdef", "aBcDebcdf", 2, 3, null],
  ["a copy that moved with its changed original", "abcdefghijk", "aefghijbcdCk", 2, 3, null],
  ["a copy beyond a line that stayed, where the originals have changed", "abcdefg", "aBCdbcefg", 1, 2, null],
  ["a brace whose landmark may be what moved", "ab}ic}def", "abc}idef", 5, 6, null],
];
for (const [name, read, now, from, to, place] of CASES) {
  Deno.test(`${name}: ${place === null ? "refused" : "relocated"}`, () =>
    assert.equal(placeOf([...read], [...now], from, to), place));
}

Deno.test("a changed line with the same tag is refused", () => {
  const variants = fileOf(Array.from({ length: 2000 }, (_, n) => `limit = ${n}`));
  const twin = variants.prints.findIndex((_, n) => n > 0 && variants.tag(n) === variants.tag(0));
  assert.ok(twin > 0);
  assert.equal(placeOf(["limit = 0"], [`limit = ${twin}`], 0), null);
});
