// What other clones, GitHub, skills' authors and the modes' engines can send, at its limit and past it, under caps.
import assert from "node:assert/strict";
import { join } from "node:path";
import { capped, MIB } from "../support/capped.ts";
import { claimsOf, sharedWorld, writeBoard } from "../support/clones.ts";
import { question, rates } from "../support/design.ts";
import { castWorld, reflects, wonders } from "../support/evolving.ts";
import { readyTask, standInForGh } from "../support/landing.ts";
import { receiptFor } from "../support/receipts.ts";
import { commitTo, skillText } from "../support/skills.ts";
import { step, teamPlan, teamWorld } from "../support/team.ts";
import { makeWorld, put } from "../support/world.ts";

const CAP_MIB = 512;
const test = (name, body) => Deno.test({ name, ignore: Deno.build.os !== "linux" }, body);
const times = (length, make) => Array.from({ length }, (_, index) => make(index));

function assertSays(result, words) {
  assert.match(result.all, words);
  assert.ok(result.all.length < 10_000, `${result.all.length} characters: the output quotes the input`);
}

test("receipts are read up to their limits, and set aside by name past them", async () => {
  await using world = capped(makeWorld(), CAP_MIB);
  const base = world.remoteHead;
  const head = world.sh(
    "git switch -qc work && echo a >a && git add a && git commit -qm A && git rev-parse HEAD",
  );
  const receipt = (by, changes) => JSON.stringify(receiptFor(head, { base, by: `${by}`, ...changes }));
  const withNote = async (fill) => {
    fill(join(world.root, "note"));
    world.sh(`git notes --ref=oah add -f -C $(git -c core.bigFileThreshold=1m hash-object -w ../note) 2>&1
      git push -qf origin refs/notes/oah`);
    const result = await world.oah("ci", "check", "--base", base, "--head", head, "--json");
    assert.ok(result.json.checks, result.all);
    return result.json;
  };
  const lines = (all) => (path) => put(path, `${all.join("\n")}\n`);
  const kept = (count) => ({ kept: times(count, (index) => `${index}${"a".repeat(4000)}`) });

  for (const all of [times(1000, (by) => receipt(by)), times(16, (by) => receipt(by, kept(63)))]) {
    const read = await withNote(lines(all));
    assert.deepEqual([read.ignored_receipts, read.receipt !== null], [[], true]);
  }
  const cases = [
    [lines([receipt("a", kept(66))]), /larger than 256 KiB/],
    [lines(times(1001, (by) => receipt(by))), /more than 1,000 receipts or 4 MiB/],
    [lines(times(17, (by) => receipt(by, kept(63)))), /more than 1,000 receipts or 4 MiB/],
    [(path) => Deno.truncateSync(put(path, ""), 600 * MIB), /more than 1,000 receipts or 4 MiB/],
  ];
  for (const [fill, words] of cases) {
    const read = await withNote(fill);
    assert.equal(read.receipt, null);
    assert.match(read.ignored_receipts.join(), words);
  }
});

test("a board of 1,000 leases or 1 MiB works, and a fuller one is refused by its limit", async () => {
  await using world = capped(sharedWorld(0), CAP_MIB);
  const claim = (index, scope = [`lib/${index}`]) => ({
    ...{ clone: index.toString(16).padStart(16, "0"), kind: "held", name: `t${index}`, by: "Ada", scope },
    ...{ renewedAt: Date.now(), expiresAt: Date.now() + 3_600_000 },
  });
  const start = (claims, scope = "src") => {
    writeBoard(world, JSON.stringify({ version: 1, claims }));
    return world.oah("start", "t", "--scope", scope);
  };
  const wide = (count) => [claim(0, times(count, (index) => `lib/${index}`))];
  assertSays((await start(times(1000, claim))).refused("OAH_LEASES_FULL"), /more than 1000/);
  assertSays((await start(times(1001, claim))).refused("OAH_LEASES_UNREADABLE"), /more than 1000 leases/);
  assertSays((await start(wide(4_000_000))).refused("OAH_LEASES_UNREADABLE"), /larger than 1 MiB/);
  for (const claims of [times(999, claim), wide(85_000)]) {
    assertSays((await start(claims, "lib")).refused("OAH_LEASE_CONFLICT"), /lib\/0/);
    (await start(claims)).ok();
    assert.equal(claimsOf(world).length, claims.length + 1);
    assertSays((await world.oah("status")).ok(), /t0/);
    (await world.oah("release", "t")).ok();
  }
});

