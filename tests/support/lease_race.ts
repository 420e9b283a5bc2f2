import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { exists, makeWorld } from "./world.ts";

const NAMES = Array.from({ length: 16 }, (_, index) => `racer-${index}`);
const SPELLINGS = [
  (path) => path,
  (path) => path.toUpperCase(),
  (path) => path.normalize("NFD"),
  (path) => `./${path}`,
  (path) => path.replace("/", "\\"),
  (path) => `${path}/`,
  (path) => `.\\${path.toUpperCase().normalize("NFD")}\\`,
];

/**
 * On few cores, start-up spreads the racers so far that they would seldom meet. Behind a held write lock they
 * all get as far as they can, so each one that looks before it locks sees the path free.
 */
async function holdWriters(store) {
  const database = new DatabaseSync(store);
  database.exec("PRAGMA busy_timeout = 10000; BEGIN IMMEDIATE");
  await new Promise((resolve) => setTimeout(resolve, 2000));
  database.close();
}

/** Sixteen processes want one path, and one must win each time. */
export async function raceForLeases(rounds) {
  await using world = makeWorld({ config: null, remote: false });
  const folders = ["repo", "second", "third tree", "vierte-ä"].map((name) => join(world.root, name));
  for (const folder of folders.slice(1)) world.sh(`git worktree add -q --detach '${folder}'`);
  const store = join(world.repo, ".git/oah/state.db");
  assert.ok(!exists(store), "the first round races to create the store too");
  const start = (racer, path) =>
    world.oah("start", NAMES[racer], "--scope", path, { cwd: folders[racer % folders.length] });

  for (let round = 0; round < rounds; round++) {
    // A new path each round saves a release, and the order turns so that no racer always starts first.
    const path = `src/café-${round}`;
    const racers = NAMES.map((_, index) => (index + round) % NAMES.length);
    const held = round === 1 || round === rounds - 1 ? holdWriters(store) : null;
    const results = await Promise.all(
      racers.map((racer, index) => start(racer, SPELLINGS[index % SPELLINGS.length](path))),
    );
    await held;

    const winners = racers.filter((_, index) => results[index].code === 0).map((racer) => NAMES[racer]);
    assert.equal(winners.length, 1, `round ${round}:\n${results.map(({ all }) => all).join("")}`);
    for (const loser of results.filter(({ code }) => code !== 0)) {
      loser.refused("OAH_LEASE_CONFLICT");
      assert.ok(loser.stderr.startsWith(`OAH_LEASE_CONFLICT: ${winners[0]} holds `), loser.stderr);
    }
    if (round === 0 || round === rounds - 1) {
      const { leases } = (await world.oah("status", "--json")).ok().json;
      const holders = leases.filter(({ scope }) => scope[0].toLowerCase() === path);
      assert.deepEqual(holders.map(({ task }) => task), winners);
    }
    // So far the racers also opened their tasks. From here on those exist, which spares each several git calls.
    if (round === 1) { for (const [racer, name] of NAMES.entries()) (await start(racer, name)).ok(); }
  }
}
