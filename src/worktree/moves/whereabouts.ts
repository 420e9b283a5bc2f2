// Where a folder may be now.
import { basename, dirname } from "pathe";
import type { Context } from "../../platform/context.ts";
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

/** Where one of oah's own worktrees is if the data folder was moved: the last three parts of its path are oah's. */
export const inDataFolder = (path: string, context: Pick<Context, "env" | "platform">): string =>
  [dataFolder(context), ...path.split("/").slice(-3)].join("/");
