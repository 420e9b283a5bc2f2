// A task's new worktree gets a copy of the packages that the clean room has, which is much quicker than an install.
import { Buffer } from "node:buffer";
import { dirname, isAbsolute, join } from "pathe";
import { lstat, makeFolder, removeAnyway } from "../platform/files.ts";

const AT_ONCE = 16;

/**
 * Copies `paths`, each folder before what is in it. It gives up, and leaves nothing, at one that would lead back to
 * `from`: a file that holds `name`, which is part of that folder's path, or a link that leaves it.
 */
export async function copyPackages(
  { from, to, name }: { from: string; to: string; name: string },
  roots: string[],
  paths: string[],
  signal: AbortSignal,
): Promise<boolean> {
  const copy = async (path: string): Promise<boolean> => {
    const [source, target] = [`${from}/${path}`, `${to}/${path}`];
    const { isDirectory, isSymlink, mode } = Deno.lstatSync(source);
    if (isDirectory) return Boolean(makeFolder(target));
    if (isSymlink) {
      const leadsTo = Deno.readLinkSync(source);
      if (isAbsolute(leadsTo) || join(dirname(path), leadsTo).startsWith("..")) return false;
      Deno.symlinkSync(leadsTo, target);
      return true;
    }
    const bytes = await Deno.readFile(source);
    if (Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes(name)) return false;
    await Deno.writeFile(target, bytes, { mode: mode === null ? undefined : mode & 0o777 });
    return true;
  };
  if (roots.some((root) => lstat(`${to}/${root}`))) return false;
  let isWhole = true;
  for (let at = 0; isWhole && at < paths.length; at += AT_ONCE) {
    const ends = await Promise.allSettled(paths.slice(at, at + AT_ONCE).map(copy));
    isWhole = !signal.aborted && ends.every((end) => end.status === "fulfilled" && end.value);
  }
  if (!isWhole) { for (const root of roots) removeAnyway(`${to}/${root}`); }
  return isWhole;
}
