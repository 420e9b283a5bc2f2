// The peers, toolchains and code bases that the impact map is measured against. They live in .cache/.
import { join } from "node:path";
import { folderOf, fromConda, once, run } from "../real/tools.ts";

async function provide(name, version, install) {
  await once(name, version, install);
  return folderOf(name, version);
}

export const conda = (name, version) => provide(name, version, fromConda(name, version));

/** The folder with the files of an npm package. */
export async function sources(name, version) {
  const folder = await provide(name.replace(/^@/, "").replace("/", "-"), version, async (folder) => {
    Deno.mkdirSync(folder);
    await run(folder, "npm", "pack", `${name}@${version}`);
    await run(folder, "sh", "-c", "tar -xzf *.tgz");
  });
  return join(folder, "package");
}

/** Command lines. dependency-cruiser needs Node 22, and both need TypeScript to read it. */
export async function peers() {
  const node = join(await conda("nodejs", "22.22.3"), "bin/node");
  const folder = await provide("madge-8.0.0-dependency-cruiser", "18.7.2", (folder) => {
    Deno.mkdirSync(folder);
    const packages = ["madge@8.0.0", "dependency-cruiser@18.7.2", "typescript@5.9.3"];
    return run(folder, "npm", "install", "--prefix", folder, "--no-audit", "--no-fund", ...packages);
  });
  const program = (name) => [node, join(folder, "node_modules/.bin", name)];
  return { madge: program("madge"), cruiser: program("depcruise") };
}
