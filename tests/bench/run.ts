// Times the built oah against its targets, from each `*_bench.ts`. Arguments pick rows by a word of their name.
import "../../src/modes/index.ts";
import { bare } from "./rows.ts";

await using _bare = bare;
const files = [...Deno.readDirSync(import.meta.dirname)].map(({ name }) => name).sort();
const known = new Set();
for (const file of files.filter((name) => name.endsWith("_bench.ts"))) {
  const { BENCHES } = await import(`./${file}`);
  for (const [words, bench] of Object.entries(BENCHES)) {
    for (const word of words.split(" ")) known.add(word);
    if (Deno.args.length === 0 || Deno.args.some((word) => words.split(" ").includes(word))) await bench();
  }
}
const unknown = Deno.args.filter((word) => !known.has(word));
if (unknown.length > 0) {
  console.error(`No row has ${unknown.join(" or ")}. The words are: ${[...known].join(" ")}`);
  Deno.exitCode = 2;
}
