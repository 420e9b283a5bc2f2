// The one way in which a worktree of oah's goes.
import { folderFor, putAside } from "../platform/aside.ts";
import { listFolder, lstat, remove } from "../platform/files.ts";
import { splitNul } from "../platform/git.ts";
import type { Task } from "../task/task.ts";
import { handiworkAmong, unseenHandiwork } from "./handiwork.ts";
import { removeWorktree } from "./records.ts";
import { asideFolder, setAside } from "./set_aside.ts";
import { keepFromNest } from "./surroundings.ts";

const WHY = "In a worktree that was removed";

/**
 * Removes the worktree, after setting aside what somebody left there out of git's sight, and `also`. The caller has seen
 * that the rest is committed. A worktree that cannot be removed gets those files back.
 */
export async function discardWorktree(task: Task, also: string[] = []): Promise<void> {
  const { worktree } = task.state;
  const paths = lstat(`${worktree}/.git`) ? await unseenHandiwork(task, also) : [];
  await keepFromNest(task);
  const folder = folderFor(asideFolder(task), worktree, paths);
  setAside(task, paths, WHY);
  try {
    await removeWorktree(task.session, worktree);
  } catch (error) {
    if (paths.length > 0 && lstat(worktree)) putAside(worktree, folder, paths, "copy");
    throw error;
  }
}

/** The same care for a checkout of `commit` that was never finished, of which git may have no record to go by. */
export async function keepFromUnfinished(task: Task, commit: string): Promise<void> {
  const { session: { commonDir, stateDir }, state: { worktree } } = task;
  await keepFromNest(task);
  if (listFolder(worktree).length === 0) return;
  const index = `${stateDir}/index.oah-${crypto.randomUUID()}`;
  const env = { GIT_DIR: commonDir, GIT_WORK_TREE: worktree, GIT_INDEX_FILE: index };
  try {
    await task.git.run(["read-tree", "--no-sparse-checkout", commit], { env });
    const differing = splitNul(await task.git.run(["ls-files", "-z", "--others", "--modified"], { env }));
    // An empty one is what a checkout leaves when it is cut off.
    const filled = differing.filter((path) => lstat(`${worktree}/${path}`)?.size !== 0);
    setAside(task, await handiworkAmong(task, filled), WHY);
  } finally {
    remove(index);
  }
}
