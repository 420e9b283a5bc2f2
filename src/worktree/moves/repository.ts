// A repository that is no longer where its store last saw it: it was moved, or it is a copy.
import { basename, dirname } from "pathe";
import { type Address, identityOf, newSecret, readAddress, writeAddress } from "../../platform/address.ts";
import { refuse } from "../../platform/errors.ts";
import { exists, makeFolder, rename, stat } from "../../platform/files.ts";
import { cornerNamed, cornersNamed } from "../../platform/layout.ts";
import { packetFile, stateFolder } from "../../platform/paths.ts";
import type { Session } from "../../platform/repository.ts";
import { hasStore } from "../../platform/store.ts";
import { storeFile } from "../../platform/store_file.ts";
import {
  folderOf,
  isCheckoutOf,
  isInUse,
  ownerOf,
  recordOf,
  recordsIn,
  samePlace,
} from "../../platform/worktree_links.ts";
import { Task } from "../../task/task.ts";
import { usualCorner } from "../corner.ts";
import { relink } from "../relink.ts";
import { followTask } from "./task.ts";
import { carriedAlong, inOwnFolders, type Move } from "./whereabouts.ts";

/** `OAH_STATE_DIR` may name a store that other repositories use too. */
export const isOfThisHistory = async ({ session, state }: Task): Promise<boolean> =>
  await session.git.commitOf(state.base) !== null;

const taskNames = ({ store }: Session): string[] => [...store.endedTasks(), ...store.openTasks()];

/** For a store without an address: where its newest task says that the git folder was. */
async function formerFolder(session: Session): Promise<string | null> {
  const name = taskNames(session).at(-1);
  if (name === undefined) return null;
  const task = new Task(session, name);
  const { own, checkout, worktree, accepted } = task.state;
  if (isCheckoutOf(session.commonDir, checkout) || !await isOfThisHistory(task)) return null;
  const record = recordOf(worktree);
  if (record) return dirname(dirname(record));
  // A task by hand may have been in a worktree that was merely deleted.
  if (!own && accepted && !exists(`${session.root}/${packetFile(name)}`)) return null;
  return `${checkout}/.git`;
}

function isSameFolder(address: Address | null, commonDir: string): boolean {
  return address?.inode === identityOf(commonDir).inode;
}

/** Where there is doubt it is a copy, since a copy takes nothing from anybody. */
function isCopy({ commonDir, env }: Session, from: string, address: Address | null): boolean {
  const owners = recordsIn(commonDir).flatMap((record) => ownerOf(folderOf(record) ?? record) ?? []);
  const isTwin = (other: string) => {
    const store = stateFolder(env, other);
    if (samePlace(other, commonDir) || !hasStore(store) || env.OAH_STATE_DIR) return false;
    return !address || readAddress(store)?.secret === address.secret;
  };
  // On one disk, `mv` would have kept the inode.
  const wasCopied = address?.device === identityOf(commonDir).device && !isSameFolder(address, commonDir);
  return wasCopied || [from, ...owners].some(isTwin);
}

/** Through `OAH_STATE_DIR`, a link or `cp -l`, the store may be the very file that the original uses. */
function sharesStore({ commonDir, stateDir, env }: Session, address: Address): boolean {
  const other = address.commonDir;
  if (samePlace(other, commonDir) || !exists(other) || !isSameFolder(address, other)) return false;
  const [ours, theirs] = [stateDir, stateFolder(env, other)].map((folder) => stat(storeFile(folder)));
  return ours?.dev === theirs?.dev && ours?.ino === theirs?.ino;
}

/** Joins git's records, those of the user's own worktrees too, with the folders that are this repository's. */
async function relinkAll(session: Session, move: Move): Promise<void> {
  for (const record of recordsIn(session.commonDir)) {
    const folder = folderOf(record);
    if (!folder || isInUse(record)) continue;
    const elsewhere = [carriedAlong(folder, move), ...inOwnFolders(folder, session)];
    const candidates = !move.isCopy
      ? [folder, ...elsewhere]
      : elsewhere.filter((each, index) => !samePlace(each, folder) && (index === 0 || exists(folder)));
    const found = candidates.find((each) =>
      basename(recordOf(each) ?? "") === basename(record) && ownerOf(each) === null
    );
    if (found) await relink(session.git, record, found);
    // With this record, git would let a command in the copy move or delete the original's worktree.
    else if (move.isCopy) {
      rename(
        record,
        `${makeFolder(`${session.stateDir}/original-worktrees/${Date.now()}`)}/${basename(record)}`,
      );
    }
  }
}

/** A repository that was at this path before may still have its worktrees under the usual name. */
async function cornerFor(session: Session, address: Address | null, move: Move | null): Promise<string> {
  const isTaken = (corner: string) => cornersNamed(session, corner).some(exists);
  if (address && (!move || (!move.isCopy && isTaken(address.corner)))) return address.corner;
  if (move && !move.isCopy && isTaken(await usualCorner(move.from))) return await usualCorner(move.from);
  const usual = await usualCorner(session.commonDir);
  const isOwn = !move && taskNames(session).length > 0;
  return isOwn || !isTaken(usual) ? usual : `${usual}-${newSecret().slice(0, 4)}`;
}

/** Shared leases are held under a name that belongs to the folder, so that a copy is another clone. */
function keepCloneName({ store }: Session, { from, to }: Move): void {
  const named = store.latest<{ type: "clone-named"; name: string }>("clone-named", from);
  const again = named && { type: named.type, name: named.name };
  if (again) store.append(again, { key: to });
}

/** The address is written last, so that whatever is cut off here is done again. */
export async function followRepository(session: Session): Promise<void> {
  const { commonDir, stateDir, store } = session;
  const address = readAddress(stateDir);
  const tasks = () => taskNames(session).map((name) => new Task(session, name));
  if (address && sharesStore(session, address)) {
    const newest = tasks().at(-1);
    if (!newest || !await isOfThisHistory(newest)) return;
    refuse(
      "OAH_REPOSITORY_COPIED",
      `This is a copy of the repository in ${address.commonDir}, and both use the store in ${stateDir}.`,
    );
  }
  const from = address?.commonDir ?? await formerFolder(session) ?? commonDir;
  const move = from === commonDir ? null : { from, to: commonDir, isCopy: isCopy(session, from, address) };
  const corner = await cornerFor(session, address, move);
  if (move) {
    await relinkAll(session, move);
    for (const task of tasks()) await followTask(task, cornerNamed(session, corner), move);
    if (!move.isCopy && isSameFolder(address, commonDir)) keepCloneName(session, move);
    else store.append({ type: "clone-named", name: newSecret().slice(0, 16) }, { key: commonDir });
  }
  try {
    writeAddress(stateDir, { ...identityOf(commonDir), corner, secret: address?.secret ?? newSecret() });
  } catch (error) {
    // A reader may have no right to write.
    if (move) throw error;
  }
  if (!move) return;
  const former = from.replace(/\/\.git$/, "");
  const text = move.isCopy
    ? `This repository is a copy of ${former}. Its tasks get worktrees of their own, and the original's are left alone.`
    : `This repository was moved from ${former}, and its tasks have followed.`;
  session.report({ kind: "notice", code: "OAH_MOVE_FOLLOWED", text });
}
