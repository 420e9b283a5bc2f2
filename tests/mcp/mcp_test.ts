import assert from "node:assert/strict";
import { join } from "node:path";
import { readyTask, scriptedWorld, standInForGh } from "../support/landing.ts";
import { agrees, CLAUDE, CODEX, connect, linesToShow, picks } from "../support/mcp_client.ts";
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
} from "../support/world.ts";

const REQUEST = { request: "greet by name", task: "t" };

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
