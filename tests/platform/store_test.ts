import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { isLocked, tryLock } from "../../src/platform/locks.ts";
import { Store } from "../../src/platform/store.ts";
import { Task } from "../../src/task/task.ts";
import { originOf, refuses, scratch } from "../support/unit.ts";

const typesOf = (store, task = "t", after = 0) => store.history(task, after).map(({ type }) => type);
const FIELDS = { opened: { origin: originOf() }, closed: { ending: { how: "released" } } };
const add = (store, type, task = "t") => store.append({ type, ...FIELDS[type] }, { task, key: task });

Deno.test("events come back in order and as written, to any connection and any spelling of the task", () => {
  using folder = scratch();
  const [writer, reader] = [new Store(folder.path), new Store(folder.path)];
  const text = "'; -- \0 한글 \ud800";
  for (const n of [1, 2]) writer.append({ type: "note", n, text }, { task: "t", key: "k" });
  add(writer, "elsewhere", "other");
  const [first, second, ...rest] = reader.history("T");
  assert.deepEqual([first.n, second.n, second.text, rest], [1, 2, text, []]);
  assert.deepEqual(reader.history("t", first.id), [second]);
  assert.deepEqual([reader.latest("note", "k"), reader.latest("elsewhere", "k")], [second, null]);
});

Deno.test("a task is open from its last opening until it is closed", () => {
  using folder = scratch();
  const store = new Store(folder.path);
  for (const event of ["opened a", "opened b", "opened c", "closed a", "closed B", "opened a"]) {
    add(store, ...event.split(" "));
  }
  assert.deepEqual(store.openTasks(), ["c", "a"]);
  add(store, "closed", "c");
  assert.deepEqual([store.openTasks(), store.endedTasks()], [["a"], ["B", "c"]]);
});

Deno.test("a transaction is unseen until it ends, and one that throws leaves nothing, nested work included", () => {
  using folder = scratch();
  const [store, other] = [new Store(folder.path), new Store(folder.path)];
  assert.throws(() =>
    store.transact(() => {
      add(store, "outer");
      store.transact(() => add(store, "inner"));
      assert.deepEqual([typesOf(store), typesOf(other)], [["outer", "inner"], []]);
      throw new Error("refused");
    }), /^Error: refused$/);
  store.transact(() => add(store, "later"));
  assert.deepEqual(typesOf(other), ["later"]);
});

Deno.test("a transaction keeps other writers out from its start, before it has written", () => {
  using folder = scratch();
  const store = new Store(folder.path);
  using rival = new DatabaseSync(`${folder.path}/state.db`);
  rival.exec("PRAGMA busy_timeout = 0");
  store.transact(() => assert.throws(() => rival.exec("BEGIN IMMEDIATE"), /locked/));
});

Deno.test("the log stays short under writers that each write once and never close, as hooks do", () => {
  for (const write of [add, (store, type) => store.transact(() => add(store, type))]) {
    using folder = scratch();
    const stores = Array.from({ length: 40 }, (_, n) => {
      const store = new Store(folder.path);
      write(store, `event ${n}`);
      assert.ok(Deno.statSync(`${folder.path}/state.db-wal`).size <= 128 << 10);
      return store;
    });
    assert.equal(typesOf(stores[0]).length, 40);
    for (const store of stores) store.close();
  }
});

Deno.test("a store from a newer oah, or a damaged one, is refused and left as it is", async () => {
  using folder = scratch();
  add(new Store(folder.path), "opened");
  using db = new DatabaseSync(`${folder.path}/state.db`);
  db.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  const sound = Deno.readFileSync(`${folder.path}/state.db`);
  const after = (sql) => {
    using copy = scratch();
    Deno.writeFileSync(`${copy.path}/state.db`, sound);
    using changed = new DatabaseSync(`${copy.path}/state.db`);
    changed.exec(`${sql}; PRAGMA wal_checkpoint(TRUNCATE)`);
    return Deno.readFileSync(`${copy.path}/state.db`);
  };
  db.exec("INSERT INTO open_tasks VALUES ('logged')");
  const [log, none] = [Deno.readFileSync(`${folder.path}/state.db-wal`), new Uint8Array()];
  const cases = [
    [{ db: after("PRAGMA user_version = 999") }, "OAH_STATE_NEWER"],
    [{ db: new TextEncoder().encode("not a database\n".repeat(100)) }],
    ...[0, 1, 5000].map((size) => [{ db: sound.slice(0, size) }]),
    [{ db: sound.slice().fill(0xff, 4096) }],
    ...["PRAGMA user_version = 0", "PRAGMA user_version = -1", "DROP TABLE events"].map((
      sql,
    ) => [{ db: after(sql) }]),
    [{ db: none, "db-wal": log }],
    [{ "db-wal": log }],
    [{ db: sound, "db-wal": log.slice().fill(0) }],
  ];
  for (const [files, code = "OAH_STATE_CORRUPT"] of cases) {
    using copy = scratch();
    const pathOf = (ending) => `${copy.path}/state.${ending}`;
    for (const [ending, bytes] of Object.entries(files)) Deno.writeFileSync(pathOf(ending), bytes);
    await refuses(() => add(new Store(copy.path), "more"), code, /state\.db/);
    for (const [ending, bytes] of Object.entries(files)) {
      assert.deepEqual(Deno.readFileSync(pathOf(ending)), bytes);
    }
  }
});

Deno.test("a store that has met an unreadable event takes no more", async () => {
  const lacking = [undefined, {}, "t", originOf({ rules: {} }), originOf({ worktree: undefined })];
  const whole = lacking.map((origin) => JSON.stringify({ type: "opened", origin }));
  for (const data of ["{", "null", '{"type":"opemed"}', ...whole]) {
    using folder = scratch();
    const store = new Store(folder.path);
    add(store, "opened");
    using db = new DatabaseSync(`${folder.path}/state.db`);
    db.prepare("UPDATE events SET data = ?").run(data);
    for (
      const use of [() => new Store(folder.path).verify(), () => typesOf(store), () => add(store, "more")]
    ) {
      await refuses(use, "OAH_STATE_CORRUPT", /event 1 /);
    }
  }
});

Deno.test("an event that lacks a field is not written, in a lane or outside", () => {
  const store = new Store(null);
  const event = { type: "finished", head: "h", gates: [{ id: "G1" }] };
  for (const each of [event, { type: "in-lane", lane: "a", event }]) {
    assert.throws(() => store.append(each, { task: "t" }), /lacks gates\.title/);
  }
  assert.equal(store.verify(), 0);
});

Deno.test("a history that has lost an event which a later one needs is damaged", async () => {
  const store = new Store(null);
  for (const type of ["opened", "draft-written"]) add(store, type);
  await refuses(() => new Task({ store }, "t").state, "OAH_STATE_CORRUPT", /event 2 \(draft-written\)/);
});

Deno.test("a lock has one holder, and looking at it takes nothing", () => {
  using folder = scratch();
  const path = `${folder.path}/locks/task.lock`;
  assert.equal(isLocked(path), false);
  {
    using _held = tryLock(path);
    assert.deepEqual([isLocked(path), tryLock(path)], [true, null]);
  }
  assert.equal(isLocked(path), false);
  using again = tryLock(path);
  assert.notEqual(again, null);
});
