// Several steps at once, asked for by a mode that exists only here.
import assert from "node:assert/strict";
import { drive } from "../../src/app/drive.ts";
import { openRun } from "../../src/app/open.ts";
import { NOBODY } from "../../src/app/user.ts";
import { callEngine, finishCall } from "../../src/engines/call.ts";
import { callRefusal } from "../../src/engines/call_refusal.ts";
import { paidStep } from "../../src/loop/step.ts";
import { MODES } from "../../src/modes/index.ts";
import { insist } from "../../src/platform/errors.ts";
import { useModes } from "../../src/task/mode.ts";
import { APPROVES, BUILDS, exists, isAlive, makeWorld, plans, put, until } from "../support/world.ts";

const OPINIONS = ["a", "b", "c"];

const ask = (id) => ({
  ...paidStep(`ask-${id}`, `ask ${id}`, async (lane, { snapshot }) => {
    const order = { stage: "review", purpose: { kind: "free" }, label: id, access: "read" };
    const call = await callEngine(lane, { ...order, tree: snapshot.tree, brief: `opinion ${id}\n` });
    finishCall(lane, call);
    insist(call.end.failure && callRefusal(lane, call, call.end.failure));
  }),
  lane: id,
});

function untilHeard({ state }) {
  const due = OPINIONS.filter((id) => state.lanes?.byId.get(id)?.own.lastCall?.failure !== null);
  return due.length > 0 ? due.map(ask) : null;
}

useModes([...MODES, {
  ...{ title: "Opinions", codes: {}, fields: {}, isOn: () => true },
  load: () => Promise.resolve({ behaviour: { next: { build: untilHeard } } }),
}]);

/** The call for an opinion leaves its process id, and then runs `turn`. Any other plays the usual script. */
function opinionWorld(turn) {
  const world = makeWorld().script({ plan: [plans()] });
  put(
    `${world.root}/opinion.sh`,
    `brief=$(cat); id=$(echo "$brief" | sed -n 's/^opinion //p')
    [ -n "$id" ] || { echo "$brief" | sh "$WORLD/engine.sh" "$WORLD/turns"; exit; }
    echo $id >>"$WORLD/asked"; echo $$ >"$WORLD/$id.new"; mv "$WORLD/$id.new" "$WORLD/$id.pid"; ${turn}; echo fine`,
  );
  world.write(".oah/config.toml", world.config().replaceAll("engine.sh", "opinion.sh"));
  world.sh("git commit -qam 'Ask for opinions' && git push -q");
  return world;
}

const opened = async (world) =>
  await openRun(await world.session(), { request: "greet", task: "t", yes: true });
const askedIn = (world) => world.read(`${world.root}/asked`).trim().split("\n").sort();
const codeOf = ({ success, refusal }) => (refusal ?? success).code;
const THE_REST = { initial: [BUILDS], review: [APPROVES] };

Deno.test("steps in lanes run at the same time, and the task then goes on", async () => {
  const allHaveBegun = 'until [ "$(wc -l <"$WORLD/asked")" -eq 3 ]; do sleep 0.02; done';
  await using world = opinionWorld(allHaveBegun).script(THE_REST);
  const task = await opened(world);
  assert.equal(codeOf(await drive(NOBODY, task, {})), "OAH_READY");
  assert.deepEqual([askedIn(world), task.state.spend.calls], [OPINIONS, 6]);
});

Deno.test("they share the task's budget: no more start than it has calls left", async () => {
  await using world = opinionWorld("true").script(THE_REST);
  const task = await opened(world);
  assert.equal(codeOf(await drive(NOBODY, task, { maxCalls: 3 })), "OAH_BUDGET_EXHAUSTED");
  assert.deepEqual([askedIn(world), task.state.spend.calls], [["a", "b"], 3]);
  assert.equal(codeOf(await drive(NOBODY, task, { maxCalls: 6 })), "OAH_READY");
  assert.deepEqual(askedIn(world), OPINIONS);
});

Deno.test("one that fails takes no other's result with it", async () => {
  await using world = opinionWorld('[ $id != b ] || [ -e "$WORLD/mended" ] || exit 3').script(THE_REST);
  const task = await opened(world);
  assert.equal(codeOf(await drive(NOBODY, task, {})), "OAH_ENGINE_FAILED");
  put(`${world.root}/mended`, "");
  assert.equal(codeOf(await drive(NOBODY, task, {})), "OAH_READY");
  assert.deepEqual(askedIn(world), ["a", "b", "b", "c"]);
});

Deno.test("one cancel ends them all, and a resume repeats only what was cut off", async () => {
  await using world = opinionWorld('[ $id = a ] || [ -e "$WORLD/go" ] || sleep 60').script(THE_REST);
  const task = await opened(world);
  const running = drive(NOBODY, task, {}).catch((error) => error);
  const pidFiles = ["b", "c"].map((id) => `${world.root}/${id}.pid`);
  await until(() => pidFiles.every(exists) && task.state.lanes.byId.get("a").own.lastCall);
  (await world.oah("cancel", "t")).ok();
  assert.equal(codeOf(await running), "OAH_CANCELLED");
  assert.deepEqual(pidFiles.map((path) => isAlive(Number(world.read(path)))), [false, false]);
  put(`${world.root}/go`, "");
  assert.equal(codeOf(await drive(NOBODY, task, {})), "OAH_READY");
  assert.deepEqual(askedIn(world), ["a", "b", "b", "c", "c"]);
});
