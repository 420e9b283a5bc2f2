// Puts the siblings beside a worktree: as links, or as copies where a link would lead back to the user's checkout.
import { basename, dirname, join, relative, resolve } from "pathe";
import { ifReadable, listFolder, lstat, makeFolder, makeLink, removeAnyway } from "../../platform/files.ts";
import { isWithin } from "../../platform/paths.ts";
import { realPath } from "../../platform/site.ts";
import { isMarkedOutput, patternFor, type Surroundings } from "./find.ts";
import { entriesIn, textAt } from "./reach.ts";

/** A copy is made for each use of the clean room. */
const MAX_COPIED_FILES = 20_000;
const MAX_COPIED_BYTES = 200 << 20;

/** Deno gives the time of a file's last change in whole seconds. */
const OLDER_BY_MS = 2000;

/** A copied file is given an older time. One that has been written since has lost that, and is not copied over. */
export const isWritten = ({ mtime, ctime }: Deno.FileInfo): boolean =>
  Number(mtime) >= Number(ctime ?? mtime);

/** What lies in `nest` beside the folders on the way to `worktree`. */
export function besideWorktree(nest: string, worktree: string): string[] {
  if (nest === worktree || !isWithin(nest, worktree)) return [];
  const parent = dirname(worktree);
  const others = listFolder(parent).map(({ name }) => `${parent}/${name}`).filter((path) =>
    path !== worktree
  );
  return [...others, ...besideWorktree(nest, parent)];
}

const isPackages = (folder: string): boolean => /\/node_modules(\/@[^/]+)?$/.test(folder);

/** What a copy of `path` has, each folder before its content. Installed packages are linked, and output is left out. */
function* partsOf(path: string, info = Deno.statSync(path)): Generator<[string, Deno.FileInfo | "link"]> {
  yield [path, info];
  for (const { name } of info.isDirectory ? entriesIn(path) : []) {
    const inner = `${path}/${name}`;
    const innerInfo = lstat(inner);
    if (!innerInfo || name === ".git") continue;
    if (innerInfo.isSymlink || (isPackages(path) && !isPackages(inner))) yield [inner, "link"];
    else if (innerInfo.isFile || (innerInfo.isDirectory && !isMarkedOutput(inner))) {
      yield* partsOf(inner, innerInfo);
    }
  }
}

function isSmall(path: string): boolean {
  let [files, bytes] = [0, 0];
  for (const [, info] of partsOf(path)) {
    bytes += info === "link" ? 0 : info.size;
    if (++files > MAX_COPIED_FILES || bytes > MAX_COPIED_BYTES) return false;
  }
  return true;
}

/**
 * Brings the siblings beside `worktree` up to date. Its path must end as `innerPath` says. Returns those that lead
 * back to the checkout and are too large to copy.
 */
export function placeSiblings({ checkout, siblings }: Surroundings, worktree: string): string[] {
  const twinOf = (path: string) => join(worktree, relative(checkout, path));
  const copied = siblings.filter(({ path, leadsBack }) => leadsBack && isSmall(path)).map(({ path }) => path);
  const full = patternFor(checkout);
  /** Where a link in a copy leads. An installed package stays where it is. */
  const targetFor = (path: string): string => {
    if (!lstat(path)?.isSymlink) return path;
    const real = ifReadable(() => realPath(path)) ?? resolve(dirname(path), Deno.readLinkSync(path));
    const holder = [checkout, ...copied].find((each) => isWithin(realPath(each), real));
    return holder ? twinOf(holder) + real.slice(realPath(holder).length) : real;
  };
  const copy = (path: string, info: Deno.FileInfo | "link") => {
    const to = twinOf(path);
    const there = lstat(to);
    if (info === "link") return void (there || makeLink(targetFor(path), to));
    if (info.isDirectory && there?.isDirectory) return;
    if (there?.isFile && (isWritten(there) || Number(there.mtime) === Number(info.mtime))) return;
    // Never through a link, which leads to the user's own.
    removeAnyway(to);
    if (info.isDirectory) return void makeFolder(to);
    const text = textAt(path);
    if (text.search(full) < 0) Deno.copyFileSync(path, to);
    else Deno.writeTextFileSync(to, text.replace(full, () => worktree), { mode: info.mode ?? undefined });
    const time = new Date(Math.min(Number(info.mtime), Date.now() - OLDER_BY_MS));
    Deno.utimeSync(to, time, time);
  };
  const tooLarge: string[] = [];
  for (const { path, leadsBack } of siblings) {
    const to = twinOf(path);
    if (copied.includes(path)) {
      for (const [part, info] of partsOf(path)) copy(part, info);
      continue;
    }
    if (leadsBack && lstat(to)?.isDirectory) continue;
    if (leadsBack) tooLarge.push(basename(path));
    // A check may be reading through it.
    if (lstat(to)?.isSymlink && realPath(to) === realPath(path)) continue;
    removeAnyway(to);
    makeLink(path, to);
  }
  return tooLarge;
}
