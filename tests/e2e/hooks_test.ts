import assert from "node:assert/strict";
import { eventsOf, filesUnder, fire } from "../support/hooks.ts";
import { manualWorld } from "../support/world.ts";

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
