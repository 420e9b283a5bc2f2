import assert from "node:assert/strict";
import { join } from "node:path";
import { claimKey } from "../../src/leases/shared/keys.ts";
import { openSession } from "../../src/platform/repository.ts";
import { boardText, claimsOf, raceClones, REF, sharedWorld, writeBoard } from "../support/clones.ts";
import { APPROVES, BUILDS, exists, plans, until, writes } from "../support/world.ts";

const kinds = (world) => claimsOf(world).map(({ name, kind, scope }) => `${name} ${kind} ${scope}`);
const HANGS = 'touch "$WORLD/building"; sleep 60';
const isBuilding = (world) => until(() => exists(join(world.root, "building")), "the build");

function cutOff(world) {
  Deno.renameSync(world.remote, `${world.remote}.away`);
  return () => Deno.renameSync(`${world.remote}.away`, world.remote);
}

Deno.test("eight clones race for one path through one remote", () => raceClones(2));

Deno.test("a shared lease is taken, widened, shown and released, and sets off no hook", async () => {
  await using world = sharedWorld(1);
  const [mate] = world.clones;
  world.write(".git/hooks/pre-push", '#!/bin/sh\ntouch "$WORLD/hooked"; exit 1\n', 0o755);
  (await world.oah("start", "t", "--scope", "src", "--note", `see ${world.root}/notes`)).ok();
  assert.ok(!exists(join(world.root, "hooked")));
  assert.ok(!world.sh(`git cat-file -p ${REF}`, world.remote).match(/oah-test-|example\.invalid|notes/));
  assert.equal(world.sh("git for-each-ref --format='%(refname)'", world.remote), `refs/heads/main\n${REF}`);

  assert.match((await mate("status")).ok().stdout, /Teammates, not looked at yet.*oah status --fetch/);
  assert.match(
    (await mate("status", "--fetch")).ok().stdout,
    /t \(Tester, in another clone\) holds src, (4h 0m|3h 5\dm) left/,
  );
  (await mate("preflight", "--touch", "src/hi.sh")).refused("OAH_PREFLIGHT_ABORT", 2);
  (await mate("start", "t", "--scope", "docs")).ok();
  (await world.oah("renew", "t", "--scope", "src", "--scope", "docs/a")).refused("OAH_LEASE_CONFLICT");
  assert.deepEqual((await world.status()).lease.scope, ["src"]);
  (await world.oah("renew", "t", "--scope", "src", "--scope", "lib")).ok();
  assert.deepEqual(kinds(world), ["t held docs", "t held src,lib"]);

  const reconnect = cutOff(world);
  const { teammates } = (await mate("status", "--json")).ok().json;
  assert.deepEqual(teammates.leases.map(({ by, scope }) => [by, scope]), [["Tester", ["src"]]]);
  assert.match((await mate("status")).stdout, /Teammates, as origin had it [\d.]+s ago/);
  assert.match((await world.oah("release", "t")).ok().stderr, /OAH_LEASE_LEFT_SHARED/);
  reconnect();
  (await world.oah("status", "--fetch")).ok();
  assert.deepEqual(kinds(world), ["t held docs"]);

  (await world.oah("release", "t", "--teammate", { env: { OAH_WORKER: "1" } })).refused(
    "OAH_WORKER_LEASE_REFUSED",
  );
  (await world.oah("release", "t", "--teammate")).ok();
  (await world.oah("start", "u", "--scope", "docs")).ok();
  (await mate("renew", "t")).refused("OAH_LEASE_CONFLICT");
});

Deno.test("a run waits for another clone's task until it has landed, and starts from there", async () => {
  await using world = sharedWorld(1);
  const [mate] = world.clones;
  const second = { gates: [{ title: "Bye", check: "test -e src/bye.sh", expect: "", covers: ["AC1"] }] };
  world.script({
    plan: [plans(), plans(second)],
    initial: [
      `touch "$WORLD/building"; until [ -e "$WORLD/go" ]; do sleep 0.1; done; ${BUILDS}`,
      writes("src/bye.sh", ""),
    ],
    review: [APPROVES, APPROVES],
  });
  const first = world.run();
  await isBuilding(world);
  (await mate("run", "say bye", "--task", "u", "--yes", "--no-wait")).refused("OAH_LEASE_CONFLICT");
  const waiting = mate("resume", "u");
  await until(async () => /waiting for t of Tester/.test((await mate("status", "u")).stdout), "the wait");
  world.write(join(world.root, "go"), "");
  (await first).ok();
  assert.deepEqual(kinds(world), ["t ready src"]);
  (await world.land()).ok();
  (await waiting).ok();
  assert.equal((await mate("status", "u", "--json")).json.base, world.remoteHead);
  assert.deepEqual(kinds(world), ["u ready src"]);
  (await mate("release", "u", "--abandon")).ok();
  assert.deepEqual(kinds(world), []);
});

