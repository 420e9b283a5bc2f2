import assert from "node:assert/strict";
import { join } from "node:path";
import { offerReceipt } from "../../src/land/receipt.ts";
import "../../src/modes/index.ts";
import { openSession } from "../../src/platform/repository.ts";
import { Task } from "../../src/task/task.ts";
import { edits, EXCEPT_CI, linesIn, readyTask, scriptedWorld } from "../support/landing.ts";
import { blocking, cloneAs, publish, pushByHand, receiptsOn } from "../support/receipts.ts";
import { RECOGNISED } from "../support/secret_samples.ts";
import {
  APPROVES,
  BUILDS,
  exists,
  finding,
  FIXES,
  makeWorld,
  PLAN,
  plans,
  reviews,
} from "../support/world.ts";

Deno.test("a teammate's land --check sees the receipt for exactly that commit, and opens no task", async () => {
  await using world = await readyTask();
  const head = await publish(world);
  const grace = cloneAs(world, "Grace");
  const check = (...words) => world.oah("land", ...words, "--check", "--json", grace);
  assert.deepEqual(blocking((await check("t")).refused("OAH_LAND_CI_UNVERIFIED")), ["CI"]);
  world.sh("git switch -q oah/t", grace.cwd);
  const seen = (await check(...EXCEPT_CI)).ok();
  assert.deepEqual([seen.json.code, seen.json.head], ["OAH_LAND_READY_WITH_CI_EXCEPTION", head]);
  assert.match(linesIn(seen).review.note, /^round 1 by critic found nothing serious, independent$/);

  world.sh("git commit -q --amend --no-edit --date=2020-01-01T00:00", grace.cwd);
  (await check("t", ...EXCEPT_CI)).refused("OAH_RECEIPT_MISSING");
  (await world.oah("resume", "t", grace)).refused("OAH_TAKEOVER_REFUSED");
  world.sh("git switch -q main", grace.cwd);
  assert.match(
    (await world.oah("resume", "t", grace)).refused("OAH_TAKEOVER_REFUSED").stderr,
    /commits that the remote's lacks/,
  );
  world.pushAsTeammate({ "other.txt": "x\n" });
  assert.deepEqual(blocking(await check("t", ...EXCEPT_CI)), ["fast-forward"]);
  (await check("u")).refused("OAH_TASK_NOT_FOUND");
  (await world.oah("resume", "u", grace)).refused("OAH_TASK_NOT_FOUND");
  (await world.oah("status", "t", grace)).refused("OAH_TASK_NOT_FOUND");
});

Deno.test("another clone takes a task over, approves its checks, and lands it without a paid call", async () => {
  const marked = { ...PLAN.gates[0], check: 'sh src/hi.sh Ada && echo ran >>"$WORLD/ran"' };
  const gates = [marked, { title: "It looks right", check: null, expect: null, covers: [] }];
  const policy = { version: 1, riskTierRules: { high: ["**"] }, mergePolicy: { high: { reviewers: 2 } } };
  await using world = makeWorld({
    files: { ".oah/policy.json": JSON.stringify(policy) },
    standing: "false",
    config: '[worktree]\nsetup = ["echo set-up >>$WORLD/ran"]',
  }).script({ plan: [plans({ gates })], initial: [BUILDS], review: Array(4).fill(APPROVES) });
  await world.run();
  await world.oah("answer", "waive", "red on main");
  (await world.oah("answer", "attest", "it does")).ok();
  const [head, calls] = [await publish(world), world.calls];
  Deno.removeSync(join(world.root, "ran"));

  const grace = cloneAs(world, "Grace");
  const asked = (await world.oah("resume", "t", "--yes", grace)).refused("OAH_GATES_UNAPPROVED");
  assert.match(asked.stderr, /comes from Tester[^]*\$ sh src\/hi\.sh Ada/);
  assert.ok(!exists(join(world.root, "ran")));
  const ready = (await world.oah("answer", "t", "yes", grace)).ok();
  assert.match(ready.stdout, /by Tester: red on main[^]*OAH_READY/);
  assert.match(ready.stdout, /attested by Tester: it does/);
  assert.match(world.read(join(world.root, "ran")), /^set-up\nran\n/);
  (await world.oah("report", "t", grace)).ok();

  assert.equal(await publish(world, grace), head);
  assert.deepEqual(receiptsOn(world, head).map(({ by, gates }) => [by, gates.at(-1).by]), [
    ["Tester", undefined],
    ["Grace", "Tester"],
  ]);
  (await world.oah("land", "t", "--confirm", head, ...EXCEPT_CI, grace)).ok();
  assert.deepEqual([world.remoteHead, world.calls], [head, calls]);
  (await world.oah("resume", "t", cloneAs(world, "Linus"))).refused("OAH_TASK_CLOSED");
});

