import { refuse } from "./errors.ts";
import { exists, listFolder, stat } from "./files.ts";
import { type Git, splitNul } from "./git.ts";
import { isWithin } from "./paths.ts";
import { realPath } from "./site.ts";
import { gitFolder } from "./snapshot.ts";
import { lastLines } from "./text.ts";

const hasSubmodules = (git: Git): boolean => exists(`${git.cwd}/.gitmodules`);
const isFilled = (folder: string): boolean => exists(`${folder}/.git`);
const isEmpty = (folder: string): boolean =>
  stat(folder)?.isDirectory === true && listFolder(folder).length === 0;

/** What `.gitmodules` lists. One with `update = none` is optional: git clones it only when told to. */
async function declaredIn(git: Git): Promise<{ path: string; isOptional: boolean }[]> {
  const listing = await git.ask(["config", "-z", "--file", ".gitmodules", "--list"]);
  const entries = splitNul(listing ?? "");
  return entries.flatMap((entry) => {
    const [, section, path] = /^(submodule\..+)\.path\n([^]+)$/.exec(entry) ?? [];
    return path ? { path, isOptional: entries.includes(`${section}.update\nnone`) } : [];
  });
}

/** Puts these submodules at their recorded commits. It counts them as initialised without writing that in the config. */
export async function checkOutSubmodules(git: Git, paths: string[], only: string[] = []): Promise<void> {
  const active = paths.flatMap((path) => ["-c", `submodule.active=:(literal)${path}`]);
  const named = only.map((path) => `:(literal)${path}`);
  const result = await git.attempt([
    ...active,
    "submodule",
    "--quiet",
    "update",
    "--checkout",
    "--",
    ...named,
  ]);
  if (result.ok) return;
  refuse("OAH_GIT_FAILED", `A submodule could not be checked out in ${git.cwd}.`, {
    details: lastLines(result.stderr, 8),
  });
}

/** In the user's own checkout: initialises the submodules that have come since the commit `start`. */
export async function initNewSubmodules(git: Git, start: string): Promise<void> {
  if (!hasSubmodules(git)) return;
  for (const { path, isOptional } of await declaredIn(git)) {
    if (isOptional || !isEmpty(`${git.cwd}/${path}`)) continue;
    const before = await git.run(["--literal-pathspecs", "ls-tree", start, "--", path]);
    if (!before.startsWith("160000")) {
      await git.attempt(["submodule", "--quiet", "init", "--", `:(literal)${path}`]);
    }
  }
}

/**
 * Checks out the recorded commit of each submodule, except those that are left empty in the checkout `model`. git does
 * not do so for a new worktree or in a rebase, and a submodule that lags behind would be committed as a step back.
 */
export async function updateSubmodules(git: Git, model: string): Promise<void> {
  if (!hasSubmodules(git)) return;
  const wanted = (await declaredIn(git)).filter(({ path, isOptional }) => {
    const [here, there] = [`${git.cwd}/${path}`, `${model}/${path}`];
    return isFilled(here) || (isEmpty(here) && (isFilled(there) || !(isOptional || isEmpty(there))));
  });
  await checkOutSubmodules(git, wanted.map(({ path }) => path));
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
