// Finds the repository by reading git's own files, for commands that have no time to start git.
import { basename, dirname, isAbsolute, join, normalize, resolve } from "pathe";
import type { Context } from "./context.ts";
import { refuse } from "./errors.ts";
import { checkSize, checkText, exists, lstat, readText, stat } from "./files.ts";
import { stateFolder } from "./paths.ts";
import { hasStore, Store } from "./store.ts";
import { decode } from "./text.ts";
import { folderOf, isInUse, samePlace } from "./worktree_links.ts";

interface Checkout {
  root: string;
  /** This worktree's own git folder. */
  gitDir: string;
  /** The git folder that all worktrees share. */
  commonDir: string;
}

/** The part of a `Session` that needs no git. */
export interface Site extends Pick<Context, "cwd" | "env">, Pick<Checkout, "root" | "commonDir"> {
  stateDir: string;
  /** Null where oah has never recorded anything. */
  store: Store | null;
}

const MAX_LINKS = 40;
/** Deno will not look into these, though people keep temporary files in /dev/shm. */
const CLOSED = /^\/(dev|proc|sys)(\/|$)/;

/** Where a write to the absolute `path` would arrive, also if the file or a link's target does not exist yet. */
export function realPath(path: string, links = 0): string {
  try {
    return normalize(Deno.realPathSync(path));
  } catch (error) {
    if (CLOSED.test(normalize(path))) return normalize(path);
    if (dirname(path) === path || links > MAX_LINKS) throw error;
    const here = join(realPath(dirname(path), links), basename(path));
    if (!lstat(here)?.isSymlink) return here;
    return realPath(pathFrom(dirname(here), Deno.readLinkSync(here)), links + 1);
  }
}

/** Unlike `resolve`, this keeps `..`, which leads elsewhere behind a link. */
export const pathFrom = (cwd: string, path: string): string => isAbsolute(path) ? path : `${cwd}/${path}`;

function checkoutAt(root: string): Checkout | null {
  const dotGit = root.endsWith("/") ? `${root}.git` : `${root}/.git`;
  const info = stat(dotGit);
  if (!info?.isFile) {
    // Codex's sandbox leaves empty `.git` folders behind, which git passes over too.
    return info && exists(`${dotGit}/HEAD`) ? { root, gitDir: dotGit, commonDir: realPath(dotGit) } : null;
  }
  const pointer = /^gitdir: (.+)/.exec(Deno.readTextFileSync(dotGit))?.[1];
  if (!pointer) return null;
  const gitDir = resolve(root, pointer);
  const shared = exists(`${gitDir}/commondir`) ? Deno.readTextFileSync(`${gitDir}/commondir`).trim() : ".";
  return { root, gitDir, commonDir: realPath(resolve(gitDir, shared)) };
}

/** The checkouts that hold the real path `path`, from the innermost outwards. */
export function* checkoutsAround(path: string): Generator<Checkout, undefined> {
  for (let root = path, last = ""; root !== last; [root, last] = [dirname(root), root]) {
    const checkout = CLOSED.test(root) ? null : checkoutAt(root);
    if (checkout) yield checkout;
  }
}

/** A linked worktree whose record is gone cannot work. One whose record is another folder's would write to that one's branch. */
function refuseUnlinked({ root, gitDir }: Checkout): void {
  if (basename(dirname(gitDir)) !== "worktrees") return;
  const repository = dirname(dirname(gitDir)).replace(/\/\.git$/, "");
  const folder = folderOf(gitDir);
  if (!folder && !exists(`${gitDir}/HEAD`)) {
    refuse(
      "OAH_REPOSITORY_MOVED",
      `${root} was a worktree of ${repository}, which was moved or deleted, or has pruned it.`,
    );
  }
  if (folder && !samePlace(folder, root) && isInUse(gitDir)) {
    refuse(
      "OAH_REPOSITORY_COPIED",
      `${root} is a copy of the worktree ${folder}, and git takes it for that one.`,
      {
        next:
          "If its repository was moved or copied too, run `oah status` there. Otherwise work in the original.",
      },
    );
  }
}

export function refuseIfCutOff(cwd: string): void {
  const { value: nearest } = checkoutsAround(realPath(cwd)).next();
  if (nearest) refuseUnlinked(nearest);
}

/** The top of a checkout, with the environment for git. */
export type CheckoutRoot = Pick<Context, "cwd" | "env">;

/** The committed text of a file that is not on disk, if the checkout is sparse. No other checkout starts git. */
function leftOut({ cwd, env }: CheckoutRoot, path: string): string | null {
  const gitDir = checkoutAt(cwd)?.gitDir;
  if (!gitDir || !exists(`${gitDir}/info/sparse-checkout`)) return null;
  const ask = (...args: string[]) =>
    decode(new Deno.Command("git", { args, cwd, env, clearEnv: true }).outputSync().stdout);
  const size = ask("cat-file", "-s", `HEAD:${path}`);
  if (!size || ask("config", "--bool", "core.sparseCheckout").trim() !== "true") return null;
  checkSize(Number(size), path);
  return checkText(ask("cat-file", "blob", `HEAD:${path}`), path);
}

/** One of the files in `.oah`, which holds also where a sparse checkout leaves that folder out. */
export const readRuleFile = (top: CheckoutRoot, path: string): string | null =>
  readText(`${top.cwd}/${path}`) ?? leftOut(top, path);

/** Written anew, such a file would lose all that is committed in it. */
export function refuseLeftOut(top: CheckoutRoot, path: string): void {
  if (exists(`${top.cwd}/${path}`) || leftOut(top, path) === null) return;
  refuse("OAH_FILE_UNREADABLE", `Your sparse checkout leaves out ${path}.`, {
    next: `git sparse-checkout add ${dirname(path)}`,
  });
}

/** Most edits record nothing, and are spared loading what a mask needs. */
function noMaskYet(): never {
  throw new Error("A site's store was written before maskRecords was called.");
}

/** Null outside a repository. From inside a submodule it is the checkout around it, if only that one uses oah. */
export function findSite({ cwd, env }: Pick<Context, "cwd" | "env">): Site | null {
  let nearest: Site | null = null;
  for (const checkout of checkoutsAround(realPath(cwd))) {
    refuseUnlinked(checkout);
    const { root, commonDir } = checkout;
    const stateDir = stateFolder(env, commonDir);
    const site = { cwd, env, root, commonDir, stateDir, store: null };
    if (hasStore(stateDir)) return { ...site, store: new Store(stateDir, noMaskYet) };
    nearest ??= site;
    // A repository of its own, such as a project under a home folder that is in git too.
    if (commonDir === `${root}/.git`) break;
  }
  return nearest;
}

/** The nearest checkout, if oah has a store there: git has then accepted it before, and need not be asked. */
export function knownCheckout({ cwd, env }: Pick<Context, "cwd" | "env">): Checkout | undefined {
  const { value: nearest } = checkoutsAround(realPath(cwd)).next();
  return nearest && hasStore(stateFolder(env, nearest.commonDir)) ? nearest : undefined;
}
