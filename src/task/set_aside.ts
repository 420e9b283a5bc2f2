import { dirname } from "pathe";
import { lstat, makeFolder, remove, removeAndPrune, rename } from "../platform/files.ts";
import { capped } from "../platform/text.ts";
import type { TaskState } from "./state.ts";
import type { Task } from "./task.ts";

/** Beside the worktree, so that moving there is a rename. */
export const asideFolder = ({ worktree, name }: Pick<TaskState, "worktree" | "name">): string =>
  `${dirname(dirname(worktree))}/set-aside/${name}`;

/**
 * Takes untracked files out of oah's own worktree. oah cannot be sure that none is somebody's work, so it moves
 * them and says where; a later file at the same path replaces an earlier one.
 */
export function setAside(task: Task, paths: string[], what: string): void {
  const { state } = task;
  const present = paths.filter((path) => lstat(`${state.worktree}/${path}`));
  if (present.length === 0) return;
  const folder = asideFolder(state);
  task.notice(
    "OAH_SET_ASIDE",
    `${what}: ${capped(present, 4).join(", ")}. Not committed, and moved to ${folder}`,
  );
  for (const path of present) {
    const place = `${folder}/${path}`;
    for (let above = dirname(place); above !== folder; above = dirname(above)) {
      if (lstat(above)?.isDirectory === false) remove(above);
    }
    remove(place);
    makeFolder(dirname(place));
    rename(`${state.worktree}/${path}`, place);
    removeAndPrune(state.worktree, path);
  }
}
