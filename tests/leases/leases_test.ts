import assert from "node:assert/strict";
import { join } from "node:path";
import { raceForLeases } from "../support/lease_race.ts";
import { openTask } from "../support/ledgers.ts";
import { makeWorld } from "../support/world.ts";

Deno.test("claim races: of sixteen processes that want one path, one wins", () => raceForLeases(2));

const HOUR_MS = 3_600_000;
/** Under a millisecond, so the lease is over before the next command starts. */
const INSTANT = ["--ttl-hours", "0.0000001"];

const leasesOf = async (world) => (await world.oah("status", "--json")).ok().json.leases;

function addWorktree(world, name) {
  world.sh(`git worktree add -q -b other '../${name}'`);
  return { cwd: join(world.root, name) };
}

Deno.test("a lease lasts 4 hours, outlives the command that took it, and can be renewed and released", async () => {
  await using world = makeWorld();
  const taken = await world.oah("start", "a", "--scope", "src", "--agent", "ada", "--note", "mine", "--json");
  const { lease } = taken.ok().json;
  assert.equal(Date.parse(lease.expires_at) - Date.parse(lease.created_at), 4 * HOUR_MS);
  assert.deepEqual(await leasesOf(world), [{ ...lease, state: "active", agent: "ada", note: "mine" }]);

  const { stderr } = (await world.oah("start", "b", "--scope", "src/hi.sh")).refused("OAH_LEASE_CONFLICT");
  assert.ok(stderr.includes(`a (agent ada) holds src in ${world.repo}`), stderr);
  (await world.oah("status", "b")).refused("OAH_TASK_NOT_FOUND");

  const renewed = (await world.oah("renew", "a", "--json")).ok().json.lease;
  assert.ok(renewed.expires_at > lease.expires_at);
  assert.deepEqual({ ...renewed, expires_at: lease.expires_at }, lease);

  (await world.oah("release", "a")).ok();
  (await world.oah("start", "b", "--scope", "src/hi.sh")).ok();
  assert.deepEqual((await leasesOf(world)).map(({ task }) => task), ["b"]);
});

Deno.test("what holds or lies in a held path conflicts, from any worktree, and its neighbours do not", async () => {
  await using world = makeWorld();
  const other = addWorktree(world, "other tree é");
  (await world.oah("start", "holder", "--scope", "src/Café")).ok();
  // The race covers case, NFD, ./, backslashes and trailing slashes one by one.
  for (const path of ["a/../SRC//Cafe\u0301/", "src/café/menu.txt", "src", "repo"]) {
    const { stderr } = (await world.oah("start", "rival", "--scope", path, other)).refused(
      "OAH_LEASE_CONFLICT",
    );
    assert.match(stderr, /holder holds src\/Café/, path);
  }
  (await world.oah("start", "rival", "--scope", "src/Cafés", "--scope", "src/Cafe", other)).ok();

  // Widening is a claim too, and a refused one leaves the lease as it was.
  (await world.oah("renew", "rival", "--scope", "src", other)).refused("OAH_LEASE_CONFLICT");
  assert.deepEqual((await leasesOf(world)).map(({ scope }) => scope), [["src/Café"], [
    "src/Cafés",
    "src/Cafe",
  ]]);
});

Deno.test("a STALE lease is shown, cannot be renewed, and blocks nobody", async () => {
  await using world = makeWorld();
  (await world.oah("start", "old", "--scope", "src", ...INSTANT)).ok();
  assert.match((await world.oah("status")).ok().stdout, /Lease +src; STALE/);
  (await world.oah("renew", "old")).refused("OAH_LEASE_EXPIRED");
  assert.match(
    (await world.oah("preflight", "--touch", "src")).ok().stdout,
    /^warning +old holds src.*STALE/m,
  );

  (await world.oah("start", "new", "--scope", "src")).ok();
  assert.match((await world.oah("start", "old")).refused("OAH_LEASE_CONFLICT").stderr, /new holds src/);
  (await world.oah("release", "old")).ok();
  assert.deepEqual((await leasesOf(world)).map(({ task, state }) => [task, state]), [["new", "active"]]);
});

