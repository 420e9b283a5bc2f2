import { join } from "node:path";
import { folderOf, once, run } from "./tools.ts";

const HOOK_MANAGERS = { lefthook: "2.3.3", husky: "9.1.7" };

/** A `node_modules` that holds just this package. */
export const packagesOf = (name) => join(folderOf(name, HOOK_MANAGERS[name]), "node_modules");

export async function install() {
  for (const [name, version] of Object.entries(HOOK_MANAGERS)) {
    await once(name, version, (folder) => {
      Deno.mkdirSync(folder);
      // lefthook's script would install hooks into this repository.
      const flags = ["--ignore-scripts", "--no-audit", "--no-fund"];
      return run(folder, "npm", "install", "--prefix", folder, ...flags, `${name}@${version}`);
    });
  }
}
