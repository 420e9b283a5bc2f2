import assert from "node:assert/strict";
import { existsSync } from "node:fs";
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

Deno.test("every link in the manual leads to a page, and to a heading on it", () => {
  const root = new URL("../", import.meta.url);
  const inFolder = (folder) => [...Deno.readDirSync(new URL(folder, root))].map(({ name }) => folder + name);
  const pages = ["./", "docs/", "examples/hello-oah/"].flatMap(inFolder).filter((path) =>
    path.endsWith(".md")
  );
  const prose = (url) => Deno.readTextFileSync(url).replace(/^(`{3,})[^]*?^\1$/gm, "");
  const anchorsOf = (url) =>
    [...prose(url).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
      heading.toLowerCase().replace(/[^\p{L}\d _-]/gu, "").replaceAll(" ", "-")
    );
  const leadsNowhere = (url) =>
    !existsSync(url) || (url.hash && !anchorsOf(url).includes(decodeURIComponent(url.hash.slice(1))));
  const broken = pages.flatMap((page) => {
    const url = new URL(page, root);
    return [...prose(url).replace(/`[^`\n]*`/g, "").matchAll(/\]\((?!https?:)([^)\s]+)\)/g)]
      .filter(([, link]) => leadsNowhere(new URL(link, url))).map(([, link]) => `${page}: ${link}`);
  });
  assert.deepEqual(broken, []);
});
