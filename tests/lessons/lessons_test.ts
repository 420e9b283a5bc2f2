import assert from "node:assert/strict";
import { join } from "node:path";
import { runFarewell } from "../support/wiki.ts";
import { APPROVES, BUILDS, exists, finding, FIXES, makeWorld, plans, reviews } from "../support/world.ts";

const lessonsIn = async (world) => (await world.oah("lessons", "--json")).ok().json.lessons;

Deno.test("a finding that keeps coming back becomes a note, a rule, and with approval a standing gate", async () => {
  await using world = makeWorld();
  const title = "An empty name is greeted $(touch $WORLD/ran)";
  const levels = [];
  for (const task of ["a", "b", "c"]) {
    world.script({
      plan: [plans()],
      initial: [BUILDS],
      review: [reviews(finding({ title })), reviews(finding({ title: "Still", repeats: "R1-F1" }))],
      correction: [FIXES],
    });
    const { all } = (await world.oah("run", "greet by name", "--task", task, "--yes")).refused(
      "OAH_REVIEW_NEEDS_DECISION",
    );
    assert.equal(all.includes("OAH_LESSON_GATE_PROPOSED"), task === "c");
    assert.equal(all.includes("OAH_LESSON_PAGE_OFFERED"), task === "c");
    levels.push((await lessonsIn(world)).map(({ level }) => level));
    await world.oah("release", task);
  }
  assert.deepEqual(levels, [[1], [1], [3]]);
  assert.doesNotMatch(world.brief("initial", 1), /# Lessons/);
  assert.match(world.brief("initial", 2), /- Note on src\/hi\.sh: Reviews have found "An empty name/);
  assert.match(world.brief("review", 6), /- Rule: Reviews have found "An empty name/);

  const [{ id, evidence }] = await lessonsIn(world);
  assert.deepEqual(evidence.map(({ task }) => task), ["c", "c", "b"]);
  const approve = ["lessons", "approve", id, "--check", "sh src/hi.sh", "--expect", "Hello, world!"];
  (await world.oah(...approve)).refused("OAH_LESSON_APPROVAL_REQUIRED");
  (await world.oah(...approve, "--yes", { env: { OAH_WORKER: "1" } })).refused("OAH_WORKER_REFUSED");
  assert.ok(!exists(join(world.repo, ".oah/GATES.md")));
  (await world.oah(...approve, "--yes")).ok();
  (await world.oah(...approve, "--yes")).refused("OAH_LESSON_NO_PROPOSAL");
  assert.match(
    world.read(".oah/GATES.md"),
    /free of: An empty name .*\n +CHECK: sh src\/hi.sh\n +EXPECT: Hello, world!/,
  );
  assert.ok(!exists(join(world.root, "ran")));

  assert.match((await world.oah("lessons", "demote", id)).ok().stdout, /^L2 /);
  (await world.oah("lessons", "promote", id)).ok();
  (await world.oah("lessons", "promote", id)).refused("OAH_LESSON_AT_LIMIT");
  assert.match((await world.oah("lessons", "forget", id)).ok().stdout, /Its gate stays/);
  assert.equal((await world.oah("lessons", "export")).ok().stdout, "");
});

Deno.test("a check that fails after the work is a lesson, and is proposed with its own command", async () => {
  await using world = makeWorld().script({
    plan: [plans()],
    initial: ["echo 'echo Hi' >src/hi.sh"],
    correction: ["echo 'echo Hey' >src/hi.sh", BUILDS],
    review: [APPROVES],
  });
  (await world.run()).ok();
  const [{ id, kind, level, seen, paths }] = await lessonsIn(world);
  assert.deepEqual([kind, level, seen, paths], ["failed-gate", 1, 2, ["src/hi.sh"]]);
  assert.match(world.brief("correction", 2), /Note on src\/hi\.sh: The check "sh src\/hi.sh Ada" has failed/);
  (await world.oah("lessons", "approve", id, "--yes")).refused("OAH_LESSON_NO_PROPOSAL");
  for (const _ of [2, 3]) (await world.oah("lessons", "promote", id)).ok();
  const { entry } = (await world.oah("lessons", "approve", id, "--yes", "--json")).ok().json;
  assert.match(entry, /CHECK: sh src\/hi.sh Ada\n +EXPECT: Hello, Ada!/);
});

Deno.test("a shared rule reaches the briefs of a clone that has no such lesson", async () => {
  await using world = makeWorld().script({
    plan: [plans()],
    initial: [BUILDS],
    review: [reviews(finding({ severity: "P2", title: "A variable is unquoted" }))],
  });
  (await world.run()).ok();
  const [{ id }] = await lessonsIn(world);
  (await world.oah("lessons", "share", id)).refused("OAH_LESSON_NO_PROPOSAL");
  for (const _ of [1, 2]) (await world.oah("lessons", "promote", id)).ok();
  assert.ok((await world.oah("lessons")).ok().stdout.includes(`oah lessons share ${id}`));
  (await world.oah("lessons", "share", id, { env: { OAH_WORKER: "1" } })).refused("OAH_WORKER_REFUSED");
  (await world.oah("lessons", "share", id)).ok();
  assert.doesNotMatch((await world.oah("lessons")).ok().stdout, /lessons share/);
  assert.match((await world.oah("wiki", "lint")).ok().stdout, /0 errors, 0 warnings/);

  world.sh("git add -A && git commit -qm Share && git push -q");
  (await world.oah("lessons", "forget", id)).ok();
  (await runFarewell(world)).ok();
  for (const stage of ["plan", "initial", "review"]) {
    assert.match(
      world.brief(stage, 2),
      /- A rule of this project\n +\| Reviews have found "A variable is unquoted"/,
    );
  }
});
