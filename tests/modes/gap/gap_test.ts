import assert from "node:assert/strict";
import { join } from "node:path";
import { APPROVES, BUILDS, exists, makeWorld, plans, until, writes } from "../../support/world.ts";

const TEST = "tests/named.sh";
const SHARP = writes(TEST, '[ "$(sh src/hi.sh Ada)" = "Hello, Ada!" ] || { echo "no name"; exit 1; }\n');
const VACUOUS = writes(TEST, "sh src/hi.sh Ada\n");
const planFor = (check, scope = ["src", "tests"]) =>
  plans({ scope, gates: [{ title: "The name is back", check, expect: null, covers: ["AC1"] }] });
const add = (world, task = "t", ...flags) =>
  world.oah("gap", "add", "The greeting\nlost its name", "--task", task, "--yes", ...flags);
const gapsIn = async (world, cwd = world.repo) =>
  (await world.oah("gap", "list", "--json", { cwd })).ok().json.gaps;

Deno.test("a new test counts only once it fails without the fix, and then guards every later task", async () => {
  await using world = makeWorld({ standing: "true" }).script({
    plan: [planFor(`sh ${TEST}`)],
    initial: [`${BUILDS} && ${VACUOUS}`],
    correction: ["true", SHARP],
    review: [APPROVES, APPROVES],
  });
  // On the base the check failed, but only because its file was missing.
  const stop = (await add(world)).refused("OAH_GAP_UNPROVEN");
  assert.match(stop.stderr, /G1 passes without the change too/);
  assert.match(world.brief("plan"), /That is a regression/);
  assert.match(world.brief("correction"), /tried on the old code: tests\/named\.sh/);
  for (const choice of ["waive", "attest", "yes"]) {
    (await world.oah("answer", "t", choice, "fine")).refused("OAH_USAGE", 2);
  }
  (await world.oah("gates", "waive", "t", "G1", "fine")).refused("OAH_GAP_UNPROVEN");
  // Every gate passes, and still it cannot land.
  (await world.oah("gates", "check", "t")).refused("OAH_GAP_UNPROVEN");
  assert.match((await world.oah("land", "t", "--check")).stdout, /^failed +gates +.*G1 has not been seen/m);

  const ready = (await world.oah("answer", "t", "fix", "assert the name")).ok();
  assert.match(ready.stdout, /it stays as the standing gate gap-t[^]*proven +AC1/);

  const clone = join(world.root, "teammate");
  world.sh(`git push -q origin oah/t && git clone -q '${world.remote}' '${clone}'`);
  const [open] = await gapsIn(world, clone);
  assert.deepEqual([open.state, open.branch, open.title], [
    "open",
    "origin/oah/t",
    "The greeting lost its name",
  ]);
  (await world.land()).ok();
  assert.match(
    world.sh("git show main:.oah/GATES.md", world.remote),
    /^- \[ \] S1: .*\n.*\n- \[ \] gap-t: The greeting lost its name\n {2}NOTE: gap opened \S+\n {2}CHECK: sh tests\/named\.sh$/,
  );
  world.sh("git fetch -q", clone);
  for (const cwd of [world.repo, clone]) {
    const [closed, ...others] = await gapsIn(world, cwd);
    assert.deepEqual([closed.state, typeof closed.seconds_to_close, others], ["closed", "number", []]);
  }
  assert.match(
    (await world.oah("gap", "list")).stdout,
    /^closed in \S+ +t +The greeting.*\n0 open, 1 closed; median/,
  );

  world.script({
    plan: [planFor("grep -q Hi src/hi.sh")],
    initial: [writes("src/hi.sh", "echo Hi\n")],
    correction: [writes("src/hi.sh", '# Hi\necho "Hello, $1!"\n')],
    review: [APPROVES, APPROVES],
  });
  (await world.oah("run", "say hi", "--task", "later", "--yes")).ok();
  assert.match(world.brief("correction", 3), /standing:gap-t[^]*no name/);

  world.pushAsTeammate({ ".oah/GATES.md": "# None\n" });
  world.sh("git fetch -q", clone);
  assert.equal((await gapsIn(world, clone))[0].gate_removed, true);
});

