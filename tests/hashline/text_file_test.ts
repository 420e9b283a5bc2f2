import * as fc from "fast-check";
import assert from "node:assert/strict";
import { TextFile } from "../../src/hashline/text/text_file.ts";
import { fingerprint, viewOf } from "../../src/hashline/text/xxhash32.ts";
import { encode } from "../../src/platform/text.ts";
import { fileOf } from "../support/hashline_trials.ts";
import { forAll, refuses } from "../support/unit.ts";

const parse = (text) => TextFile.parse(encode(text), "a.txt");
const xxHash32 = (text, seed) => fingerprint(viewOf(encode(text)), 0, encode(text).length, seed) >>> 0;
const tagOf = (hash) => [hash >> 4 & 15, hash & 15].map((nibble) => "ZPMQVRWSNKTXJBYH"[nibble]).join("");

Deno.test("a fingerprint's low 32 bits are the reference library's xxHash32", () => {
  const vectors = [
    ["", 0, 0x02cc5d05],
    ["", 7, 0xd7adaff8],
    ["abc", 0, 0x32d153ff],
    ["}", 12, 0x69977b3c],
    ["한글 text", 0, 0x8e043bf3],
    ["exactly 16 bytes", 0, 0xef560eee],
    ["Nobody inspects the spammish repetition", 0, 0xe2293b2f],
    ["Nobody inspects the spammish repetition", 99999, 0xd5a04497],
  ];
  for (const [text, seed, hash] of vectors) assert.equal(xxHash32(text, seed), hash, text);
});

Deno.test("only a line with no letter or digit of any script is seeded with its number", () => {
  const [worded, bare] = [["x", "  }; // 1", "한글", "٣", "é", "— ж"], ["", "}", "  );", "——", "😀", "_"]];
  const lines = [...worded, ...bare, ...worded, ...bare];
  const expected = lines.map((line, index) =>
    `${index + 1}#${tagOf(xxHash32(line, bare.includes(line) ? index + 1 : 0))}|${line}`
  );
  assert.deepEqual(fileOf(lines).tagged(0, lines.length).split("\n"), expected);
});

Deno.test("a line is shown with exactly its own text, whatever its length and characters", () => {
  const character = fc.constantFrom("a", "\t", "\x01", "\x7f", "é", "\uffff", "😀", "\u{10ffff}");
  return forAll(300, fc.array(fc.string({ unit: character, maxLength: 20 }), { minLength: 1 }), (lines) => {
    const shown = fileOf(lines).tagged(0, lines.length).split("\n");
    assert.deepEqual(shown.map((line) => line.replace(/^\d+#..\|/, "")), lines);
  });
});

Deno.test("line numbers are right across each power of ten", () => {
  const file = fileOf(Array.from({ length: 1001 }, (_, index) => String(index + 1)));
  for (const line of file.tagged(8, 1001).split("\n")) assert.match(line, /^(\d+)#[A-Z]{2}\|\1$/);
});

const text = fc.array(fc.constantFrom("a", "b", " ", "\t", "}", "é", "😀", "\u2028", "\rx", "\f"), {
  maxLength: 6,
})
  .map((parts) => parts.join(""));
const ending = fc.constantFrom("\n", "\r\n");
const bom = fc.constantFrom("", "\ufeff");

Deno.test("endings and a byte order mark change no tag", () =>
  forAll(100, fc.array(fc.tuple(text, ending)), bom, (lines, mark) => {
    const saved = parse(mark + lines.flat().join(""));
    assert.equal(saved.tagged(0, saved.count), fileOf(lines.map(([line]) => line)).tagged(0, lines.length));
  }));

Deno.test("a change keeps every byte outside its range", () =>
  forAll(
    400,
    ...[
      fc.array(fc.tuple(text, ending)),
      bom,
      fc.constantFrom("", "last"),
      fc.nat(),
      fc.nat(),
      fc.array(text),
    ],
    (old, mark, open, a, b, lines) => {
      const [from, to] = [a, b].map((n) => n % (old.length + 1)).sort((x, y) => x - y);
      const [head, tail] = [mark + old.slice(0, from).flat().join(""), old.slice(to).flat().join("") + open];
      const changed = parse(mark + old.flat().join("") + open).with([{ from, to, lines }]);
      const result = new TextDecoder("utf-8", { ignoreBOM: true }).decode(changed.content);
      assert.ok(result.startsWith(head) && result.endsWith(tail));
      assert.deepEqual(result.slice(head.length, result.length - tail.length).split(/\r?\n/), [...lines, ""]);
      assert.deepEqual(changed.prints, parse(result).prints);
    },
  ));

Deno.test("new lines end like their place, and the file's end stays open or closed", () => {
  const cases = [
    ["a\r\nb\nc\r\n", 1, 2, ["x", "y"], "a\r\nx\ny\nc\r\n"],
    ["a\r\nb\nc\r\n", 0, 3, ["x", "a", "b", "c"], "x\r\na\r\nb\nc\r\n"],
    ["a\r\nb", 2, 2, ["c"], "a\r\nb\r\nc"],
    ["a\nb", 1, 2, [], "a"],
    ["a\n", 1, 1, ["b"], "a\nb\n"],
    ["\ufeffa\r\n", 0, 0, ["x"], "\ufeffx\r\na\r\n"],
    ["\ufeffa\nb\n", 0, 1, [], "\ufeffb\n"],
    ["a\nb", 0, 2, [], ""],
    ["", 0, 0, ["a"], "a\n"],
  ];
  for (const [before, from, to, lines, after] of cases) {
    assert.deepEqual(
      parse(before).with([{ from, to, lines }]).content,
      encode(after),
      JSON.stringify(before),
    );
  }
});

Deno.test("binary and other encodings are refused with the file's name and line", async () => {
  const cases = [
    [[0x61, 0x0a, 0x63, 0xe9, 0x0a], /^a\.txt:2: this is not UTF-8/],
    [[0xff, 0xfe, 0x61, 0], /^a\.txt:1: a NUL byte/],
    [[...encode("plain text\nplain text"), 0, ...encode("plain text")], /^a\.txt:2: a NUL byte/],
    [[...encode("plain text "), 0xed, 0xa0, 0x80, ...encode("plain text")], /not UTF-8/],
  ];
  for (const [bytes, message] of cases) {
    await refuses(() => TextFile.parse(Uint8Array.from(bytes), "a.txt"), "OAH_FILE_NOT_TEXT", message);
  }
});