Deno.test("a killed holder's lease expires, and it can no longer finish or land", async () => {
  await using world = sharedWorld(1, { skew: 300 });
  const [mate] = world.clones;
  world.script({
    plan: [plans()],
    initial: [BUILDS],
    review: ['touch "$WORLD/building"; sleep 60', APPROVES],
  });
  const run = world.spawn("run", "greet by name", "--task", "t", "--yes");
  await isBuilding(world);
  run.kill("SIGKILL");
  await run.done;
  // Stands in for the hours that pass. The holder's own store still has the lease as live.
  const expiredSince = (ms) => {
    const expiresAt = Date.now() - ms;
    const claims = claimsOf(world).map((claim) => ({
      ...claim,
      expiresAt,
      renewedAt: expiresAt - 4 * 3_600_000,
    }));
    writeBoard(world, JSON.stringify({ version: 1, claims }));
  };
  expiredSince(10_000);
  (await mate("start", "u", "--scope", "src")).refused("OAH_LEASE_CONFLICT");
  expiredSince(301_000);
  (await mate("start", "u", "--scope", "src")).ok();
  assert.deepEqual(kinds(world), ["u held src"]);

  const before = world.remoteHead;
  (await world.oah("review", "t")).ok();
  (await world.land()).refused("OAH_LAND_LEASE_OPEN");
  (await world.oah("resume", "t", "--no-wait")).refused("OAH_LEASE_CONFLICT");
  (await world.oah("finish", "t")).refused("OAH_LEASE_CONFLICT");
  (await world.oah("finish", "t", "--offline")).ok();
  assert.match((await world.land()).refused("OAH_LEASE_CONFLICT").stderr, /u \(Mate 0, in another clone\)/);
  assert.equal(world.remoteHead, before);
});

Deno.test("a lease expires by the clock, and a cancel gives the paths back", async () => {
  await using world = sharedWorld(1);
  const [mate] = world.clones;
  (await mate("start", "u", "--scope", "src", "--ttl-hours", "0.0003")).ok();
  world.script({ plan: [plans()], initial: [HANGS] });
  const run = world.run();
  await isBuilding(world);
  assert.deepEqual(kinds(world), ["t held src"]);
  (await mate("start", "u")).refused("OAH_LEASE_CONFLICT");
  // With less than half of its time left, the run renews in the middle of a call.
  const shortened = (await world.oah("renew", "t", "--ttl-hours", "1", "--json")).ok().json.lease;
  await until(
    () => claimsOf(world)[0].expiresAt > Date.parse(shortened.expires_at) + 3_600_000,
    "the renewal",
  );
  (await world.oah("cancel", "t")).ok();
  await run;
  assert.deepEqual(kinds(world), []);
});

Deno.test("without the remote it refuses, and --offline shows in the summary and the landing", async () => {
  await using world = sharedWorld(0).script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  const reconnect = cutOff(world);
  assert.match(
    (await world.oah("start", "t", "--scope", "src")).refused("OAH_LEASES_UNREACHABLE", 69).stderr,
    /--offline/,
  );
  assert.deepEqual((await world.oah("status", "--json")).json.tasks, []);
  assert.match((await world.oah("doctor")).all, /leases .*could not be reached/);
  assert.match((await world.run()).refused("OAH_REMOTE_UNREACHABLE", 69).stderr, /--offline/);
  assert.match((await world.run("--offline")).ok().stdout, /took its lease with --offline/);
  (await world.land()).refused("OAH_LEASES_UNREACHABLE", 69);
  reconnect();
  const { checks } = (await world.land("t", "--json")).ok().json;
  assert.match(checks.find(({ name }) => name === "lease").note, /free in every clone; it worked --offline/);
});

Deno.test("a remote that refuses the ref, or holds a damaged one, gives no lease", async () => {
  await using world = sharedWorld(0);
  const start = () => world.oah("start", "t", "--scope", "src");
  const hook = world.write(
    join(world.remote, "hooks/pre-receive"),
    "#!/bin/sh\necho branches only; exit 1\n",
    0o755,
  );
  assert.match((await start()).refused("OAH_LEASES_PUSH_REFUSED", 69).stderr, /branches only/);
  Deno.removeSync(hook);
  for (const text of ["{", " ".repeat(1 << 20) + '{"version":1,"claims":[]}']) {
    writeBoard(world, text);
    (await start()).refused("OAH_LEASES_UNREADABLE");
  }
  world.sh(`git push -q origin --delete ${REF}`);
  (await start()).ok();
  assert.match(boardText(world), /\[skip ci\]/);
});

Deno.test("a run cannot widen its scope onto a teammate's paths", async () => {
  await using world = sharedWorld(1);
  const [mate] = world.clones;
  world.script({ plan: [plans()], initial: [`${BUILDS}; echo more >>README.md`], review: [APPROVES] });
  (await mate("start", "u", "--scope", "README.md")).ok();
  (await world.run()).refused("OAH_SCOPE_EXCEEDED");
  (await world.oah("answer", "t", "widen")).refused("OAH_LEASE_CONFLICT");
  assert.deepEqual((await world.status()).scope, ["src"]);
  (await mate("release", "u")).ok();
  (await world.oah("answer", "t", "widen")).ok();
  assert.deepEqual(kinds(world), ["t ready src,README.md"]);
});

Deno.test("a key has one holder, who learns when it was lost", async () => {
  await using world = sharedWorld(1);
  const context = {
    env: world.env,
    platform: Deno.build.os,
    signal: new AbortController().signal,
    report() {},
  };
  const sessions = await Promise.all(
    [world.repo, world.clones[0].cwd].map((cwd) => openSession({ ...context, cwd })),
  );
  const [mine, theirs] = sessions;
  const refusedAs = (code) => (error) => error.refusal?.code === code;
  {
    await using claim = await claimKey(mine, "issue:1");
    for (const session of sessions) {
      await assert.rejects(claimKey(session, "issue:1"), refusedAs("OAH_LEASE_CONFLICT"));
    }
    await using _other = await claimKey(theirs, "issue:12");
    await claim.renew();
    (await world.clones[0]("release", "issue:1", "--teammate")).ok();
    await (await claimKey(theirs, "issue:1"))[Symbol.asyncDispose]();
    await assert.rejects(claim.renew(), refusedAs("OAH_LEASE_EXPIRED"));
  }
  assert.deepEqual(kinds(world), []);
  for (const { store } of sessions) store.close();
});
