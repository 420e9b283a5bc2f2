// The part of `oah clean` that needs no asking: a landed task's worktree goes as soon as nothing would be lost with it.
import { isWorker } from "../../platform/context.ts";
import { messageOf } from "../../platform/errors.ts";
import { listFolder, lstat } from "../../platform/files.ts";
import { nestOf } from "../../platform/layout.ts";
import { tryLock } from "../../platform/locks.ts";
import { isWithin } from "../../platform/paths.ts";
import { currentFolders } from "../../platform/process_table.ts";
import type { Session } from "../../platform/repository.ts";
import { realPath } from "../../platform/site.ts";
import { unique } from "../../platform/text.ts";
import { openTaskNames, Task } from "../../task/task.ts";
import { cornersOf } from "../../worktree/corner.ts";
import { deleteRemains, foldersWithRemains, isRemains } from "../../worktree/remains.ts";
import { HELD } from "./sweep.ts";

/** It goes by the folders, so that its cost does not grow with the past tasks. */
function landedIn(session: Session, corners: string[]): Task[] {
  const open = new Set(openTaskNames(session));
  const names = corners.flatMap((corner) => listFolder(`${corner}/worktrees`)).map(({ name }) => name)
    .filter((name) => !isRemains(name)).map((name) => name.replace(/\+$/, ""));
  return unique(names).filter((name) => !open.has(name)).map((name) => new Task(session, name))
    .filter((task) => task.exists && task.state.own && task.state.ending?.how === "landed");
}

/** Returns why the worktree stays, or null. */
async function retire(task: Task): Promise<string | null> {
  const [{ whyWorktreeStays }, { retireWorktree }] = await Promise.all([
    import("./worktrees.ts"),
    import("../../worktree/remove_worktree.ts"),
  ]);
  using lock = tryLock(task.lockFile);
  const { ending, worktree } = task.state;
  if (ending?.how !== "landed" || !lstat(worktree)) return null;
  if (!lock) return HELD;
  const why = await whyWorktreeStays(task, ending.head);
  if (why) return why;
  // Nobody has asked for this, and a shell or a server would move on with the files into the next task's worktree.
  const nest = realPath(nestOf(worktree));
  if ((await currentFolders(task.session.platform)).some((folder) => isWithin(nest, folder))) {
    return "a shell or another program stands in it";
  }
  await retireWorktree(task);
  return null;
}

/** Returns why each worktree stays that does, by its task's name. The next landing or new task tries those again. */
export async function retireLanded(session: Session): Promise<Map<string, string>> {
  const staying = new Map<string, string>();
  if (isWorker(session.env)) return staying;
  const corners = await cornersOf(session);
  // A crash may have cut a deletion off.
  await deleteRemains(session, corners.flatMap(foldersWithRemains));
  for (const task of landedIn(session, corners)) {
    if (session.signal.aborted) break;
    const why = await retire(task).catch((error) => `it could not be removed: ${messageOf(error)}`);
    if (why) staying.set(task.name, why);
  }
  return staying;
}

/** For a command that may find, on taking the task, that its pull request was merged. */
export async function retiringAfter<T>(task: Task, command: Promise<T>): Promise<T> {
  try {
    return await command;
  } finally {
    if (task.state.ending?.how === "landed") await retireLanded(task.session);
  }
}
