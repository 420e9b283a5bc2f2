import assert from "node:assert/strict";
import { makeWorld } from "../support/world.ts";

const blockBytes = (world) =>
  new TextEncoder().encode(/<!-- OAH:RULES:BEGIN[^]*OAH:RULES:END -->/.exec(world.read("AGENTS.md"))[0])
    .length;

Deno.test("rules sync keeps the user's text and the block's language, and check sees every drift", async () => {
  const own = "\ufeff# Ours\r\n\r\nUse tabs.\r\n";
  await using world = makeWorld({
    remote: false,
    files: { "AGENTS.md": own, "CLAUDE.md": "Not `@AGENTS.md`.\n" },
  });
  (await world.oah("rules", "check")).refused("OAH_RULES_DRIFT");
  (await world.oah("rules", "sync", "--lang", "ko")).ok();
  assert.ok(world.read("AGENTS.md").startsWith(own));
  assert.doesNotMatch(world.read("AGENTS.md"), /[^\r]\n/);
  assert.match(world.read("CLAUDE.md"), /^Not `@AGENTS\.md`\.\n[^]*^@AGENTS\.md$/m);
  assert.ok(blockBytes(world) <= 3000);
  (await world.oah("rules", "check")).ok();
  (await world.oah("rules", "check", "--lang", "en")).refused("OAH_RULES_DRIFT");

  world.write(".oah/rules.local.md", "\ufeffShip on Fridays. $& {{x}}\r\n");
  assert.match(
    (await world.oah("rules", "check")).refused("OAH_RULES_DRIFT").stderr,
    /AGENTS\.md: .* differs/,
  );
  assert.deepEqual((await world.oah("rules", "sync", "--json")).ok().json.changed, ["AGENTS.md"]);
  assert.match(
    world.read("AGENTS.md"),
    /oah로 작업하기[^]*\nShip on Fridays\. \$& \{\{x\}\}\r\n\r\n<!-- OAH:RULES:END/,
  );

  world.write(".oah/rules.local.md", "Fine.\n<!-- OAH:RULES:END -->\n");
  assert.match((await world.oah("rules", "sync")).refused("OAH_RULES_INVALID").stderr, /rules\.local\.md:2/);
});

Deno.test("rules sync restores an edited block, writes once through a link, and leaves a broken file alone", async () => {
  await using world = makeWorld({ remote: false, files: { "AGENTS.md": "# Ours\n" } });
  world.sh("ln -s AGENTS.md CLAUDE.md");
  assert.deepEqual((await world.oah("rules", "sync", "--json")).ok().json.changed, ["AGENTS.md"]);
  const synced = `${world.read("AGENTS.md")}\nAnd after it.\n`;
  assert.ok(blockBytes(world) <= 3000);
  assert.doesNotMatch(synced, /@AGENTS/);

  world.write("AGENTS.md", synced.replace("Never push or force-push", "Push"));
  (await world.oah("rules", "check")).refused("OAH_RULES_DRIFT");
  (await world.oah("rules", "sync", { env: { OAH_WORKER: "1" } })).refused("OAH_WORKER_REFUSED");
  (await world.oah("rules", "sync")).ok();
  assert.equal(world.read("CLAUDE.md"), synced);

  const broken = synced.replace("<!-- OAH:RULES:END -->", "");
  world.write("AGENTS.md", broken);
  assert.match((await world.oah("rules", "sync")).stderr, /^OAH_\w+: .*AGENTS\.md/);
  assert.equal(world.read("AGENTS.md"), broken);
});
