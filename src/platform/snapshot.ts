import { isAbsolute, join } from "pathe";
import { type Env, sleep } from "./context.ts";
import { refuse } from "./errors.ts";
import { lstat, readText, remove, stat } from "./files.ts";
import { ANY_LINE_ENDS, type Git, joinNul, NO_HOOKS, splitNul } from "./git.ts";

export interface Status {
  /** Null before the first commit. */
  head: string | null;
  /** Null on a detached head. */
  branch: string | null;
  /** Everything that is not committed: staged, changed, deleted or untracked. */
  dirty: string[];
  staged: string[];
  unstaged: string[];
  /** Those of `unstaged` that are gone from the disk. */
  deleted: string[];
  untracked: string[];
  conflicted: string[];
  /** Other repositories that merely sit inside this one, each with a trailing slash. They are not part of the work. */
  repositories: string[];
  /** Submodules with uncommitted content of their own. */
  dirtySubmodules: string[];
}

/** What is in a checkout at one moment, committed or not. */
export interface Snapshot extends Status {
  head: string;
  /** A git tree with that content; the head itself where nothing is uncommitted. */
  tree: string;
  /** The trees of `dirtySubmodules`, whose content `tree` cannot hold. */
  submoduleTrees: string[];
  /** Changed files that are shown as committed, since only set-up changed them, and the tree that has them as on disk. */
  rewritten?: { paths: string[]; tree: string };
}

/** How many fields precede the path in each kind of `git status --porcelain=v2` entry. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, "u": 10, "?": 1 };

/** About 5,000 files. */
const LARGE_INDEX_BYTES = 512 << 10;
/** Files get their times from a clock that moves in ticks. */
const FILE_CLOCK_LAG_MS = 20;

/** Tells the untracked files that are not part of the work. */
export type PassOver = (path: string) => boolean;

