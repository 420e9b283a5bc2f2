// Finds a task's worktrees and its checkout again.
import { basename, dirname, relative } from "pathe";
import { exists, listFolder, lstat, stat } from "../../platform/files.ts";
import { cornerAround, nestOf } from "../../platform/layout.ts";
import type { Session } from "../../platform/repository.ts";
import { realPath } from "../../platform/site.ts";
import { unique } from "../../platform/text.ts";
import {
  folderOf,
  isCheckoutOf,
  isInUse,
  ownerOf,
  recordOf,
  recordsIn,
} from "../../platform/worktree_links.ts";
import { Lane } from "../../task/lane.ts";
import type { TaskState } from "../../task/state.ts";
import type { Task } from "../../task/task.ts";
import { followBranch, lostTip } from "../branch.ts";
import { placesOf, recordMove } from "../places.ts";
import { installAgain, relink } from "../relink.ts";
import { followTargetOffline } from "../target.ts";
import { recordAnew } from "./pruned.ts";
import { carriedAlong, inOwnFolders, type Move } from "./whereabouts.ts";

type Sought = Pick<TaskState, "worktree" | "preparedAt">;

/** git names a record after the folder, with a number if that name is taken. */
function isNamedAfter(record: string, folder: string): boolean {
  const [name, stem] = [basename(record), basename(nestOf(folder)).replace(/\s/g, "-").replace(/\+$/, "")];
  return name.startsWith(stem) && /^\d*$/.test(name.slice(stem.length));
}

/** `git worktree move` keeps the record. Its age tells it from one that the user made under the same name since. */
function recordFor({ commonDir }: Session, { worktree, preparedAt }: Sought): string | undefined {
  const records = recordsIn(commonDir);
  const madeAt = (record: string) => stat(`${record}/commondir`)?.mtime?.getTime() ?? Infinity;
  return records.find((record) => folderOf(record) === realPath(worktree)) ??
    records.filter((record) => isNamedAfter(record, worktree) && madeAt(record) <= preparedAt)
      .sort((a, b) => madeAt(b) - madeAt(a))[0];
}

function foldersIn(parent: string): string[] {
  try {
    return listFolder(parent).map(({ name }) => `${parent}/${name}`).filter((folder) => recordOf(folder));
  } catch {
    // One of the user's folders that cannot be read.
    return [];
  }
}

/** The worktree's folder, which git may no longer know. Nothing is written. */
function search(session: Session, sought: Sought, move: Move | null): string | null {
  const { commonDir, root } = session;
  const { worktree } = sought;
  const isOurs = (folder: string) => isCheckoutOf(commonDir, folder);
  // In a copy, a worktree that belongs to nobody may be that of an original which was moved.
  const isFree = (folder: string) => !move?.isCopy && recordOf(folder) !== null && ownerOf(folder) === null;
  const likely = [
    worktree,
    move ? carriedAlong(worktree, move) : worktree,
    ...inOwnFolders(worktree, session),
  ];
  const found = likely.find(isOurs) ?? likely.find(isFree);
  if (found) return found;
  const record = recordFor(session, sought);
  if (record && isInUse(record)) return folderOf(record);
  const parents = unique([
    dirname(worktree),
    dirname(nestOf(worktree)),
    cornerAround(worktree),
    dirname(root),
  ]);
  return [root, ...parents.flatMap(foldersIn)].filter(isFree).find((folder) => {
    const named = recordOf(folder)!;
    return record ? named === record : dirname(dirname(named)) === commonDir && !exists(named) &&
      isNamedAfter(named, worktree);
  }) ?? null;
}

/** The checkout that a task takes its settings and copies from. Where that is gone for good, the main one stands in. */
function checkoutFor(session: Session, state: TaskState, move: Move | null): string {
  const { commonDir, root } = session;
  const found = search(session, { worktree: state.checkout, preparedAt: state.preparedAt }, move);
  const usable = [found, dirname(commonDir)].find((folder) => folder && isCheckoutOf(commonDir, folder));
  return realPath(usable ?? root);
}

/** Makes git know the folder that the task now names as its worktree. */
async function rejoin(task: Task): Promise<void> {
  const { session: { commonDir, git }, state: { worktree, branch, own, lastHead } } = task;
  const record = `${commonDir}/worktrees/${basename(recordOf(worktree) ?? "")}`;
  if (folderOf(record) && !isInUse(record)) return await relink(git, record, worktree);
  // Which branch one of the user's own worktrees was on is for them to say.
  if (!own) return;
  const commit = branch ? await git.commitOf(`refs/heads/${branch}`) ?? await lostTip(task) : lastHead;
  if (!commit) return;
  await recordAnew(task, commit);
  task.notice("OAH_MOVE_FOLLOWED", `git had pruned its record of ${worktree}, so that was made again.`);
}

/** Where the worktree of a task or a step is. One that is another repository's is given up for `fresh`. */
function whereNow(session: Session, state: TaskState, move: Move | null, fresh: string) {
  const { own, prepared, worktree } = state;
  const found = prepared ? search(session, state, move) : null;
  if (found) return { worktree: own ? found : realPath(found), isFound: true, isTheirs: false };
  const isTheirs = move?.isCopy === true ||
    (ownerOf(worktree) !== null && !isCheckoutOf(session.commonDir, worktree));
  return { worktree: isTheirs ? fresh : worktree, isFound: false, isTheirs };
}

async function settleIn(task: Task, former: string): Promise<void> {
  if (!isCheckoutOf(task.session.commonDir, task.state.worktree)) await rejoin(task);
  if (task.state.worktree !== former && !task.state.ending) installAgain(task);
}

async function followLanes(task: Task, move: Move | null): Promise<void> {
  for (const [id, { own: state }] of task.state.lanes?.byId ?? []) {
    const former = state.worktree;
    if (former === task.state.worktree || isCheckoutOf(task.session.commonDir, former)) continue;
    const fresh = `${task.state.corner}/steps/${relative(dirname(nestOf(former)), former)}`;
    const { worktree, isFound } = whereNow(task.session, state, move, fresh);
    const lane = await Lane.open(task, id);
    if (worktree !== former) lane.record({ type: "moved", places: { ...placesOf(state), worktree } });
    if (isFound) await settleIn(lane, former);
  }
}

/**
 * Brings the task's record, and git's, up to where things are now. `usual` is the repository's corner of the work
 * folder, and `move` is set if the repository itself is elsewhere.
 */
export async function followTask(task: Task, usual: string, move: Move | null = null): Promise<void> {
  const { session, state } = task;
  const { own, prepared, ending, worktree: former } = state;
  const { worktree, isFound, isTheirs } = whereNow(session, state, move, `${usual}/worktrees/${task.name}`);
  const kept = [state.corner, move ? carriedAlong(state.corner, move) : state.corner].find(lstat);
  const isCopied = move?.isCopy || isTheirs;
  recordMove(task, {
    worktree,
    checkout: own ? checkoutFor(session, state, move) : worktree,
    corner: isCopied ? usual : kept ?? (isFound ? usual : state.corner),
  }, !isCopied ? undefined : isTheirs && prepared ? state.copiedFrom ?? former : worktree);
  if (isFound) await settleIn(task, former);
  await followLanes(task, move);
  if (ending) return;
  if (isFound && worktree !== former && !move) {
    task.notice("OAH_MOVE_FOLLOWED", `The worktree was moved to ${worktree}, and the task follows.`);
  }
  await followBranch(task);
  await followTargetOffline(task);
}
