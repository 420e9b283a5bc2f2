// A policy that states that there is no CI. GitHub is played by a stand-in for gh.
import assert from "node:assert/strict";
import { assertReady, headOf, SMOOTH } from "../support/first_day.ts";
import { linesIn, standInForGh } from "../support/landing.ts";
import { APPROVES, BUILDS, makeWorld, writes } from "../support/world.ts";

const POLICY = ".oah/policy.json";
const WHY = "Jenkins는 사내망에 있음";
const stating = (more = {}) => ({ [POLICY]: JSON.stringify({ version: 1, noCi: WHY, ...more }) });
const check = (world) => world.oah("land", "t", "--check", "--json");
const UNVERIFIED = "OAH_LAND_CI_UNVERIFIED";

Deno.test("the refusal names the command, and once its statement is on the base a landing records it unasked", async () => {
  await using world = makeWorld().script({ ...SMOOTH, review: [APPROVES, APPROVES] });
  assertReady(await world.run());
  assert.match((await check(world)).refused(UNVERIFIED).json.next, /oah policy no-ci "why"/);
  (await world.oah("policy", "no-ci", " ")).refused("OAH_USAGE", 2);
  assert.match((await world.oah("policy", "no-ci", WHY)).ok().all, /Commit \.oah\/policy\.json/);
  (await check(world)).refused(UNVERIFIED);

  world.sh("git add .oah && git commit -qm 'State that there is no CI' && git push -q");
  assertReady(await world.oah("sync"));
  const ready = (await check(world)).ok();
  assert.deepEqual([ready.json.code, linesIn(ready).CI.state], [
    "OAH_LAND_READY_WITH_CI_EXCEPTION",
    "unverified",
  ]);
  const head = headOf(world);
  (await world.oah("land", "t", "--confirm", head)).ok();
  assert.equal(world.remoteHead, head);
  (await world.oah("report", "t", "--out", "../report.html")).ok();
  assert.match(
    world.read("../report.html"),
    new RegExp(`Landed, with CI unverified[^]*the policy accepts that: ${WHY}`),
  );
});

Deno.test("the command keeps the rest of a policy as it was written, and replaces an earlier reason", async () => {
  const written = '{\r\n\t"version": 1,\r\n\t"riskTierRules": { "low": ["**"] }\r\n}\r\n';
  await using world = makeWorld({ files: { [POLICY]: written } });
  for (const why of ["first", 'a "second"\none']) (await world.oah("policy", "no-ci", why)).ok();
  assert.equal(world.read(POLICY), written.replace("] }\r\n", '] },\r\n\t"noCi": "a \\"second\\" one"\r\n'));
  world.write(POLICY, "{");
  (await world.oah("policy", "no-ci", "why")).refused("OAH_POLICY_INVALID", 69);
  assert.equal(world.read(POLICY), "{");
});

Deno.test("a change cannot make the statement for itself", async () => {
  await using world = makeWorld().script({
    ...SMOOTH,
    initial: [`${BUILDS}; ${writes(POLICY, stating()[POLICY])}`],
  });
  (await world.run()).refused("OAH_PROTECTED_CHANGED");
  assertReady(await world.oah("answer", "keep"));
  (await check(world)).refused(UNVERIFIED);
});

Deno.test("it excuses no CI that oah can read: failed, running, cancelled, or seen on the base", async () => {
  const release = { ".github/workflows/release.yml": "on:\n  push:\n    tags: ['v*']\n" };
  await using world = makeWorld({ files: { ...stating(), ...release } }).script(SMOOTH);
  const report = standInForGh(world);
  assertReady(await world.run());
  assert.equal((await check(world)).ok().json.code, "OAH_LAND_READY_WITH_CI_EXCEPTION");
  report(world.remoteHead, "completed", "success");
  assert.match(
    (await check(world)).refused(UNVERIFIED).stderr,
    /does not hold, since test has reported on the base/,
  );
  const states = [["completed", "failure", "FAILED"], ["in_progress", null, "PENDING"], [
    "completed",
    "cancelled",
    "UNVERIFIED",
  ]];
  for (const [status, conclusion, code] of states) {
    report(headOf(world), status, conclusion);
    assert.equal((await check(world)).json.code, `OAH_LAND_CI_${code}`);
  }
});

Deno.test("nor does it hold where a workflow would run on the change, or the policy requires a check", async () => {
  const requiring = stating({
    riskTierRules: { all: ["**"] },
    mergePolicy: { all: { requiredChecks: ["unit"] } },
  });
  const cases = [
    [{ ...stating(), ".github/workflows/ci.yml": "on: pull_request\n" }, /ci\.yml runs on changes/],
    [requiring, /the check unit is required/],
  ];
  for (const [files, objection] of cases) {
    await using world = makeWorld({ files }).script(SMOOTH);
    standInForGh(world);
    assertReady(await world.run());
    assert.match((await check(world)).refused(UNVERIFIED).stderr, objection);
  }
});
