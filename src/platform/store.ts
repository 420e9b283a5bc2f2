import { DatabaseSync, type StatementSync } from "node:sqlite";
import { messageOf, OahError, refuse } from "./errors.ts";
import { lackedField } from "./event_fields.ts";
import { exists, stat } from "./files.ts";
import { openStoreFile, storeFile } from "./store_file.ts";

/** Each format has the tables of 1, and events that an older oah would pass over. */
const SCHEMA_VERSION = 3;
/** `open_tasks` follows from the events. It spares each hook a look at every past task. */
const SCHEMA = `
  CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    task TEXT COLLATE NOCASE,
    type TEXT NOT NULL,
    key TEXT COLLATE NOCASE,
    at INTEGER NOT NULL,
    data TEXT NOT NULL
  );
  CREATE INDEX events_by_task ON events (task) WHERE task IS NOT NULL;
  CREATE INDEX events_by_key ON events (type, key) WHERE key IS NOT NULL;
  CREATE TABLE open_tasks (name TEXT PRIMARY KEY COLLATE NOCASE);
  CREATE TRIGGER opening AFTER INSERT ON events WHEN NEW.type = 'opened'
    BEGIN REPLACE INTO open_tasks VALUES (NEW.key); END;
  CREATE TRIGGER closing AFTER INSERT ON events WHEN NEW.type = 'closed'
    BEGIN DELETE FROM open_tasks WHERE name = NEW.key; END;
  PRAGMA user_version = ${SCHEMA_VERSION};`;

const SQLITE = { busy: 5, locked: 6, corrupt: 11, notADatabase: 26 };
const LACKS_SCHEMA = /no such (table|column)|has no column/;
const WAIT_FOR_OTHERS = "PRAGMA busy_timeout = 10000";
const LONG_LOG_BYTES = 128 << 10;

/** The fields that hold what a person or a program said. Paths, ids and copies of files must stay exact. */
const PROSE = new Set(
  `about assumptions detail details idea instructions label lost message next note output override plan question
  reason reasons recommended remark remarks reply request shortfalls subject summary text title why`.split(
    /\s+/,
  ),
);

export type Recorded<E> = E & { id: number; at: number };
type Row = { id: number; type: string; at: number; data: string };

const logSize = (file: string): number => stat(`${file}-wal`)?.size ?? 0;

/** Whether oah has ever recorded anything in this state folder. */
export const hasStore = (folder: string): boolean =>
  exists(storeFile(folder)) || logSize(storeFile(folder)) > 0;

/** The append-only log of one repository, shared by its worktrees. */
export class Store {
  readonly #path: string;
  readonly #db: DatabaseSync;
  readonly #isOlder: boolean;
  readonly #statements = new Map<string, StatementSync>();
  /** Once damage is met, nothing more is read or written, whatever a caller made of that refusal. */
  #damage: OahError | null = null;
  #hasWritten = false;

  /** Without a folder it is empty, and is kept nowhere. */
  constructor(folder: string | null, public mask: (text: string) => string = (text) => text) {
    this.#path = folder === null ? ":memory:" : storeFile(folder);
    this.#db = this.#guard(() =>
      folder === null ? new DatabaseSync(this.#path) : openStoreFile(folder, SCHEMA)
    );
    if (folder === null) this.#db.exec(SCHEMA);
    this.#all(WAIT_FOR_OTHERS);
    this.#all("PRAGMA synchronous = NORMAL");
    const version = this.#version();
    this.#isOlder = version < SCHEMA_VERSION;
    if (version < 1) this.#damaged("it names no format");
    if (version > SCHEMA_VERSION) {
      refuse("OAH_STATE_NEWER", `${this.#path} has format ${version}; this oah reads ${SCHEMA_VERSION}.`);
    }
  }

  /** `task` puts the event in that task's history; `key` makes it findable with `latest`. */
  append<Event extends { type: string }>(event: Event, where: { task?: string; key?: string }): void {
    const lacked = lackedField(event);
    // Written, it would make every later command refuse the store.
    if (lacked) throw new Error(`An event of the type ${event.type} lacks ${lacked}.`);
    // Not at opening, since a reader may have no right to write.
    if (this.#isOlder && this.#version() < SCHEMA_VERSION) {
      this.#all(`PRAGMA user_version = ${SCHEMA_VERSION}`);
    }
    this.#all(
      "INSERT INTO events (task, type, key, at, data) VALUES (?, ?, ?, ?, ?)",
      where.task ?? null,
      event.type,
      where.key ?? null,
      Date.now(),
      JSON.stringify(event, (name, value) => PROSE.has(name) ? this.#masked(value) : value),
    );
    if (!this.#db.isTransaction) this.#afterWrite();
  }

  history<E>(task: string, afterId = 0): Recorded<E>[] {
    const sql = "SELECT id, type, at, data FROM events WHERE task = ? AND id > ? ORDER BY id";
    return this.#all<Row>(sql, task, afterId).map((row) => this.#revive<E>(row));
  }

  /** Hands a task's events to `take` in order. One that it cannot take has a wrong value, or has lost an earlier one. */
  replay<E extends { type: string }>(
    task: string,
    afterId: number,
    take: (event: Recorded<E>) => void,
  ): void {
    for (const event of this.history<E>(task, afterId)) {
      try {
        take(event);
      } catch (error) {
        this.#damaged(
          `event ${event.id} (${event.type}) does not fit the history of ${task}: ${messageOf(error)}`,
        );
      }
    }
  }

  latest<E extends { type: string }>(type: E["type"], key: string): Recorded<E> | null {
    return this.newest<E>(type, key, 1)[0] ?? null;
  }

