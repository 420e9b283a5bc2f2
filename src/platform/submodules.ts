import { exists } from "./files.ts";
import { type Git, splitNul } from "./git.ts";
import { isWithin } from "./paths.ts";
import { realPath } from "./site.ts";
import { gitFolder } from "./snapshot.ts";

const hasSubmodules = (git: Git): boolean => exists(`${git.cwd}/.gitmodules`);

/**
 * Checks out the recorded commit of each submodule that the user has initialised. git does not do so for a new
 * worktree or in a rebase, and a submodule that lags behind would be committed as a step back.
 */
export async function updateSubmodules(git: Git): Promise<void> {
  if (!hasSubmodules(git)) return;
  await git.run(["submodule", "--quiet", "update", "--checkout"]);
  await git.run([
    "submodule",
    "--quiet",
    "foreach",
    "git submodule --quiet update --checkout --init --recursive",
  ]);
}

/** Those of `repositories` that were submodules. git leaves one's files behind when a commit removes or moves it. */
export function formerSubmodules(root: string, repositories: string[]): string[] {
  return repositories.map((path) => path.slice(0, -1)).filter((path) =>
    isWithin(`${gitFolder(root)}/modules`, gitFolder(realPath(`${root}/${path}`)))
  );
}

/** The submodules that hold a commit which none of their remotes is known to have. */
export async function unpushedSubmodules(git: Git): Promise<string[]> {
  if (!hasSubmodules(git)) return [];
  const script = `test -z "$(git rev-list -1 --all --not --remotes --tags)" || printf '%s\\0' "$displaypath"`;
  return splitNul(await git.run(["submodule", "--quiet", "foreach", "--recursive", script]));
}
