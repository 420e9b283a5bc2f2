import { topWords } from "./words.mjs";

const word = (n) => [...n.toString(10)].map((digit) => "abcdefghij"[digit]).join("");
const text = Array.from({ length: 8000 }, (_, n) => word(n * 7919 % 4001)).join(" ");
const start = performance.now();
topWords(text, 10);
console.log(`${(performance.now() - start).toFixed(2)} ms`);
