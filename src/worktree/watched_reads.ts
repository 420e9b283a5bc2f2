// Which of a checkout's files a command reads. The file system notes that itself, in each file's time of last access.
import { basename } from "pathe";
import { listFolder, lstat } from "../platform/files.ts";
import { type Git, splitNul } from "../platform/git.ts";
import { foldersOf } from "../platform/strays.ts";

/** Most systems note a read only if the last one was long ago. */
const LONG_AGO = new Date("2001-01-01");

interface Reads {
  /** Files that were read, and folders that were listed. Links and empty files are among them, since they do not tell. */
  read: string[];
  /** A tracked file has other content now. */
  isChanged: boolean;
  /** The files that were not read, and have this name and size. */
  unreadLike(name: string, size: number): string[];
}

/** Call the result once the command has ended. Null where this file system does not note reads. */
export async function watchReads(git: Git): Promise<(() => Promise<Reads>) | null> {
  const at = (path: string) => `${git.cwd}/${path}`;
  const files = splitNul(await git.run(["ls-files", "-z"]));
  const paths = [...files, ...foldersOf(files)];
  const age = (path: string) => {
    const info = lstat(at(path));
    if (info && !info.isSymlink) Deno.utimeSync(at(path), LONG_AGO, info.mtime!);
  };
  const isUnread = (info: Deno.FileInfo | null) =>
    Number(info?.atime) === Number(LONG_AGO) && (info!.isDirectory || (info!.nlink ?? 1) === 1);

  const sample = files.find((path) => lstat(at(path))?.isFile && lstat(at(path))!.size > 0);
  if (!sample) return null;
  [sample, "."].forEach(age);
  Deno.readFileSync(at(sample));
  listFolder(git.cwd);
  if ([sample, "."].some((path) => isUnread(lstat(at(path))))) return null;

  paths.forEach(age);
  return async () => {
    const seen = paths.map((path) => ({ path, info: lstat(at(path)) }));
    const unread = seen.filter(({ info }) => info?.isFile && isUnread(info));
    const byLook = Map.groupBy(unread, ({ path, info }) => `${basename(path)}/${info!.size}`);
    return {
      read: seen.filter(({ info }) => !isUnread(info) || (info!.isFile && info!.size === 0)).map(({ path }) =>
        path
      ),
      // This also tells git that the files' new times mean nothing.
      isChanged: !(await git.attempt(["update-index", "--refresh"])).ok,
      unreadLike: (name, size) => byLook.get(`${name}/${size}`)?.map(({ path }) => path) ?? [],
    };
  };
}
