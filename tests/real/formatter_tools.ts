import { join } from "node:path";
import { folderOf, fromNpm, once } from "./tools.ts";

const PACKAGES = {
  prettier: ["prettier", "3.10.3"],
  oldPrettier: ["prettier", "2.8.8"],
  biome: ["@biomejs/biome", "2.6.12"],
  dprint: ["dprint", "0.65.0"],
  json: ["@dprint/json", "0.26.0"],
  markdown: ["@dprint/markdown", "0.28.1"],
  toml: ["@dprint/toml", "0.8.0"],
  markdownlint: ["markdownlint-cli2", "0.22.1"],
};

const plain = (name) => name.replace("@", "").replace("/", "-");
const within = (key, path) => join(folderOf(plain(PACKAGES[key][0]), PACKAGES[key][1]), "node_modules", path);

export const FORMATTERS = {
  prettier: within("prettier", ".bin/prettier"),
  oldPrettier: within("oldPrettier", ".bin/prettier"),
  biome: within("biome", ".bin/biome"),
  dprint: within("dprint", ".bin/dprint"),
  markdownlint: within("markdownlint", ".bin/markdownlint-cli2"),
};
export const DPRINT_PLUGINS = ["json", "markdown", "toml"].map((key) =>
  within(key, `@dprint/${key}/plugin.wasm`)
);

export async function install() {
  for (const [name, version] of Object.values(PACKAGES)) {
    await once(plain(name), version, fromNpm(name, version));
  }
}
