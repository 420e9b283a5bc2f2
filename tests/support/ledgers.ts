// Ledgers written by hand, and checks that leave a count of their runs outside the repository.
import assert from "node:assert/strict";
import { join } from "node:path";
import { exists, isAlive, makeWorld, PLAN, put, until } from "./world.ts";

export const PACKET = ".oah/tasks/t/PACKET.md";
export const LEDGER = ".oah/tasks/t/GATES.md";

/** `{ G1: ["CHECK: true"] }` as a ledger whose every gate covers AC1, and need only pass. */
export function ledgerOf(gates) {
  return Object.entries(gates).map(([id, attributes]) =>
    [`- [ ] ${id}: Gate ${id}`, ...attributes, "COVERS: AC1", "KIND: keeps"].join("\n  ")
  ).join("\n") + "\n";
}

export function planFile(world, changes = {}) {
  return put(join(world.root, "plan.json"), JSON.stringify({ ...PLAN, ...changes }));
}

/** Opens a task with these gates in a checkout. Nothing is accepted, approved or leased. */
export async function openTask(world, gates, { task = "t", cwd = world.repo } = {}) {
  (await world.oah("packet", "new", task, "--from", planFile(world), { cwd })).ok();
  put(join(cwd, ".oah/tasks", task, "GATES.md"), ledgerOf(gates));
  return world;
}

export const ledgerWorld = (gates, options = {}) => openTask(makeWorld(options), gates);

export const counted = (mark, command = "true") => `echo ${mark} >>"$WORLD/runs"; ${command}`;

/** The marks of the counted checks that ran since the last look. */
export function takeRuns(world) {
  const path = join(world.root, "runs");
  if (!exists(path)) return [];
  const runs = world.read(path).trim().split("\n");
  Deno.removeSync(path);
  return runs;
}

export const statesOf = ({ json }) => Object.fromEntries(json.gates.map(({ id, state }) => [id, state]));

export async function gateStates(world, ...more) {
  return statesOf(await world.oah("gates", "status", "--json", ...more));
}

export function edit(world, path, from, to) {
  const text = world.read(path);
  assert.notEqual(text.replace(from, to), text, `${path} lacks ${from}`);
  world.write(path, text.replace(from, to));
}

/**
 * One line of shell that hangs, with a child that ignores SIGTERM and, through bash's job control, one in a
 * process group of its own. It writes their ids to $WORLD/pids.
 */
export const HANGS = `(trap '' TERM; exec sleep 600) & echo $$ $! >"$WORLD/some-pids"; ` +
  `bash -c 'set -m; sleep 600 & echo $(cat "$WORLD/some-pids") $! >"$WORLD/pids"; wait'`;

export function hangingPids(world) {
  const path = join(world.root, "pids");
  const read = () => exists(path) && world.read(path).match(/^(\d+) (\d+) (\d+)\n/)?.slice(1);
  return until(read, "the hanging processes");
}

export async function assertEnded(world) {
  const pids = await hangingPids(world);
  await until(() => !pids.some(isAlive), `the end of ${pids}`, 5000);
  Deno.removeSync(join(world.root, "pids"));
}
