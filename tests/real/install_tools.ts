// The shells, terminal and linters that setting up is tried with, and what a build from source needs without a network.
import { join } from "node:path";
import { sha256 } from "../../src/platform/text.ts";
import { folderOf, fromConda, once, onPath, run } from "./tools.ts";

const ROOT = join(import.meta.dirname, "../..");
const TOOLS = {
  pwsh: ["powershell", "7.6.6"],
  shellcheck: ["shellcheck", "0.11.0"],
  actionlint: ["actionlint", "1.7.12"],
  zsh: ["zsh", "5.9"],
  fish: ["fish", "4.6.0"],
  tmux: ["tmux", "3.6a"],
};
const LOCK = (await sha256(Deno.readFileSync(join(ROOT, "deno.lock")))).slice(0, 12);

export const tool = (name) => onPath(name) ?? join(folderOf(...TOOLS[name]), "bin", name);

/** Deno files its packages under their registry's name, so the two go together. */
export function offlineBuildEnv() {
  const folder = folderOf("packages", LOCK);
  return { DENO_DIR: folder, NPM_CONFIG_REGISTRY: Deno.readTextFileSync(join(folder, "registry")).trim() };
}

export async function install() {
  for (const [name, found] of Object.entries(TOOLS)) {
    if (!onPath(name)) await once(...found, fromConda(...found));
  }
  await once("packages", LOCK, async (folder) => {
    Deno.mkdirSync(folder);
    const script = `export DENO_DIR="$1" NPM_CONFIG_REGISTRY="$(npm config get registry)"
echo "$NPM_CONFIG_REGISTRY" >"$1/registry" && "$2" install && "$2" bundle --output "$1/unused.js" src/platform/text.ts`;
    await run(ROOT, "sh", "-c", script, "sh", folder, Deno.execPath());
  });
}
