// Whether things are where the store has them. Every command asks, so this starts no git and folds no task.
import { identityOf, readAddress } from "../platform/address.ts";
import { exists, stat } from "../platform/files.ts";
import { targetRef } from "../platform/remote.ts";
import type { Session } from "../platform/repository.ts";
import { isCheckoutOf } from "../platform/worktree_links.ts";
import type { Places, TaskEvent } from "../task/events.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";

type Repository = Pick<Session, "commonDir" | "stateDir" | "store">;
type Event<Type> = Extract<TaskEvent, { type: Type }>;

/** Past this, asking git is quicker than reading. */
const MAX_PACKED_BYTES = 1 << 20;

/** False also where only git can tell. */
export function surelyHasRef(commonDir: string, ref: string): boolean {
  if (stat(`${commonDir}/${ref}`)?.isFile) return true;
  const packed = `${commonDir}/packed-refs`;
  return (stat(packed)?.size ?? Infinity) < MAX_PACKED_BYTES &&
    Deno.readTextFileSync(packed).includes(` ${ref}\n`);
}

export function isInPlace(commonDir: string, places: Omit<Places, "corner">): boolean {
  const { checkout, worktree, branch, target } = places;
  return isCheckoutOf(commonDir, checkout) && isCheckoutOf(commonDir, worktree) &&
    (branch === null || surelyHasRef(commonDir, `refs/heads/${branch}`)) &&
    surelyHasRef(commonDir, targetRef(target));
}

export function isAtAddress({ commonDir, stateDir }: Omit<Repository, "store">): boolean {
  const address = readAddress(stateDir);
  return address?.commonDir === commonDir && address.inode === identityOf(commonDir).inode;
}

/** The open tasks for which something may have been moved, renamed or deleted. */
export function tasksAstray({ commonDir, store }: Repository): string[] {
  return store.openTasks().filter((name) => {
    const opened = store.latest<Event<"opened">>("opened", name);
    const moved = store.latest<Event<"moved">>("moved", name);
    return opened && !isInPlace(commonDir, moved && moved.id > opened.id ? moved.places : opened.origin);
  });
}

export const placesOf = ({ checkout, worktree, corner, branch, target }: TaskState): Places => ({
  checkout,
  worktree,
  corner,
  branch,
  target,
});

/** Records where a task now is. Hooks find a lease by its worktree, so that follows. */
export function recordMove(task: Task, changes: Partial<Places>, copiedFrom?: string): void {
  const { name, session: { store }, state } = task;
  const places = { ...placesOf(state), ...changes };
  if (copiedFrom === undefined && JSON.stringify(places) === JSON.stringify(placesOf(state))) return;
  const moved: TaskEvent = { type: "moved", places, copiedFrom };
  store.transact(() => {
    const { lease } = task.state;
    store.append(moved, { task: name, key: name });
    if (!lease || lease.worktree === places.worktree) return;
    task.record({ type: "lease", lease: { ...lease, worktree: places.worktree }, reason: "moved" });
  });
}

/** Why there is no worktree to look into. */
export function whyMissing({ own, prepared, worktree, copiedFrom }: TaskState): string {
  if (copiedFrom) return `This repository is a copy, and the worktree ${copiedFrom} is the original's.`;
  if (own && !prepared) return `${worktree} has not been made yet.`;
  return exists(worktree)
    ? `${worktree} is no longer a git worktree.`
    : `${worktree} was deleted or moved. If it was moved, run oah once in its new place.`;
}
