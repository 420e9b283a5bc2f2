import assert from "node:assert/strict";
import { join } from "node:path";
import { filesUnder } from "../support/hooks.ts";
import { makeWorld, OAH, readyWorld } from "../support/world.ts";

const TOKEN = `ghp_${"wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"}`;
const KEEPS_INPUT = 'cat >"$WORLD/pushed"\n';
const commit = (world, path, text) => {
  world.write(path, text);
  return world.sh(`git add ${path} && git commit -qm change 2>&1`);
};

/** Where a project keeps its own pre-push hook. Each gives the flags that installing then takes. */
const SETUPS = {
  "core.hooksPath": (world) => {
    world.write("my hooks/pre-push", `#!/usr/bin/env bash\nset -eu\n${KEEPS_INPUT}`, 0o755);
    world.sh("git config core.hooksPath 'my hooks'");
  },
  "a stand-in for husky's layout": (world) => {
    world.write(".husky/_/pre-push", '#!/bin/sh\nexec sh -e .husky/pre-push "$@"\n', 0o755);
    world.write(".husky/pre-push", KEEPS_INPUT);
    world.sh("git config core.hooksPath .husky/_");
  },
  "a hook in another language": async (world) => {
    const script = 'import os, sys\nopen(os.environ["WORLD"] + "/pushed", "w").write(sys.stdin.read())\n';
    world.write(".git/hooks/pre-push", `#!/usr/bin/env python3\n${script}`, 0o755);
    (await world.oah("hooks", "install")).refused("OAH_HOOK_FOREIGN");
    return ["--force"];
  },
};

for (const [name, setUp] of Object.entries(SETUPS)) {
  Deno.test(`with ${name}, a secret is not pushed, and the project's own hook runs as before`, async () => {
    await using world = makeWorld();
    Deno.symlinkSync(OAH, join(world.bin, "oah"));
    const flags = await setUp(world) ?? [];
    const before = filesUnder(world.repo);
    (await world.oah("hooks", "install", ...flags)).ok();
    assert.deepEqual((await world.oah("hooks", "install", "--json")).ok().json.changed, []);

    commit(world, "key.txt", `token = "${TOKEN}"\n`);
    const refusal = world.sh("! git push 2>&1");
    assert.match(refusal, /OAH_PUSH_SECRET[^]*key\.txt:1/);
    assert.ok(!refusal.includes(TOKEN));
    world.sh("git reset -q --hard HEAD~1 && git commit -q --allow-empty -m clean && git push -q");
    assert.match(world.read("../pushed"), /^refs\/heads\/main \w{40} refs\/heads\/main \w{40}\n$/);

    (await world.oah("hooks", "uninstall")).ok();
    assert.deepEqual(filesUnder(world.repo), before);
  });
}

Deno.test("hooks outside the repository, and settings that do not parse, are left as they are", async () => {
  await using world = makeWorld({ remote: false });
  world.sh('git config core.hooksPath "$WORLD/shared"');
  world.write("../shared/pre-push", "#!/bin/sh\n", 0o755);
  world.write(".claude/settings.local.json", '{"hooks": ');
  const before = filesUnder(world.root + "/shared");
  (await world.oah("hooks", "install", "git")).refused("OAH_HOOK_FOREIGN");
  (await world.oah("hooks", "install", "claude", "codex")).refused("OAH_SETTINGS_INVALID");
  (await world.oah("hooks", "install", "stopp")).refused("OAH_USAGE", 2);
  assert.deepEqual(filesUnder(world.root + "/shared"), before);
  assert.equal(world.sh("git status --short -uall"), "?? .claude/settings.local.json");
  assert.equal(world.read(".claude/settings.local.json"), '{"hooks": ');
});

Deno.test("uninstalling keeps what the user has added since", async () => {
  await using world = makeWorld({ remote: false });
  (await world.oah("hooks", "install", "--shared")).ok();
  assert.doesNotMatch(world.read(".claude/settings.json") + world.read(".codex/hooks.json"), /"\/|'\//);
  world.write(
    ".claude/settings.json",
    world.read(".claude/settings.json").replace("{", '{\n  "model": "opus",'),
  );
  world.write(".git/hooks/pre-push", `${world.read(".git/hooks/pre-push")}echo mine\n`);
  (await world.oah("hooks", "uninstall")).ok();
  assert.deepEqual(JSON.parse(world.read(".claude/settings.json")), { model: "opus" });
  assert.match(world.read(".git/hooks/pre-push"), /echo mine\n$/);
  assert.doesNotMatch(world.read(".git/hooks/pre-push"), /hook pre-push/);
  assert.equal(world.sh("git status --short -uall"), "?? .claude/settings.json");
});

Deno.test("pre-commit reports the wiki links that a commit breaks, or blocks it", async () => {
  await using world = makeWorld({ remote: false });
  (await world.oah("hooks", "install", "git")).ok();
  assert.match(commit(world, "docs/wiki/a.md", "# A\n[old](gone.md)\n"), /a\.md:2: gone\.md leads nowhere/);
  assert.equal(commit(world, ".oah/config.toml", '[wiki]\nnew_broken_links = "block"\n'), "");
  world.write("docs/wiki/a.md", "# A\n[old](gone.md)\n[new](lost.md)\n");
  assert.match(
    world.sh("! git commit -qam break 2>&1"),
    /^OAH_COMMIT_LINKS: .*\n.*lost\.md leads nowhere\.\nNext/,
  );
  world.sh("git checkout -q docs");
  assert.match(commit(world, ".oah/config.toml", "[wiki"), /^ *OAH_HOOK_FAILED: /);
});

Deno.test("oah lands its own task through the installed hooks", async () => {
  await using world = await readyWorld();
  (await world.oah("hooks", "install")).ok();
  const { head } = await world.status();
  (await world.land()).ok();
  assert.equal(world.remoteHead, head);
  assert.match((await world.oah("hooks", "status", "pre-push")).stdout, /installed, fired/);
});
