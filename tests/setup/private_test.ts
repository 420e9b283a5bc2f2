import assert from "node:assert/strict";
import { join } from "node:path";
import { engineStandIn, everything, ownProject } from "../support/setting_up.ts";
import { exists, makeWorld } from "../support/world.ts";

const FILES = { "package.json": '{"scripts": {"test": "node t.js"}}', "t.js": "process.exit(0);\n" };

function withEngines(world) {
  for (const name of ["claude", "codex"]) engineStandIn(world, name);
  return world;
}

const project = (files = {}) => withEngines(makeWorld({ config: null, files: { ...FILES, ...files } }));
const status = (world) => world.sh("git status --porcelain -uall");

Deno.test("--private shows git nothing, later commands keep to that, and uninstall gives every byte back", async () => {
  await using world = withEngines(ownProject());
  const before = everything(world);
  const { stdout } = (await world.oah("init", "--yes", "--private", "--with-skills", "--with-jev")).ok();
  assert.match(stdout, /^oah's part of \.mcp\.json is left out.*claude mcp add --scope local/m);
  assert.match(stdout, /^This project is private: .*\nTo share them instead: oah uninstall, then oah init$/m);
  assert.match(world.read(".claude/rules/oah.md"), /Never push or force-push/);
  assert.match(world.read(".claude/settings.local.json"), /oah hook/);
  assert.match(world.read(".oah/config.toml"), /\[wiki\]\nenabled = false/);
  assert.equal(world.sh("git check-ignore .oah/tasks/t/PACKET.md .env"), ".oah/tasks/t/PACKET.md\n.env");
  assert.equal(status(world), "");

  const set = everything(world);
  for (
    const line of [
      "init --yes",
      "init --yes --commit",
      "init --yes --private",
      "rules sync",
      "rules check",
      "hooks install",
    ]
  ) {
    (await world.oah(...line.split(" "))).ok();
  }
  assert.deepEqual(everything(world), set);
  assert.equal(world.sh("git rev-list --count HEAD"), "1");
  assert.deepEqual((await world.oah("update", "--dry-run", "--json")).ok().json.would_write, []);
  const doctor = (await world.oah("doctor")).ok().stdout;
  assert.match(doctor, /✓ config +valid and private[^]*✓ rules +in place[^]*✓ hooks +in place/);
  assert.doesNotMatch(doctor, /is missing/);

  (await world.oah("uninstall", "--yes")).ok();
  assert.deepEqual(everything(world), before);
});

Deno.test("a project whose .gitignore hides .oah is private, and is told why", async () => {
  await using world = project({ ".gitignore": "dist\n.*\n!.gitignore\n!.mcp.json\n" });
  const { stdout } = (await world.oah("init", "--yes", "--try")).ok();
  assert.match(stdout, /private, since \.gitignore:2 \(\.\*\) hides \.oah\/config\.toml[^]*✓ npm test/);
  assert.deepEqual([status(world), exists(join(world.repo, "docs"))], ["", false]);
});

Deno.test("links, husky's hooks and a file that the user has yet to commit stay as git sees them", async () => {
  await using world = project({ ".agents/skills/ours/SKILL.md": "Ours.\n", ".husky/pre-push": "npm test\n" });
  world.sh("mkdir .claude && ln -s ../.agents/skills .claude/skills && git add -A && git commit -qm Link");
  world.sh('git config core.hooksPath .husky/_ && echo \'{"mcpServers": {"db": {}}}\' >.mcp.json');
  (await world.oah("init", "--yes", "--private")).ok();
  assert.equal(status(world), "?? .mcp.json");
  assert.doesNotMatch(world.read(".mcp.json"), /oah/);
  assert.ok(exists(join(world.repo, ".claude/skills/oah/SKILL.md")));
});

Deno.test("an uncommitted init turns private, and private turns shared the way that is printed", async () => {
  await using world = project({ "AGENTS.md": "# Ours\n", ".gitignore": "dist\n" });
  (await world.oah("init", "--yes")).ok();
  const shared = status(world);
  (await world.oah("init", "--yes", "--private")).ok();
  assert.equal(status(world), "");
  assert.match(world.read(".mcp.json"), /oah/);
  (await world.oah("uninstall", "--yes")).ok();
  (await world.oah("init", "--yes")).ok();
  assert.equal(status(world), shared);
});

Deno.test("--private is refused with --commit, and where git has oah's settings", async () => {
  await using world = project();
  (await world.oah("init", "--yes", "--private", "--commit")).refused("OAH_USAGE", 2);
  assert.ok(!exists(join(world.repo, ".oah")));
  (await world.oah("init", "--yes")).ok();
  world.sh("git add .oah");
  assert.match(
    (await world.oah("init", "--private")).refused("OAH_ALREADY_SHARED").stderr,
    /git rm -r --cached/,
  );
  world.sh("git commit -qm Share");
  assert.match((await world.oah("init", "--private")).refused("OAH_ALREADY_SHARED").stderr, /is committed/);
});
