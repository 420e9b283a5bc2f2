import { lstat } from "../platform/files.ts";
import { type Git, isAbsent, splitNul } from "../platform/git.ts";
import { readStatus } from "../platform/snapshot.ts";
import { decode, encode } from "../platform/text.ts";
import { MAX_FILE_BYTES, readingOf, reasonToSkip, TOO_LARGE } from "./scan.ts";

/** Each path with the id of its content, or with `!` and the reason why that is not read. */
export type FileListing = Map<string, string>;

/** Keeps a partial clone from fetching what it lacks, one object at a time. */
export const OFFLINE = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };

const LINK = "!a symbolic link";
const UNREAD: Record<string, string> = { "120000": LINK, "160000": "!a submodule" };

export const whyUnread = (id: string): string | undefined => id.startsWith("!") ? id.slice(1) : undefined;

/** Where a file's facts are kept. */
export const keyOf = (path: string, id: string): string => `${id} ${readingOf(path)}`;

function listed(path: string, mode: string, id: string): string {
  const reason = reasonToSkip(path);
  return reason ? `!${reason}` : UNREAD[mode] ?? id;
}

export async function listTree(git: Git, tree: string): Promise<FileListing> {
  const listing: FileListing = new Map();
  for (const entry of splitNul(await git.run(["ls-tree", "-r", "-z", "--full-tree", tree]))) {
    const tab = entry.indexOf("\t");
    const path = entry.slice(tab + 1);
    listing.set(path, listed(path, entry.slice(0, 6), entry.slice(12, tab)));
  }
  return listing;
}

/** `unwatched` are the files whose edits git does not report: assume-unchanged and skip-worktree. */
async function listIndex(git: Git): Promise<{ listing: FileListing; unwatched: string[] }> {
  const listing: FileListing = new Map();
  const unwatched: string[] = [];
  for (const entry of splitNul(await git.run(["ls-files", "--stage", "-v", "-z"], { env: OFFLINE }))) {
    const tab = entry.indexOf("\t");
    const path = entry.slice(tab + 1);
    listing.set(path, listed(path, entry.slice(2, 8), entry.slice(9, tab - 2)));
    if (entry[0] !== "H" && entry[0] !== "M") unwatched.push(path);
  }
  return { listing, unwatched };
}

/** The id that git would give it, so that a commit changes nothing. */
async function idOf(bytes: Uint8Array): Promise<string> {
  const header = encode(`blob ${bytes.length}\0`);
  const object = new Uint8Array(header.length + bytes.length);
  object.set(header);
  object.set(bytes, header.length);
  return new Uint8Array(await crypto.subtle.digest("SHA-1", object)).toHex();
}

/** A file's content, or why it is not read, or null where there is no file. */
export function readFromDisk(root: string, path: string): Uint8Array | string | null {
  try {
    const info = lstat(`${root}/${path}`);
    if (info?.isSymlink) return whyUnread(LINK)!;
    if (!info?.isFile) return null;
    return reasonToSkip(path) ??
      (info.size > MAX_FILE_BYTES ? TOO_LARGE : Deno.readFileSync(`${root}/${path}`));
  } catch {
    return "it cannot be read";
  }
}

export interface ListedCheckout {
  head: string | null;
  listing: FileListing;
  /** The paths that are not committed as they stand, deleted ones included. */
  dirty: string[];
}

/**
 * The files on disk now. Unlike a snapshot this writes nothing into the repository, and reads no large file.
 * `see` is given the content of each uncommitted file.
 */
export async function listCheckout(
  git: Git,
  see: (path: string, id: string, bytes: Uint8Array) => Promise<void>,
): Promise<ListedCheckout> {
  const misnamed = new Set<string>();
  const isMisnamed = (path: string) => path.includes("\ufffd") && Boolean(misnamed.add(path));
  const [{ head, dirty, deleted }, { listing, unwatched }] = await Promise.all([
    readStatus(git, isMisnamed),
    listIndex(git),
  ]);
  // A file in a folder that has become a link is gone, though its path still leads somewhere.
  const gone = new Set(deleted);
  for (const [index, path] of [...dirty, ...unwatched].entries()) {
    if (listing.get(path) === UNREAD["160000"] || isMisnamed(path)) continue;
    const content = gone.has(path) ? null : readFromDisk(git.cwd, path);
    if (typeof content === "string") listing.set(path, `!${content}`);
    else if (content) await see(path, listing.set(path, await idOf(content)).get(path)!, content);
    // What a sparse checkout leaves out is still part of the project.
    else if (index < dirty.length) listing.delete(path);
  }
  for (const path of misnamed) listing.set(path, "!its name is not UTF-8");
  return { head, listing, dirty };
}

/** The paths that `base` has and `tree` lacks. */
export async function deletedSince(git: Git, base: string, tree: string): Promise<string[]> {
  return (await git.changes(base, tree)).filter(({ blob }) => isAbsent(blob)).map(({ path }) => path);
}

/**
 * The blobs in order, one in memory at a time: null for one that is too large, undefined for one that is missing.
 * It ends early where git does, as an older one does in a partial clone.
 */
export async function* readBlobs(git: Git, ids: string[]): AsyncGenerator<Uint8Array | null | undefined> {
  if (ids.length === 0) return;
  const child = git.spawn(["cat-file", "--batch", "--buffer"], { stdin: "piped", env: OFFLINE });
  ReadableStream.from([encode(`${ids.join("\n")}\n`)]).pipeTo(child.stdin).catch(() => {});
  const errors = child.stderr.pipeTo(new WritableStream());
  let header = "";
  let blob: Uint8Array | null = null;
  // The bytes that are still to come of this blob, with the line end after it.
  let left = 0;
  try {
    for await (let chunk of child.stdout) {
      while (chunk.length > 0) {
        const end = left > 0 ? Math.min(left, chunk.length) : chunk.indexOf(10) + 1 || chunk.length;
        const part = chunk.subarray(0, end);
        chunk = chunk.subarray(end);
        if (left > 0) {
          blob?.set(part, blob.length - left);
          left -= end;
          if (left === 0) yield blob && blob.subarray(0, -1);
        } else if ((header += decode(part)).endsWith("\n")) {
          left = Number(header.split(" ")[2] ?? -1) + 1;
          header = "";
          blob = left <= MAX_FILE_BYTES + 1 ? new Uint8Array(left) : null;
          if (left === 0) yield undefined;
        }
      }
    }
  } finally {
    await Promise.all([child.status, errors]);
  }
}
