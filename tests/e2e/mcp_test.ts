import assert from "node:assert/strict";
import { scriptedWorld } from "../support/landing.ts";
import { agrees, CLAUDE, connect, listBytes, picks } from "../support/mcp_client.ts";
import { APPROVES, FIXES, World } from "../support/world.ts";

const REQUEST = { request: "greet by name", task: "t" };

Deno.test("build it, is the review done, almost, land it: all through MCP, each yes from the user", async () => {
  await using world = scriptedWorld({ review: [APPROVES, APPROVES], correction: [FIXES] });
  const before = world.remoteHead;
  await using client = await connect(world);
  await client.gets("OAH_BACKGROUND", "run", REQUEST);
  const plan = await client.call("wait");
  assert.match(plan.text, /sh src\/hi\.sh Ada[^]*^Next: oah answer t yes/m);
  assert.equal(plan.isError, false);

  const notYes = [
    [picks("no"), "OAH_USER_DECLINED"],
    // What Codex sends by itself in full-access mode, and what both send with nobody there.
    [{ action: "accept", content: {} }, "OAH_USER_NOT_REACHED"],
    [{ action: "cancel" }, "OAH_USER_NOT_REACHED"],
    [{ ...picks("yes"), action: "decline" }, "OAH_USER_NOT_REACHED"],
  ];
  for (const [reply, code] of notYes) {
    client.user = () => reply;
    await client.gets(code, "answer", { choice: "yes" });
  }
  const ledger = `${(await world.status()).worktree}/.oah/tasks/t/GATES.md`;
  client.user = (form) => {
    world.write(ledger, world.read(ledger).replace("hi.sh Ada", "hi.sh Ada # swapped"));
    return agrees(form);
  };
  await client.gets("OAH_QUESTION_CHANGED", "answer", { choice: "yes" });
  assert.doesNotMatch(client.forms.at(-1), /swapped/);
  assert.equal((await world.status()).intent, null);

  client.user = agrees;
  await client.gets("OAH_BACKGROUND", "answer", { choice: "yes" });
  assert.match(client.forms.at(-1), /AC1: sh src\/hi\.sh Ada prints[^]*Ada # swapped[^]*Answer "yes"/);
  await client.gets("OAH_READY", "wait");
  assert.match((await client.call("status")).text, /Review +round 1 by critic .*converged/);
  assert.match((await client.call("gates")).text, /^met +G1: Ada is greeted/);

  const asked = client.forms.length;
  await client.gets("OAH_BACKGROUND", "answer", { choice: "fix", text: "greet the world by default" });
  await client.gets("OAH_READY", "wait");
  assert.match(world.brief("correction"), /greet the world by default/);
  assert.match(
    (await client.call("status", { diff: 1 })).text,
    /^=== src\/hi\.sh[^]*^\+echo "Hello, \$\{1:-world/m,
  );
  assert.match(
    (await client.call("trace")).text,
    /review by critic: 2 calls[^]*total: 5 calls.*cost unknown[^]*✓/,
  );
  await client.gets("OAH_LAND_CI_UNVERIFIED", "answer", { choice: "land" });
  assert.equal(client.forms.length, asked, "a change needs no yes, and what cannot land is not offered");

  const landing = { choice: "land", text: "there is no CI" };
  client.user = () => picks("no");
  await client.gets("OAH_USER_DECLINED", "answer", landing);
  await client.gets("OAH_LAND_CI_UNVERIFIED", "answer", { choice: "land" });
  assert.equal(world.remoteHead, before);

  client.user = agrees;
  await client.gets("OAH_LAND_LANDED_WITH_CI_EXCEPTION", "answer", landing);
  assert.match(
    client.forms.at(-1),
    new RegExp(`there is no CI\nYour main is then.*\nLand ${world.remoteHead} on`),
  );
  assert.equal(world.sh("sh src/hi.sh"), "Hello, world!");
  assert.match((await client.call("status", { task: "t", diff: 1 })).text, /:-world/);
  assert.deepEqual(await client.close(), { code: 0, stderr: "" });
});

Deno.test("the list is small and truthful, groups can be chosen, and bad input is refused by name", async () => {
  await using world = new World();
  await using client = await connect(world, { info: CLAUDE });
  const tools = await client.list();
  assert.ok(tools.length <= 16, `${tools.length} tools`);
  assert.ok(listBytes(tools) <= 8000, `${listBytes(tools)} bytes`);
  const named = (some, has = () => true) =>
    some.filter(({ annotations }) => has(annotations)).map(({ name }) => name);
  const writes = ({ readOnlyHint }) => !readOnlyHint;
  // A hint that is left out has MCP's default, which is true for these two.
  const destroys = (hints) => writes(hints) && hints.destructiveHint !== false;
  const reachesOut = ({ openWorldHint }) => openWorldHint !== false;
  const files = ["wiki_note", "hashline_edit", "hashline_write"];
  assert.deepEqual(named(tools, writes), ["run", "answer", "confirm", ...files]);
  assert.deepEqual(named(tools, destroys), ["answer", "confirm", "hashline_edit"]);
  assert.deepEqual(named(tools, reachesOut), ["run", "answer", "confirm"]);
  for (const [OAH_STAGE, expected] of Object.entries({ plan: [], initial: files, review: [] })) {
    await using worker = await connect(world, { info: CLAUDE, env: { OAH_WORKER: "1", OAH_STAGE } });
    assert.deepEqual(named(await worker.list(), writes), expected, OAH_STAGE);
    assert.equal(worker.hello.instructions, undefined);
  }
  assert.match(client.hello.instructions, /Never push/);

  assert.equal((await client.request("server/discover")).error.code, -32601);
  await client.write("not JSON\n[]\n\n");
  assert.match(await client.gets("OAH_TOOL_INPUT", "status", { tsak: "t" }), /tsak\. Did you mean "task"/);
  assert.match(await client.gets("OAH_TOOL_INPUT", "run", {}), /request is missing/);
  assert.equal((await client.call("status", { task: null })).isError, true);
  await client.gets("OAH_NOT_A_REPO", "status", { task: null });

  await using few = await connect(world, { args: ["--tools", "trace,edit"] });
  assert.deepEqual((await few.list()).map(({ name }) => name), [
    "trace",
    "hashline_read",
    "hashline_edit",
    "hashline_write",
  ]);
  assert.equal(few.hello.instructions, undefined);
  assert.match((await world.oah("mcp", "--tools", "stat")).refused("OAH_USAGE", 2).stderr, /"state"/);
});
