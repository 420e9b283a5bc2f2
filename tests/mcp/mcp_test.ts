import assert from "node:assert/strict";
import { join } from "node:path";
import { readyTask, scriptedWorld, standInForGh } from "../support/landing.ts";
import { agrees, CLAUDE, CODEX, connect, linesToShow, listBytes, picks } from "../support/mcp_client.ts";
import {
  APPROVES,
  BUILDS,
  exists,
  finding,
  FIXES,
  makeWorld,
  PLAN,
  plans,
  reviews,
  until,
  World,
} from "../support/world.ts";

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

Deno.test("Claude Code is asked in its forced prompt, for the exact text; other clients get a command", async () => {
  await using world = scriptedWorld({ review: [APPROVES] });
  const unseen = { ...REQUEST, request: "greet 'Ada'; $(id)", yes: true };
  const ways = [{ forms: false }, { info: { ...CLAUDE, version: "2.1.99" } }];
  for (const way of ways) {
    await using client = await connect(world, way);
    const reply = await client.gets("OAH_USER_NOT_REACHED", "run", unseen);
    assert.ok(reply.endsWith(`: oah run --task t --yes --background -- 'greet '\\''Ada'\\''; $(id)'`), reply);
    const { error } = await client.request("tools/call", { name: "confirm", arguments: { shown: "x" } });
    assert.match(error.message, /No tool is named confirm/);
  }

  await using claude = await connect(world, { info: CLAUDE });
  const forced = (await claude.list()).filter(({ _meta }) => _meta?.["anthropic/requiresUserInteraction"]);
  assert.deepEqual(forced.map(({ name }) => name), ["confirm"]);
  const shown = linesToShow(await claude.gets("OAH_CONFIRM_NEXT", "run", unseen));
  await claude.gets("OAH_QUESTION_CHANGED", "confirm", { shown: shown.replace(/.*without showing.*\n/, "") });
  assert.match((await claude.call("status")).text, /^No task is open/);
  await claude.gets("OAH_BACKGROUND", "confirm", { shown: shown.replace(/ +/g, " ") });
  await claude.gets("OAH_QUESTION_CHANGED", "confirm", { shown });
  assert.deepEqual(claude.forms, []);

  await claude.close();
  assert.match((await world.oah("wait", "t")).ok().stdout, /^OAH_READY/m, "the run outlives the server");
});

Deno.test("a budget, a waiver and a review's decision each wait for the user, who sees the words on record", async () => {
  const turns = { review: [reviews(finding({ fix_kind: "design" })), APPROVES], correction: [FIXES] };
  await using world = scriptedWorld(turns, { standing: "false" });
  await world.run("--max-calls", "3");
  await using client = await connect(world);
  const answers = [
    { choice: "waive", text: "not on this machine" },
    { choice: "fix", text: "one function is enough" },
    { choice: "more" },
  ];
  for (const answer of answers) {
    const stop = await client.call("wait");
    assert.match(stop.text, new RegExp(`oah answer t ${answer.choice}`));
    const calls = world.calls.length;
    client.user = () => picks("no");
    await client.gets("OAH_USER_DECLINED", "answer", answer);
    await client.call("answer", { choice: "resume" });
    await client.gets(/^OAH_\w+/m.exec(stop.text)[0], "wait");
    assert.equal(world.calls.length, calls, "going on is no way around a no");
    client.user = agrees;
    await client.gets("OAH_BACKGROUND", "answer", answer);
    assert.ok(client.forms.at(-1).includes(answer.text ?? answer.choice));
  }
  assert.match(await client.gets("OAH_READY", "wait"), /not on this machine/);
  assert.match(world.brief("correction"), /one function is enough/);
});

Deno.test("the push for CI and the landing are asked apart, and a base that moved in between stops it", async () => {
  await using world = await readyTask({ files: { ".github/workflows/ci.yml": "on: push\n" } });
  const setCheck = standInForGh(world);
  await using claude = await connect(world, { info: CLAUDE });
  const push = linesToShow(await claude.gets("OAH_CONFIRM_NEXT", "answer", { choice: "land" }));
  assert.equal(world.sh("git branch --list 'oah/*'", world.remote), "");
  world.write(join(world.remote, "hooks/post-receive"), '#!/bin/sh\nmv "$WORLD/later" "$WORLD/ci"\n', 0o755);
  setCheck(world.ready.head, "completed", "success");
  world.sh('mv "$WORLD/ci" "$WORLD/later"');
  const land = linesToShow(await claude.gets("OAH_CONFIRM_NEXT", "confirm", { shown: push }));
  assert.equal(world.sh("git rev-parse oah/t", world.remote), world.ready.head);
  assert.match(land, new RegExp(`passed +CI[^]*Land ${world.ready.head} on origin/main\\?$`));

  const theirs = world.pushAsTeammate({ "NEWS.md": "News\n" });
  await claude.gets("OAH_LAND_BASE_MOVED", "confirm", { shown: land });
  assert.equal(world.remoteHead, theirs);
});