Deno.test("wrong owners: another agent or worktree cannot take, renew or release a lease", async () => {
  await using world = makeWorld();
  const other = addWorktree(world, "other");
  const { lease } = (await world.oah("start", "a", "--scope", "src", "--agent", "ada", "--json")).ok().json;
  // A caller with no name in another worktree matches nobody.
  for (const caller of [["--agent", "bob"], [other]]) {
    (await world.oah("start", "a", "--scope", "docs", ...caller)).refused("OAH_LEASE_CONFLICT");
    (await world.oah("renew", "a", ...caller)).refused("OAH_LEASE_NOT_YOURS");
    (await world.oah("release", "a", ...caller)).refused("OAH_LEASE_NOT_YOURS");
  }
  assert.deepEqual(await leasesOf(world), [lease]);
  (await world.oah("release", "a", "--force", other)).ok();
  assert.deepEqual(await leasesOf(world), []);
});

Deno.test("preflight proceeds, warns of uncommitted work, and aborts on a lease or a moved remote", async () => {
  await using world = makeWorld();
  const preflight = (...flags) => world.oah("preflight", "--touch", "src", ...flags);
  const clean = (await preflight()).ok().stdout;
  assert.match(clean, /^OAH_PREFLIGHT verdict=PROCEED$/m);
  assert.match(clean, /^unproven .*other clones/m);

  world.write("notes é.txt", "mine\n");
  assert.match((await preflight()).ok().stdout, /^warning .*notes é\.txt[^]*verdict=PROCEED_WITH_WARNINGS/m);

  const head = world.sh("git rev-parse HEAD");
  world.pushAsTeammate({ "src/new.sh": "true\n" });
  assert.match((await preflight("--offline")).ok().stdout, /^unproven .*not fetched/m);
  (await world.oah("start", "holder", "--scope", "SRC/hi.sh")).ok();
  const { json } = (await preflight("--json")).refused("OAH_PREFLIGHT_ABORT", 2);
  assert.deepEqual([json.ok, json.verdict], [false, "ABORT"]);
  assert.match(json.message, /1 commit behind origin\/main.*holder holds SRC\/hi\.sh/);
  assert.ok(json.observations.some(({ level, text }) => level === "warning" && text.includes("src/new.sh")));
  assert.equal(world.sh("git rev-parse HEAD && git status --porcelain -z"), `${head}\n?? notes é.txt\0`);
});

Deno.test("preflight aborts on a remote that is gone, and on a project check that fails, with its words", async () => {
  const checks = [["true"], ["sh", "-c", "echo the database is $((1 - 1)) up >&2; exit 3"], ["no-such-tool"]];
  await using world = makeWorld({ config: `[preflight]\nchecks = ${JSON.stringify(checks)}` });
  Deno.removeSync(world.remote, { recursive: true });
  const { json } = (await world.oah("preflight", "--touch", "src", "--json")).refused(
    "OAH_PREFLIGHT_ABORT",
    2,
  );
  const causes = json.observations.filter(({ level }) => level === "abort").map(({ text }) => text);
  assert.equal(causes.length, 3, causes.join("\n"));
  assert.match(causes[0], /origin/);
  assert.match(causes[1], /exited with 3.*the database is 0 up/);
  assert.match(causes[2], /no-such-tool.*not found/);
});

Deno.test("preflight looks at this worktree's task when none is named", async () => {
  await using world = await openTask(makeWorld(), { G1: [] });
  (await world.oah("start", "holder", "--scope", "src", addWorktree(world, "other"))).ok();
  for (const name of [["t"], []]) {
    const { stderr } = (await world.oah("preflight", ...name)).refused("OAH_PREFLIGHT_ABORT", 2);
    assert.match(stderr, /holder holds src/);
  }
});

Deno.test("preflight says so when a task's worktree is gone, and forgets a released name's scope", async () => {
  await using world = makeWorld();
  const other = addWorktree(world, "other");
  (await world.oah("start", "a", "--scope", "src", other)).ok();
  Deno.removeSync(other.cwd, { recursive: true });
  (await world.oah("preflight", "a")).refused("OAH_WORKTREE_MISSING");
  (await world.oah("release", "a", "--force")).ok();
  assert.match((await world.oah("preflight", "a")).ok().stdout, /No paths were named/);
});
