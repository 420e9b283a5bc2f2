import assert from "node:assert/strict";
import { join } from "node:path";
import { eventsOf, filesUnder, fire, lessonsIn } from "../support/hooks.ts";
import { BUILDS, exists, makeWorld, manualWorld, PLAN, plans } from "../support/world.ts";

/** As people save them: a BOM, CRLF, tabs, an empty list, no last line end. */
const THEIRS = {
  ".claude/settings.local.json":
    '\ufeff{\r\n\t"n": 1.0,\r\n\t"hooks": {\r\n\t\t"Stop": [],\r\n\t\t"PreToolUse": [{"hooks": [{"type": "command", "command": "mine"}]}]\r\n\t}\r\n}',
  ".codex/hooks.json": '{"hooks":{}}',
};

Deno.test("installed hooks guard a lease and a push, and leave no trace when they go", async () => {
  await using world = await manualWorld();
  for (const [path, text] of Object.entries(THEIRS)) world.write(path, text);
  world.write(".git/hooks/pre-push", '#!/bin/sh\ncat >"$WORLD/pushed"', 0o755);
  const before = filesUnder(world.repo);
  (await world.oah("hooks", "install")).ok();
  const installed = filesUnder(world.repo);
  assert.deepEqual((await world.oah("hooks", "install", "--json")).ok().json.changed, []);
  assert.deepEqual(filesUnder(world.repo), installed);
  assert.match(world.read(".claude/settings.local.json"), /"mine"[^]*oah hook/);

  const { decision, text } = await fire(
    world,
    eventsOf("claude", world.repo).write(`${world.repo}/README.md`),
  );
  assert.equal(decision, "deny");
  assert.match(text, /^OAH_WRITE_OUTSIDE_LEASE: README\.md .*\nNext: .*oah renew t --scope/);
  assert.match(world.sh("! git push origin work 2>&1"), /OAH_PUSH_LEASED/);

  const { hooks } = (await world.oah("hooks", "status", "--json")).ok().json;
  assert.deepEqual(new Set(hooks.map(({ state }) => state)), new Set(["installed"]));
  assert.deepEqual(
    hooks.filter(({ last_fired }) => last_fired).map(({ source, hook }) => `${source} ${hook}`),
    ["claude PreToolUse", "git pre-push"],
  );

  (await world.oah("release")).ok();
  world.sh("git push -q origin work");
  assert.match(world.read("../pushed"), /^refs\/heads\/work \w{40} refs\/heads\/work 0{40}\n$/);
  (await world.oah("hooks", "uninstall")).ok();
  assert.deepEqual(filesUnder(world.repo), before);
});

const decisionOf = async (...given) => (await fire(...given)).decision;

Deno.test("Stop holds the lease's agent, and yields after six blocks without progress", async () => {
  const second = { title: "There is a second file", check: "test -e src/two", expect: "", covers: ["AC1"] };
  await using world = await manualWorld({}, { gates: [...PLAN.gates, second] });
  const { stop, write } = eventsOf("claude", world.repo);
  await fire(world, write("src/new.sh"));
  assert.equal(await decisionOf(world, eventsOf("claude", world.repo, "a bystander").stop()), "none");
  assert.equal(await decisionOf(world, stop(), { OAH_WORKER: "1" }), "none");
  assert.match(
    (await fire(world, stop())).text,
    /^OAH_GATES_UNMET: [^]*G1 [^]*oah gates check t[^]*oah cancel t/,
  );

  world.sh(BUILDS);
  await world.oah("gates", "check", "--approve");
  for (let block = 1; block <= 6; block++) {
    assert.equal(await decisionOf(world, stop()), "block", `block ${block}`);
  }
  const { decision, text } = await fire(world, stop());
  assert.equal(decision, "none");
  assert.match(text, /let go after 6 blocks/);
});

Deno.test("Stop lets go once the gates are met or the task is cancelled, and runs nothing of the repository's", async () => {
  const marks = '#!/bin/sh\ntouch "$WORLD/ran"\n';
  await using world = await manualWorld({}, {
    gates: [{ ...PLAN.gates[0], check: 'touch "$WORLD/ran"; sh src/hi.sh Ada' }],
  });
  const { stop } = eventsOf("codex", world.repo);
  world.sh(BUILDS);
  (await world.oah("gates", "check", "--approve")).ok();
  assert.equal(await decisionOf(world, stop()), "none");

  world.write("src/hooks/post-index-change", marks, 0o755);
  world.write("src/monitor", marks, 0o755);
  world.sh('git config core.hooksPath src/hooks; git config core.fsmonitor src/monitor; rm "$WORLD/ran"');
  assert.equal(await decisionOf(world, stop()), "block");
  assert.ok(!exists(join(world.root, "ran")));
  (await world.oah("cancel")).ok();
  assert.equal(await decisionOf(world, stop()), "none");
});

Deno.test("Stop does not hold a lead whose run waits for the user", async () => {
  await using world = makeWorld().script({ plan: [plans()], initial: [`${BUILDS}; echo x >stray`] });
  assert.equal((await world.run("--here")).code, 1);
  assert.deepEqual(world.calls, ["plan", "initial"]);
  assert.match((await fire(world, eventsOf("claude", world.repo).event("SessionStart"))).text, /t holds src/);
  assert.equal(await decisionOf(world, eventsOf("claude", world.repo).stop()), "none");
});

Deno.test("a hook that fails lets the call through, and says so", async () => {
  await using world = await manualWorld();
  const { write, before } = eventsOf("claude", world.repo);
  const failure = async (event) => {
    const { decision, text } = await fire(world, event);
    assert.equal(decision, "none");
    assert.match(text, /^OAH_HOOK_FAILED: /);
    return text;
  };
  for (const input of ["", "[]", '{"key": "sk-unfinished']) assert.doesNotMatch(await failure(input), /sk-/);
  for (
    const event of [
      { hook_event_name: "Notification" },
      before("Write", null),
      before("Bash", { command: 1 }),
    ]
  ) {
    assert.deepEqual(await fire(world, event), { decision: "none", text: "" });
  }
  assert.equal(
    await decisionOf(world, `\ufeff${JSON.stringify(write("big.txt", "x".repeat(5 << 20)))}\r\n`),
    "deny",
  );
  assert.deepEqual(await lessonsIn(world), { "outside-lease": 0 });

  world.write(".mcp.json", '{"mcpServers": {"oah": {"command": "oah"}}}');
  world.write(".oah/config.toml", "[edit]\nhashline = 1\n");
  await failure(write("src/hi.sh"));
  assert.match((await world.oah("hooks", "status")).stdout, /claude +PreToolUse .*and failed: .*hashline/);
  assert.equal(await decisionOf(world, write("README.md")), "deny", "the lease needs no config");

  world.sh("rm -f .git/oah/state.db-*; yes damaged | head -c 9000 >.git/oah/state.db");
  assert.match(await failure(write("README.md")), /state\.db/);
  assert.equal((await fire(world, write("README.md"), { OAH_WORKER: "1" })).decision, "deny");
});
