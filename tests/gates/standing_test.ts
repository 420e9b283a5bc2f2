import assert from "node:assert/strict";
import { join } from "node:path";
import { CTRL_U, DOWN, ENTER, openTerminal } from "../support/terminal.ts";
import {
  APPROVES,
  BUILDS,
  exists,
  FIXES,
  isAlive,
  makeWorld,
  PLAN,
  plans,
  until,
  writes,
} from "../support/world.ts";
import {
  assertReady,
  assertStop,
  awaits,
  changedBy,
  land,
  mark,
  marks,
  plansCheck,
  SMOOTH,
  worktreeOf,
} from "../support/first_day.ts";

const RED_CHOICES = "fix waive retry discard";

Deno.test("a suite that is red on the base starts no work; it can be retried, dropped, or waived for one task", async () => {
  await using world = makeWorld({ standing: `${mark("suite")}; echo 3 tests failed; exit 1` });
  world.script({ ...SMOOTH, plan: [plans(), plans()] });
  const red = assertStop(await world.run(), "OAH_BASE_RED", RED_CHOICES);
  assert.match(red.stderr, /S1 already fails on the base[^]*\| 3 tests failed/);
  const runs = marks(world, "suite").length;
  assertStop(await world.oah("answer", "retry"), "OAH_BASE_RED", RED_CHOICES);
  assert.equal(marks(world, "suite").length, 2 * runs);
  assert.deepEqual(world.calls, ["plan"]);

  (await world.oah("answer", "waive")).refused("OAH_USAGE", 2);
  const waived = assertReady(await world.oah("answer", "waive", "red since Monday"));
  assert.match(waived.stdout, /waived +\S*S1.*red since Monday/);
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);

  assertStop(await world.oah("run", "greet", "--task", "u", "--yes"), "OAH_BASE_RED", RED_CHOICES);
  assert.equal(marks(world, "suite").length, 2 * runs, "the base's result is shared, and the waiver is not");
  const worktree = worktreeOf(world, "u");
  (await world.oah("answer", "u", "discard")).ok();
  assert.deepEqual([exists(worktree), world.sh("git branch --list oah/u")], [false, ""]);
  assert.match((await land(world)).ok().all, /waived by you: \S*S1/);
});

Deno.test("a flaky suite is rerun once and reported, and only --rerun runs it again", async () => {
  const failsSecondTime = `${mark("suite")}; test $(wc -l <"$WORLD/suite") -ne 2`;
  await using world = makeWorld({ standing: failsSecondTime }).script(SMOOTH);
  const run = assertReady(await world.run());
  assert.match(run.stderr, /^OAH_GATE_FLAKY: \S*S1 is flaky.*oah gates check t --rerun/m);
  assert.match(run.stdout, /S1.*flaky/);
  assert.deepEqual([world.calls, marks(world, "suite").length], [["plan", "initial", "review"], 3]);

  (await world.oah("gates", "check")).ok();
  assert.equal(marks(world, "suite").length, 3);
  assert.doesNotMatch((await world.oah("gates", "check", "--rerun")).ok().all, /flaky/);
  assert.equal(marks(world, "suite").length, 4);
});

Deno.test("a suite past its TIMEOUT could not run: it is ended, nothing is corrected, and retry goes on", async () => {
  const hangs = `if [ -e "$WORLD/slow" ]; then ${mark("pids", "$$")}; exec sleep 600; fi`;
  await using world = makeWorld({ standing: `${hangs}\n  TIMEOUT: 2s` });
  world.script({ ...SMOOTH, initial: [`${BUILDS}; touch "$WORLD/slow"`] });
  const stop = assertStop(await world.run(), "OAH_GATES_TIMEOUT", "retry waive");
  assert.match(stop.stderr, /S1 could not run: no result within 2/);
  assert.deepEqual(marks(world, "pids").map(isAlive), [false], "it ran once, and is gone");
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);

  world.sh('rm "$WORLD/slow"');
  assertReady(await world.oah("answer", "retry"));
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);
});

Deno.test("a slow suite waits for the task's gates, runs once for each content, and its litter is never committed", async () => {
  const litters = "mkdir -p coverage && echo 1 >coverage/report && echo 1 >src/cache.tmp";
  await using world = makeWorld({ standing: `${mark("suite", '"$(sh src/hi.sh Ada)"')}; ${litters}` });
  world.script({
    plan: [plans()],
    initial: [`${writes("src/hi.sh", "echo Hullo\n")}; ${litters}`],
    correction: [BUILDS],
    review: [APPROVES],
  });
  assertReady(await world.run());
  assert.deepEqual(changedBy(world), ["src/hi.sh"]);
  assert.equal(world.sh("git status --porcelain --ignored", worktreeOf(world)), "!! .oah/tasks/");
  (await land(world)).ok();

  world.script({ plan: [plansCheck("test -e src/bye.sh")], initial: ["exit 1"] });
  (await world.oah("run", "say bye", "--task", "u", "--yes")).refused("OAH_ENGINE_FAILED");
  assert.deepEqual(
    marks(world, "suite"),
    ["Hello!", "Hello, Ada!"],
    "the next task's base is proven already",
  );
});

