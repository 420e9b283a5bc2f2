import { memo } from "../platform/memo.ts";
import type { Cache } from "./cache.ts";
import { type FileListing, keyOf, whyUnread } from "./files.ts";
import { EDGE_SIZE, type Graph } from "./graph.ts";
import { type LanguageName, languageOf, loadLanguage } from "./languages.ts";
import type { Label, Link, Linker, Project, SourceFacts } from "./languages/facts.ts";
import { linkMentions } from "./mentions.ts";
import { linkSql } from "./sql.ts";

/** Null where a name is too long or too deep to follow. Any other failure is the cache's. */
function linksOf(path: string, facts: SourceFacts, linkers: Linker[]): Link[] | null {
  try {
    return linkers.flatMap((linker) => linker(path, facts));
  } catch (error) {
    if (error instanceof RangeError) return null;
    throw error;
  }
}

/** A graph under construction. Files are added in the order of their paths. */
class Builder {
  readonly graph: Graph;
  readonly #places: Map<string, number>;
  readonly #labels = new Map<string, number>();
  #size = 0;

  constructor(paths: string[], ids: string[]) {
    this.graph = {
      paths,
      ids,
      labels: [],
      edges: new Uint32Array(1024),
      skipped: [],
      gates: [],
      scripts: [],
    };
    this.#places = new Map(paths.map((path, place) => [path, place]));
  }

  label({ kind, verb, object }: Label): number {
    const key = kind + verb;
    if (!this.#labels.has(key)) this.#labels.set(key, this.graph.labels.push({ kind, verb, object }) - 1);
    return this.#labels.get(key)!;
  }

  addEdge(from: number, to: number, label: number, line: number): void {
    let { edges } = this.graph;
    if (this.#size === edges.length) {
      edges = this.graph.edges = new Uint32Array(
        (edges.buffer as ArrayBuffer).transfer(edges.byteLength * 2),
      );
    }
    edges[this.#size++] = from;
    edges[this.#size++] = to;
    edges[this.#size++] = label;
    edges[this.#size++] = line;
  }

  /** Keeps the first link to each file, so `linkers` come best first; and one for each SQL object. */
  addFile(place: number, facts: SourceFacts, linkers: Linker[]): void {
    const { paths, skipped, gates, scripts } = this.graph;
    const path = paths[place]!;
    const links = linksOf(path, facts, linkers);
    if (!links) skipped.push([path, "its imports cannot be followed"]);
    else if (facts.skipped) skipped.push([path, facts.skipped]);
    if (facts.gates?.length) gates.push([path, facts.gates]);
    if (facts.scripts?.length) scripts.push([path, facts.scripts]);
    const seen = new Set([path]);
    for (const link of links ?? []) {
      if (!link.object && seen.has(link.to)) continue;
      seen.add(link.to);
      this.addEdge(place, this.#places.get(link.to)!, this.label(link), link.line);
    }
  }

  finish(): Graph {
    for (const list of [this.graph.skipped, this.graph.gates, this.graph.scripts]) {
      list.sort(([a], [b]) => a < b ? -1 : 1);
    }
    return { ...this.graph, edges: this.graph.edges.subarray(0, this.#size) };
  }
}

/**
 * The files to link again. A file's links depend on its own facts, on which paths exist and on what they offer,
 * so while the last two are as in `earlier`, only the edited files need it. Null when all do.
 */
function editedSince(
  cache: Cache,
  earlier: Graph | undefined,
  paths: string[],
  ids: string[],
): Set<string> | null {
  if (earlier?.paths.length !== paths.length || paths.some((path, place) => path !== earlier.paths[place])) {
    return null;
  }
  const offered = (path: string, id: string) =>
    JSON.stringify(whyUnread(id) ? {} : cache.offers(keyOf(path, id)));
  const edited = new Set<string>();
  for (const [place, path] of paths.entries()) {
    if (ids[place] === earlier.ids[place]) continue;
    if (offered(path, ids[place]!) !== offered(path, earlier.ids[place]!)) return null;
    edited.add(path);
  }
  return edited;
}

/** The cache must hold the facts of every file in the listing. Returns `earlier` itself where nothing changed. */
export async function link(cache: Cache, listing: FileListing, earlier: Graph | undefined): Promise<Graph> {
  const paths = [...listing.keys()].sort();
  const ids = paths.map((path) => listing.get(path)!);
  const edited = cache.transact("DEFERRED", () => editedSince(cache, earlier, paths, ids));
  if (edited?.size === 0) return earlier!;
  const names = new Set([...edited ?? paths].flatMap((path) => languageOf(path) ?? []));
  const languages = await Promise.all(
    [...names].map(async (name) => [name, await loadLanguage(name)] as const),
  );
  const project: Project = {
    paths,
    has: (path) => listing.has(path),
    offers: memo((path) => {
      const id = listing.get(path);
      return id === undefined || whyUnread(id) ? {} : cache.offers(keyOf(path, id)) ?? lost(path);
    }),
  };
  return cache.transact("DEFERRED", () => {
    const general = [linkSql(project), linkMentions(project)];
    const linkers = new Map<LanguageName | undefined, Linker[]>(
      languages.map(([name, language]) => [name, [language.linker(project), ...general]]),
    );
    const builder = new Builder(paths, ids);
    const { edges = new Uint32Array(), labels = [] } = edited ? earlier! : {};
    const relabelled: number[] = [];
    let at = 0;
    for (const [place, path] of paths.entries()) {
      const isKept = edited !== null && !edited.has(path);
      for (; edges[at] === place; at += EDGE_SIZE) {
        if (!isKept) continue;
        const label = relabelled[edges[at + 2]!] ??= builder.label(labels[edges[at + 2]!]!);
        builder.addEdge(place, edges[at + 1]!, label, edges[at + 3]!);
      }
      if (isKept) continue;
      const skipped = whyUnread(ids[place]!);
      const facts = skipped ? { skipped } : cache.facts(keyOf(path, ids[place]!));
      builder.addFile(place, facts, linkers.get(languageOf(path)) ?? general);
    }
    for (const key of edited ? ["skipped", "gates", "scripts"] as const : []) {
      for (const entry of earlier![key]) if (!edited!.has(entry[0])) builder.graph[key].push(entry as never);
    }
    return builder.finish();
  });
}

function lost(path: string): never {
  throw new Error(`the cache has lost ${path}`);
}