Deno.test("a check that is green on the base has no yes, and the user's own takes the planner's place", async () => {
  const green = planFor("sh src/hi.sh");
  await using world = makeWorld().script({
    plan: [green, green, green],
    initial: [BUILDS],
    review: [APPROVES],
  });
  (await add(world)).refused("OAH_GAP_NOT_REPRODUCED");
  (await world.oah("answer", "t", "yes")).refused("OAH_USAGE", 2);
  (await world.oah("resume", "t", "--yes")).refused("OAH_GAP_NOT_REPRODUCED");
  assert.deepEqual(world.calls, ["plan", "plan"]);
  await world.oah("answer", "t", "discard");

  for (const flags of [["--expect", "x"], ["--check", " "], ["--check", "a\nb"]]) {
    (await add(world, "u", ...flags)).refused("OAH_USAGE", 2);
  }
  (await add(world, "u", "--check", "sh src/hi.sh Ada", "--expect", "Hello, Ada!")).ok();
  assert.match(
    world.sh("git show oah/u:.oah/GATES.md"),
    /CHECK: sh src\/hi\.sh Ada\n {2}EXPECT: Hello, Ada!$/,
  );
  assert.deepEqual((await gapsIn(world)).map(({ task, state }) => `${task} ${state}`), [
    "u open",
    "t dropped",
  ]);

  // Another gap lands first. Its gate and this one meet at the end of the file, and no worker is paid for that.
  const theirs = "- [ ] gap-u2: Theirs\n  NOTE: gap opened 2020-01-01T00:00:00Z\n  CHECK: true\n";
  world.pushAsTeammate({ ".oah/GATES.md": `# Standing gates\n\n${theirs}` });
  world.script({ review: [APPROVES] });
  (await world.oah("sync", "u", "--json")).refused("OAH_GATES_UNAPPROVED");
  (await world.oah("answer", "u", "yes")).ok();
  assert.ok(world.sh("git show oah/u:.oah/GATES.md").includes(`${theirs}- [ ] gap-u: `));
  assert.ok(!world.calls.includes("correction"));
  (await world.land("u")).ok();
});

Deno.test("the user can say that a file among the tests is the fix", async () => {
  await using world = makeWorld().script({
    plan: [planFor("sh tests/data.sh")],
    initial: [
      `${writes("tests/data.sh", "cat tests/fixtures/words\n")} && ${writes("tests/fixtures/words", "x")}`,
    ],
    correction: ["true"],
    review: [APPROVES],
  });
  assert.match((await add(world)).refused("OAH_GAP_UNPROVEN").stderr, /passes without the change/);
  (await world.oah("answer", "t", "widen", "src/hi.sh")).refused("OAH_USAGE", 2);
  assert.match((await world.oah("answer", "t", "widen", "tests/fixtures/words")).ok().stdout, /proven +AC1/);
});

Deno.test("a failure for want of a file, with no fault noticed, is no proof until the user has looked at it", async () => {
  await using world = makeWorld().script({
    plan: [planFor("sh src/new.sh")],
    initial: [writes("src/new.sh", "echo new\n")],
    correction: ["true"],
    review: [APPROVES],
  });
  assert.match(
    (await add(world)).refused("OAH_GAP_UNPROVEN").stderr,
    /only for want of a file[^]*noticed 0 of 1/,
  );
  const ready = (await world.oah("answer", "t", "attest", "the file was deleted")).ok();
  assert.match(ready.stdout, /attested +AC1.*attested: the file was deleted/);
});

Deno.test("a kill in the clean room costs no call, and the first task's gate does not block a pull", async () => {
  await using world = makeWorld({ config: null });
  const setup = 'case $PWD in */t) ;; *) mkdir "$WORLD/at" && sleep 20 || true ;; esac';
  world.write(".oah/config.toml", world.config(`[worktree]\nsetup = ['${setup}']`));
  world.write(".oah/GATES.md", "- [ ] S1: It holds\r\n  CHECK: true\r\n");
  world.script({ plan: [planFor(`sh ${TEST}`)], initial: [`${BUILDS} && ${SHARP}`], review: [APPROVES] });
  const run = world.spawn("gap", "add", "no name", "--task", "t", "--yes");
  await until(() => exists(join(world.root, "at")));
  run.kill("SIGKILL");
  await until(async () => (await world.status()).state === "died");
  (await world.oah("resume", "t")).ok();
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);
  assert.match((await world.oah("clean", "--dry-run")).ok().stdout, /^Would remove:\n +scratch /m);
  assert.match(world.sh("git worktree list"), /clean-rooms/);
  (await world.oah("clean")).ok();
  assert.doesNotMatch(world.sh("git worktree list"), /clean-rooms/);
  (await world.land()).ok();
  world.sh("git pull -q --ff-only");
  assert.match(world.read(".oah/GATES.md"), /CHECK: true\r\n- \[ \] gap-t: no name\r\n/);
});

Deno.test("a worker cannot drop the gap's gate", async () => {
  await using world = makeWorld().script({
    plan: [planFor("sh src/hi.sh Ada | grep Ada")],
    initial: [BUILDS],
    correction: [`${writes(".oah/GATES.md", "# None\n")} && echo >>src/hi.sh`],
    review: [APPROVES, APPROVES],
  });
  (await add(world)).ok();
  (await world.oah("fix", "t", "tidy up")).refused("OAH_PROTECTED_CHANGED");
  (await world.oah("answer", "t", "undo")).ok();
  assert.match(world.sh("git show oah/t:.oah/GATES.md"), /gap-t: /);
});
