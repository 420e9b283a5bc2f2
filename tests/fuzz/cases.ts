// Inputs made from a parser's samples. A sample is text, or a value that is read as JSON.
import * as fc from "fast-check";
import { damaged, textFrom } from "../support/unit.ts";

export const textOf = (sample) => typeof sample === "string" ? sample : JSON.stringify(sample);
const tokensOf = (text) => [...new Set(text.match(/[\p{L}\d_]+|[^]/gu))];
/** Names that every object has, which a table kept in a plain object mistakes for its own. */
const INHERITED = ["__proto__", "constructor", "toString"];

const pathsIn = (value) =>
  Object.entries(typeof value === "object" ? value ?? {} : {})
    .flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])]);

function replaced(value, [key, ...rest], other) {
  const copy = Array.isArray(value) ? [...value] : { ...value };
  copy[key] = rest.length > 0 ? replaced(value[key], rest, other) : other;
  return copy;
}

/** Still JSON, with one value of another type or with awkward text. */
function retyped(sample, words) {
  const odd = fc.constantFrom(
    undefined,
    null,
    true,
    -1,
    0.5,
    1e308,
    "",
    [],
    [null],
    {},
    { toString: 1 },
    ...INHERITED,
  );
  return fc.tuple(fc.constantFrom(...pathsIn(sample)), fc.oneof(odd, textFrom(words, 6)))
    .map(([path, other]) => JSON.stringify(replaced(sample, path, other)));
}

/** Short inputs: a sample with some damage, or its words in any order. */
export const brokenFrom = (samples) =>
  fc.oneof(...samples.flatMap((sample) => {
    const words = [...tokensOf(textOf(sample)), ...INHERITED];
    const asJson = typeof sample === "string" ? [] : [{ weight: 4, arbitrary: retyped(sample, words) }];
    return [{ weight: 3, arbitrary: damaged(textOf(sample), words) }, textFrom(words, 30), ...asJson];
  }));

/** A shape at about `size` characters: `unit` over and over, then as many `closer`s. In a unit, `§` counts up. */
export function grown({ before = "", unit, closer = "", after = "" }, size) {
  const room = (size - before.length - after.length) / (unit.replace("§", "123456") + closer).length;
  // Always even, so that a unit with a quotation mark means the same at every size.
  const times = 2 * Math.floor(room / 2);
  const run = unit.includes("§")
    ? Array.from({ length: times }, (_, index) => unit.replace("§", index + 10)).join("")
    : unit.repeat(times);
  return before + run + closer.repeat(times) + after;
}

const PAIRS = [["[", "]"], ["{", "}"], ["(", ")"], ['{"a":', "}"], ["$(", ")"], ["${", "}"], ["{a=", "}"]];

/** Each item of each list in a JSON sample, repeated as it is, or with one of its texts or numbers counting up. */
function longerLists(sample) {
  const at = (path) => path.reduce((value, key) => value[key], sample);
  return pathsIn(sample).filter((path) => Array.isArray(at(path.slice(0, -1)))).flatMap((path) => {
    const item = JSON.stringify(at(path));
    const [before, after] = JSON.stringify(replaced(sample, path, "§")).split('"§"');
    const counting = [...item.matchAll(/(?<=\w)(?="(?:[,}\]]|$))|(?<=\d)(?=[,}\]]|$)/g)]
      .map(({ index }) => `${item.slice(0, index)}§${item.slice(index)}`);
    return [item, ...counting].map((unit) => ({ before, unit: `${unit},`, after: item + after }));
  });
}

/** Shapes of long inputs: somewhere in a sample, a character, a stretch, a line or an item is repeated, or brackets nest. */
export const shapesFrom = (samples) =>
  fc.oneof(
    ...samples.map(longerLists).filter((shapes) => shapes.length > 0).map((shapes) =>
      fc.noBias(fc.constantFrom(...shapes))
    ),
    ...samples.map(textOf).map((text) => {
      const place = fc.noBias(fc.nat(text.length));
      const at = (index, unit, closer = "") => ({
        before: text.slice(0, index),
        unit,
        closer,
        after: text.slice(index),
      });
      const word = fc.oneof(fc.constantFrom(...tokensOf(text)), fc.constantFrom(..." \n\r\ta1/.\\`*-"));
      const lines = [...text.matchAll(/.*\n|\{[^{}]*\},|"[^"]*",|.+/g)];
      const shape = fc.oneof(
        fc.tuple(place, word).map(([index, unit]) => at(index, unit)),
        fc.tuple(place, word, word).map(([index, a, b]) => at(index, a + b)),
        fc.tuple(place, fc.nat(30)).map(([index, more]) =>
          at(index, text.slice(index, index + more + 1) || " ")
        ),
        fc.constantFrom(...lines).map(({ 0: line, index }) =>
          at(index, line.replace(/\d+|(?<=[a-z])\b/i, "§"))
        ),
        fc.tuple(place, fc.constantFrom(...PAIRS)).map(([index, pair]) => at(index, ...pair)),
      );
      // A pattern backtracks most where what it waits for never comes.
      return fc.tuple(shape, fc.nat(3)).map(([each, end]) => end === 0 ? { ...each, after: "!" } : each);
    }),
  );
