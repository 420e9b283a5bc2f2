import { relative } from "pathe";
import { refuse } from "./errors.ts";
import { isWithin } from "./paths.ts";
import { pathFrom, realPath, type Site } from "./site.ts";

export type Bounds = Pick<Site, "cwd" | "root" | "commonDir">;

export interface Confined {
  /** Absolute, with every link followed. */
  real: string;
  /** From the top of the worktree. */
  name: string;
}

const MAX_PATH_LENGTH = 4096;
/** `.git`, also in the spellings that Windows and macOS take for it. */
const GIT_FOLDER = /(^|\/)(\.git|git~\d)[. ]*(:|\/|$)/i;
const IGNORED_BY_MACOS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;

/** Where `path`, absolute or from `cwd`, really leads. It need not exist, but must be in the worktree and not git's. */
export function confine({ cwd, root, commonDir }: Bounds, path: string): Confined {
  // deno-lint-ignore no-control-regex
  if (path === "" || path.length > MAX_PATH_LENGTH || /[\0-\x1f]/.test(path)) {
    refuse("OAH_PATH_OUTSIDE", "The path is empty, too long, or holds a control character.");
  }
  const real = realPath(pathFrom(cwd, path));
  const top = realPath(root);
  // A backslash in a name has become a slash by now, and that path may lead through another link.
  if (!isWithin(top, real) || realPath(real) !== real) {
    refuse("OAH_PATH_OUTSIDE", `${path} leads out of this worktree, ${top}.`);
  }
  const name = relative(top, real);
  if (
    GIT_FOLDER.test(name.replace(IGNORED_BY_MACOS, "")) ||
    isWithin(commonDir, real) && !isWithin(commonDir, top)
  ) {
    refuse("OAH_PATH_OUTSIDE", `${path} is one of git's own files.`);
  }
  return { real, name };
}
