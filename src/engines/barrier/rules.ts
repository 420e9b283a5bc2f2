// Where a worker may write, as a list that each kind of sandbox can be given.
import { dirname, isAbsolute, join, resolve } from "pathe";
import { checkoutsOf } from "../../platform/checkouts.ts";
import type { Env } from "../../platform/context.ts";
import { makeFolder, stat } from "../../platform/files.ts";
import { nestOf, workFolder } from "../../platform/layout.ts";
import { dataFolder, homeFolder, isWithin, listSeparator } from "../../platform/paths.ts";
import { ownFolder } from "../../platform/programs.ts";
import { checkoutsAround, realPath } from "../../platform/site.ts";
import type { Task } from "../../task/task.ts";
import { besideWorktree } from "../../worktree/siblings/place.ts";
import { packageCaches } from "./caches.ts";

/** Holds for a file, or for all in a folder that no later rule names. What no rule names is closed. */
export interface WriteRule {
  path: string;
  isOpen: boolean;
}

export const isOpenAt = (rules: WriteRule[], path: string): boolean =>
  rules.findLast((rule) => rule.path === "/" || isWithin(rule.path, path))?.isOpen ?? false;

/**
 * The rule for the closest folder decides, and of two for one path the later. This gives the same meaning with the
 * outermost first, and without the rules that change nothing: each of those would cost a mount.
 */
export function simplify(rules: WriteRule[]): WriteRule[] {
  return [...new Map(rules.map((rule) => [rule.path, rule])).values()]
    .sort((a, b) => a.path.length - b.path.length)
    .reduce<WriteRule[]>(
      (kept, rule) => isOpenAt(kept, rule.path) === rule.isOpen ? kept : [...kept, rule],
      [],
    );
}

/** Sandboxes take only real paths that exist. The environment may name anything else. */
function rulesFor(isOpen: boolean, paths: (string | undefined)[]): WriteRule[] {
  return paths.flatMap((path) => {
    try {
      return path && isAbsolute(path) && stat(path) ? { path: realPath(path), isOpen } : [];
    } catch {
      return [];
    }
  });
}

/** Inside the barrier nobody could make it. */
function made(folder: string): string {
  try {
    if (!stat(folder)) makeFolder(folder);
  } catch {
    // Then it was never the worker's to write.
  }
  return folder;
}

function temporaryFolders(env: Env): (string | undefined)[] {
  const named = ["TMPDIR", "TEMP", "TMP", "XDG_RUNTIME_DIR"].map((name) => env[name]);
  // The last holds macOS's temporary and cache folders.
  return [...named, "/tmp", "/var/tmp", "/private/var/folders"];
}

/** The Python environments that the user has active, also through PATH alone. */
function activeEnvironments({ env, platform }: Task["session"]): (string | undefined)[] {
  const marks = (env.PATH ?? "").split(listSeparator(platform)).map((bin) =>
    join(dirname(bin), "pyvenv.cfg")
  );
  return [env.VIRTUAL_ENV, env.CONDA_PREFIX, ...rulesFor(false, marks).map(({ path }) => dirname(path))];
}

/** In the main checkout the index lies among these, and git must be able to replace it. */
const SHARED_BY_WORKTREES = "config hooks info refs packed-refs reftable logs HEAD worktrees".split(" ");

/** The index and the objects, which are all that staging writes. */
function stagingRules(cwd: string): WriteRule[] {
  const checkout = checkoutsAround(realPath(cwd)).next().value;
  if (checkout?.root !== realPath(cwd)) return [];
  const { root, gitDir, commonDir } = checkout;
  return [
    ...rulesFor(false, [`${root}/.git`]),
    ...rulesFor(true, [gitDir, `${commonDir}/objects`, `${commonDir}/lfs`]),
    ...rulesFor(false, SHARED_BY_WORKTREES.map((name) => `${commonDir}/${name}`)),
  ];
}

interface Workplace {
  cwd: string;
  /** A stage that only reads gets no right to the user's own checkout, even if it is started there. */
  edits: boolean;
  /** What else this one call needs, such as its engine's own folders. */
  folders: string[];
}

/** Null where the user has opened everything, which needs no barrier. */
export function writeRules(task: Task, { cwd, edits, folders }: Workplace): WriteRule[] | null {
  const { session, state, settings } = task;
  const { env, commonDir, stateDir } = session;
  const home = homeFolder(env);
  const configured = settings.worktree.writable.map((path) =>
    made(resolve(state.checkout, path.replace(/^~(?=[\\/]|$)/, () => home)))
  );
  if (configured.includes("/")) return null;
  const ownsFolder = edits || state.own || cwd !== state.worktree;
  // These lie in a temporary or cache folder more often than one would think.
  const usersOwn = [
    state.checkout,
    ...checkoutsOf(commonDir),
    commonDir,
    ...activeEnvironments(session),
    ...state.own ? besideWorktree(nestOf(state.worktree), state.worktree) : [],
  ];
  return simplify([
    ...rulesFor(true, [
      ...temporaryFolders(env),
      ...packageCaches({ ...session, cwd }).map(made),
      ...folders,
    ]),
    ...rulesFor(false, [home === "/tmp" ? undefined : home, ...usersOwn]),
    ...rulesFor(false, [stateDir, dataFolder(session), workFolder(session), join(ownFolder(), "../lib")]),
    ...ownsFolder ? [...rulesFor(true, [cwd]), ...stagingRules(cwd)] : [],
    ...rulesFor(true, configured),
  ]);
}