export async function readStatus(git: Git, passOver: PassOver = () => false): Promise<Status> {
  const listing = await git.run([
    ...["--no-optional-locks", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind"],
    ...["--untracked-files=all", "--no-renames", "--ignore-submodules=none"],
  ]);
  const status: Status = {
    head: null,
    branch: null,
    dirty: [],
    staged: [],
    unstaged: [],
    deleted: [],
    untracked: [],
    conflicted: [],
    repositories: [],
    dirtySubmodules: [],
  };
  for (const entry of splitNul(listing)) {
    const fields = entry.split(" ");
    const [kind = "", state = "", detail = ""] = fields;
    if (kind === "#") {
      if (state === "branch.oid" && detail !== "(initial)") status.head = detail;
      if (state === "branch.head" && detail !== "(detached)") status.branch = detail;
      continue;
    }
    const path = fields.slice(FIELDS_BEFORE_PATH[kind]).join(" ");
    if (kind === "?" && passOver(path)) continue;
    if (kind === "?" && path.endsWith("/")) {
      status.repositories.push(path);
      continue;
    }
    if (path.includes("\ufffd") && kind === "?" && !lstat(`${git.cwd}/${path}`)) {
      refuse(
        "OAH_FILE_UNREADABLE",
        `The name of ${git.cwd}/${path} is not UTF-8. Rename or ignore that file.`,
      );
    }
    status.dirty.push(path);
    if (kind === "?") status.untracked.push(path);
    else if (kind === "u") status.conflicted.push(path);
    else {
      if (state[0] !== ".") status.staged.push(path);
      if (state[1] !== ".") status.unstaged.push(path);
      if (state[1] === "D") status.deleted.push(path);
      if (/^S.(M.|.U)$/.test(detail)) status.dirtySubmodules.push(path);
    }
  }
  return status;
}

/** The git folder of one checkout: `.git` itself, or where a linked worktree's `.git` file points. */
export function gitFolder(root: string): string {
  const dotGit = `${root}/.git`;
  if (stat(dotGit)?.isDirectory) return dotGit;
  const target = (readText(dotGit) ?? "").replace(/^gitdir:/, "").trim();
  return isAbsolute(target) ? target : join(root, target);
}

/** A smaller checkout is written as fast as it is checked. */
export const MANY_FILES = 2000;

/** The first bytes of an index say how many entries it has. */
export function isLargeCheckout(root: string): boolean {
  const index = `${gitFolder(root)}/index`;
  if (!stat(index)) return false;
  using file = Deno.openSync(index);
  const header = new Uint8Array(12);
  file.readSync(header);
  return new DataView(header.buffer).getUint32(8) >= MANY_FILES;
}

/** Brings the index up to the files on disk. `also` is added even where it is ignored. */
export async function stageAll(git: Git, status: Status, also: string[] = [], env?: Env): Promise<void> {
  const deleted = new Set(status.deleted);
  const present = [
    ...status.unstaged.filter((path) => !deleted.has(path)),
    ...status.conflicted,
    ...status.untracked,
    ...also,
  ];
  // Deletions go by force: git will not look at a path whose folder has become a link.
  for (
    const [flags, paths] of [[["--force-remove"], status.deleted], [
      ["--add", "--remove", "--replace"],
      present,
    ]] as const
  ) {
    if (paths.length > 0) {
      await git.run([...ANY_LINE_ENDS, "update-index", ...flags, "-z", "--stdin"], {
        input: joinNul(paths),
        env,
      });
    }
  }
}

/** git rereads files as new as the index. A younger copy would hide such edits, so it keeps the time. */
export function copyIndex(index: string, copy: string): void {
  const written = stat(index)?.mtime;
  if (!written) return;
  Deno.copyFileSync(index, copy);
  Deno.utimeSync(copy, written, written);
}

/**
 * git rereads each file that was written in the same second as its index, at every look. After a large checkout
 * those are thousands, and oah's looks never rewrite the index. So this waits for the next second, and does.
 * With `options` for git, it does so for a checkout of any size.
 */
export async function settleIndex(git: Git, signal: AbortSignal, options: string[] = []): Promise<void> {
  const info = stat(`${gitFolder(git.cwd)}/index`);
  if (!info || (info.size < LARGE_INDEX_BYTES && options.length === 0)) return;
  const nextSecond = Math.floor(Number(info.mtime) / 1000) * 1000 + 1000;
  await sleep(Math.min(1000, Math.max(0, nextSecond - Date.now())) + FILE_CLOCK_LAG_MS, signal);
  await git.attempt([...options, "update-index", "-q", "--refresh", "--force-write-index"]);
}

/** Writes the files on disk as a tree through a copy of the index, so the user's own stays as it is. */
export async function writeTree(git: Git, status: Status): Promise<string> {
  const index = `${gitFolder(git.cwd)}/index`;
  const copy = `${index}.oah-${crypto.randomUUID()}`;
  try {
    copyIndex(index, copy);
    const env = { GIT_INDEX_FILE: copy };
    await stageAll(git, status, [], env);
    return await git.run(["write-tree"], { env });
  } finally {
    remove(copy);
  }
}

export async function takeSnapshot(git: Git, passOver?: PassOver): Promise<Snapshot> {
  const status = await readStatus(git, passOver);
  const head = status.head ?? await git.run(["mktree"], { input: "" });
  const [tree, ...submodules] = await Promise.all([
    status.dirty.length === 0 ? head : writeTree(git, status),
    ...status.dirtySubmodules.map(async (path) => {
      const inner = await takeSnapshot(git.at(`${git.cwd}/${path}`));
      return [path, inner.tree, ...inner.submoduleTrees].join(" ");
    }),
  ]);
  return { ...status, head, tree, submoduleTrees: submodules };
}

/** Puts `paths` back as they are in `tree`, on disk and in the index; those that it lacks are removed. */
export async function restorePaths(git: Git, tree: string, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  // Where a file and a folder trade places, git finds no match for what was in the folder. The folder's path covers it.
  const listed = new Set(paths);
  const isInner = (path: string) =>
    [...path.matchAll(/\//g)].some(({ index }) => listed.has(path.slice(0, index)));
  const input = joinNul(paths.filter((path) => !isInner(path)));
  const fromInput = ["--pathspec-from-file=-", "--pathspec-file-nul"];
  // `restore` knows only the paths that are in the index or the tree.
  await git.run([...ANY_LINE_ENDS, "update-index", "--add", "--replace", "-z", "--stdin"], {
    input: joinNul(paths.filter((path) => lstat(`${git.cwd}/${path}`)?.isDirectory === false)),
  });
  await git.run([
    ...NO_HOOKS,
    "--literal-pathspecs",
    "restore",
    `--source=${tree}`,
    "--staged",
    "--worktree",
    ...fromInput,
  ], {
    input,
  });
}