Deno.test("a wrongly drafted check stops the run, and amending it lets the run go on", async () => {
  await using world = makeWorld();
  const tries = [1, 2, 3].map((n) => `echo '# try ${n}' >>src/hi.sh`);
  world.script({ ...SMOOTH, plan: [plansCheck("sh src/hi.sh hello", "Hello, Ada!")], correction: tries });
  const stop = assertStop(await world.run(), "OAH_GATES_UNMET", "fix retry amend waive");
  assert.match(stop.stderr, /G1 failed 4 times in a row[^]*\$ sh src\/hi\.sh hello/);
  assert.deepEqual(world.calls, ["plan", "initial", "correction", "correction", "correction"]);

  await using screen = openTerminal(world, ["resume"]);
  await screen.sees(/What now\?[^]*amend:/);
  await screen.type(DOWN, DOWN, ENTER);
  await screen.sees(/The check[^]*hi\.sh hello/);
  await screen.type(CTRL_U, "sh src/hi.sh Ada", ENTER);
  await screen.sees(/must contain/);
  await screen.type(ENTER);
  await screen.sees(/time limit/);
  await screen.type(ENTER);
  await screen.sees(/OAH_READY/);
  assert.equal(await screen.exit(), 0, screen.text);
  assert.deepEqual(world.calls.slice(5), ["review"]);
  const ledger = world.read(`${worktreeOf(world)}/.oah/tasks/t/GATES.md`);
  assert.match(ledger, /CHECK: sh src\/hi\.sh Ada\n +EXPECT: Hello, Ada!$/m);
});

Deno.test("a check edited in the ledger runs only once approved again", async () => {
  await using world = makeWorld();
  world.script({ ...SMOOTH, plan: [plansCheck("false")], correction: ["true", "true"] });
  assertStop(await world.run(), "OAH_WORKER_BLOCKED", "fix retry amend waive discard");
  const ledger = join(worktreeOf(world), ".oah/tasks/t/GATES.md");
  world.write(
    ledger,
    world.read(ledger).replace("CHECK: false", () => `CHECK: ${mark("edited")}\n  KIND: keeps`),
  );

  assertStop(await world.oah("resume"), "OAH_GATES_UNAPPROVED", "yes undo");
  assert.deepEqual(marks(world, "edited"), [], "the run's --yes does not cover it");
  assertReady(await world.oah("answer", "yes"));
  assert.equal(marks(world, "edited")[0], "ran");
});

Deno.test("a task's gate that is green on the base is called no proof, and can be amended before the work", async () => {
  const vacuous = plansCheck("sh src/hi.sh Ada", "Hello");
  await using world = makeWorld().script({ ...SMOOTH, plan: [vacuous, vacuous] });
  assertStop(await world.oah("run", "greet", "--task", "t"), "OAH_INTENT_NOT_ACCEPTED", "yes discard");
  const stop = assertStop(await world.oah("answer", "yes"), "OAH_GATES_ALREADY_GREEN", "amend yes discard");
  assert.match(stop.stderr, /proves nothing/);
  assert.ok(!world.calls.includes("initial"));
  const run = assertReady(await world.oah("answer", "amend", "--expect", "Hello, Ada!"));
  assert.match(run.stdout, /proven +AC1.*G1 fails without the change/);
});

Deno.test("a gate without a check asks last: fix sends it back, and attest ends the run", async () => {
  const gates = [...PLAN.gates, { title: "It reads well", check: null, expect: null, covers: ["AC1"] }];
  await using world = makeWorld();
  world.script({ ...SMOOTH, plan: [plans({ gates })], correction: [FIXES], review: [APPROVES, APPROVES] });
  assertStop(await world.run(), "OAH_GATES_MANUAL", "attest fix waive");
  assertStop(await world.oah("answer", "fix", "a blank looks odd"), "OAH_GATES_MANUAL", "attest fix waive");
  assert.match(world.brief("correction"), /a blank looks odd/);
  const run = assertReady(await world.oah("answer", "attest", "read it aloud"));
  assert.match(run.stdout, /G2.*attested by you: read it aloud/);
  assert.deepEqual(world.calls, ["plan", "initial", "review", "correction", "review"]);
});

/** Starts tasks a and b on separate paths, and holds each in its first check until `go` exists. */
async function twoInChecks(world) {
  const start = (name) => {
    const check = `${mark("checks", `${name}-in`)}; ${awaits("go")}; ${mark("checks", `${name}-out`)}; false`;
    world.script({ plan: [plansCheck(check, null, { scope: [name] })] });
    return openTerminal(world, ["run", name, "--task", name, "--yes"]);
  };
  const isIn = (name) => marks(world, "checks").includes(`${name}-in`);
  await using a = start("a");
  await until(() => isIn("a"), "the first check");
  await using b = start("b");
  await until(() => isIn("b") || /waiting for another task's checks/.test(b.text), "the second check");
  world.sh('touch "$WORLD/go"');
  // No build is scripted, so each run ends after its checks on the base.
  await Promise.all([a.exit(), b.exit()]);
  return marks(world, "checks");
}

Deno.test("gates run one at a time in a repository", async () => {
  await using world = makeWorld();
  assert.deepEqual(await twoInChecks(world), ["a-in", "a-out", "b-in", "b-out"]);
});

Deno.test("gates run side by side where [gates] jobs allows it", async () => {
  await using world = makeWorld({ config: "[gates]\njobs = 2" });
  assert.deepEqual((await twoInChecks(world)).slice(0, 2), ["a-in", "b-in"]);
});
