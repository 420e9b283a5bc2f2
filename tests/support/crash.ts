// Killing oah at a chosen moment, and finding what it left running. The product has no hook for any of this.
import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { exists, OAH, put, until } from "./world.ts";

const decoder = new TextDecoder();
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const storeOf = (world) => join(world.repo, ".git/oah/state.db");
export const linesIn = (world, name) =>
  exists(join(world.root, name)) ? world.read(join(world.root, name)).split("\n").filter(Boolean) : [];

export function query(world, sql, ...values) {
  const db = new DatabaseSync(storeOf(world));
  try {
    db.exec("PRAGMA busy_timeout = 10000; PRAGMA synchronous = OFF");
    return db.prepare(sql).all(...values);
  } finally {
    db.close();
  }
}

export function eventsOf(world) {
  if (!exists(storeOf(world)) || query(world, "PRAGMA user_version")[0].user_version === 0) return [];
  return query(world, "SELECT id, data FROM events ORDER BY id").map(({ id, data }) => ({
    ...JSON.parse(data),
    id,
  }));
}

export const leaseOf = (world) =>
  eventsOf(world).findLast(({ type, lease }) => type === "lease" && lease?.task === "t").lease;

/** Stands for the passing of hours: task t's lease has `ms` left. */
export function ageLease(world, ms) {
  const event = { type: "lease", lease: { ...leaseOf(world), expiresAt: Date.now() + ms }, reason: "taken" };
  const sql = "INSERT INTO events (task, type, key, at, data) VALUES ('t', 'lease', 't', ?, ?)";
  query(world, sql, Date.now(), JSON.stringify(event));
}

/** Starts oah as a shell starts a job: as the leader of a process group, which its git commands are in. */
export function launch(world, args) {
  const child = new Deno.Command(OAH, {
    ...{ args, cwd: world.repo, env: world.env, clearEnv: true, detached: true },
    ...{ stdin: "null", stdout: "piped", stderr: "piped" },
  }).spawn();
  const job = { pid: child.pid, ended: false };
  job.done = child.output().then(({ code, signal, stdout, stderr }) => {
    job.ended = true;
    const [out, err] = [decoder.decode(stdout), decoder.decode(stderr)];
    return {
      code,
      killed: signal === "SIGKILL",
      stdout: out,
      story: `oah ${args.join(" ")}: ${code}\n${err}${out}`,
    };
  });
  /** `whom` is "process" or "group". */
  job.kill = (whom) => {
    try {
      if (!job.ended) Deno.kill(whom === "group" ? -child.pid : child.pid, "SIGKILL");
    } catch { /* it has just ended */ }
    return job.done;
  };
  return job;
}

/** More than the store's log reaches by itself before SQLite starts it over. */
const BALLAST_SEEN = 5 << 20;

/**
 * Runs oah and kills it inside the insert of the first event that meets `when`, an SQL condition on `NEW`. That
 * is the worst moment: the thing has happened and is not on record. A trigger stalls the insert, after it has
 * written so much that the log file's size shows it. Returns oah's result, killed or not.
 */
export async function killAt(world, args, when, whom = "process") {
  query(world, "CREATE TABLE IF NOT EXISTS ballast (bytes)");
  query(
    world,
    `CREATE TRIGGER stall AFTER INSERT ON events WHEN ${when} BEGIN
       INSERT INTO ballast VALUES (zeroblob(${BALLAST_SEEN + (3 << 20)}));
       SELECT count(*) FROM (WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 1e9) SELECT n FROM c);
     END`,
  );
  const log = `${storeOf(world)}-wal`;
  const job = launch(world, args);
  const isStalled = () => {
    try {
      return Deno.statSync(log).size > BALLAST_SEEN;
    } catch {
      return false;
    }
  };
  for (const deadline = Date.now() + 120_000; !job.ended && !isStalled(); await pause(10)) {
    if (Date.now() > deadline) assert.fail(`it hung: ${(await job.kill("group")).story}`);
  }
  const result = await job.kill(whom);
  query(world, "DROP TRIGGER stall");
  return result;
}

/** A condition for `killAt`: an event of this type, right after or some time after one of the type `after`. */
export const eventOf = (type, after = "opened") =>
  `NEW.type = '${type}' AND EXISTS (SELECT 1 FROM events WHERE type = '${after}' AND id < NEW.id)`;

export async function mustKillAt(world, args, when, whom) {
  const result = await killAt(world, args, when, whom);
  assert.ok(result.killed, `no event had ${when}\n${result.story}`);
}

