import { join } from "node:path";
import { folderOf, fromConda, once } from "./tools.ts";

const VERSIONS = { uv: "0.12.21", mise: "2026.4.3", direnv: "2.37.1" };

export const programOf = (name) => join(folderOf(name, VERSIONS[name]), "bin", name);

export async function install() {
  for (const [name, version] of Object.entries(VERSIONS)) await once(name, version, fromConda(name, version));
}
