// Makes git's record of a worktree again.
import { basename, relative } from "pathe";
import { makeFolder, remove, scratchFolder } from "../../platform/files.ts";
import { nestOf } from "../../platform/layout.ts";
import { realPath } from "../../platform/site.ts";
import { updateSubmodules } from "../../platform/submodules.ts";
import { link, recordOf } from "../../platform/worktree_links.ts";
import type { Task } from "../../task/task.ts";
import { filtersOf, lendKeys } from "../filters.ts";
import { submodulesIn } from "../relink.ts";
import { setAside } from "../set_aside.ts";
import { bringScopeIn } from "../worktree.ts";

/** After `git worktree prune` has dropped the record. The files stay as they are, and only what was staged is forgotten. */
export async function recordAnew(task: Task, commit: string): Promise<void> {
  const { session: { git, stateDir }, state: { worktree, branch, checkout } } = task;
  using scratch = scratchFolder(stateDir);
  // git makes a record only together with a folder, and names it after that.
  const empty = makeFolder(`${scratch.path}/${basename(nestOf(worktree))}`);
  await git.run(["worktree", "add", "--quiet", "--no-checkout", "--detach", empty, commit]);
  const record = recordOf(empty)!;
  if ((await filtersOf(git)).length > 0) lendKeys(checkout, empty);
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
