// Which of a copy's files are gone, and were not committed, stashed or renamed.
import { basename } from "pathe";
import { isSameFile } from "../../platform/aside.ts";
import { lstat, readText, stat } from "../../platform/files.ts";
import { type Git, isAbsent, splitNul } from "../../platform/git.ts";
import { plainGit } from "../../platform/own_refs.ts";
import { gitFolder } from "../../platform/snapshot.ts";
import { decode, linesOf, unique } from "../../platform/text.ts";
import {
  type CopiedFile,
  type Copy,
  entriesIn,
  reflogOf,
  stampOf,
  touchedSince,
  treeOf,
  type Uncommitted,
} from "./copy.ts";
import { readSharedRefs, type SharedRefs } from "./shared_refs.ts";

/** The reflog's words for a commit that was made of the checkout's files. A fetched one may touch the same paths. */
const MADE_HERE = /^\w+ (\w+) [^\t]*\t(commit|cherry-pick|revert|am|rebase[^:]*\(continue\))/;
const AUTOSTASHES = ["rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"];
/** How far back a version is looked for, unless the step is known to have discarded work. */
const RECENT_COMMITS = 1000;
/** As many paths as every system takes on one command line. */
const MAX_PATHS = 100;

type Entries = Map<string, CopiedFile>;

/** What is known of the step under which the files changed. */
export interface Step {
  /** It ran a git command in that checkout that can take work away. */
  hasDiscarded: boolean;
  /** Where its workers write. */
  worktrees: string[];
}

export interface Vanished {
  /** The versions that were on disk, and those that were staged. */
  files: Map<string, CopiedFile>;
  staged: Map<string, CopiedFile>;
  /** Gone too, and too large to have been copied. */
  uncopied: string[];
  /** Some file has content that is new. That is an edit, so nothing is said of it. */
  isOverwritten: boolean;
}

/** Each line is a commit, with the one that it is to be compared with. */
async function writtenBy(git: Git, lines: string[]): Promise<[string, CopiedFile][]> {
  if (lines.length === 0) return [];
  const fields = splitNul(
    await git.run(["diff-tree", "--stdin", "-r", "-z", "--root", "--no-renames", "--no-commit-id"], {
      input: `${lines.join("\n")}\n`,
    }),
  );
  return fields.flatMap((path, at) => {
    const [, mode = "", , blob = ""] = at % 2 === 1 ? fields[at - 1]!.split(" ") : [];
    return blob && !isAbsent(blob) ? [[path, { mode, blob }] as [string, CopiedFile]] : [];
  });
}

/** Each commit, followed by its parents. */
async function commitsOf(git: Git, revisions: string[], ...flags: string[]): Promise<string[][]> {
  if (revisions.length === 0) return [];
  const listing = await git.run(["rev-list", "--parents", "--ignore-missing", ...flags, "--stdin"], {
    input: `${revisions.join("\n")}\n`,
  });
  return linesOf(listing).filter(Boolean).map((line) => line.split(" "));
}

function commitsMadeSince(git: Git, { root, head, reflogBytes }: Copy, now: Copy): Promise<string[][]> {
  const size = stat(reflogOf(root))?.size ?? -1;
  // Without a reflog, or after one was cut short, whatever the head has gained must do.
  if (size < (reflogBytes ?? 0)) {
    return commitsOf(git, now.head ? [now.head, ...head ? [`^${head}`] : []] : [], "--max-count=200");
  }
  const lines = linesOf(decode(Deno.readFileSync(reflogOf(root)).subarray(reflogBytes ?? 0)));
  return commitsOf(git, lines.flatMap((line) => MADE_HERE.exec(line)?.[1] ?? []), "--no-walk");
}

