import assert from "node:assert/strict";
import { join } from "node:path";
import { EXCEPT_CI } from "../support/landing.ts";
import { connect } from "../support/mcp_client.ts";
import { DOWN, ENTER, ESCAPE, openTerminal } from "../support/terminal.ts";
import { publish } from "../support/receipts.ts";
import { APPROVES, BUILDS, makeWorld, plans } from "../support/world.ts";

const AMBIGUOUS = ["OAH_TASK_AMBIGUOUS", 2];

/** Each of these tasks waits at its plan. */
async function planned(...names) {
  const world = makeWorld().script({ plan: names.map(() => plans()) });
  for (const name of names) {
    (await world.oah("run", "greet by name", "--task", name)).refused("OAH_INTENT_NOT_ACCEPTED");
  }
  return world;
}

Deno.test("a task is found by its whole name, then by the start of an open one, then of an ended one", async () => {
  await using world = await planned("log", "login", "logout");
  const found = async (name) => (await world.status(name)).task;
  assert.deepEqual([await found("log"), await found("LOGI")], ["log", "login"]);
  assert.match((await world.oah("log", "lo")).refused(...AMBIGUOUS).stderr, /log, login, logout/);
  (await world.oah("log", "")).refused("OAH_TASK_NOT_FOUND");
  for (const name of ["log", "login"]) (await world.oah("answer", name, "discard")).ok();
  assert.deepEqual([await found("log"), await found("lo"), await found("logi")], ["log", "logout", "login"]);
  (await world.oah("answer", "log", "discard")).refused("OAH_TASK_CLOSED");
});

Deno.test("the only task that fits a command is meant, and a choice is never taken for a task", async () => {
  await using world = await planned("yes-no-prompt", "greet");
  world.script({ initial: [BUILDS], review: [APPROVES] });
  (await world.oah("answer", "yes")).refused(...AMBIGUOUS);
  (await world.oah("land")).refused(...AMBIGUOUS);
  assert.equal((await world.oah("answer", "gr", "yes", "--json")).ok().json.task, "greet");
  for (
    const [command, task] of [["diff", "greet"], ["answer", "yes-no-prompt"], ["resume", "yes-no-prompt"]]
  ) {
    assert.equal((await world.oah(command, "--json")).json.task, task, command);
  }
  assert.match((await world.oah("fix", "gr")).refused(...AMBIGUOUS).stderr, /oah fix --task gr /);
  (await world.oah("land", "--push")).refused(...AMBIGUOUS);
  assert.match((await world.oah("land", "--check", ...EXCEPT_CI)).ok().stdout, /greet can land/);

  await using client = await connect(world);
  assert.match((await client.call("status", { diff: 1 })).text, /^greet changes/m);
  await client.gets("OAH_TASK_AMBIGUOUS", "answer", { task: "gr", choice: "cancel" });
});

Deno.test("nothing is dropped on a prefix or a guess without a yes, and a menu names the task", async () => {
  await using world = await planned("alpha", "beta", "gamma");
  const open = async () => (await world.oah("status", "--json")).json.tasks.map(({ task }) => task);
  for (
    const line of ["answer discard", "answer al discard", "release al --abandon", "cancel al", "pr al --yes"]
  ) {
    (await world.oah(...line.split(" "))).refused(...AMBIGUOUS);
  }
  const types = async (line, question, keys, exit) => {
    await using screen = openTerminal(world, line.split(" "));
    await screen.sees(question);
    await screen.type(...keys);
    assert.equal(await screen.exit(), exit, screen.text);
  };
  await types("answer al discard", /Do you mean to drop alpha\?/, [ENTER], 2);
  await types("answer discard", /Which task\?/, [ESCAPE], 2);
  assert.deepEqual(await open(), ["alpha", "beta", "gamma"]);
  await types("answer discard", /beta \(needs you\): greet by name/, [DOWN, ENTER], 0);
  await types("answer al discard", /Do you mean to drop alpha\?/, ["y"], 0);
  assert.deepEqual(await open(), ["gamma"]);
});

Deno.test("a teammate's whole name comes before the start of a name here, unless the remote is away", async () => {
  await using world = await planned("t-two");
  world.script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  const cwd = join(world.root, "mate");
  world.sh("git clone -q remote.git mate", world.root);
  (await world.run({ cwd })).ok();
  await publish(world, { cwd });
  const resumed = async () => (await world.oah("resume", "t", "--json")).json.task;
  world.sh("mv remote.git away.git", world.root);
  assert.equal(await resumed(), "t-two");
  world.sh("mv away.git remote.git", world.root);
  assert.equal(await resumed(), "t");
});
