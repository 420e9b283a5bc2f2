import { dirname, resolve } from "pathe";
import { listFolder } from "./files.ts";

/** The repository's checkouts, read from git's own records so that no process is started. */
export function checkoutsOf(commonDir: string): string[] {
  const linked = listFolder(`${commonDir}/worktrees`).flatMap(({ name }) => {
    const folder = `${commonDir}/worktrees/${name}`;
    try {
      return resolve(folder, Deno.readTextFileSync(`${folder}/gitdir`).trim());
    } catch {
      // git is just making or removing it.
      return [];
    }
  });
  return [commonDir, ...linked].filter((path) => path.endsWith("/.git")).map((path) => dirname(path));
}
