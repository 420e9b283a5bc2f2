import { join } from "node:path";
import { folderOf, once, run } from "../real/tools.ts";

export const OMC = { name: "oh-my-claude-sisyphus", version: "5.5.0" };
export const OMX = { name: "oh-my-codex", version: "0.21.6" };

export async function peerCommand({ name, version, script }) {
  await once(`${name}-hook`, version, (folder) => {
    Deno.mkdirSync(folder);
    // Their install scripts would write to the user's own settings.
    return run(
      folder,
      "npm",
      "install",
      "--prefix",
      folder,
      "--ignore-scripts",
      "--no-audit",
      `${name}@${version}`,
    );
  });
  return ["node", join(folderOf(`${name}-hook`, version), "node_modules", name, script)];
}