/** Shell text that says it has been reached, and then hangs until `release`. Later passes go straight through. */
export const holdsAt = (name) =>
  `if [ ! -e "$WORLD/${name}.reached" ]; then : >"$WORLD/${name}.reached"; ` +
  `while [ -d "$WORLD" ] && [ ! -e "$WORLD/${name}.released" ]; do sleep 0.05; done; fi`;
export const reached = (world, name) =>
  until(() => exists(join(world.root, `${name}.reached`)), name, 120_000);
export const release = (world, name) => put(join(world.root, `${name}.released`), "");

async function killIfHeld(world, args, name, whom) {
  const mark = join(world.root, `${name}.reached`);
  const isSpent = exists(mark);
  const job = launch(world, args);
  if (isSpent) return await job.done;
  await until(() => job.ended || exists(mark), name, 120_000).finally(() => job.kill(whom));
  return await job.done;
}

/** Runs oah until something that it started holds at `name`, and kills it there. */
export async function killWhenHeld(world, args, name, whom = "process") {
  const { killed, story } = await killIfHeld(world, args, name, whom);
  assert.ok(killed, story);
}

/** git runs this hook while it holds the locks for a ref update. */
export function countRefUpdates(world) {
  const hook = `#!/bin/sh
[ "$1" = prepared ] || exit 0
echo update >>"$WORLD/ref-updates"
if [ -n "$HOLD_UPDATE" ] && [ $(wc -l <"$WORLD/ref-updates") = "$HOLD_UPDATE" ]; then ${holdsAt("update")}; fi
`;
  world.write(".git/hooks/reference-transaction", hook, 0o755);
}

/** Kills oah's group, git included, if this command comes to the world's `n`th ref update. */
export function killInRefUpdate(world, args, n) {
  world.env.HOLD_UPDATE = String(n);
  return killIfHeld(world, args, "update", "group");
}

/** Shell text that leaves a process in the background. Its argument tells it from any other with its id. */
export const SLEEPER = 'sleep "$NAP" </dev/null >/dev/null 2>&1 & echo $! >>"$WORLD/sleepers"';
/** The same in a session of its own, as engines start their shell commands. The node that starts it runs `then`. */
export const detachedSleeper = (then = "") =>
  `node -e 'const { env } = process;
    const child = require("child_process").spawn("sleep", [env.NAP], { detached: true, stdio: "ignore" });
    require("fs").appendFileSync(env.WORLD + "/sleepers", child.pid + "\\n");
    child.unref(); ${then}'`.replaceAll("\n   ", "");

let worlds = 0;

/** Lets a world use sleepers, and ends those that are left when it is disposed of. */
export function withSleepers(world) {
  world.env.NAP = `900.${Deno.pid}${Date.now() % 1e6}${++worlds}`;
  const dispose = world[Symbol.asyncDispose].bind(world);
  world[Symbol.asyncDispose] = () => {
    for (const pid of sleepersOf(world)) Deno.kill(pid, "SIGKILL");
    return dispose();
  };
  return world;
}

/** Those that are still alive. */
export function sleepersOf(world) {
  const present = linesIn(world, "sleepers").filter((pid) => {
    try {
      return Deno.kill(Number(pid), 0) ?? true;
    } catch {
      return false;
    }
  });
  const listing = Deno.build.os === "linux"
    ? (pid) => `tr '\\0' ' ' </proc/${pid}/cmdline`
    : (pid) => `ps -o args= -p ${pid}`;
  return present.filter((pid) => world.sh(`${listing(pid)} || true`, "/").includes(world.env.NAP)).map(
    Number,
  );
}

/** Numbers in [0, 1) that depend on the seed alone. */
export function seeded(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state = Math.imul(state, 1664525) + 1013904223 | 0;
    return (Math.imul(state ^ state >>> 15, 0x85ebca6b) >>> 0) / 2 ** 32;
  };
}

/** Does each job, two at a time, and reports all that failed. A job is `[name, work]`. */
export async function twoAtATime(jobs) {
  const queue = jobs[Symbol.iterator]();
  const failures = [];
  const worker = async () => {
    for (const [name, work] of queue) {
      await work().catch((error) => failures.push(`${name}: ${error.message}`));
    }
  };
  await Promise.all([worker(), worker()]);
  assert.ok(failures.length === 0, `${failures.length} failed:\n\n${failures.join("\n\n")}`);
}
