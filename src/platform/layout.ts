// Where the project's code runs: `WORK/CORNER/KIND/NAME`. A corner is one repository's part of the work folder.
import { dirname, join, normalize } from "pathe";
import type { Context } from "./context.ts";
import { dataFolder, homeFolder } from "./paths.ts";

type Machine = Pick<Context, "env" | "platform">;

/** Ends a corner's name, so that no folder of the user's own is taken for one. */
const DIGEST = "-[0-9a-f]{8}(?:-[0-9a-f]{4})?";

export const isCorner = (path: string): boolean => new RegExp(`${DIGEST}$`).test(path);

/** Many tools refuse a path with such a part, or skip all that is below it. */
const hasDotFolder = (path: string): boolean => /(^|\/)\.[^/]/.test(normalize(path));

/** Has the corners. No system clean-up empties it. */
export function workFolder(machine: Machine): string {
  const { env, platform } = machine;
  const isWindows = platform === "windows";
  if (env.OAH_DATA_DIR || (!isWindows && env.XDG_DATA_HOME && !hasDotFolder(env.XDG_DATA_HOME))) {
    return dataFolder(machine);
  }
  // Git Bash may set HOME to a network drive.
  return join((isWindows && env.USERPROFILE) || homeFolder(env), "oah-work");
}

/** The corner of that name, with no dot in front and only the start of a long project name. */
export const cornerNamed = (machine: Machine, name: string): string =>
  `${workFolder(machine)}/${name.replace(new RegExp(`^\\.*(.{0,12}).*?(${DIGEST})$`), "$1$2")}`;

/** That corner, and the one in the data folder where earlier versions worked. */
export const cornersNamed = (machine: Machine, name: string): string[] => [
  ...new Set([cornerNamed(machine, name), `${dataFolder(machine)}/${name}`]),
];

/** The folders of a corner that hold git worktrees. */
export const KINDS = ["worktrees", "steps", "clean-rooms"];
const NEST = new RegExp(`^.*${DIGEST}/(?:${KINDS.join("|")})/[^/]+`);

/** `CORNER/KIND/NAME`: the worktree itself, or the folder that holds it together with its siblings. */
export const nestOf = (worktree: string): string => NEST.exec(worktree)?.[0] ?? worktree;

export const cornerAround = (worktree: string): string => dirname(dirname(nestOf(worktree)));

/** The folder above the corner. It and those above it are the user's, and may be links. */
export const aboveCorner = (worktree: string): string => dirname(cornerAround(worktree));
