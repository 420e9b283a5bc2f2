import assert from "node:assert/strict";
import { join } from "node:path";
import {
  assertReady,
  assertStop,
  awaits,
  headOf,
  land,
  mark,
  marks,
  nextOf,
  plansCheck,
  SMOOTH,
  worktreeOf,
} from "../support/first_day.ts";
import { ENTER, openTerminal } from "../support/terminal.ts";
import { APPROVES, BUILDS, FIXES, makeWorld, plans, readyWorld, until, writes } from "../support/world.ts";

Deno.test("after OAH_READY, feedback and a hand edit are each gated and reviewed again", async () => {
  await using world = await readyWorld({ standing: mark("suite", '"$(sh src/hi.sh)"') });
  world.script({ correction: [FIXES], review: [APPROVES, APPROVES] });
  assertReady(await world.oah("fix", "also handle an empty name"));
  assert.match(world.brief("correction"), /also handle an empty name/);
  assert.match(world.brief("review", 2), /also handle an empty name/);
  const corrected = headOf(world);

  world.write(join(worktreeOf(world), "src/hi.sh"), 'echo "Hello, ${1:-you}!"\n');
  assert.equal(nextOf((await land(world)).refused("OAH_LAND_DIRTY_TREE")), "oah resume t");
  assert.match(assertReady(await world.oah("resume")).stdout, /Written by +builder, critic, human/);
  assert.deepEqual(world.calls, ["plan", "initial", "review", "correction", "review", "review"]);
  assert.deepEqual(marks(world, "suite"), ["Hello!", "Hello, !", "Hello, world!", "Hello, you!"]);

  (await land(world, "t", corrected)).refused("OAH_LAND_CONFIRM_MISMATCH");
  (await land(world)).ok();
  const authors = world.sh(
    "git log --format='%(trailers:key=Agent-Engine,valueonly,separator=+)' -1",
    world.remote,
  );
  assert.equal(authors, "builder+critic+human");
});

Deno.test("an expired lease is retaken by resume, but only while its paths are free", async () => {
  await using world = makeWorld().script({ ...SMOOTH, initial: ["exit 1", BUILDS] });
  (await world.run()).refused("OAH_ENGINE_FAILED");
  (await world.oah("renew", "t", "--ttl-hours", "0.0000001")).ok();
  assert.equal((await world.status()).lease.state, "STALE");

  (await world.oah("start", "other", "--scope", "src/hi.sh")).ok();
  assert.match(
    (await world.oah("resume", "t", "--no-wait")).refused("OAH_LEASE_CONFLICT").stderr,
    /other holds/,
  );
  assert.deepEqual(world.calls, ["plan", "initial"]);
  (await world.oah("release", "other")).ok();
  assertReady(await world.oah("resume", "t"));
  assert.equal((await world.status()).lease, null, "finishing releases it");

  (await world.oah("start", "third", "--scope", "src")).ok();
  const before = world.remoteHead;
  (await land(world)).refused("OAH_LEASE_CONFLICT");
  (await world.oah("fix", "t", "one more thing", "--no-wait")).refused("OAH_LEASE_CONFLICT");
  assert.deepEqual([world.remoteHead, world.calls.at(-1)], [before, "review"]);
});

Deno.test("a second run on the same paths waits its turn, then starts from the new base", async () => {
  await using world = makeWorld().script({
    plan: [plans(), plansCheck("sh src/hi.sh", "Hello, world!")],
    initial: [`${awaits("go")}; ${BUILDS}`, `sh src/hi.sh Ada >"$WORLD/seen"; ${FIXES}`],
    review: [APPROVES, APPROVES],
  });
  const first = world.spawn("run", "greet by name", "--task", "t", "--yes");
  await until(() => world.calls.includes("initial"), "the first build");
  await using second = openTerminal(world, ["run", "default the name", "--task", "u", "--yes"]);
  await second.sees(/OAH_WAITING: t holds src/);
  world.sh('touch "$WORLD/go"');
  assertReady(await first.done);
  await second.sees(/OAH_WAITING: t is ready.*oah land t/);
  assert.deepEqual(world.calls, ["plan", "initial", "plan", "review"]);

  (await land(world)).ok();
  assert.equal(await second.exit(), 0, second.text);
  assert.deepEqual(marks(world, "seen"), ["Hello, Ada!"]);
  assert.equal(world.sh("git rev-parse oah/u^"), headOf(world));
});

