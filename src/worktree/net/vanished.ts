// Which of a copy's files are gone, and were not committed, stashed or renamed.
import { basename } from "pathe";
import { readText, stat } from "../../platform/files.ts";
import { type Git, isAbsent, splitNul } from "../../platform/git.ts";
import { plainGit } from "../../platform/own_refs.ts";
import { gitFolder } from "../../platform/snapshot.ts";
import { decode, linesOf, unique } from "../../platform/text.ts";
import { type CopiedFile, type Copy, entriesIn, reflogOf, stampOf, touchedSince, treeOf } from "./copy.ts";
import { readSharedRefs, type SharedRefs } from "./shared_refs.ts";

/** The reflog's words for a commit that was made of the checkout's files. A fetched one may touch the same paths. */
const MADE_HERE = /^\w+ (\w+) [^\t]*\t(commit|cherry-pick|revert|am|rebase[^:]*\(continue\))/;
const AUTOSTASHES = ["rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"];

export interface Vanished {
  /** The versions that were on disk, and those that were staged. */
  files: Map<string, CopiedFile>;
  staged: Map<string, CopiedFile>;
  /** Gone too, and too large to have been copied. */
  uncopied: string[];
  /** Some file has other content now. That is what an edit looks like, so nothing is said of it. */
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

/** `now` is a later copy of the same checkout, or null if that is gone. `git` may be in any checkout of the repository. */
export async function findVanished(
  git: Git,
  folder: string,
  before: Copy,
  refsBefore: SharedRefs,
  now: Copy | null,
): Promise<Vanished> {
  const found: Vanished = { files: new Map(), staged: new Map(), uncopied: [], isOverwritten: false };
  const touched = touchedSince(before);
  if (touched.length === 0) return found;
  const [had, has] = await Promise.all([entriesIn(git, before.tree), entriesIn(git, now?.tree ?? null)]);
  const listed = new Map(now?.files.map((file) => [file.path, file]));
  const stampNow = (path: string) => stampOf(`${before.root}/${path}`);

  const suspects = touched.filter(({ path, stamp, staged, committed, isTracked, isAsIndexed }) => {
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
    found.isOverwritten = true;
    return false;
  });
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
