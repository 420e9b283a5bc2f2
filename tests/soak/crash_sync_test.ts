import assert from "node:assert/strict";
import { countRefUpdates, eventsOf, killAt, killInRefUpdate, linesIn, query } from "../support/crash.ts";
import { callInFlight } from "../support/crash_story.ts";
import { APPROVES, BUILDS, finding, FIXES, makeWorld, plans, reviews, writes } from "../support/world.ts";

const SYNC = ["sync", "t", "--json"];
/** Each of the task's two commits conflicts. Like the real engines, this does nothing without a prompt. */
const RESOLVES = `[ -s "$turns/$OAH_STAGE.$n.brief" ] || exit 2
echo call >>"$WORLD/resolved"
if grep -q world src/hi.sh; then ${writes("src/hi.sh", 'echo "Hello, ${1:-world}!"; echo Welcome\n')}
else ${writes("src/hi.sh", 'echo "Hello, $1!"; echo Welcome\n')}; fi`;

/** A ready task with two commits. */
async function twoCommits() {
  const world = makeWorld().script({
    plan: [plans()],
    initial: [BUILDS],
    review: [reviews(finding()), APPROVES, APPROVES],
    correction: [`${FIXES}; ${writes("src/more", "more")}`],
  });
  (await world.run("--max-calls", "3")).refused("OAH_BUDGET_EXHAUSTED");
  // A commit that has a tag is not amended.
  world.sh("git tag first oah/t");
  (await world.oah("resume", "t", "--max-calls", "60")).ok();
  return world;
}

/**
 * Syncs once undisturbed. Then, from the same start each time, kills the sync at every event until the new base is
 * on record, and inside every ref update. Returns the commits that all of these ended with.
 */
async function syncThroughKills(world) {
  countRefUpdates(world);
  const start = Deno.makeTempDirSync({ prefix: "oah-test-" });
  using _start = { [Symbol.dispose]: () => Deno.removeSync(start, { recursive: true }) };
  world.sh(`cp -pRP . '${start}'`, world.root);
  const known = eventsOf(world).length;
  const outcome = ({ code, base, worktree }) => ({
    ...{ code, base, commits: world.sh(`git log --format='%T %B' ${base}..oah/t`) },
    status: world.sh("git status --porcelain --branch", worktree),
    adopted: eventsOf(world).filter(({ type }) => type === "adopted"),
  });
  const plain = outcome((await world.oah(...SYNC)).ok().json);
  assert.deepEqual([plain.code, plain.base, plain.adopted], ["OAH_READY", world.remoteHead, []]);
  const calls = linesIn(world, "resolved").length;
  const events = eventsOf(world).slice(known);
  const kills = [
    ...events.slice(0, events.findIndex(({ type }) => type === "based") + 2).map(({ id, type }) => [
      `event ${id} ${type}`,
      () => killAt(world, SYNC, `NEW.id = ${id}`, id % 2 ? "process" : "group"),
    ]),
    ...linesIn(world, "ref-updates").map((
      _,
      n,
    ) => [`ref update ${n + 1}`, () => killInRefUpdate(world, SYNC, n + 1)]),
  ];
  for (const [name, kill] of kills) {
    world.sh(`PATH=/usr/bin:/bin; rm -rf ./*; cp -pRP '${start}/.' .`, world.root);
    assert.ok((await kill()).killed, name);
    const inFlight = callInFlight(world) ? 1 : 0;
    const hasBegun = eventsOf(world).slice(known).some(({ type, command }) =>
      type === "sync-started" || command?.onto
    );
    const after = await world.oah(hasBegun ? "resume" : "sync", "t", "--json");
    assert.equal(after.code, 0, `${name}\n${after.all}`);
    assert.deepEqual({ name, ...outcome(after.json) }, { name, ...plain });
    assert.ok(
      linesIn(world, "resolved").length <= calls + inFlight,
      `${name}: a resolution was paid for again`,
    );
  }
  return plain.commits;
}

Deno.test("a sync without a conflict is finished by resume, wherever it is killed", async () => {
  await using world = await twoCommits();
  world.pushAsTeammate({ "NEWS.md": "News\n" });
  assert.equal((await syncThroughKills(world)).match(/^Oah-Task: t$/gm).length, 2);
  (await world.land()).ok();
  assert.equal(world.sh("git show main:NEWS.md main:src/more", world.remote), "News\nmore");
});

Deno.test("a sync with two conflicts loses no commit and no resolution, wherever it is killed", async () => {
  await using world = await twoCommits();
  world.repeat("correction", RESOLVES).pushAsTeammate({ "src/hi.sh": 'echo "Hello!"; echo Welcome\n' });
  assert.equal((await syncThroughKills(world)).match(/^Oah-Task: t$/gm).length, 2);
  (await world.land()).ok();
  assert.equal(
    world.sh("git show main:src/hi.sh main:src/more", world.remote),
    'echo "Hello, ${1:-world}!"; echo Welcome\nmore',
  );
});

Deno.test("a sync of a task with no work yet still takes init's files along, wherever it is killed", async () => {
  await using world = makeWorld({ config: null, files: { ".gitignore": "dist\n" } });
  (await world.oah("init", "--yes")).ok();
  world.write(".oah/config.toml", world.config());
  world.script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  (await world.run("--max-calls", "1")).refused("OAH_BUDGET_EXHAUSTED");
  world.pushAsTeammate({ "NEWS.md": "News\n" });
  const budget = JSON.stringify({ type: "budgeted", limits: { calls: 9 } });
  query(
    world,
    "INSERT INTO events (task, type, at, data) VALUES ('t', 'budgeted', ?, ?)",
    Date.now(),
    budget,
  );
  await syncThroughKills(world);
  assert.match(
    world.sh("git show oah/t:.gitignore oah/t:.oah/config.toml"),
    /^\.env$[^]*^dist$[^]*^\[stages\]$/m,
  );
});
