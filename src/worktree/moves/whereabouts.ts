// Where a folder may be now.
import { basename, dirname, join, relative } from "pathe";
import type { Context } from "../../platform/context.ts";
import { aboveCorner, workFolder } from "../../platform/layout.ts";
import { dataFolder, isWithin } from "../../platform/paths.ts";

/** A repository whose git folder was somewhere else. */
export interface Move {
  from: string;
  to: string;
  isCopy: boolean;
}

/** Where `path` is if it went along with the repository, whichever folder above that was moved. */
export function carriedAlong(path: string, { from, to }: Pick<Move, "from" | "to">): string {
  while (basename(from) === basename(to) && dirname(from) !== from && dirname(to) !== to) {
    [from, to] = [dirname(from), dirname(to)];
  }
  const [before, after] = [from.replace(/\/$/, ""), to.replace(/\/$/, "")];
  return isWithin(before, path) ? after + path.slice(before.length) : path;
}

/** Where one of oah's own worktrees is if the work folder or the data folder was moved. */
export const inOwnFolders = (path: string, context: Pick<Context, "env" | "platform">): string[] =>
  [workFolder(context), dataFolder(context)].map((folder) => join(folder, relative(aboveCorner(path), path)));
