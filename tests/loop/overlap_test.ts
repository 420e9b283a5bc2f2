// Each turn waits for a mark that only the work beside it can leave, so no test rests on timing.
import assert from "node:assert/strict";
import { eventsOf, launch, linesIn } from "../support/crash.ts";
import { openTerminal } from "../support/terminal.ts";
import {
  APPROVES,
  BUILDS,
  exists,
  finding,
  FIXES,
  isAlive,
  makeWorld,
  plans,
  reviews,
  until,
  writes,
} from "../support/world.ts";

const mark = (name) => `echo "$PWD" >>"$WORLD/${name}"`;
const waitFor = (name, lines = 1) =>
  `n=0; until [ "$(cat "$WORLD/${name}" 2>/dev/null | wc -l)" -ge ${lines} ]; do n=$((n + 1)); [ $n -lt 600 ] || exit 9; sleep 0.05; done`;
const worldWith = ({ setup, suite, config = "", files = {} }) =>
  makeWorld({
    files: { "setup.sh": setup ?? "", "suite.sh": suite, ".gitignore": "node_modules\n", ...files },
    standing: "sh suite.sh",
    config: `${config}\n${setup ? '[worktree]\nsetup = ["sh setup.sh"]' : ""}`,
  });
const NO_TODO = "! grep TODO src/hi.sh";
const BUILDS_WITH_TODO = writes("src/hi.sh", 'echo "Hello, $1!" # TODO\n');

Deno.test("set-up and the base's gates run beside the planner, and the clean room beside the reviewer", async () => {
  await using world = worldWith({
    setup: `${waitFor("planning")}; ${mark("set-up")}`,
    suite: `if grep -q '$1' src/hi.sh; then ${waitFor("reviewing")}; fi; ${mark("suite")}`,
  }).script({
    plan: [`${mark("planning")}; ${waitFor("suite")}; ${plans()}`],
    initial: [BUILDS],
    review: [`${mark("reviewing")}; ${waitFor("suite", 2)}; ${APPROVES}`],
  });
  (await world.run()).ok();
  assert.equal(linesIn(world, "suite").length, 2);
  assert.equal(linesIn(world, "set-up").filter((folder) => folder.endsWith("/worktrees/t")).length, 1);
  assert.match(world.brief("review"), /\$ sh suite.sh\n.*oah runs it while you review/);
});

Deno.test("a standing gate that nobody has approved does not run beside the planner", async () => {
  await using world = worldWith({ suite: mark("suite") }).script({ plan: [plans()] });
  (await world.oah("run", "greet by name", "--task", "t")).refused("OAH_INTENT_NOT_ACCEPTED");
  assert.deepEqual(linesIn(world, "suite"), []);
});

Deno.test("the plan is shown while set-up goes on, and no builder is called before that has ended", async () => {
  await using world = worldWith({ setup: `${waitFor("read")}; ${mark("set-up")}`, suite: "true" })
    .script({ plan: [plans()], initial: [`test -e "$WORLD/set-up" && ${BUILDS}`], review: [APPROVES] });
  await using screen = openTerminal(world, ["run", "greet by name", "--task", "t"]);
  await screen.sees(/not now/);
  assert.equal((await world.status()).state, "needs you");
  world.write(`${world.root}/read`, "\n");
  await until(() => eventsOf(world).some(({ type }) => type === "set-up"), "the set-up");
  assert.doesNotMatch(screen.text, /✓ setup/);
  await screen.type("y");
  await screen.sees(/✓ setup[^]*OAH_READY/);
  assert.equal(await screen.exit(), 0);
});

Deno.test("a set-up that fails beside the planner costs no builder and no second plan", async () => {
  await using world = worldWith({ setup: 'test -e "$WORLD/mended"', suite: "true" })
    .script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  (await world.run()).refused("OAH_SETUP_FAILED", 69);
  assert.deepEqual(world.calls, ["plan"]);
  world.write(`${world.root}/mended`, "");
  (await world.oah("resume", "t")).ok();
});

