// With stand-ins for the two CLIs. tests/real/resuming_test.ts has the real ones.
import assert from "node:assert/strict";
import { claude } from "../../src/engines/claude.ts";
import { MAX_THREAD_TOKENS, threadFor } from "../../src/engines/resuming.ts";
import { noteThread } from "../../src/task/threads.ts";
import { events, installStandIns, launchesOf } from "../support/engine_stand_ins.ts";
import { APPROVES, BUILDS, FIXES, makeWorld, PLAN, put, writes } from "../support/world.ts";

const idOf = (digit) => `${String(digit).repeat(8)}-0000-4000-8000-000000000000`;

/** `total` is the cost of the whole conversation so far. */
const result = (digit, total, more = {}) => ({
  ...{ type: "result", is_error: false, result: "Done.", session_id: idOf(digit), total_cost_usd: total },
  ...more,
});
const says = (...words) => events(result(...words));
const PLANS = says(1, 1, { structured_output: PLAN });
const MISSES = writes("src/hi.sh", "echo Hello\n");

function claudeWorld(turns) {
  const world = installStandIns(makeWorld(), "claude");
  const stages = '[stages]\nplan = "claude"\ninitial = "claude"\ncorrection = "claude"\nreview = "critic"\n';
  const config = world.read(".oah/config.toml").replace(/\[stages\][^[]*/, `${stages}\n`);
  put(`${world.repo}/.oah/config.toml`, config);
  world.sh("git commit -qam 'Use Claude Code' && git push -q");
  return world.script({ plan: [PLANS], ...turns });
}

const resumedIds = (world) =>
  launchesOf(world).map(({ args }) => args.includes("--resume") ? args[args.indexOf("--resume") + 1] : null);

Deno.test("a resumed worker hears of edits by hand and of the user's new words, and each dollar counts once", async () => {
  await using world = claudeWorld({
    initial: [`${BUILDS}; ${says(1, 3)}`],
    correction: [`${FIXES}; ${says(1, 7)}`],
    review: [APPROVES, APPROVES],
  });
  const { worktree } = (await world.run("--json")).ok().json;
  assert.doesNotMatch(world.brief("initial"), /Since your last turn/);
  put(`${worktree}/src/mine.txt`, "by hand\n");
  (await world.oah("fix", "Greet the world if there is no name.")).ok();
  const brief = world.brief("correction");
  assert.match(brief, /Since your last turn[^#]*\n\n- src\/mine\.txt\n\n#/);
  assert.match(brief, /The user has edited files here by hand[^]*Greet the world if there is no name/);
  assert.doesNotMatch(brief, /# Checks/);
  assert.deepEqual(resumedIds(world), [null, idOf(1), idOf(1)]);
  assert.equal((await world.oah("resume", "--json")).ok().json.spend.usd, 7);
});

Deno.test("a conversation that is too long, or that the engine swapped for another, costs no call", async () => {
  const tooLong = says(1, 1.5, { is_error: true, result: "Prompt is too long" });
  await using world = claudeWorld({
    initial: [`${tooLong}; exit 1`, `${MISSES}; ${says(2, 2)}`],
    correction: [says(3, 1), `${BUILDS}; ${says(4, 4)}`],
    review: [APPROVES],
  });
  const { spend } = (await world.run("--json", "--max-calls", "4")).ok().json;
  assert.deepEqual([spend.calls, spend.usd], [4, 8.5]);
  assert.deepEqual(resumedIds(world), [null, idOf(1), null, idOf(2), null]);
  assert.match(world.brief("correction", 2), /^You are working on a task[^]*# What was asked/);
});

Deno.test("a stuck run takes its other approach in a new conversation", async () => {
  await using world = claudeWorld({
    initial: [`${MISSES}; ${says(1, 2)}`],
    correction: [
      `echo '# a' >>src/hi.sh; ${says(1, 3)}`,
      `echo '# b' >>src/hi.sh; ${says(1, 4)}`,
      `${BUILDS}; ${says(2, 1)}`,
    ],
    review: [APPROVES],
  });
  assert.match((await world.run()).ok().stderr, /another approach/);
  assert.deepEqual(resumedIds(world), [null, idOf(1), idOf(1), idOf(1), null]);
});

Deno.test("a resumed call that is read from its log after a crash counts once, and can be taken up again", async () => {
  const log = '"$OAH_OUTBOX/../events.jsonl"';
  const crashes = `until grep -q result ${log}; do sleep 0.02; done; kill -9 $(cat "$WORLD/pid")`;
  await using world = claudeWorld({
    initial: [`${MISSES}; until [ -s "$WORLD/pid" ]; do sleep 0.02; done; ${says(1, 3)}; ${crashes}`],
    correction: [`${BUILDS}; ${says(1, 6)}`],
    review: [APPROVES],
  });
  const run = world.spawn("run", "greet by name", "--task", "t", "--yes");
  put(`${world.root}/pid`, String(run.pid));
  assert.notEqual((await run.done).code, 0);
  const { spend } = (await world.oah("resume", "--json")).ok().json;
  assert.deepEqual([spend.calls, spend.usd], [4, 6]);
  assert.deepEqual(resumedIds(world), [null, idOf(1), idOf(1)]);
});

/** A task whose engine has been told `standing`, and in which `paths` have changed since. */
async function taskAfter(standing, { paths = [], size = 1, failure = null } = {}) {
  const git = { changes: () => Promise.resolve(paths.map((path) => ({ path }))) };
  const task = { git, state: { worktree: "/w", base: "a" } };
  const { start } = await threadFor(task, "claude", { standing }, "# Lessons\nOld.", { tree: "t" });
  noteThread(task.state, { engine: "claude", shown: start }, { failure, thread: { id: idOf(1), size } });
  return task;
}

const toldNext = async (task, standing = [], engine = "claude") =>
  (await threadFor(task, engine, { standing, job: "The job." }, "# Lessons\nOld.\n# Notes\nNew.", {
    tree: "u",
  }))
    .resumption?.brief;

Deno.test("only the parts that changed are told again, and a moved base with its files", async () => {
  const task = await taskAfter(["Intent 1", "Scope 1", "Gates 1"], { paths: ["a b.txt"] });
  task.state.base = "b";
  const brief = await toldNext(task, ["Intent 2", "Scope 1", "Gates 2"]);
  assert.match(brief, /Intent 2\s+Gates 2\s[^]*newer base[^]*- a b\.txt\s+The job\.\s+# Notes\nNew\.\n$/);
  assert.doesNotMatch(brief, /Scope|Lessons/);
});

Deno.test("no conversation is taken up that is another engine's, failed, long, outdated or in another folder", async () => {
  const task = await taskAfter([]);
  assert.ok(await toldNext(task));
  assert.equal(await toldNext(task, [], "codex"), undefined);
  task.state.worktree = "/moved";
  assert.equal(await toldNext(task), undefined);
  const many = Array.from({ length: 51 }, (_, index) => `${index}.txt`);
  for (const past of [{ failure: { kind: "idle" } }, { size: MAX_THREAD_TOKENS }, { paths: many }]) {
    assert.equal(await toldNext(await taskAfter([], past)), undefined);
  }
});

Deno.test("a resumed call's model is the one that worked in it, and a summary makes a conversation too long", () => {
  const reader = claude.reader({
    schema: null,
    thread: { id: idOf(1), size: 9, totals: { usd: 5, big: 5 } },
  });
  const modelUsage = { big: { costUSD: 5 }, small: { costUSD: 1 } };
  for (const event of [{ type: "system", subtype: "compact_boundary" }, result(1, 6, { modelUsage })]) {
    reader.line(JSON.stringify(event));
  }
  const { model, usd, thread } = reader.reply({ ended: "exited", code: 0, ms: 1 }, "");
  assert.deepEqual([model, usd, thread.size >= MAX_THREAD_TOKENS], ["small", 1, true]);
});
