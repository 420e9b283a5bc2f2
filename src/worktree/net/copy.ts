// A copy of one checkout's uncommitted work: a git tree of just those files.
import { basename } from "pathe";
import { lstat, remove, stat } from "../../platform/files.ts";
import { ANY_LINE_ENDS, Git, isAbsent, joinNul, splitNul } from "../../platform/git.ts";
import { UNNOTICED } from "../../platform/own_refs.ts";
import { gitFolder, type PassOver } from "../../platform/snapshot.ts";
import { among } from "../../platform/text.ts";

const MAX_FILES = 10_000;
const MAX_FILE_BYTES = 10 << 20;
const MAX_TOTAL_BYTES = 100 << 20;
/** Editors make and delete these all the time. */
const EDITORS_OWN =
  /(^|\/)(\.[^/]*\.sw[a-px]|\.#[^/]*|#[^/]*#|\.~lock\.[^/]*#|~\$[^/]*)$|(~|___jb_\w+|\.crswap)$/;
/** How many fields precede the path in each kind of `git status --porcelain=v2` entry. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, "u": 10, "?": 1 };

export interface CopiedFile {
  mode: string;
  blob: string;
}

/** One path that differs from the head commit. */
export interface Uncommitted {
  path: string;
  isTracked: boolean;
  /** Its blob in the head commit. */
  committed: string | null;
  /** What the index holds, if that is not what is committed. */
  staged: CopiedFile | null;
  /** The file on disk is what the index holds. */
  isAsIndexed: boolean;
  /** Null where no file is on disk. */
  stamp: Stamp | null;
  /** False for a file that is too large. */
  isCopied: boolean;
  /** When a look first found it uncommitted. */
  listedAt: number;
}

interface Stamp {
  size: number;
  /** Changes with every write. */
  version: string;
  /** Stays the same through a rename. Null where the system cannot tell a new file from an old one. */
  identity: string | null;
}

export interface CopiedCheckout {
  root: string;
  /** For a submodule: the git folder of the repository around it, which keeps its copies. */
  keptIn: string | null;
}

export interface Copy extends CopiedCheckout {
  gitDir: string;
  head: string | null;
  branch: string | null;
  files: Uncommitted[];
  /** How many more there were. */
  leftOut: number;
  /** Untracked files that were ignored until a `.gitignore` changed. They stay out of git all the same. */
  wereIgnored: string[];
  /** The files on disk, and the staged ones. Null where there are none. */
  tree: string | null;
  stagedTree: string | null;
  indexVersion: string | null;
  /** The size of the head's reflog, whose later lines are the commits made since. */
  reflogBytes: number | null;
  takenAt: number;
}

export function stampOf(path: string): Stamp | null {
  const info = lstat(path);
  if (!info?.isFile && !info?.isSymlink) return null;
  const { size, ino, mtime, ctime, birthtime } = info;
  return {
    size,
    version: [size, ino, mtime?.getTime(), ctime?.getTime()].join(),
    identity: ino && birthtime?.getTime() ? `${ino},${birthtime.getTime()}` : null,
  };
}

export const reflogOf = (root: string): string => `${gitFolder(root)}/logs/HEAD`;
const indexVersionOf = (root: string): string | null => stampOf(`${gitFolder(root)}/index`)?.version ?? null;

/** The files that may not be as they were copied. It starts no process. */
export function touchedSince({ root, files, indexVersion }: Copy): Uncommitted[] {
  const isSameIndex = indexVersionOf(root) === indexVersion;
  return files.filter(({ path, stamp, staged }) =>
    (staged && !isSameIndex) || stampOf(`${root}/${path}`)?.version !== stamp?.version
  );
}

type Listed = Omit<Uncommitted, "stamp" | "isCopied" | "listedAt">;

function listedIn(entry: string): Listed[] {
  const fields = entry.split(" ");
  const [kind = "", state = "", submodule = "", , mode = "", , committed = "", blob = ""] = fields;
  const path = fields.slice(FIELDS_BEFORE_PATH[kind]).join(" ");
  if (kind === "#" || path.endsWith("/") || (kind !== "?" && submodule.startsWith("S"))) return [];
  if (kind !== "1") {
    return [{ path, isTracked: kind === "u", committed: null, staged: null, isAsIndexed: false }];
  }
  return [{
    path,
    isTracked: true,
    committed: isAbsent(committed) ? null : committed,
    staged: state[0] === "." || isAbsent(blob) ? null : { mode, blob },
    isAsIndexed: state[1] === ".",
  }];
}

/** A folder of generated files must not crowd out the rest, so tracked files come first, then the least deep. */
function withinLimits(root: string, listed: Listed[], last?: Copy): Uncommitted[] {
  const since = new Map(last?.files.map(({ path, listedAt }) => [path, listedAt]));
  const rank = ({ path, isTracked }: Listed) => isTracked ? 0 : path.split("/").length;
  const files = listed.map((file) => ({ file, rank: rank(file) })).sort((a, b) => a.rank - b.rank)
    .slice(0, MAX_FILES).map(({ file }) => ({
      ...file,
      stamp: stampOf(`${root}/${file.path}`),
      isCopied: false,
      listedAt: since.get(file.path) ?? Date.now(),
    }));
  let bytes = 0;
  for (const file of files.filter(({ stamp }) => stamp).sort((a, b) => a.stamp!.size - b.stamp!.size)) {
    file.isCopied = file.stamp!.size <= MAX_FILE_BYTES && (bytes += file.stamp!.size) <= MAX_TOTAL_BYTES;
  }
  return files;
}

/** A tree made in an index of its own in `folder`, so the checkout's index is neither read nor locked. */
async function newTree(git: Git, folder: string, flags: string[], lines: string[]): Promise<string | null> {
  if (lines.length === 0) return null;
  const env = { GIT_INDEX_FILE: `${folder}/index-${crypto.randomUUID()}` };
  const plain = [...UNNOTICED, ...ANY_LINE_ENDS, "-c", "core.fsmonitor=false", "-c", "index.sparse=false"];
  try {
    await git.run([...plain, "update-index", "--add", "--replace", "-z", ...flags], {
      env,
      input: joinNul(lines),
    });
    return await git.run([...plain, "write-tree"], { env });
  } finally {
    remove(env.GIT_INDEX_FILE);
  }
}

export const treeOf = (
  git: Git,
  folder: string,
  entries: Iterable<[string, CopiedFile]>,
): Promise<string | null> =>
  newTree(
    git,
    folder,
    ["--index-info"],
    [...entries].map(([path, { mode, blob }]) => `${mode} ${blob}\t${path}`),
  );

export async function entriesIn(git: Git, tree: string | null): Promise<Map<string, CopiedFile>> {
  const listing = tree ? await git.run(["ls-tree", "-r", "-z", "--full-tree", tree]) : "";
  return new Map(
    splitNul(listing).map((line) => {
      const tab = line.indexOf("\t");
      const [mode = "", , blob = ""] = line.slice(0, tab).split(" ");
      return [line.slice(tab + 1), { mode, blob }];
    }),
  );
}

function isReadable(path: string): boolean {
  try {
    if (!lstat(path)!.isSymlink) Deno.openSync(path).close();
    return stampOf(path) !== null;
  } catch {
    return false;
  }
}

async function copyFiles(git: Git, folder: string, files: Uncommitted[]): Promise<string | null> {
  const write = () =>
    newTree(
      git,
      folder,
      ["--remove", "--stdin"],
      files.filter((file) => file.isCopied).map(({ path }) => path),
    );
  try {
    return await write();
  } catch {
    // One file that git cannot read stops it for all.
    for (const file of files) file.isCopied &&= isReadable(`${git.cwd}/${file.path}`);
    return await write();
  }
}

/** git in a checkout, with the objects of its copies at hand. */
const copyingGit = ({ env }: Git, { root, keptIn }: CopiedCheckout): Git =>
  new Git(root, keptIn ? { ...env, GIT_DIR: keptIn, GIT_WORK_TREE: root } : env);

/** An untracked file that is older than `last`, and was not in it under any name, was ignored then. */
function formerlyIgnored(root: string, listed: Listed[], last: Copy): string[] {
  const untracked = listed.filter(({ isTracked }) => !isTracked).map(({ path }) => path);
  const known = new Set(last.files.flatMap(({ path, stamp }) => [path, stamp?.identity ?? path]));
  const hasOtherRules = [...touchedSince(last), ...listed.filter(({ path }) => !known.has(path))]
    .some(({ path }) => basename(path) === ".gitignore");
  const isOld = (path: string) => {
    const info = lstat(`${root}/${path}`);
    return (info?.birthtime?.getTime() || Number(info?.mtime)) < last.takenAt &&
      !known.has(path) && !known.has(stampOf(`${root}/${path}`)?.identity ?? path);
  };
  const wasIgnored = among(last.wereIgnored);
  return untracked.filter((path) => wasIgnored(path) || (hasOtherRules && isOld(path)));
}

/** One git process where nothing has changed since `last`. `folder` takes the scratch files. */
export async function takeCopy(
  { env }: Git,
  folder: string,
  { root, keptIn, passOver }: CopiedCheckout & { passOver: PassOver },
  last?: Copy,
): Promise<Copy> {
  const git = new Git(root, env);
  const moment = {
    takenAt: Date.now(),
    indexVersion: indexVersionOf(root),
    reflogBytes: stat(reflogOf(root))?.size ?? null,
  };
  const entries = splitNul(
    await git.run([
      // Named, since a hook may have made the repository bare for the moment.
      ...["--no-optional-locks", "--work-tree=.", "status", "--porcelain=v2", "-z", "--branch"],
      ...["--no-ahead-behind", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"],
    ]),
  );
  const header = (name: string) => {
    const value = entries.find((entry) => entry.startsWith(`# branch.${name} `))?.split(" ")[2];
    return !value || value === "(initial)" || value === "(detached)" ? null : value;
  };
  const all = entries.flatMap(listedIn)
    .filter(({ path, isTracked }) => isTracked || !(EDITORS_OWN.test(path) || passOver(path)));
  const wereIgnored = last ? formerlyIgnored(root, all, last) : [];
  const wasIgnored = among(wereIgnored);
  // What a submodule has staged is in its own objects, which no ref here can hold.
  const listed = all.filter(({ path }) => !wasIgnored(path)).map((file) =>
    keptIn ? { ...file, staged: null } : file
  );
  const files = withinLimits(root, listed, last);

  const onDisk = (some: Uncommitted[]) => some.map(({ path, stamp }) => [path, stamp?.version]);
  const stagedIn = (some: Uncommitted[]) =>
    some.flatMap(({ path, staged }) => staged ? [[path, staged] as [string, CopiedFile]] : []);
  const isSame = (view: (some: Uncommitted[]) => unknown) =>
    JSON.stringify(view(files)) === JSON.stringify(view(last?.files ?? []));
  const isSameOnDisk = isSame(onDisk);
  if (isSameOnDisk) files.forEach((file, at) => file.isCopied = last!.files[at]!.isCopied);
  const [tree, stagedTree] = await Promise.all([
    isSameOnDisk ? last?.tree ?? null : copyFiles(copyingGit(git, { root, keptIn }), folder, files),
    isSame(stagedIn) ? last?.stagedTree ?? null : treeOf(git, folder, stagedIn(files)),
  ]);
  return {
    root,
    keptIn,
    gitDir: gitFolder(root),
    head: header("oid"),
    branch: header("head"),
    ...moment,
    files,
    leftOut: listed.length - files.length,
    wereIgnored,
    tree,
    stagedTree,
  };
}
