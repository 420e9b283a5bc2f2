// Adds a worktree to git's records, and removes one with its record.
import { dirname } from "pathe";
import { lstat, makeFolder, remove, removeCheckout, rename } from "../platform/files.ts";
import { type Git, NO_HOOKS } from "../platform/git.ts";
import { nestOf } from "../platform/layout.ts";
import { lockAny } from "../platform/locks.ts";
import { oneAtATime } from "../platform/one_at_a_time.ts";
import { isWithin } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { realPath } from "../platform/site.ts";
import { folderOf, link, recordOf, recordsIn } from "../platform/worktree_links.ts";
import { remainsBeside } from "./remains.ts";

const registering = oneAtATime();

/** git reads the record of every worktree when it adds one, and fails on one that is half written. */
function withRecords<T>(session: Session, change: () => T | Promise<T>): Promise<T> {
  return registering(async () => {
    using _lock = await lockAny([`${session.stateDir}/locks/worktrees.lock`], session.signal);
    return await change();
  });
}

/** Makes a worktree that has no files yet. It is as sparse as `model`. `how` says its branch, or `--detach`. */
export function addWorktree(session: Session, model: Git, folder: string, how: string[]): Promise<void> {
  // git names the record after the folder, and a task's is found by the task's name.
  const nest = nestOf(folder);
  return withRecords(session, async () => {
    makeFolder(dirname(nest));
    const add = ["worktree", "add", "--quiet", "--force", "--force", "--no-checkout"];
    await model.run([...NO_HOOKS, ...add, nest, ...how]);
    if (nest === folder) return;
    link(recordOf(nest)!, makeFolder(folder));
    remove(`${nest}/.git`);
  });
}

/**
 * Takes a worktree away with the links beside it, and removes git's record. The folder first gets another name, in one
 * step. If that fails, as on Windows while a file is open, all is as it was. After it, no half of a worktree can be
 * left: only remains, whose path is returned. With `to`, the worktree itself goes there.
 */
export async function withdrawWorktree(session: Session, worktree: string, to?: string): Promise<string> {
  const nest = nestOf(worktree);
  const [realNest, real] = [realPath(nest), realPath(worktree)];
  // A worktree that somebody made inside this one has been set aside, and still needs its record.
  const isInner = (folder: string) => folder !== real && isWithin(real, folder) && lstat(`${real}/.git`);
  const records = recordsIn(session.commonDir).filter((record) => {
    const folder = folderOf(record);
    return folder && isWithin(realNest, folder) && !isInner(folder);
  });
  const remains = remainsBeside(nest);
  if (to) rename(worktree, to);
  if (lstat(nest)) rename(nest, remains);
  if (records.length > 0) await withRecords(session, () => records.forEach(remove));
  return remains;
}

/** git itself would not do: on Windows it has followed junctions. What cannot be deleted is left to `oah clean`. */
export async function removeWorktree(session: Session, worktree: string): Promise<void> {
  await removeCheckout(await withdrawWorktree(session, worktree)).catch(() => {});
}