Deno.test("a task goes back and forth, and each review is paid for once", async () => {
  await using world = scriptedWorld({
    review: [APPROVES, APPROVES, APPROVES],
    correction: [edits("polite")],
  });
  (await world.run()).ok();
  await publish(world);
  pushByHand(world, "oah/t", { "src/more.sh": "true\n" });
  const grace = cloneAs(world, "Grace");
  await world.oah("resume", "t", grace);
  const ready = (await world.oah("answer", "t", "yes", "--json", grace)).ok().json;
  assert.deepEqual(ready.rounds.map(({ authors }) => authors), [["builder"], ["builder", "human"]]);
  (await world.oah("fix", "t", "be polite", grace)).ok();
  const head = await publish(world, grace);

  const back = (await world.oah("resume", "t", "--json")).ok().json;
  assert.deepEqual([back.code, back.head, back.rounds.length], ["OAH_READY", head, 3]);
  assert.deepEqual(world.calls, ["plan", "initial", "review", "review", "correction", "review"]);
});

Deno.test("an unfinished task goes on with its open finding, and a yes covers no command pushed since", async () => {
  await using world = scriptedWorld({ review: [reviews(finding()), APPROVES], correction: [FIXES] }, {
    commitsPackets: true,
  });
  (await world.run("--max-calls", "3")).refused("OAH_BUDGET_EXHAUSTED");
  const context = {
    cwd: world.repo,
    env: world.env,
    platform: Deno.build.os,
    signal: new AbortController().signal,
  };
  await offerReceipt(new Task(await openSession({ ...context, report() {} }), "t"));
  world.sh("git push -q origin oah/t");

  const grace = cloneAs(world, "Grace");
  const unready = await world.oah("land", "t", "--check", "--json", grace);
  assert.match(linesIn(unready).review.note, /R1-F1 An empty name is greeted/);
  (await world.oah("resume", "t", grace)).refused("OAH_GATES_UNAPPROVED");
  (await world.oah("answer", "t", "yes", grace)).ok();
  assert.deepEqual(world.calls, ["plan", "initial", "review", "correction", "review"]);
  assert.match(world.brief("correction"), /An empty name is greeted[^]*It prints Hello, !/);

  const linus = cloneAs(world, "Linus");
  (await world.oah("resume", "t", linus)).refused("OAH_GATES_UNAPPROVED");
  const ledger = '- [ ] G1: Other\n  CHECK: touch "$WORLD/unseen"\n  COVERS: AC1\n';
  pushByHand(world, "oah/t", { ".oah/tasks/t/GATES.md": ledger });
  (await world.oah("answer", "t", "yes", linus)).refused("OAH_QUESTION_CHANGED");
  assert.match((await world.oah("resume", "t", linus)).refused("OAH_GATES_UNAPPROVED").stderr, /\$ touch/);
  assert.ok(!exists(join(world.root, "unseen")));
});

Deno.test("a branch without a receipt is taken over as a plan to accept and work to review", async () => {
  await using world = await readyTask({ commitsPackets: true });
  world.script({ review: [APPROVES] }).sh("git push -q origin oah/t");
  const grace = cloneAs(world, "Grace");
  (await world.oah("resume", "t", grace)).refused("OAH_INTENT_NOT_ACCEPTED");
  (await world.oah("answer", "t", "yes", grace)).ok();
  assert.deepEqual(world.calls, ["plan", "initial", "review", "review"]);
});

