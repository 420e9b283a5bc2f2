import type { Git } from "../platform/git.ts";
import type { Session } from "../platform/repository.ts";
import { count } from "../platform/text.ts";
import type { Cache } from "./cache.ts";
import {
  deletedSince,
  type FileListing,
  keyOf,
  listCheckout,
  type ListedCheckout,
  listTree,
  readBlobs,
  whyUnread,
} from "./files.ts";
import type { Graph } from "./graph.ts";
import { link } from "./link.ts";
import { scan, TOO_LARGE } from "./scan.ts";

// Nothing here is ever marked stale: each answer starts from a listing of what is there now.

export type MapSession = Pick<Session, "env" | "git" | "commonDir" | "stateDir" | "signal" | "report">;

const MISSING = "!not in this clone";
/** From this many new files on, the wait is worth a word. */
const MANY_FILES = 3000;

/** Scans what the cache lacks. Files that git does not have are marked in the listing. */
async function scanNew(
  { git, signal, report }: MapSession,
  cache: Cache,
  listing: FileListing,
  earlier?: Graph,
) {
  const known = new Map(earlier?.paths.map((path, place) => [path, earlier.ids[place]]));
  const unknown = cache.transact(
    "DEFERRED",
    () =>
      [...listing].filter(([path, id]) =>
        id !== known.get(path) && !whyUnread(id) && !cache.knows(keyOf(path, id))
      ),
  );
  if (unknown.length >= MANY_FILES) {
    report({ kind: "doing", text: `mapping ${count(unknown.length, "file")}` });
  }
  let done = 0;
  for await (const bytes of readBlobs(git, unknown.map(([, id]) => id))) {
    signal.throwIfAborted();
    const [path, id] = unknown[done++]!;
    if (bytes === undefined) listing.set(path, MISSING);
    else cache.add(keyOf(path, id), bytes ? await scan(path, bytes) : { skipped: TOO_LARGE });
  }
  for (const [path] of unknown.slice(done)) listing.set(path, MISSING);
  cache.flush();
  if (unknown.length === 0) return;
  cache.prune(listing.size, () => [...listing].map(([path, id]) => keyOf(path, id)));
}

async function graphOf(site: MapSession, cache: Cache, key: string, listing: FileListing): Promise<Graph> {
  const own = cache.graph(key);
  const earlier = own ?? cache.graph(null);
  await scanNew(site, cache, listing, earlier);
  const graph = await link(cache, listing, earlier);
  if (graph !== own) cache.keepGraph(key, graph);
  return graph;
}

/** Deleted files stay on the map as they were, so that whatever still imports one is found. */
async function bringBack(git: Git, listing: FileListing, base: string, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const before = await listTree(git, base);
  for (const path of paths) if (before.has(path)) listing.set(path, before.get(path)!);
}

/** The map of a tree or commit, given by its id, with the files that were deleted since `base`. */
export async function mapOfTree(site: MapSession, cache: Cache, tree: string, base = tree): Promise<Graph> {
  const deleted = await deletedSince(site.git, base, tree);
  const key = deleted.length > 0 ? `${tree} ${base}` : tree;
  const kept = cache.graph(key);
  if (kept && !kept.ids.includes(MISSING)) return kept;
  const listing = await listTree(site.git, tree);
  await bringBack(site.git, listing, base, deleted);
  return await graphOf(site, cache, key, listing);
}

interface CheckoutMap extends Pick<ListedCheckout, "head"> {
  graph: Graph;
  /** What differs from `base`, committed or not. */
  changed: string[];
  /** Those of `changed` that are gone. */
  deleted: Set<string>;
}

/** The map of the files on disk, with those that were deleted since `base`, or else since the last commit. */
export async function mapOfCheckout(site: MapSession, cache: Cache, base?: string): Promise<CheckoutMap> {
  const { git } = site;
  const { head, listing, dirty } = await listCheckout(git, async (path, id, bytes) => {
    site.signal.throwIfAborted();
    if (!cache.knows(keyOf(path, id))) cache.add(keyOf(path, id), await scan(path, bytes));
  });
  const committed = base && head ? await git.pathsBetween(base, head) : [];
  const touched = [...new Set([...committed, ...dirty])].sort();
  const deleted = touched.filter((path) => !listing.has(path));
  if (head) await bringBack(git, listing, base ?? head, deleted);
  const changed = touched.filter((path) => listing.has(path));
  return { head, changed, deleted: new Set(deleted), graph: await graphOf(site, cache, git.cwd, listing) };
}
