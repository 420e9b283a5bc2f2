import { join } from "node:path";
import { put } from "./world.ts";

export const skillText = (description, head = "") =>
  `---\ndescription: ${description}\n${head}---\n\n${description}\n`;

/** Commits to a repository that stands for a third party's, after running `script` there. Returns the commit. */
export function commitTo(world, folder, files, script = ":") {
  for (const [path, text] of Object.entries(files)) put(join(folder, path), text);
  return world.sh(
    `git init -q --template= && (${script}) && git add -A && git commit -qm Skills && git rev-parse HEAD`,
    folder,
  );
}
