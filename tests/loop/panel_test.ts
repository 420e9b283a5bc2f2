import assert from "node:assert/strict";
import { join } from "node:path";
import { installStandIns } from "../support/engine_stand_ins.ts";
import { cast, castWorld, judges, PANEL, partsCalled } from "../support/evolving.ts";
import { publish, pullRequestJob } from "../support/receipts.ts";
import { claudeAtLimit } from "../support/unattended.ts";
import { APPROVES, exists, finding, FIXES, reviews, until } from "../support/world.ts";

const THREE_REVIEWERS = {
  files: {
    ".oah/policy.json": JSON.stringify({
      version: 1,
      riskTierRules: { high: ["src/**"] },
      mergePolicy: { high: { reviewers: 3 } },
    }),
  },
};
const UNSURE = judges({ confidence: 0.5 });
const ALL = PANEL.join(" ");

Deno.test("a policy of three reviewers calls a panel that sits at once, outvotes one member, and lands", async () => {
  // No member answers before all three have begun.
  const together = (turn) =>
    `touch "$WORLD/in$OAH_SEAT"; for s in 1 2 3; do until [ -e "$WORLD/in$s" ]; do sleep 0.05; done; done; ${turn}`;
  await using world = castWorld({
    seat1: together(APPROVES),
    seat2: together(reviews(finding())),
    seat3: together(APPROVES),
  }, THREE_REVIEWERS);
  const { stdout } = (await world.run()).ok();
  assert.equal(partsCalled(world), `planner builder reviewer ${ALL}`);
  assert.match(stdout, /a panel of 3, because the policy asks for it: 2 approved, 1 objected/);
  assert.match(stdout, /every member was critic, so their votes are not independent/);
  assert.match(stdout, /R1-F1 P2 Outvoted: An empty name is greeted/);
  const page = world.read((await world.oah("report", "t")).ok().stdout.trim());
  assert.match(page, /Panel member 2 \(critic\) objected to this change/);
  const inCi = await world.oah("ci", "check", pullRequestJob(world, await publish(world)));
  assert.match(inCi.ok().all, /3 reviewers/);
  assert.match((await world.land()).ok().stdout, /passed +required checks .*3 reviewers/);
});

Deno.test("low confidence calls a panel, whose objection is corrected; an unmet condition blocks too", async () => {
  const unmet = judges({ conditions: [{ id: "AC1", met: false, why: "Only Ada is greeted." }] });
  await using world = castWorld({ reviewer: [UNSURE], seat1: unmet, seat3: unmet, corrector: [FIXES] });
  const { stdout } = (await world.run()).ok();
  assert.equal(partsCalled(world), `planner builder reviewer ${ALL} corrector reviewer`);
  assert.match(stdout, /because the reviewer's confidence was low: 1 approved, 2 objected/);
  assert.match(world.brief("corrector"), /R1-F1 P1 AC1 is not met\n.*\n.*Only Ada is greeted/);
  assert.doesNotMatch(stdout, /R1-F2/, "two members' finding is one");
});

Deno.test("one member's P0 goes to the user, although the others approve", async () => {
  await using world = castWorld({ reviewer: UNSURE, seat3: reviews(finding({ severity: "P0" })) });
  // Two approvals decide nothing while the budget keeps the third member out.
  (await world.run("--max-calls", "5")).refused("OAH_BUDGET_EXHAUSTED");
  const stopped = (await world.oah("answer", "t", "more")).refused("OAH_REVIEW_NEEDS_DECISION");
  assert.match(stopped.stderr, /R1-F1 needs you because a panel member rates it P0/);
  assert.equal(partsCalled(world), `planner builder reviewer ${ALL}`);
  assert.notEqual((await world.land()).code, 0);
});

Deno.test("too few votes approve nothing, and oah review asks only the members that gave none", async () => {
  await using world = castWorld({ seat2: "exit 3", seat3: judges({ confidence: 7 }) }, THREE_REVIEWERS);
  const stopped = (await world.run()).refused("OAH_REVIEW_ATTEMPTS_EXHAUSTED");
  assert.match(stopped.stderr, /it has 1 vote, and 2 must approve/);
  assert.notEqual((await world.land()).code, 0);
  cast(world, { seat3: APPROVES });
  const { stdout } = (await world.oah("review", "t", "--extra-attempt")).ok();
  assert.match(stdout, /2 approved, 1 could not run/);
  const times = (part) => world.calls.filter((each) => each === part).length;
  assert.deepEqual(["reviewer", ...PANEL].map(times), [1, 1, 3, 3]);
});

Deno.test("a kill while the panel sits repeats no member that had answered", async () => {
  await using world = castWorld({ reviewer: UNSURE, seat3: ['touch "$WORLD/stalled"; sleep 60'] });
  const running = world.spawn("run", "greet by name", "--task", "t", "--yes");
  const hasAnswered = (seat) =>
    exists(join(world.repo, `.git/oah/runs/t/lanes/panel-1-${seat}/001-review/result.json`));
  await until(() => hasAnswered(1) && hasAnswered(2) && exists(join(world.root, "stalled")));
  running.kill("SIGKILL");
  await running.done;
  assert.match((await world.oah("resume", "t")).ok().stdout, /3 approved/);
  assert.equal(partsCalled(world), `planner builder reviewer ${ALL} seat3`);
});

Deno.test("an intent that the user revises after a review calls no panel", async () => {
  await using world = castWorld({}, { config: '[review]\npanel = ["critic"]' });
  (await world.run()).ok();
  const packet = join((await world.status()).worktree, ".oah/tasks/t/PACKET.md");
  world.write(
    packet,
    world.read(packet).replace("Revision: 1", "Revision: 2").replace("the person", "each person"),
  );
  (await world.oah("intent", "accept", "t")).ok();
  assert.doesNotMatch((await world.oah("review", "t")).ok().stdout, /panel/);
  assert.equal(partsCalled(world), "planner builder reviewer reviewer");
});

Deno.test("a member at its usage limit is not waited for while the others can decide", async () => {
  const inAnHour = Math.round(Date.now() / 1000) + 3600;
  await using world = installStandIns(
    castWorld({ reviewer: UNSURE, seat1: claudeAtLimit(inAnHour), seat2: ["exit 3"] }, {
      config: '[review]\npanel = ["claude", "third", "critic"]',
    }),
    "claude",
  );
  const config = world.read(".oah/config.toml");
  world.write(".oah/config.toml", `${config}\n[engines.third]\n${/^command = .*/m.exec(config)[0]}\n`);
  world.sh("git commit -qam 'A third engine' && git push -q");
  assert.match((await world.run()).ok().stdout, /2 approved, 1 could not run/);
  assert.deepEqual(world.calls.slice(3).sort(), ["seat1", "seat2", "seat2", "seat3"]);
});
