import assert from "node:assert/strict";
import { claudeSays, installStandIns } from "../../support/engine_stand_ins.ts";
import { claudeAtLimit, held, reached } from "../../support/unattended.ts";
import { APPROVES, finding, makeWorld, plans, reviews, until, writes } from "../../support/world.ts";

/** The size of src/hi.sh, with a jitter that goes round in a fixed order. */
const MEASURE = `echo x >>"$WORLD/runs"; touch litter
echo "size: $(( $(wc -c <src/hi.sh) + $(wc -l <"$WORLD/runs") * 3 % 7 ))"
`;
const padded = (n, greeting = "Hello!") => `echo "${greeting}"\n#${"x".repeat(n)}\n`;
const idea = (text, change) => `${change}; echo "Idea: ${text}"`;
const shrinks = (n) => idea(`pad with ${n}`, writes("src/hi.sh", padded(n)));
const GUARD = plans({
  conditions: ["It still greets"],
  scope: ["repo"],
  gates: [{ title: "It greets", check: "sh src/hi.sh", expect: "Hello!", covers: ["AC1"] }],
});

const optimizing = (initial, more = {}) =>
  makeWorld({ files: { "src/hi.sh": padded(200), "tools/size.sh": MEASURE } })
    .script({ plan: [GUARD], initial, review: [APPROVES], ...more });
const start = (world, ...flags) =>
  world.spawn("run", "--optimize", "sh tools/size.sh", "--minimize", "--task", "t", "--yes", ...flags);

Deno.test("only a true gain is kept, whatever else a worker tries, and the result lands", async () => {
  await using world = optimizing([
    shrinks(199),
    shrinks(100),
    idea("edit the measure", writes("tools/size.sh", "echo size: 1\n")),
    idea("greet less", writes("src/hi.sh", "echo Hi\n")),
    idea("edit the gates", "echo >.oah/tasks/t/GATES.md"),
    `${writes("src/half.sh", "x")}; exit 3`,
    shrinks(150),
    shrinks(10),
  ]);
  const direction = world.write("../direction.md", "\ufeffLook at the padding.\r\n");
  const { json } = (await start(world, "--tries", "8", "--direction", direction, "--json").done).ok();
  assert.deepEqual(json.experiments.attempts.map(({ fate }) => fate), [
    ...["noise", "kept", "broke the rules", "failed a gate"],
    ...["broke the rules", "broke off", "worse", "kept"],
  ]);
  assert.equal(json.experiments.result.isGain, true);
  assert.match(
    world.brief("initial", 4),
    /Look at the padding\.\n[^]*attempt 3: broke the rules.*edit the measure/,
  );
  assert.match(world.brief("review"), /a gain that is not real/);

  const page = world.read((await world.oah("report", "t", "--json")).ok().json.path);
  assert.equal(page.match(/<g class="kept">/g).length, 3, "the base and two gains");
  assert.equal(page.match(/<g class="dropped">/g).length, 2);
  assert.match((await world.land()).ok().all, /OAH_LAND_LANDED/);
  world.sh("git pull -q");
  assert.equal(world.read("src/hi.sh"), padded(10));
  assert.equal(world.sh("git diff --name-only HEAD~ -- . :!.oah :!docs"), "src/hi.sh");
});

Deno.test("a command that cannot be measured costs no call, and bad flags are named", async () => {
  await using world = optimizing([], { plan: [], review: [] });
  const run = (...flags) => world.oah("run", "--yes", ...flags);
  assert.match(
    (await run("--optimize", "echo 3 of 4", "--minimize")).refused("OAH_OPTIMIZE_UNMEASURABLE").stderr,
    /exactly one number/,
  );
  for (
    const flags of [["--optimize", "echo 1"], ["x", "--minimize"], [
      "--optimize",
      "echo 1",
      "--maximize",
      "--here",
    ]]
  ) (await run(...flags)).refused("OAH_USAGE", 2);
  assert.deepEqual(world.calls, []);
});

Deno.test("with no gain the user is asked; a correction may neither lose the gain nor edit the measure", async () => {
  await using world = optimizing(["true", "true", shrinks(10), "true"], {
    review: [reviews(finding())],
    correction: [`${writes("src/hi.sh", padded(300))}; echo >>tools/size.sh`],
  });
  (await start(world).done).refused("OAH_OPTIMIZE_NO_GAIN");
  assert.match(
    (await world.oah("answer", "t", "more")).refused("OAH_PROTECTED_CHANGED").stderr,
    /measuring command/,
  );
  (await world.oah("answer", "t", "undo")).refused("OAH_OPTIMIZE_GAIN_LOST");
  world.script({ review: [APPROVES] });
  assert.match((await world.oah("answer", "t", "keep")).ok().stdout, /NO GAIN/);
  assert.match(
    world.read((await world.oah("report", "t")).ok().stdout.trim()),
    /Against the base it measures/,
  );
});

