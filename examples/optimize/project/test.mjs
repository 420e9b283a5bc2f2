import assert from "node:assert/strict";
import { topWords } from "./words.mjs";

assert.deepEqual(topWords("b a, B c a b", 2), [["b", 3], ["a", 2]]);
assert.deepEqual(topWords("", 2), []);
assert.deepEqual(topWords("a ".repeat(500), 1), [["a", 500]]);
console.log("The tests pass.");