  /** Newest first. A negative `limit` gives all. */
  newest<E extends { type: string }>(type: E["type"], key: string, limit: number): Recorded<E>[] {
    const sql = "SELECT id, type, at, data FROM events WHERE type = ? AND key = ? ORDER BY id DESC LIMIT ?";
    return this.#all<Row>(sql, type, key, limit).map((row) => this.#revive<E>(row));
  }

  /** The `latest` event of every key, newest first. */
  latestOfEach<E extends { type: string }>(type: E["type"]): Recorded<E>[] {
    const sql = `SELECT id, type, at, data FROM events WHERE id IN
      (SELECT max(id) FROM events WHERE type = ? AND key IS NOT NULL GROUP BY key) ORDER BY id DESC`;
    return this.#all<Row>(sql, type).map((row) => this.#revive<E>(row));
  }

  /** Every event of a type that has a key, oldest first. */
  keyed<E extends { type: string }>(type: E["type"]): (Recorded<E> & { key: string })[] {
    const sql = "SELECT id, type, key, at, data FROM events WHERE type = ? AND key IS NOT NULL ORDER BY id";
    return this.#all<Row & { key: string }>(sql, type).map((row) => ({
      ...this.#revive<E>(row),
      key: row.key,
    }));
  }

  /** Oldest first. */
  openTasks(): string[] {
    return this.#all<{ name: string }>("SELECT name FROM open_tasks ORDER BY rowid").map(({ name }) => name);
  }

  /** In the order in which they ended. */
  endedTasks(): string[] {
    const sql = `SELECT key FROM events WHERE type = 'closed' AND key IS NOT NULL
      AND key NOT IN (SELECT name FROM open_tasks) GROUP BY key ORDER BY max(id)`;
    return this.#all<{ key: string }>(sql).map((row) => row.key);
  }

  /**
   * Moves the newest events from the write-ahead log into the store's own file. SQLite takes damage in the log for the
   * end of it, so events that rest there could be lost unnoticed.
   */
  flush(): void {
    try {
      this.#all("PRAGMA busy_timeout = 0");
      this.#all("PRAGMA wal_checkpoint(TRUNCATE)");
    } catch {
      // They stay in the log until the next time.
    } finally {
      this.#db.exec(WAIT_FOR_OTHERS);
    }
  }

  close(): void {
    this.#db.close();
  }

  /** Reads the whole file, refuses if any of it is damaged, and returns the number of events. */
  verify(): number {
    const [verdict] = this.#all<{ integrity_check: string }>("PRAGMA integrity_check(1)");
    if (verdict?.integrity_check !== "ok") this.#damaged(String(verdict?.integrity_check));
    const sql = "SELECT id, type, at, data FROM events WHERE id > ? ORDER BY id LIMIT 500";
    let events = 0;
    for (let rows = this.#all<Row>(sql, 0); rows.length > 0; rows = this.#all<Row>(sql, rows.at(-1)!.id)) {
      for (const row of rows) this.#revive(row);
      events += rows.length;
    }
    return events;
  }

  /** Runs a check and the write that it guards with no other writer in between. */
  transact<T>(work: () => T): T {
    if (this.#db.isTransaction) return work();
    this.#all("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.#all("COMMIT");
      this.#afterWrite();
      return result;
    } finally {
      if (this.#db.isTransaction) this.#db.exec("ROLLBACK");
    }
  }

  /**
   * A process that has the store to itself begins by reading the whole log. SQLite starts the log afresh only at a
   * second write of one process, so under hooks, which write once, it would grow without end.
   */
  #afterWrite(): void {
    if (!this.#hasWritten && logSize(this.#path) > LONG_LOG_BYTES) this.flush();
    this.#hasWritten = true;
  }

  #revive<E>({ id, type, at, data }: Row): Recorded<E> {
    let event;
    try {
      event = JSON.parse(data);
    } catch {
      // Refused below.
    }
    if (event?.type !== type) this.#damaged(`event ${id} cannot be read`);
    const lacked = lackedField(event);
    if (lacked) this.#damaged(`event ${id} (${type}) lacks ${lacked}`);
    return { ...event, id, at };
  }

  #damaged(why: string): never {
    throw this.#damage = new OahError({ code: "OAH_STATE_CORRUPT", message: `${this.#path}: ${why}.` });
  }

  #masked(value: unknown): unknown {
    return typeof value === "string"
      ? this.mask(value)
      : Array.isArray(value)
      ? value.map((each) => this.#masked(each))
      : value;
  }

  #version(): number {
    return this.#all<{ user_version: number }>("PRAGMA user_version")[0]?.user_version ?? 0;
  }

  #all<T>(sql: string, ...values: (string | number | null)[]): T[] {
    return this.#guard(() => {
      let statement = this.#statements.get(sql);
      if (!statement) this.#statements.set(sql, statement = this.#db.prepare(sql));
      return statement.all(...values) as T[];
    });
  }

  #guard<T>(use: () => T): T {
    if (this.#damage) throw this.#damage;
    try {
      return use();
    } catch (error) {
      if (error instanceof OahError) throw error;
      const [kind, why] = [((error as { errcode?: number }).errcode ?? 0) & 0xff, messageOf(error)];
      if (kind === SQLITE.corrupt || kind === SQLITE.notADatabase || LACKS_SCHEMA.test(why)) {
        this.#damaged(why);
      }
      const isBusy = kind === SQLITE.busy || kind === SQLITE.locked;
      refuse(isBusy ? "OAH_STATE_LOCK_TIMEOUT" : "OAH_IO_FAILED", `${this.#path}: ${why}.`);
    }
  }
}