Deno.test("work made by hand gets its receipt from one review, and is taken over under a shared lease", async () => {
  await using world = makeWorld({ config: "[leases]\nshared = true" }).script({ review: [APPROVES] });
  world.sh(`git switch -qc work; ${BUILDS}; git commit -qam Greet`);
  const plan = world.write(join(world.root, "plan.json"), JSON.stringify(PLAN));
  (await world.oah("packet", "new", "t", "--from", plan)).ok();
  for (const step of ["intent accept", "start", "gates check --approve", "review", "finish"]) {
    (await world.oah(...step.split(" "))).ok();
  }
  await publish(world);

  // Grace knows this very command from a task of her own, which is no yes to a teammate's code.
  const grace = cloneAs(world, "Grace");
  (await world.oah("packet", "new", "mine", "--from", plan, grace)).ok();
  await world.oah("gates", "check", "--approve", grace);
  assert.equal((await world.oah("gates", "status", "--json", grace)).json.gates[0].state, "failed");
  (await world.oah("resume", "t", grace)).refused("OAH_GATES_UNAPPROVED");
  (await world.oah("gates", "check", "t", grace)).refused("OAH_GATES_UNAPPROVED");
  (await world.oah("answer", "t", "yes", grace)).ok();
  assert.deepEqual(world.calls, ["review"]);
  assert.match((await world.oah("status", "--fetch")).stdout, /t \(Grace, in another clone\)/);
});

Deno.test("a packet that git ignores travels in the receipt, as it was agreed, until the task has landed", async () => {
  await using world = await readyTask();
  const packet = join(world.ready.worktree, ".oah/tasks/t/PACKET.md");
  world.write(packet, `${world.read(packet)}\n## Scratch\n\nNot agreed.\n`);
  const head = await publish(world);
  assert.equal(world.sh("git ls-tree -r --name-only oah/t -- .oah/tasks", world.remote), "");
  const [{ paperwork }] = receiptsOn(world, head);
  assert.match(paperwork.packet, /^> greet by name$/m);
  assert.doesNotMatch(paperwork.packet, /Not agreed/);

  const grace = cloneAs(world, "Grace");
  const ci = (commit) => world.oah("ci", "check", "--gates", "--head", commit, "--json", grace);
  assert.match(linesIn((await ci(head)).ok()).gates.note, /^1 met, run here/);
  const later = pushByHand(world, "oah/t", { "src/hi.sh": "echo Bye\n" });
  assert.deepEqual(blocking((await ci(later)).refused("OAH_RECEIPT_MISSING")), ["receipt", "gates"]);

  world.sh(
    `git merge -q --squash ${head} && git commit -q --no-edit -m "$(git log -1 --format=%B ${head})" && git push -q`,
  );
  (await world.oah("resume", "t", grace)).refused("OAH_TASK_CLOSED");
  (await world.oah("run", "again", "--task", "t", grace)).refused("OAH_TASK_EXISTS");
});

Deno.test("a receipt is held back where the secret scan finds something in the packet", async () => {
  await using world = await readyTask();
  const ledger = join(world.ready.worktree, ".oah/tasks/t/GATES.md");
  const { secret } = RECOGNISED.NPM_ACCESS_TOKEN;
  world.write(ledger, `${world.read(ledger)}\nTry it with ${secret}\n`);
  const { all } = await world.oah("land", "t", "--check", "--push");
  assert.match(all, /receipt was held back[^]*GATES\.md:\d+/);
  assert.ok(!all.includes(secret));
  assert.doesNotMatch(world.sh("git ls-remote"), /notes/);
});

Deno.test("a plan that a teammate changed comes back in their receipt, and waits for a yes", async () => {
  await using world = await readyTask();
  (await world.script({ correction: [edits("one")], review: [APPROVES] }).oah("fix", "t", "be polite")).ok();
  await publish(world);
  const grace = cloneAs(world, "Grace");
  (await world.oah("resume", "t", grace)).refused("OAH_GATES_UNAPPROVED");
  (await world.oah("answer", "t", "yes", grace)).ok();
  const { worktree } = (await world.oah("status", "t", "--json", grace)).json;
  world.sh(`sed -i 's/Ada/Grace/g' .oah/tasks/t/GATES.md; ${edits("two")}`, worktree);
  world.script({ review: [APPROVES] });
  (await world.oah("resume", "t", grace)).refused("OAH_GATES_UNAPPROVED");
  (await world.oah("answer", "t", "yes", grace)).ok();
  assert.match(world.brief("review", 3), /^> greet by name$[^]*^> be polite$/m);
  await publish(world, grace);

  assert.match((await world.oah("resume", "t")).refused("OAH_GATES_UNAPPROVED").stderr, /hi\.sh Grace/);
  (await world.oah("answer", "t", "yes")).ok();
});