Deno.test("a long plan reaches Codex whole, page by page, and a no on any page is a no", async () => {
  const conditions = Array.from(
    { length: 30 },
    (_, n) => `Condition ${n + 1} holds, 한글로도 ${"길게 ".repeat(n)}`,
  );
  const gates = [{ ...PLAN.gates[0], covers: conditions.map((_, n) => `AC${n + 1}`) }];
  await using world = makeWorld().script({ plan: [plans({ conditions, gates })], initial: ["sleep 600"] });
  await using codex = await connect(world, { info: CODEX });
  await codex.gets("OAH_BACKGROUND", "run", REQUEST);
  await codex.gets("OAH_INTENT_NOT_ACCEPTED", "wait");
  await codex.gets("OAH_INTENT_NOT_ACCEPTED", "answer", { choice: "fix", text: "plan less" });
  codex.user = (form) => codex.forms.length === 2 ? picks("no") : agrees(form);
  await codex.gets("OAH_USER_DECLINED", "answer", { choice: "yes" });
  codex.forms.length = 0;
  codex.user = agrees;
  await codex.gets("OAH_BACKGROUND", "answer", { choice: "yes" });
  assert.ok(codex.forms.length > 2 && codex.forms.every((page) => page.split("\n").length <= 15));
  for (const condition of conditions) assert.ok(codex.forms.join("\n").includes(condition.trim()), condition);

  await until(() => world.calls.includes("initial"));
  const waiting = codex.request("tools/call", { name: "wait", arguments: {} });
  assert.match((await codex.call("status")).text, /State +running/, "a wait holds up no other call");
  assert.match(await codex.gets("OAH_TASK_BUSY", "answer", { choice: "resume" }), /^Next: oah wait t/m);
  assert.match(await codex.gets("OAH_GATES_UNMET", "gates"), /^Next: oah wait t/m);
  assert.deepEqual(await codex.close(), { code: 0, stderr: "" });
  assert.ok((await waiting).error, "closing the input ends the server in the middle of a wait");

  await using later = await connect(world);
  assert.match((await later.call("answer", { choice: "cancel" })).text, /^t is cancelled/);
  assert.notEqual((await world.status()).state, "running");
});

Deno.test("state tools reach every task from any worktree, file tools only the caller's, and replies are bounded", async () => {
  const key = `ghp_${"aB3dE6gH9".repeat(4)}`;
  const wide =
    `for n in 1 2 3 4 5 6; do yes "line of file $n, $(printf %0200d 0)" | head -200 >src/f$n.txt; done`;
  await using world = scriptedWorld({ review: [APPROVES] });
  world.script({ plan: [plans()], initial: [`${BUILDS}; ${wide}`], review: [APPROVES] });
  const { worktree } = (await world.run("--json")).ok().json;
  (await world.oah("run", `more, with ${key}`, "--task", "u", "--yes")).ok();

  await using client = await connect(world, { cwd: worktree });
  assert.match((await client.call("status")).text, /^t: Greet[^]*^u: Greet/m);
  assert.match((await client.call("gates", { task: "u" })).text, /^met +G1/);
  await client.gets("OAH_TASK_NOT_FOUND", "gates", { task: "v" });
  const pages = [];
  do pages.push((await client.call("status", { task: "u", diff: pages.length + 1 })).text); while (
    /For the next, diff: \d+\]$/.test(pages.at(-1))
  );
  assert.equal(pages.join("\n").match(/^\+line of file/gm).length, 1200);
  assert.ok(pages.every((page) => new TextEncoder().encode(page).length <= 32_000));
  await client.gets("OAH_TOOL_INPUT", "status", { task: "u", diff: pages.length + 1 });
  assert.ok(![...pages, (await client.call("trace", { task: "u" })).text].some((text) => text.includes(key)));

  world.sh(`ln -s ${world.repo} ${worktree}/out`);
  for (const path of [join(world.repo, "new.js"), "../new.js", "out/new.js", ".git"]) {
    await client.gets("OAH_PATH_OUTSIDE", "hashline_read", { path });
    await client.gets("OAH_PATH_OUTSIDE", "hashline_write", { path, content: "" });
    await client.gets("OAH_PATH_OUTSIDE", "hashline_edit", { path, rev: "1", edits: [] });
    await client.gets("OAH_PATH_OUTSIDE", "code_outline", { path });
    await client.gets("OAH_IMPACT_UNKNOWN", "code_references", { name: "x", path });
    await client.gets("OAH_IMPACT_UNKNOWN", "code_impact", { paths: [path] });
  }
  assert.ok(!exists(join(world.repo, "new.js")));
});