test("a skill is installed up to its limits, and refused past them", async () => {
  await using world = capped(makeWorld(), CAP_MIB);
  const source = join(world.root, "source");
  const text = skillText("Does it", "license: MIT\n");
  const skill = (name, files, size, main = text) => [
    [`${name}/SKILL.md`, main],
    ...times(files, (index) => [`${name}/${index}.txt`, "a".repeat(size)]),
  ];
  const files = [
    ...skill("full", 199, 19_000, text.padEnd(256 << 10, "a ")),
    ...[
      ...skill("many", 200, 1),
      ...skill("long", 0, 0, text.padEnd((256 << 10) + 1)),
      ...skill("huge", 1, 0),
    ],
  ];
  commitTo(
    world,
    source,
    Object.fromEntries(files),
    "head -c 314572800 /dev/zero >huge/0.txt && git config core.bigFileThreshold 1m",
  );
  const install = (name) => world.oah("skills", "install", name, "--from", source);
  (await install("full")).ok();
  assertSays((await install("long")).refused("OAH_SKILL_INVALID"), /larger than 256 KiB/);
  for (const name of ["many", "huge"]) {
    assertSays((await install(name)).refused("OAH_SKILL_INVALID"), /more than 200 files or 4 MiB/);
  }
  Deno.truncateSync(world.write(".claude/skills/vast/SKILL.md", ""), 4096 * MIB);
  assertSays((await world.oah("skills", "list")).ok(), /full[^]*vast\/SKILL\.md is larger than 256 KiB/);
});

test("GitHub's answer is read up to 8 MiB, and past that CI is unreadable", async () => {
  await using world = capped(await readyTask(), CAP_MIB);
  standInForGh(world);
  const { head } = await world.status();
  const passed = (index) =>
    JSON.stringify({ name: `job ${index}`, status: "completed", conclusion: "success" });
  const answering = async (text) => {
    put(join(world.root, "ci", head), text);
    const result = await world.oah("land", "t", "--check");
    assertSays(result, /\bci\b/i);
    return result;
  };
  (await answering(times(125_000, passed).join())).ok();
  const past = await answering(times(135_000, passed).join());
  assert.notEqual(past.code, 0);
  assert.match(past.all, /larger than 8 MiB/);

  put(join(world.bin, "gh"), `#!/bin/sh\nyes '' | head -c ${1024 * MIB}\n`, 0o755);
  assertSays(await world.oah("pr", "t"), /OAH_PR_FAILED: .*larger than 8 MiB/);
});

test("a design takes 12 questions, and sends more back", async () => {
  const asks = (count) =>
    rates(0.4, ...times(count, (index) => question(`What of case ${index}?`, "Nothing")));
  await using world = capped(makeWorld().script({ plan: [asks(13), asks(30_000), asks(12)] }), CAP_MIB);
  const refused = await world.oah("design", "a better greeting", "--task", "t");
  assert.match(world.brief("plan", 2), /13 items, over 12/);
  assertSays(refused.refused("OAH_PLAN_INVALID"), /30000 items, over 12|more than \d+ items/);
  assertSays((await world.oah("resume", "t")).refused("OAH_DESIGN_QUESTION"), /case 0/);
});

test("a team takes 100 steps, and sends more back", async () => {
  const gates = [{ title: "All there", check: "cat src/s0.txt", expect: null, covers: ["AC1"] }];
  // Each waits for all that come before it, as far as an answer has room.
  const plan = (count) =>
    teamPlan(
      times(count, (index) =>
        step(`s${index}`, {
          after: times(Math.min(index, 9000 / count | 0), (back) => `s${index - back - 1}`),
        })),
      { gates },
    );
  await using world = capped(teamWorld([], { plan: [plan(101), plan(30_000), plan(100)] }), CAP_MIB);
  const refused = await world.oah("run", "greet", "--task", "t", "--team", "4");
  assert.match(world.brief("plan", 2), /1 to 100 steps/);
  assertSays(refused.refused("OAH_PLAN_INVALID"), /1 to 100 steps|more than \d+ items/);
  assert.match((await world.oah("resume", "t")).all, /s99/);
  assert.equal((await world.status()).team.steps.length, 100);
});

test("a generation takes 20 questions and 10 additions, and sends more back", async () => {
  const asks = (count) => wonders(...times(count, (index) => `What of case ${index}?`));
  const adds = (count) =>
    reflects(["AC1"], {
      conditions: times(
        count,
        (index) => ({ id: null, text: `Case ${index}`, check: `test -f src/${index}` }),
      ),
    });
  await using world = capped(
    castWorld({
      wonderer: [asks(21), asks(60_000), asks(20)],
      reflector: [adds(11), adds(50_000), adds(10)],
    }),
    CAP_MIB,
  );
  assertSays(await world.run("--evolve"), /OAH_\w+: [^]*more than 20 items/);
  assert.match(world.brief("wonderer", 2), /more than 20 items/);
  assertSays(await world.oah("resume", "t"), /OAH_\w+: [^]*more than \d+ items/);
  assert.match(world.brief("reflector", 2), /\b10\b.*(add|new)|(add|new).*\b10\b/);
  assertSays((await world.oah("resume", "t")).refused("OAH_EVOLVE_UNAPPROVED"), /EG10/);
});
