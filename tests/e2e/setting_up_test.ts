import assert from "node:assert/strict";
import { join } from "node:path";
import { engineStandIn, everything, ownProject, startsOf, withoutWiki } from "../support/setting_up.ts";
import { exists, makeWorld } from "../support/world.ts";

function withEngines(world) {
  for (const name of ["claude", "codex"]) engineStandIn(world, name);
  return world;
}

Deno.test("looking changes nothing, and init then uninstall gives a project's own files back byte for byte", async () => {
  await using world = withEngines(ownProject());
  const before = everything(world);
  (await world.oah("init", "--dry-run", "--with-agents", "--with-unlazy")).ok();
  (await world.oah("init")).refused("OAH_INIT_ANSWERS_REQUIRED", 2);
  for (const line of ["doctor", "update --dry-run", "uninstall --dry-run", "uninstall --global --dry-run"]) {
    (await world.oah(...line.split(" "))).ok();
  }
  assert.deepEqual(everything(world), before);

  (await world.oah("init", "--yes", "--with-skills", "--with-jev", "--with-updates")).ok();
  const set = everything(world);
  const own = Object.keys(before.project).filter((path) => set.project[path] !== before.project[path]);
  assert.deepEqual(own.sort(), [
    "./.claude/settings.local.json",
    "./.codex/config.toml",
    "./.codex/hooks.json",
    "./.git/hooks/pre-push",
    "./.git/info/exclude",
    "./.gitignore",
    "./.mcp.json",
    "./AGENTS.md",
    "./CLAUDE.md",
  ]);
  const asked = (await world.oah("uninstall")).refused("OAH_UNINSTALL_UNCONFIRMED", 2);
  assert.match(asked.all, /^Will remove from AGENTS\.md/m);
  assert.deepEqual(everything(world), set);

  (await world.oah("uninstall", "--yes")).ok();
  assert.deepEqual(withoutWiki(everything(world)), before);
  assert.equal(world.sh("ls docs/wiki"), "index.md\nlog.md");
});

Deno.test("doctor fails only for what is required, gives each fix, and shows nothing of an account", async () => {
  await using world = withEngines(makeWorld({ config: null }));
  const doctor = () => world.oah("doctor", "--json");
  const failing = ({ json }) =>
    Object.fromEntries(
      [...json.machine, ...json.project].filter(({ ok }) => !ok).map((each) => [each.name, each]),
    );
  const fine = (await doctor()).ok();
  assert.deepEqual(["gh", "gitleaks"].map((name) => failing(fine)[name].need), ["recommended", "optional"]);
  assert.deepEqual(Object.values(failing(fine)).filter(({ fix }) => !fix), []);
  assert.equal(fine.json.machine.find(({ name }) => name === "codex").version, "1.0.0");
  assert.match(fine.json.machine.find(({ name }) => name === "network").detail, /only api.* and epoch\.ai$/);
  assert.deepEqual(startsOf(world).map((line) => line.split(" -c ")[0]).sort(), [
    "claude --version",
    "claude auth status",
    "codex --version",
    "codex login status",
    "codex sandbox",
  ]);

  // Without a config one engine is enough. With one, its stages decide.
  Deno.removeSync(join(world.bin, "codex"));
  assert.equal(failing((await doctor()).ok()).codex.need, "recommended");
  world.write(".oah/config.toml", '[stages]\nreview = "codex"\n');
  engineStandIn(world, "claude", { signIn: 1 });
  const broken = (await doctor()).refused("OAH_DOCTOR_FAILED");
  assert.match(broken.json.message, /failed: claude sign-in, codex\.$/);
  assert.match(failing(broken)["claude sign-in"].fix, /claude auth login/);
  assert.match(failing(broken).codex.fix, /@openai\/codex/);
  assert.doesNotMatch(fine.all + broken.all, /ada@/);
  assert.ok(!exists(join(world.repo, ".git/oah")));
});