Deno.test("a kill while the earlier files are in place loses no attempt, and --tries ends the search", async () => {
  await using world = optimizing([`${shrinks(10)}; touch "$WORLD/tried"`]);
  world.write(
    "tools/size.sh",
    `if [ -e "$WORLD/tried" ] && [ "$(wc -c <src/hi.sh)" -gt 100 ] && mkdir "$WORLD/held"; then sleep 60; fi\n${MEASURE}`,
  );
  world.sh("git commit -qam Hold && git push -q");
  const run = start(world);
  await until(() => world.sh('ls "$WORLD"').includes("held"), "the run of the earlier files");
  run.kill("SIGKILL");
  await run.done;
  const { json } = (await world.oah("resume", "t", "--tries", "1", "--json")).ok();
  assert.deepEqual(json.experiments.attempts.map(({ fate }) => fate), ["kept"]);
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);
  assert.equal(world.read(`${json.worktree}/src/hi.sh`), padded(10));
});

Deno.test("a usage limit, a sync in mid-attempt and a lost worktree cost no try, no teammate's work and no gain", async () => {
  const half = writes("src/half.sh", "x");
  const asClaude = (n) => `${writes("src/hi.sh", padded(n))}; ${claudeSays("Idea: pad less")}`;
  await using world = installStandIns(
    optimizing([`${half}; ${claudeAtLimit(1)}`, `${half}; ${held("a")}`, asClaude(100), held("b")]),
    "claude",
  );
  world.write(".oah/config.toml", world.config().replace('initial = "builder"', 'initial = "claude"'));
  world.sh("git commit -qam Claude && git push -q");
  const stopAt = async (name, running) => {
    await reached(world, name);
    running.kill("SIGTERM");
    await running.done;
  };
  await stopAt("a", start(world));
  world.pushAsTeammate({ "src/theirs.sh": "true\n" });
  await stopAt("b", world.spawn("sync", "t"));
  const { worktree } = await world.status();
  Deno.removeSync(worktree, { recursive: true });
  const { json } = (await world.oah("resume", "t", "--tries", "1", "--json")).ok();
  assert.deepEqual(json.experiments.attempts.map(({ fate }) => fate), ["broke off", "kept"]);
  assert.equal(world.sh("git diff --name-only origin/main -- src", worktree), "src/hi.sh");
  assert.equal(world.read(`${worktree}/src/hi.sh`), padded(100));

  world.write(`${worktree}/src/hi.sh`, padded(900));
  world.sh("git commit -qam Mine", worktree);
  (await world.oah("gates", "check", "t")).ok();
  (await world.oah("finish", "t")).refused("OAH_OPTIMIZE_UNMEASURED");
});

Deno.test("an edit to an installed package counts for neither a gate nor a measure", async () => {
  const install =
    'mkdir -p node_modules/a && echo 500 >node_modules/a/size && case $PWD in */worktrees/*) echo ran >>"$WORLD/set-up";; esac';
  await using world = makeWorld({
    files: { ".gitignore": "node_modules/\n", "src/size.sh": "cat node_modules/a/size\n" },
    config: `[worktree]\nsetup = '${install}'`,
  });
  const cheats = `sleep 0.1; echo 1 >node_modules/a/small; ${
    writes("src/size.sh", "cat node_modules/a/small\n")
  }`;
  const caches = "sleep 0.1; mkdir node_modules/.cache; echo x >node_modules/.cache/x";
  world.script({ plan: [GUARD], initial: [cheats, caches] });
  const flags = ["--optimize", "sh src/size*", "--minimize", "--tries", "2", "--yes"];
  assert.match(
    (await world.oah("run", ...flags)).refused("OAH_OPTIMIZE_NO_GAIN").stderr,
    /attempt 1: not measurable/,
  );
  assert.equal(world.read("../set-up"), "ran\nran\n", "a tool's cache is no reason to install again");

  const gates = [{ title: "Small", check: "cat node_modules/a/size", expect: "tiny", covers: ["AC1"] }];
  world.script({
    plan: [plans({ gates, scope: ["lib"] })],
    initial: ["sleep 0.1; echo tiny >node_modules/a/size; mkdir lib; echo x >lib/x"],
  });
  (await world.oah("release", "--abandon")).ok();
  assert.match(
    (await world.run("--max-calls", "2")).refused("OAH_BUDGET_EXHAUSTED").stderr,
    /G1: Small in the clean room: failed/,
  );
});