Deno.test("what a planner writes beside the set-up does not pass for the set-up's", async () => {
  await using world = worldWith({ setup: waitFor("planning"), suite: "true" }).script({
    plan: [`echo idea >>README.md; echo idea >src/notes; ${mark("planning")}; ${plans()}`],
    initial: [`! grep -q idea README.md && test ! -e src/notes && ${BUILDS} && echo real >src/notes`],
    review: [APPROVES],
  });
  (await world.run()).ok();
  assert.equal(world.sh("git diff --name-only main oah/t"), "src/hi.sh\nsrc/notes");
});

Deno.test("a finding and a failed gate of one commit go to one correction", async () => {
  await using world = worldWith({ suite: NO_TODO }).script({
    plan: [plans()],
    initial: [BUILDS_WITH_TODO],
    review: [reviews(finding()), APPROVES],
    correction: [FIXES],
  });
  (await world.run()).ok();
  assert.deepEqual(world.calls, ["plan", "initial", "review", "correction", "review"]);
  assert.match(world.brief("correction"), /An empty name is greeted[^]*standing:S1[^]*TODO/);
});

Deno.test("where only the clean room finds fault, the repairs cost no review each", async () => {
  await using world = worldWith({ suite: NO_TODO }).script({
    plan: [plans()],
    initial: [BUILDS_WITH_TODO],
    review: [APPROVES, APPROVES],
    correction: [writes("src/hi.sh", 'echo "Hello, $1!" # TODO later\n'), BUILDS],
  });
  (await world.run()).ok();
  assert.deepEqual(world.calls, ["plan", "initial", "review", "correction", "correction", "review"]);
});

Deno.test("a gate that keeps failing stops the run, though the reviewer keeps finding things", async () => {
  const tries = [1, 2].map((n) => writes("src/hi.sh", `echo "Hello, $1!" # TODO ${"x".repeat(n)}\n`));
  await using world = worldWith({ suite: NO_TODO }).script({
    plan: [plans()],
    initial: [BUILDS_WITH_TODO],
    review: ["a", "b", "c"].map((title) => reviews(finding({ title }))),
    correction: tries,
  });
  (await world.run()).refused("OAH_GATES_UNMET");
});

Deno.test("a check that meets the reviewer's server is run again alone, and nobody repairs it", async () => {
  const isTaken = 'if [ -e "$WORLD/port" ]; then echo "listen EADDRINUSE :3000"; ' + mark("met") +
    "; exit 1; fi";
  await using world = worldWith({
    suite: `if grep -q '$1' src/hi.sh; then ${waitFor("reviewing")}; fi; ${isTaken}`,
  }).script({
    plan: [plans()],
    initial: [BUILDS],
    review: [`${mark("port")}; ${mark("reviewing")}; ${waitFor("met")}; rm "$WORLD/port"; ${APPROVES}`],
  });
  (await world.run()).ok();
});

Deno.test("with no call left for the review, the clean room still does its part, once", async () => {
  await using world = worldWith({ suite: mark("suite") })
    .script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  (await world.run("--max-calls", "2")).refused("OAH_BUDGET_EXHAUSTED");
  assert.equal(linesIn(world, "suite").length, 2);
  (await world.oah("answer", "t", "more")).ok();
  assert.equal(linesIn(world, "suite").length, 2);
});

for (const how of ["a crash", "a cancel"]) {
  Deno.test(`after ${how} in the clean room, the review that had ended is not paid for again`, async () => {
    await using world = worldWith({
      suite: `if grep -q TODO src/hi.sh; then echo $$ >"$WORLD/pid"; ${waitFor("again")}; fi; ${NO_TODO}`,
    }).script({
      plan: [plans()],
      initial: [BUILDS_WITH_TODO],
      review: [reviews(finding()), APPROVES],
      correction: [FIXES],
    });
    const job = launch(world, ["run", "greet by name", "--task", "t", "--yes"]);
    await until(() => exists(`${world.root}/pid`) && eventsOf(world).some(({ type }) => type === "reviewed"));
    await (how === "a crash" ? job.kill("process") : world.oah("cancel", "t"));
    await job.done;
    world.write(`${world.root}/again`, "\n");
    (await world.oah("resume", "t")).ok();
    assert.deepEqual(world.calls, ["plan", "initial", "review", "correction", "review"]);
    assert.match(world.brief("correction"), /An empty name is greeted[^]*standing:S1/);
  });
}