/** What was committed or stashed from this checkout since the copy, and what else git has gained meanwhile. */
async function putAwaySince(git: Git, before: Copy, refsBefore: SharedRefs, now: Copy) {
  const refs = await readSharedRefs(git);
  const known = new Set(refsBefore.stash.map(([commit]) => commit));
  const stashIds = [
    ...refs.stash.map(([commit]) => commit).filter((commit) => !known.has(commit)),
    ...AUTOSTASHES.flatMap((name) => readText(`${gitFolder(before.root)}/${name}`)?.trim() ?? []),
  ];
  const tipsOf = ({ branches }: SharedRefs) => branches.map(([, commit]) => commit);
  const [made, stashes, gained] = await Promise.all([
    commitsMadeSince(git, before, now),
    commitsOf(git, stashIds, "--no-walk"),
    commitsOf(git, [...tipsOf(refs), ...tipsOf(refsBefore).map((id) => `^${id}`)], "--max-count=200"),
  ]);
  const withFirstParent = (ids: string[]) => ids.slice(0, 2).join(" ");
  const [own, other] = await Promise.all([
    writtenBy(git, [
      ...made.map(withFirstParent),
      // A stash's parents are the head, the index and the untracked files.
      ...stashes.flatMap(([files, head, index, untracked]) => [
        ...[files, index].flatMap((id) => id && head ? `${id} ${head}` : []),
        ...untracked ? [untracked] : [],
      ]),
    ]),
    writtenBy(git, [
      ...gained.map(withFirstParent),
      ...before.head && now.head && before.head !== now.head ? [`${now.head} ${before.head}`] : [],
    ]),
  ]);
  return { own, other };
}

/** Those of `gone` that git takes for renamed to one of `arrived`, perhaps with edits. */
async function renamed(
  git: Git,
  folder: string,
  gone: [string, CopiedFile][],
  arrived: [string, CopiedFile][],
) {
  if (gone.length === 0 || arrived.length === 0) return [];
  const [from, to] = await Promise.all([treeOf(git, folder, gone), treeOf(git, folder, arrived)]);
  const fields = splitNul(
    await git.run(["diff-tree", "-r", "-z", "-M40%", "--diff-filter=R", "--name-status", from!, to!]),
  );
  return fields.filter((_, at) => at % 3 === 1);
}

/** The blobs that commits have had at these paths. */
async function versionsOf(git: Git, paths: string[], isThorough: boolean): Promise<Set<string>> {
  const only = paths.length <= MAX_PATHS ? ["--", ...paths] : [];
  // A partial clone would ask its remote for what it lacks.
  const env = { GIT_LITERAL_PATHSPECS: "1", GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "" };
  const reach = isThorough && only.length > 0 ? only : [`--max-count=${RECENT_COMMITS}`];
  const commits = await git.attempt(["rev-list", "HEAD", "--branches", "--remotes", "--tags", ...reach], {
    env,
  });
  const { stdout } = await git.attempt(
    ["diff-tree", "--stdin", "-r", "--root", "--no-renames", "--no-commit-id", ...only],
    { env, input: `${commits.stdout}\n` },
  );
  return new Set(linesOf(stdout).flatMap((line) => line.split(" ", 4).slice(2)));
}

/** Those of `files` whose content nobody typed: it is some commit's, or came from a worker's file of the same path. */
async function replaced(
  git: Git,
  root: string,
  files: Uncommitted[],
  [had, has]: [Entries, Entries],
  step: Step,
) {
  if (files.length === 0) return [];
  const committed = await versionsOf(plainGit(git, root), files.map(({ path }) => path), step.hasDiscarded);
  const writtenAt = (path: string) => Number(lstat(path)?.mtime);
  // The user may also copy their own edit into the worktree.
  const isCopyOf = (ours: string, theirs: string) =>
    ours !== theirs && writtenAt(theirs) <= writtenAt(ours) && isSameFile(ours, theirs);
  const isCommitted = (entry?: CopiedFile) => entry !== undefined && committed.has(entry.blob);
  return files.filter(({ path }) => !isCommitted(had.get(path))).filter(({ path }) =>
    isCommitted(has.get(path)) ||
    step.worktrees.some((worktree) => isCopyOf(`${root}/${path}`, `${worktree}/${path}`))
  );
}

