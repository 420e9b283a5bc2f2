import assert from "node:assert/strict";
import { join } from "node:path";
import {
  ageLease,
  eventOf,
  eventsOf,
  holdsAt,
  killWhenHeld,
  launch,
  leaseOf,
  linesIn,
  mustKillAt,
  pause,
  query,
  reached,
  release,
  SLEEPER,
  sleepersOf,
  withSleepers,
} from "../support/crash.ts";
import { killAfterFinalEvents } from "../support/crash_cases.ts";
import { RUN } from "../support/crash_story.ts";
import { CLAUDE_INIT, claudeSays, events, installStandIns } from "../support/engine_stand_ins.ts";
import {
  APPROVES,
  BUILDS,
  exists,
  GREETING,
  isAlive,
  makeWorld,
  plans,
  put,
  readyWorld,
  until,
} from "../support/world.ts";

const SMOOTH = { plan: [plans()], initial: [BUILDS], review: [APPROVES] };
const ONE_COMMIT = "Greet by name\n\nThe greeting has no name in it.\n\nThe greeting names the person.\n\n" +
  "Oah-Task: t\nAgent-Engine: builder";
const commitsOf = (world) => world.sh("git log --format=%B main..oah/t");
const heldInBuild = (...again) => ({ ...SMOOTH, initial: [`${BUILDS}; ${holdsAt("build")}`, ...again] });

Deno.test("with the engines the other way round, a stand-in whose final event reached the log is not called again", async () => {
  assert.deepEqual(await killAfterFinalEvents("codex", "claude", "codex"), {
    calls: 3,
    usd: 0.25,
    unpriced: 2,
  });
});

Deno.test("a Claude stand-in that was cut off before its final event is called again", async () => {
  await using world = makeWorld({ config: null });
  world.write(".oah/config.toml", world.config().replace('initial = "builder"', 'initial = "claude"'));
  installStandIns(world, "claude").script({
    ...SMOOTH,
    initial: [`${events(CLAUDE_INIT)}; ${holdsAt("build")}`, `${BUILDS}; ${claudeSays("Built.")}`],
  });
  await killWhenHeld(world, RUN, "build");
  (await world.oah("resume")).ok();
  assert.deepEqual(world.calls, ["plan", "initial", "initial", "review"]);
});

for (const [what, start] of [["process", 'exec sleep "$NAP"'], ["process group", SLEEPER]]) {
  Deno.test(`an unrelated ${what} that merely has the recorded id is left alone`, async () => {
    await using world = withSleepers(makeWorld()).script(heldInBuild("true"));
    await killWhenHeld(world, RUN, "build");
    const script = what === "process" ? `echo $$ >>"$WORLD/sleepers"; ${start}` : start;
    const options = { args: ["-c", script], env: world.env, clearEnv: true, detached: true };
    const stranger = new Deno.Command("/bin/sh", { ...options, stdout: "null", stderr: "null" }).spawn();
    const [pid] = await until(() => sleepersOf(world).length > 0 && sleepersOf(world));
    // As if the worker had ended a minute ago, and the id had been given out again.
    const { id, pid: worker, startedAt } = eventsOf(world).findLast(({ type }) => type === "spawned");
    const record = { type: "spawned", what: "program", pid: stranger.pid, startedAt: startedAt - 60_000 };
    query(world, "UPDATE events SET data = ? WHERE id = ?", JSON.stringify(record), id);

    (await world.oah("resume")).ok();
    assert.deepEqual(sleepersOf(world), [pid]);
    assert.ok(!isAlive(worker), "the real worker is found without its id");
    Deno.kill(pid, "SIGKILL");
    await stranger.status;
  });
}

Deno.test("a check that was started but not yet on record is ended too, and another task's worker is not", async () => {
  await using world = withSleepers(makeWorld({ standing: `echo $$ >>"$WORLD/checks"; ${holdsAt("check")}` }));
  const elsewhere = plans({
    scope: ["docs"],
    gates: [{ title: "Docs", check: "cat docs/a", expect: "a", covers: ["AC1"] }],
  });
  world.script({ ...SMOOTH, plan: [plans(), `echo $$ >"$WORLD/other"; ${holdsAt("other")}; ${elsewhere}`] });
  (await world.oah("run", "greet by name", "--task", "t")).refused("OAH_INTENT_NOT_ACCEPTED");
  await mustKillAt(world, ["answer", "t", "yes"], eventOf("spawned", "gate-ran"));
  await reached(world, "check");
  world.spawn("run", "write docs", "--task", "other");
  await reached(world, "other");

  (await world.oah("resume", "t")).ok();
  assert.deepEqual([isAlive(linesIn(world, "checks")[0]), isAlive(linesIn(world, "other")[0])], [
    false,
    true,
  ]);
});

Deno.test("a commit that outlives oah is waited for, and not made again", async () => {
  await using world = makeWorld().script(SMOOTH);
  world.write(".git/hooks/pre-commit", `#!/bin/sh\necho ran >>"$WORLD/hook"; ${holdsAt("commit")}\n`, 0o755);
  const run = launch(world, RUN);
  await reached(world, "commit");
  // Once this is on record, git is given the message.
  await until(() => eventsOf(world).findLast(({ type }) => type !== "progress").type === "spawned");
  await pause(200);
  await run.kill("process");
  const resume = world.spawn("resume");
  await until(() => eventsOf(world).filter(({ type }) => type === "took-over").length === 2);
  await pause(300);
  release(world, "commit");
  (await resume.done).ok();
  assert.deepEqual([commitsOf(world), linesIn(world, "hook")], [ONE_COMMIT, ["ran"]]);
});

