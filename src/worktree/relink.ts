// What a worktree needs once its folder is somewhere else.
import { basename, relative } from "pathe";
import { exists, writeText } from "../platform/files.ts";
import type { Git } from "../platform/git.ts";
import { realPath } from "../platform/site.ts";
import { link, recordOf } from "../platform/worktree_links.ts";
import type { Task } from "../task/task.ts";
import { setAside } from "./set_aside.ts";

/** The submodules that are checked out below `folder`, at any depth. */
export async function submodulesIn(git: Git, folder: string): Promise<string[]> {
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

/** Installed packages hold absolute paths, and a virtualenv would go on installing into its old place. */
export function installAgain(task: Task): void {
  const { own, worktree } = task.state;
  if (!own || task.settings.worktree.setup.length === 0) return;
  task.record({ type: "packages-changed" });
  const virtualenvs = [".venv", "venv"].filter((name) => exists(`${worktree}/${name}/pyvenv.cfg`));
  setAside(task, virtualenvs, "A virtualenv cannot be moved, so set-up makes it anew");
}
