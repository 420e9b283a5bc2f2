// The one way in which a worktree of oah's goes.
import { folderFor, putAside } from "../platform/aside.ts";
import { listFolder, lstat, remove } from "../platform/files.ts";
import { splitNul } from "../platform/git.ts";
import type { Task } from "../task/task.ts";
import { handiworkAmong, unseenHandiwork } from "./handiwork.ts";
import { removeWorktree } from "./records.ts";
import { deleteRemains, foldersWithRemains } from "./remains.ts";
import { asideFolder, setAside } from "./set_aside.ts";
import { shelveWorktree } from "./spares.ts";
import { keepFromNest } from "./surroundings.ts";

const WHY = "In a worktree that was removed";

/**
 * Sets aside what somebody left in the worktree out of git's sight, and `also`. The caller has seen that the rest is
 * committed. A worktree that cannot be taken away gets those files back.
 */
async function vacate(task: Task, also: string[], takeAway: () => Promise<void>): Promise<void> {
  const { worktree } = task.state;
  const paths = lstat(`${worktree}/.git`) ? await unseenHandiwork(task, also) : [];
  await keepFromNest(task);
  const folder = folderFor(asideFolder(task), worktree, paths);
  setAside(task, paths, WHY);
  try {
    await takeAway();
  } catch (error) {
    if (paths.length > 0 && lstat(worktree)) putAside(worktree, folder, paths, "copy");
    throw error;
  }
}

export const discardWorktree = (task: Task, also: string[] = []): Promise<void> =>
  vacate(task, also, () => removeWorktree(task.session, task.state.worktree));

/** For one whose work has gone in. Its files may serve the next worktree, and nobody waits for the rest to be deleted. */
export async function retireWorktree(task: Task): Promise<void> {
  await vacate(task, [], () => shelveWorktree(task));
  await deleteRemains(task.session, foldersWithRemains(task.state.corner));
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
