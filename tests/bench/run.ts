// Times the built oah against its targets, from each `*_bench.ts`. Arguments pick rows by a word of their name.
import { bare } from "./rows.ts";

await using _bare = bare;
const files = [...Deno.readDirSync(import.meta.dirname)].map(({ name }) => name).sort();
for (const file of files.filter((name) => name.endsWith("_bench.ts"))) {
  const { BENCHES } = await import(`./${file}`);
  for (const [words, bench] of Object.entries(BENCHES)) {
    if (Deno.args.length === 0 || Deno.args.some((word) => words.split(" ").includes(word))) await bench();
  }
}