/** `now` is a later copy of the same checkout, or null if that is gone. `git` may be in any checkout of the repository. */
export async function findVanished(
  git: Git,
  folder: string,
  before: Copy,
  refsBefore: SharedRefs,
  now: Copy | null,
  step: Step,
): Promise<Vanished> {
  const found: Vanished = { files: new Map(), staged: new Map(), uncopied: [], isOverwritten: false };
  const touched = touchedSince(before);
  if (touched.length === 0) return found;
  const [had, has] = await Promise.all([entriesIn(git, before.tree), entriesIn(git, now?.tree ?? null)]);
  const listed = new Map(now?.files.map((file) => [file.path, file]));
  const stampNow = (path: string) => stampOf(`${before.root}/${path}`);

  const overwritten: Uncommitted[] = [];
  const suspects = touched.filter((old) => {
    const { path, stamp, staged, committed, isTracked, isAsIndexed } = old;
    const [file, onDisk, blob] = [listed.get(path), stampNow(path), had.get(path)?.blob];
    if (!stamp || (blob && blob === committed)) {
      return staged !== null && staged.blob !== committed && !file?.staged;
    }
    if (onDisk?.version === stamp.version || (blob && has.get(path)?.blob === blob)) return false;
    const isEmptied = !onDisk || (onDisk.size === 0 && stamp.size > 0);
    const isAsStaged = staged && !isAsIndexed && file?.isAsIndexed && file.staged?.blob === staged.blob;
    // The reset may have come between the listing of `now` and its copying.
    const isAsCommitted = isTracked && (!file || has.get(path)?.blob === file.committed);
    if (isEmptied || isAsStaged || isAsCommitted) return true;
    overwritten.push(old);
    return false;
  });
  const unedited = now ? await replaced(git, now.root, overwritten, [had, has], step) : [];
  suspects.push(...unedited);
  found.isOverwritten = unedited.length < overwritten.length;
  if (suspects.length === 0) return found;

  const { own, other } = now
    ? await putAwaySince(plainGit(git, now.root), before, refsBefore, now)
    : { own: [], other: [] };
  const changed = [...has].filter(([path, { blob }]) => had.get(path)?.blob !== blob);
  const blobs = new Set([...own, ...other, ...changed].map(([, { blob }]) => blob));
  for (const { staged } of listed.values()) if (staged) blobs.add(staged.blob);
  const putAway = new Set(own.map(([path]) => path));
  const known = new Set(before.files.map(({ path }) => path));
  const newcomers = [...listed.values()].filter(({ path, stamp }) => stamp && !known.has(path));
  const identities = new Set(newcomers.map(({ stamp }) => stamp!.identity));
  const namesAndSizes = new Set(newcomers.map(({ path, stamp }) => `${basename(path)} ${stamp!.size}`));

  for (const { path, stamp, staged, committed } of suspects) {
    const entry = had.get(path);
    const isOnDisk = stamp !== null && entry?.blob !== committed;
    const blob = isOnDisk ? entry?.blob : staged?.blob;
    const isMoved = stamp?.identity
      ? identities.has(stamp.identity)
      : !entry && namesAndSizes.has(`${basename(path)} ${stamp?.size}`);
    if (putAway.has(path) || (blob && blobs.has(blob)) || isMoved) continue;
    if (isOnDisk && entry) found.files.set(path, entry);
    else if (isOnDisk) found.uncopied.push(path);
    if (staged && listed.get(path)?.staged?.blob !== staged.blob) found.staged.set(path, staged);
  }
  const gone = [...found.files].filter(([path]) => !stampNow(path));
  for (const path of await renamed(git, folder, gone, before.keptIn ? changed : [...own, ...changed])) {
    found.files.delete(path);
    found.staged.delete(path);
  }
  return found;
}

export const pathsIn = ({ files, staged, uncopied }: Vanished): string[] =>
  unique([...files.keys(), ...staged.keys(), ...uncopied]).sort();