Deno.test("what a commit hook or a planner had half done when it was killed is put back, and is nobody's work", async () => {
  await using world = makeWorld().script({
    ...SMOOTH,
    plan: [`echo idea >>README.md; ${holdsAt("plan")}`, plans()],
  });
  const formats = `#!/bin/sh\ntext=$(cat src/hi.sh); : >src/hi.sh; ${
    holdsAt("commit")
  }; echo "$text" >src/hi.sh\n`;
  world.write(".git/hooks/pre-commit", formats, 0o755);
  await killWhenHeld(world, RUN, "plan");
  await killWhenHeld(world, ["resume"], "commit", "group");
  const { stderr } = (await world.oah("resume")).ok();
  assert.match(stderr, /^OAH_REWRITE_UNDONE: src\/hi\.sh .* git tree \w+/m);
  assert.equal(world.sh("git show oah/t:README.md oah/t:src/hi.sh"), `# Hi\n${GREETING.trim()}`);
  assert.deepEqual([commitsOf(world), world.calls], [ONE_COMMIT, ["plan", "plan", "initial", "review"]]);
});

Deno.test("a hook that rewrites a file and refuses the commit is not taken for a person", async () => {
  await using world = makeWorld().script(SMOOTH);
  world.write(
    ".git/hooks/pre-commit",
    "#!/bin/sh\ngrep -q tidy src/hi.sh || { echo '# tidy' >>src/hi.sh; exit 1; }\n",
    0o755,
  );
  (await world.run()).ok();
  assert.equal(commitsOf(world), ONE_COMMIT);
  assert.match(world.sh("git show oah/t:src/hi.sh"), /tidy/);
});

Deno.test("a stale index.lock in oah's worktree is cleared, after a crash or a worker; one in the checkout is not", async () => {
  const locks = ': >"$(git rev-parse --git-dir)/index.lock"';
  await using world = makeWorld().script({
    ...SMOOTH,
    initial: [`${BUILDS}; ${locks}`],
  });
  world.write(
    ".git/hooks/pre-commit",
    `#!/bin/sh\n[ -e "$WORLD/commit.reached" ] || ${locks}; ${holdsAt("commit")}\n`,
    0o755,
  );
  const mine = put(join(world.repo, ".git/index.lock"), "");
  await killWhenHeld(world, RUN, "commit", "group");
  assert.ok(exists(join(world.repo, ".git/worktrees/t/index.lock")));
  (await world.oah("resume")).ok();
  assert.deepEqual([commitsOf(world), exists(mine)], [ONE_COMMIT, true]);
});

Deno.test("a lost worktree whose remaking is killed halfway is made again, and nothing counts as deleted", async () => {
  await using world = await readyWorld();
  const { worktree, head } = await world.status();
  Deno.removeSync(worktree, { recursive: true });
  world.write(".git/info/attributes", "src/hi.sh filter=slow\n");
  put(join(world.root, "slow.sh"), `${holdsAt("checkout")}; cat`);
  world.sh(`git config filter.slow.smudge 'sh "$WORLD/slow.sh"'`);
  await killWhenHeld(world, ["resume"], "checkout", "group");
  // git writes this record in place, so a kill can leave it empty.
  world.write(".git/worktrees/t/commondir", "");
  const resumed = (await world.oah("resume", "--json")).ok().json;
  assert.deepEqual([resumed.code, resumed.head, world.calls.length], ["OAH_READY", head, 3]);
});

Deno.test("a landing on a local branch that is killed during its merge arrives once, with init's files", async () => {
  await using world = makeWorld({ config: null, remote: false }).script(SMOOTH);
  world.write(".oah/config.toml", world.config());
  const { head } = (await world.run("--json")).ok().json;
  await mustKillAt(world, ["land", "t", "--confirm", head], eventOf("spawned", "landing"), "process");
  (await world.oah("land", "t", "--confirm", head)).ok();
  assert.equal(world.sh("git rev-parse HEAD; git status --porcelain"), head);
  assert.equal(world.sh("git reflog main").split("\n").length, 2);
});

/** Stops the run in its build, as a closed lid does, for longer than its lease lasts. */
async function closeLid(world) {
  const run = world.spawn(...RUN);
  await reached(world, "build");
  run.kill("SIGSTOP");
  ageLease(world, -1000);
  return run;
}

Deno.test("after a closed laptop, a run takes its expired lease again while its worker is still at work", async () => {
  await using world = makeWorld().script(heldInBuild());
  const run = await closeLid(world);
  const asleep = await world.status().finally(() => run.kill("SIGCONT"));
  assert.deepEqual([asleep.state, asleep.lease.state], ["running", "STALE"]);
  await until(() => leaseOf(world).expiresAt > Date.now(), "the lease");
  (await world.oah("start", "other", "--scope", "src")).refused("OAH_LEASE_CONFLICT");
  release(world, "build");
  assert.equal((await run.done).ok().json.code, "OAH_READY");
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);
});

Deno.test("after a closed laptop, a run whose paths were taken keeps its work and waits its turn", async () => {
  await using world = makeWorld().script(heldInBuild());
  const run = await closeLid(world);
  (await world.oah("start", "other", "--scope", "src").finally(() => run.kill("SIGCONT"))).ok();
  release(world, "build");
  await until(() => eventsOf(world).some(({ text }) => text?.startsWith("waiting for other")), "the wait");
  assert.ok(leaseOf(world).expiresAt < Date.now());
  assert.deepEqual([world.calls, commitsOf(world)], [["plan", "initial"], ""]);

  (await world.oah("release", "other", "--force")).ok();
  assert.equal((await run.done).ok().json.code, "OAH_READY");
  assert.deepEqual([world.calls, commitsOf(world)], [["plan", "initial", "review"], ONE_COMMIT]);
});
