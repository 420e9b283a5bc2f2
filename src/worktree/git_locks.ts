import { exists, listFolder, lstat, remove } from "../platform/files.ts";
import { targetRef } from "../platform/remote.ts";
import { gitFolder } from "../platform/snapshot.ts";
import type { Task } from "../task/task.ts";

// A git that is killed leaves its lock files, and every later git refuses because of them.

/** As long as git itself waits for any of these. A git that is alive holds one for far less. */
const STALE_MS = 1000;

async function removeIfStale(path: string): Promise<void> {
  const writtenAt = () => lstat(path)?.mtime?.getTime();
  const first = writtenAt();
  if (first === undefined) return;
  const staleAt = Math.min(first, Date.now()) + STALE_MS;
  while (writtenAt() === first && Date.now() < staleAt) await new Promise((wake) => setTimeout(wake, 20));
  if (writtenAt() === first) remove(path);
}

/** Clears the locks on oah's own worktree and branch. Those of the user's checkout are never touched. */
export async function clearOwnLocks({ session, state: { own, worktree, branch } }: Task): Promise<void> {
  if (!own) return;
  const folder = exists(`${worktree}/.git`) ? gitFolder(worktree) : null;
  const inFolder = folder ? listFolder(folder).map(({ name }) => `${folder}/${name}`) : [];
  const locks = inFolder.filter((path) => path.endsWith(".lock"));
  await Promise.all([...locks, `${session.commonDir}/refs/heads/${branch}.lock`].map(removeIfStale));
}

const locksUnder = (folder: string): string[] =>
  listFolder(folder).flatMap(({ name, isDirectory }) =>
    isDirectory ? locksUnder(`${folder}/${name}`) : name.endsWith(".lock") ? `${folder}/${name}` : []
  );

/** Clears the locks that oah takes for an instant: on its own refs, and for a fetch, push, commit or rebase. */
export async function clearSharedLocks({ session, state }: Task): Promise<void> {
  const names = [targetRef(state.target), "packed-refs"];
  const locks = [
    ...names.map((name) => `${session.commonDir}/${name}.lock`),
    ...locksUnder(`${session.commonDir}/refs/oah`),
  ];
  await Promise.all(locks.map(removeIfStale));
}
