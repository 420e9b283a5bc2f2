// A folder that is to go first gets a name which says so. From then on it is nobody's, and any process may delete it.
import { dirname } from "pathe";
import { startDetached } from "../platform/detached.ts";
import { checked } from "../platform/errors.ts";
import { ifReadable, listFolder, lstat, removeCheckout } from "../platform/files.ts";
import { KINDS } from "../platform/layout.ts";
import { lockBlocking } from "../platform/locks.ts";
import { CHECKOUTS_FOLDER } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";

const REMAINS = ".oah-removed";
/** Deleting more takes longer than starting a process for it. */
const MAX_WAITED_FOR = 1000;

export const remainsBeside = (path: string): string =>
  `${dirname(path)}/${crypto.randomUUID().slice(0, 8)}${REMAINS}`;

export const isRemains = (path: string): boolean => path.endsWith(REMAINS);

export const remainsIn = (folder: string): string[] =>
  listFolder(folder).map(({ name }) => `${folder}/${name}`).filter(isRemains);

export const foldersWithRemains = (corner: string): string[] =>
  [...KINDS, CHECKOUTS_FOLDER].map((kind) => `${corner}/${kind}`);

/** oah makes no link there, and follows none. */
const allIn = (folders: string[]): string[] =>
  folders.filter((folder) => lstat(folder)?.isDirectory && lstat(dirname(folder))?.isDirectory)
    .flatMap(remainsIn).filter((path) => lstat(path)?.isDirectory);

function areFew(folders: string[]): boolean {
  let seen = 0;
  const within = (folder: string): boolean =>
    (ifReadable(() => listFolder(folder)) ?? []).every(({ name, isDirectory }) =>
      ++seen <= MAX_WAITED_FOR && (!isDirectory || within(`${folder}/${name}`))
    );
  return folders.every(within);
}

/** What will not go is left to `oah clean`, which says why. */
async function deleteAll(folders: string[]): Promise<void> {
  for (const path of allIn(folders)) await removeCheckout(path).catch(() => {});
}

/** Deletes the remains in these folders. If that would take long, a process of its own does it. */
export async function deleteRemains(session: Session, folders: string[]): Promise<void> {
  const place = { ...session, cwd: session.root };
  const inBackground = () => checked(() => startDetached(place, ["clean", "--remains"]));
  if (areFew(allIn(folders)) || (await inBackground()).problem) await deleteAll(folders);
}

/** The work of that process. Several of them take turns, since the disk is no faster for two. */
export async function deleteRemainsInTurn({ stateDir }: Session, corners: string[]): Promise<void> {
  using _turn = lockBlocking(`${stateDir}/locks/remains.lock`);
  await deleteAll(corners.flatMap(foldersWithRemains));
}
