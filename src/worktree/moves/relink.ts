// Joins a worktree and git's record of it again.
import { basename, relative } from "pathe";
import { exists, makeFolder, remove, scratchFolder, writeText } from "../../platform/files.ts";
import type { Git } from "../../platform/git.ts";
import { realPath } from "../../platform/site.ts";
import { updateSubmodules } from "../../platform/submodules.ts";
import { link, recordOf } from "../../platform/worktree_links.ts";
import type { Task } from "../../task/task.ts";
import { setAside } from "../set_aside.ts";
import { bringScopeIn } from "../worktree.ts";

/** The submodules that are checked out below `folder`, at any depth. */
async function submodulesIn(git: Git, folder: string): Promise<string[]> {
  if (!exists(`${folder}/.gitmodules`)) return [];
  const declared = await git.config("\\.path$", `--file=${folder}/.gitmodules`);
  const filled = declared.map(([, path]) => realPath(`${folder}/${path}`))
    .filter((path) => path.startsWith(`${folder}/`) && recordOf(path));
  return [...filled, ...(await Promise.all(filled.map((path) => submodulesIn(git, path)))).flat()];
}

/** A worktree's submodules have their git folders inside its record, and each end names the other. */
export async function relink(git: Git, record: string, folder: string): Promise<void> {
  const inside = `/worktrees/${basename(record)}/modules/`;
  for (const submodule of await submodulesIn(git, realPath(folder))) {
    const name = recordOf(submodule)!.split(inside)[1];
    const gitDir = `${record}/modules/${name}`;
    if (name === undefined || !exists(gitDir)) continue;
    await git.run(["config", `--file=${gitDir}/config`, "core.worktree", relative(gitDir, submodule)]);
    writeText(`${submodule}/.git`, `gitdir: ${relative(submodule, gitDir)}\n`);
  }
  link(record, folder);
}

/** After `git worktree prune` has dropped the record. The files stay as they are, and only what was staged is forgotten. */
export async function recordAnew(task: Task, commit: string): Promise<void> {
  const { session: { git, stateDir }, state: { worktree, branch, checkout } } = task;
  using scratch = scratchFolder(stateDir);
  // git makes a record only together with a folder, and names it after that.
  const empty = makeFolder(`${scratch.path}/${basename(worktree)}`);
  await git.run(["worktree", "add", "--quiet", "--no-checkout", "--detach", empty, commit]);
  const record = recordOf(empty)!;
  await git.at(empty).run(["reset", "--quiet"]);
  if (branch) await git.at(empty).run(["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
  const real = realPath(worktree);
  const submodules = (await submodulesIn(git, real)).map((path) => relative(real, path));
  setAside(task, submodules, "git has dropped the history of these submodules");
  for (const path of submodules) makeFolder(`${worktree}/${path}`);
  link(record, worktree);
  // Its age is what tells the task's record from a later one of the same name.
  Deno.utimeSync(`${record}/commondir`, new Date(), new Date(task.state.preparedAt - 1));
  remove(empty);
  await bringScopeIn(task);
  await updateSubmodules(task.git, checkout);
}