Deno.test("a conflict that corrections leave unresolved is retried, then gated and reviewed", async () => {
  await using world = await readyWorld();
  const theirs = world.pushAsTeammate({ "src/hi.sh": 'echo "Hello!" # friendly\n' });
  const resolves = writes("src/hi.sh", 'echo "Hello, $1!" # friendly\n');
  world.script({ correction: ["true", "true", resolves], review: [APPROVES] });
  assertStop(await world.oah("sync"), "OAH_SYNC_CONFLICT", "retry abort revise");
  assertReady(await world.oah("answer", "retry"));
  assert.equal(world.sh("git rev-parse oah/t^"), theirs);
  assert.deepEqual(world.calls.slice(-2), ["correction", "review"]);
});

Deno.test("a no at the confirmation builds nothing, and an edited plan is shown again before the yes", async () => {
  await using world = makeWorld().script(SMOOTH);
  await using declined = openTerminal(world, ["run", "greet by name", "--task", "t"]);
  await declined.sees(/Build this/);
  await declined.type("n");
  assert.equal(await declined.exit(), 1, declined.text);
  assert.match(declined.text, /oah answer t yes[^]*oah answer t revise[^]*oah answer t discard/);
  assert.deepEqual(world.calls, ["plan"]);

  const packet = join(worktreeOf(world), ".oah/tasks/t/PACKET.md");
  world.write(packet, world.read(packet).replace("names the person.", "names the person, politely."));
  await using agreed = openTerminal(world, ["resume"]);
  await agreed.sees(/politely[^]*Build this/);
  await agreed.type(ENTER);
  assert.equal(await agreed.exit(), 0, agreed.text);
  assert.match(world.brief("initial"), /politely/);
});

Deno.test("a line that has moved to another section is among the changes", async () => {
  const plan = plans({ constraints: ["Keep the public API"], non_goals: ["A new flag"] });
  await using world = makeWorld().script({ plan: [plan], initial: [BUILDS], review: [APPROVES] });
  (await world.run()).ok();
  const path = `${(await world.status()).worktree}/.oah/tasks/t/PACKET.md`;
  const swapped = {
    "Keep the public API": "A new flag",
    "A new flag": "Keep the public API",
    "Revision: 1": "Revision: 2",
  };
  world.write(
    path,
    world.read(path).replace(new RegExp(Object.keys(swapped).join("|"), "g"), (text) => swapped[text]),
  );
  const { details } = (await world.oah("resume", "--json")).json;
  const changed = details.slice(details.findIndex((line) => line.startsWith("Changed"))).map((line) =>
    line.slice(11)
  );
  for (const text of ["Keep the public API", "A new flag"]) {
    assert.ok(changed.includes(`- - ${text}`) && changed.includes(`+ - ${text}`), changed.join("\n"));
  }
});

Deno.test("a fix that is asked for before the plan is accepted is refused, and never reaches a worker", async () => {
  await using world = makeWorld().script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  await world.oah("run", "greet by name", "--task", "t");
  const { json } = await world.oah("fix", "t", "use German", "--json");
  assert.deepEqual([json.code, json.message], [
    "OAH_INTENT_NOT_ACCEPTED",
    "Nothing is built yet, and fix would leave the plan as it is.",
  ]);
  const withLimit = await world.oah("fix", "t", "--max-calls", "78", "--json");
  assert.equal(withLimit.json.code, "OAH_INTENT_NOT_ACCEPTED");
  assert.notEqual(withLimit.json.budget.calls, 78);
  assert.match((await world.oah("answer", "yes")).ok().stdout, /^OAH_READY/m);
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);
  assert.doesNotMatch(world.brief("initial") + world.brief("review"), /German/);
});
