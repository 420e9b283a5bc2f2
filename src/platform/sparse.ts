import { exists } from "./files.ts";
import type { Git } from "./git.ts";
import { gitFolder } from "./snapshot.ts";

const isOn = async (git: Git, key: string): Promise<boolean> =>
  await git.ask(["config", "--bool", key]) === "true";

/** The file that says which paths a sparse checkout has, or null for a whole one. */
export async function sparsePatternsOf(git: Git): Promise<string | null> {
  const file = `${gitFolder(git.cwd)}/info/sparse-checkout`;
  return exists(file) && await isOn(git, "core.sparseCheckout") ? file : null;
}

/** A new worktree is as sparse as the checkout that it was made from. This adds `paths` to what it has. */
export async function widenSparse(git: Git, paths: string[]): Promise<void> {
  if (!await sparsePatternsOf(git)) return;
  if (paths.includes(".")) return void await git.run(["sparse-checkout", "disable"]);
  // A cone takes quoted names; otherwise each line is a pattern.
  const lineFor = await isOn(git, "core.sparseCheckoutCone")
    ? JSON.stringify
    : (path: string) => `/${path.replace(/[[\]]/g, "\\$&")}`;
  await git.run(["sparse-checkout", "add", "--skip-checks", "--stdin"], {
    input: paths.map((path) => `${lineFor(path)}\n`).join(""),
  });
}
