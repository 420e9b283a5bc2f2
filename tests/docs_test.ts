import assert from "node:assert/strict";
import { REFERENCE_PAGES } from "../scripts/reference.ts";
import { parseConfig } from "../src/platform/config.ts";

const read = (path) => Deno.readTextFileSync(new URL(`../${path}`, import.meta.url));

Deno.test("the command reference and the list of codes are what `deno task docs` writes", () => {
  for (const [path, text] of Object.entries(REFERENCE_PAGES)) assert.equal(read(path), text, path);
});

Deno.test("the configuration page names every key, and its examples parse", () => {
  const page = read("docs/configuration.md");
  for (const [, example] of page.matchAll(/```toml\n([^]*?)```/g)) parseConfig(example);
  const { engines, ...tables } = parseConfig("[engines.mine]");
  const keys = [...Object.values(tables), engines.mine].flatMap(Object.keys);
  assert.deepEqual(keys.filter((key) => !page.includes(`\`${key}\``)), []);
});
