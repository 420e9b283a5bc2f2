// Lanes on a real store and real processes, driven from the source.
import assert from "node:assert/strict";
import { callEngine, finishCall } from "../../src/engines/call.ts";
import { callRefusal } from "../../src/engines/call_refusal.ts";
import { withControl } from "../../src/loop/control.ts";
import { inLanes, openLanes } from "../../src/loop/lanes.ts";
import { insist } from "../../src/platform/errors.ts";
import { openSession } from "../../src/platform/repository.ts";
import { spansOf, timeOf } from "../../src/report/spans.ts";
import { Task } from "../../src/task/task.ts";
import { refuses } from "../support/unit.ts";
import { exists, isAlive, manualWorld, put, until } from "../support/world.ts";

/** Each call leaves its process id, and answers once the file `go` is there. */
const ENGINE = `cat >/dev/null; echo $$ >"$WORLD/began.$WHO"
until [ -e "$WORLD/go" ]; do sleep 0.05; done; echo "I am $WHO"`;

async function lanesWorld() {
  const world = await manualWorld();
  put(`${world.root}/engine.sh`, ENGINE);
  const context = { cwd: world.repo, env: world.env, platform: Deno.build.os, report() {} };
  const session = await openSession({ ...context, signal: new AbortController().signal });
  const began = (id) =>
    exists(`${world.root}/began.${id}`) && Number(world.read(`${world.root}/began.${id}`));
  return { world, began, task: new Task(session, "t") };
}

const askAll = (plain, ids, shares = []) =>
  withControl(plain, "run", async (task) => ({
    results: await inLanes(task, ids, async (lane) => {
      const call = await callEngine(lane, {
        ...{ stage: "review", purpose: { kind: "free" }, label: lane.id, brief: "Who?", access: "read" },
        ...{ tree: task.state.base, env: { WHO: lane.id } },
      });
      shares.push(lane.usdForCall);
      finishCall(lane, call);
      insist(call.end.failure && callRefusal(lane, call, call.end.failure));
      return call.end.reply.trim();
    }),
  }));

Deno.test("lanes call side by side, and together stay within the task's budget", async () => {
  const { world, began, task } = await lanesWorld();
  await using _ = world;
  task.record({ type: "budgeted", limits: { calls: 3, usd: 8 } });
  const [ids, shares] = [["a", "b", "c", "d"], []];
  const asking = askAll(task, ids, shares);
  await until(() => ids.filter(began).length === 3, "three calls at once");
  put(`${world.root}/go`, "");
  const { results } = await asking;
  assert.deepEqual(results.flatMap(({ value }) => value ?? []), ids.filter(began).map((id) => `I am ${id}`));
  assert.deepEqual(results.flatMap(({ problem }) => problem?.code ?? []), ["OAH_BUDGET_EXHAUSTED"]);
  assert.deepEqual([task.state.spend.calls, shares], [3, [2, 2, 2]]);

  const spans = spansOf(task.session.store.history("t"), null).filter(({ strand }) => strand);
  assert.deepEqual(spans.map(({ strand }) => strand).sort(), ids.filter(began));
  assert.equal(task.state.workedMs, timeOf(spans));
  assert.ok(timeOf(spans) < spans.reduce((sum, { ms }) => sum + ms, 0), "shared time counts once");
  assert.deepEqual(task.session.store.openTasks(), ["t"]);
  assert.equal((await world.oah("log", "t")).ok().stdout.match(/✓ [a-d] \(critic\)/g).length, 3);
});

Deno.test("a lane that has spent its share waits for the money that another still holds", async () => {
  const { world, task } = await lanesWorld();
  await using _ = world;
  task.record({ type: "budgeted", limits: { usd: 8 } });
  const [a, b] = await openLanes(task, ["a", "b"]);
  const call = { number: 1, stage: "review", engine: "critic", label: "", content: "", before: null };
  const start = { type: "call-started", call: { ...call, purpose: { kind: "free" } } };
  const ended = { failure: null, reply: "", model: null, tokens: null, ms: 1 };
  const end = (usd) => ({ type: "call-finished", end: { ...ended, usd } });
  a.record(start);
  b.record(start);
  a.record(end(3.9));
  assert.deepEqual([b.usdForCall, a.isStarved], [4, true]);
  b.record(end(0.1));
  assert.equal(a.isStarved, false);
  a.record(start);
  assert.equal(a.usdForCall, 2);
});

Deno.test("a cancel of the task ends every lane's call", async () => {
  const { world, began, task } = await lanesWorld();
  await using _ = world;
  const asking = refuses(() => askAll(task, ["a", "b"]), "OAH_CANCELLED");
  await until(() => began("a") && began("b"), "both calls");
  task.record({ type: "cancel-requested" });
  await asking;
  assert.deepEqual(["a", "b"].map(began).filter(isAlive), []);
  const lanes = [...task.state.lanes.byId.values()];
  assert.deepEqual(lanes.map(({ own }) => own.lastCall.failure.kind), ["interrupted", "interrupted"]);
  assert.equal(task.state.spend.calls, 2);
});