Deno.test("the checks of two tasks never run at the same time", async () => {
  const alone = 'mkdir "$WORLD/busy" || echo twice >>"$WORLD/clash"; sleep 0.3; rm -r "$WORLD/busy"';
  await using world = worldWith({ suite: `${alone}; ${mark("suite")}` });
  world.repeat("plan", `case $PWD in */a) ${plans()};; *) ${plans({ scope: ["lib"], gates: [LIB] })};; esac`)
    .repeat("initial", `case $PWD in */a) ${BUILDS};; *) ${writes("lib/x", "x\n")};; esac`)
    .repeat("review", APPROVES);
  const runs = await Promise.all(
    ["a", "b"].map((name) => world.oah("run", "greet", "--task", name, "--yes")),
  );
  runs.forEach((run) => run.ok());
  assert.equal(linesIn(world, "suite").length, 3);
  assert.deepEqual(linesIn(world, "clash"), []);
});
const LIB = { title: "It is there", check: "grep x lib/x", expect: null, covers: ["AC1"] };

Deno.test("time that a check shares with a call counts once against the budget", async () => {
  await using world = worldWith({ suite: "sleep 1" })
    .script({ plan: [`sleep 1; ${plans()}`], initial: [BUILDS], review: [`sleep 1; ${APPROVES}`] });
  (await world.run()).ok();
  const events = eventsOf(world);
  const apart = events.reduce(
    (sum, { type, ms, end }) => sum + (type === "call-finished" ? end.ms : type === "gate-ran" ? ms : 0),
    0,
  );
  assert.ok((await world.status()).minutes * 60_000 < apart);
});

Deno.test("hooks that an install brings hold for the task's commit, whatever ends beside it first", async () => {
  const hook =
    `printf '#!/bin/sh\\necho ran >>"$WORLD/hooked"\\n' >"$hooks/pre-commit"; chmod +x "$hooks/pre-commit"`;
  await using world = makeWorld({ config: '[worktree]\nsetup = ["npm ci"]' })
    .script({ plan: [`${waitFor("installed", 2)}; ${plans()}`], initial: [BUILDS], review: [APPROVES] });
  // A stand-in, which in the task's worktree goes on after the planner and the clean room's install have ended.
  const npm = `hooks=$(git rev-parse --git-path hooks); mkdir -p "$hooks"; ${hook}; ${mark("installed")}
    case $PWD in */worktrees/t) ${waitFor("go")} ;; esac`;
  world.write(`${world.bin}/npm`, `#!/bin/sh\n${npm}\n`, 0o755);
  const running = world.spawn("run", "greet by name", "--task", "t", "--yes");
  await until(() =>
    ["drafted", "room-used"].every((type) => eventsOf(world).some((event) => event.type === type))
  );
  world.write(`${world.root}/go`, "\n");
  assert.doesNotMatch((await running.done).ok().all, /OAH_SHARED_STATE_CHANGED/);
  assert.deepEqual(linesIn(world, "hooked"), ["ran"]);
  assert.ok(!exists(`${world.repo}/.git/hooks/pre-commit`));
});

Deno.test("set-ups that do more than install never run at the same time", async () => {
  const alone = 'mkdir "$WORLD/busy" || echo "$PWD" >>"$WORLD/clash"; sleep 0.3; rm -rf "$WORLD/busy"';
  await using world = worldWith({ setup: alone, suite: alone })
    .script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  (await world.run()).ok();
  assert.deepEqual(linesIn(world, "clash"), []);
});

Deno.test("a check that outlives its oah is ended before another task's begins", async () => {
  const suite = `if [ -e "$WORLD/pid" ]; then ! ps -o stat= -p "$(cat "$WORLD/pid")" | grep -qv Z
    else echo $$ >"$WORLD/new"; mv "$WORLD/new" "$WORLD/pid"; ${waitFor("never")}; fi`;
  await using world = worldWith({ suite })
    .script({ plan: [plans(), plans()], initial: [BUILDS], review: [APPROVES] });
  const job = launch(world, ["run", "greet", "--task", "a", "--yes"]);
  await until(() => exists(`${world.root}/pid`) && eventsOf(world).some(({ type }) => type === "drafted"));
  await job.kill("process");
  assert.ok(isAlive(world.read(`${world.root}/pid`).trim()));
  (await world.run()).ok();
});
