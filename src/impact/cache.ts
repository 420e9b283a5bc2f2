import { DatabaseSync, type StatementSync } from "node:sqlite";
import type { Env } from "../platform/context.ts";
import { OahError } from "../platform/errors.ts";
import { exists, makeFolder, remove } from "../platform/files.ts";
import { oneAtATime } from "../platform/one_at_a_time.ts";
import { outboxOf, type Sender } from "../platform/outbox.ts";
import { sightingsIn } from "../platform/secret_search.ts";
import { maskedValues } from "../platform/secrets.ts";
import { VERSION } from "../platform/version.ts";
import type { Graph } from "./graph.ts";
import type { Offers, SourceFacts } from "./languages/facts.ts";

/** Raise it whenever the same files would give other facts or another graph. */
const FORMAT = `7 ${VERSION}`;
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS facts (key TEXT PRIMARY KEY, offers TEXT NOT NULL, rest TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS kept (
    id INTEGER PRIMARY KEY, kind TEXT NOT NULL, key TEXT NOT NULL, text TEXT NOT NULL, bytes BLOB, UNIQUE (kind, key)
  );
  INSERT OR IGNORE INTO kept (kind, key, text) VALUES ('format', '', '${FORMAT}');`;
/** How many of each kind stay. */
const KEPT = 8;
const SQLITE_BUSY = 5;

/** SQLite notices damage to its structure, and JSON to itself. This is for the numbers. */
const checksum = (edges: Uint32Array): number =>
  edges.reduce((sum, each) => (Math.imul(sum, 31) + each) | 0, 0);

/** Facts by content, and the latest graphs and histories. All of it can be made again. */
/** Each call of a run asks for the base's graph, and parsing a large one takes a while. */
let lastRead: { text: string; value: Omit<Graph, "edges"> & { sum: number } } | undefined;

export class Cache {
  readonly #db: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  #unsaved = new Map<string, SourceFacts>();

  constructor(file: string, private readonly env: Env = {}) {
    this.#db = new DatabaseSync(file);
  }

  open(): void {
    this.#db.exec("PRAGMA busy_timeout = 10000; PRAGMA synchronous = OFF");
    if (!this.#get("SELECT 1 FROM sqlite_schema")) this.transact("IMMEDIATE", () => this.#db.exec(SCHEMA));
    if (this.text("format", "") !== FORMAT) throw new Error("another version of oah wrote this cache");
  }

  close(): void {
    this.#db.close();
  }

  /** Also for many reads, which otherwise take the file's lock one by one. */
  transact<T>(mode: "DEFERRED" | "IMMEDIATE", work: () => T): T {
    this.#db.exec(`BEGIN ${mode}`);
    const result = work();
    this.#db.exec("COMMIT");
    return result;
  }

  knows(key: string): boolean {
    return this.#unsaved.has(key) || this.#get("SELECT 1 FROM facts WHERE key = ?", key) !== undefined;
  }

  /** Saves in batches, so that memory stays flat and an interrupted scan keeps its work. */
  add(key: string, facts: SourceFacts): void {
    if (this.#unsaved.set(key, facts).size >= 500) this.flush();
  }

  flush(): void {
    if (this.#unsaved.size === 0) return;
    this.transact("IMMEDIATE", () => {
      for (const [key, { offers = {}, ...rest }] of this.#unsaved) {
        const row = [key, JSON.stringify(offers), JSON.stringify(rest)];
        this.#get("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", ...row);
      }
    });
    this.#unsaved.clear();
  }

  /** Without its offers. */
  facts(key: string): SourceFacts {
    return JSON.parse(this.#get<{ rest: string }>("SELECT rest FROM facts WHERE key = ?", key)!.rest);
  }

  offers(key: string): Offers | undefined {
    const row = this.#get<{ offers: string }>("SELECT offers FROM facts WHERE key = ?", key);
    return row && JSON.parse(row.offers);
  }

  /** Drops the facts of other contents, once they far outnumber those of the `count` files in use. */
  prune(count: number, inUse: () => string[]): void {
    if (this.#get<{ n: number }>("SELECT count(*) AS n FROM facts")!.n < 3 * count + 20_000) return;
    this.#get("DELETE FROM facts WHERE key NOT IN (SELECT value FROM json_each(?))", JSON.stringify(inUse()));
  }

  text(kind: "format" | "history" | "fan-out", key: string): string | undefined {
    return this.#get<{ text: string }>("SELECT text FROM kept WHERE kind = ? AND key = ?", kind, key)?.text;
  }

  keep(
    kind: "graph" | "history" | "fan-out",
    key: string,
    text: string,
    bytes: Uint8Array | null = null,
  ): void {
    // A file's name may hold a secret, and a masked name would be another file's.
    if (sightingsIn(`${key} ${text}`, maskedValues(this.env)).length > 0) return;
    this.transact("IMMEDIATE", () => {
      this.#get(
        "INSERT OR REPLACE INTO kept (kind, key, text, bytes) VALUES (?, ?, ?, ?)",
        kind,
        key,
        text,
        bytes,
      );
      const latest = `SELECT id FROM kept WHERE kind = ? ORDER BY id DESC LIMIT ${KEPT}`;
      this.#get(`DELETE FROM kept WHERE kind = ? AND id NOT IN (${latest})`, kind, kind);
    });
  }

  keepGraph(key: string, { edges, ...rest }: Graph): void {
    const bytes = new Uint8Array(edges.buffer, edges.byteOffset, edges.byteLength);
    this.keep("graph", key, JSON.stringify({ ...rest, sum: checksum(edges) }), bytes);
  }

  /** Without a key, the latest. */
  graph(key: string | null): Graph | undefined {
    const sql = `SELECT text, bytes FROM kept WHERE id =
      (SELECT max(id) FROM kept WHERE kind = 'graph' AND key = coalesce(?, key))`;
    const row = this.#get<{ text: string; bytes: Uint8Array | null }>(sql, key);
    if (!row) return;
    const { sum, ...rest } = lastRead?.text === row.text ? lastRead.value : JSON.parse(row.text);
    lastRead = { text: row.text, value: { sum, ...rest } };
    const edges = new Uint32Array(new Uint8Array(row.bytes ?? []).buffer);
    if (checksum(edges) !== sum) throw new Error("the graph is damaged");
    return { ...rest, edges };
  }

  #get<T>(sql: string, ...values: (string | Uint8Array | null)[]): T | undefined {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, statement = this.#db.prepare(sql));
    return statement.get(...values) as T | undefined;
  }
}

async function inCache<T>(file: string, env: Env, work: (cache: Cache) => Promise<T>): Promise<T> {
  const cache = new Cache(file, env);
  try {
    cache.open();
    return await work(cache);
  } finally {
    cache.close();
  }
}

/** A cache that is damaged or outdated is started afresh. Where none can be kept, the work is done in memory. */
async function inBestCache<T>(site: Sender, work: (cache: Cache) => Promise<T>): Promise<T> {
  const folder = outboxOf(site) ?? site.stateDir;
  const [shared, file] = [`${site.stateDir}/impact.db`, `${folder}/impact.db`];
  for (const isFresh of [false, true]) {
    try {
      if (isFresh) [file, `${file}-journal`].forEach(remove);
      // A worker cannot write the shared one, and goes on from a copy.
      else if (!exists(file) && exists(shared)) Deno.copyFileSync(shared, file);
      makeFolder(folder);
      return await inCache(file, site.env, work);
    } catch (error) {
      if (error instanceof OahError) throw error;
      if ((error as { errcode?: number }).errcode === SQLITE_BUSY) break;
    }
  }
  return await inCache(":memory:", site.env, work);
}

/** A team's steps ask at once. Side by side, each would hold a whole map in memory and redo what the first one saves. */
const inTurn = oneAtATime();

/** `work` must not call this again. */
export const withCache = <T>(site: Sender, work: (cache: Cache) => Promise<T>): Promise<T> =>
  inTurn(() => inBestCache(site, work));
