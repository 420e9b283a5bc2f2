import assert from "node:assert/strict";
import { join } from "node:path";
import { UNLAZY_URL } from "../../src/gates/unlazy.ts";
import {
  engineStandIn,
  everything,
  ownProject,
  standIn,
  startsOf,
  withoutWiki,
} from "../support/setting_up.ts";
import { CTRL_C, DOWN, ENTER, openTerminal } from "../support/terminal.ts";
import { exists, makeWorld, readyWorld } from "../support/world.ts";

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

function newProject(world = ownProject()) {
  for (const name of ["claude", "codex"]) engineStandIn(world, name);
  return world;
}

const init = async (world, ...flags) => (await world.oah("init", "--yes", "--json", ...flags)).ok().json;

Deno.test("init changes nothing when it is stopped or declined, and asks nothing twice", async () => {
  await using world = newProject();
  const before = everything(world);
  const named = "rules mcp agents skills unlazy updates orca aside".split(" ").map((name) =>
    `--without-${name}`
  );
  const answer = async (flags, ...steps) => {
    await using screen = openTerminal(world, ["init", ...flags]);
    for (const [question, ...keys] of steps) {
      await screen.sees(question);
      await screen.type(...keys);
    }
    return { code: await screen.exit(), text: screen.text };
  };
  // The hooks are unticked, and Jev below them is ticked.
  const questions = [[/hooks: [^]*TypeSafe Jev/, " ", DOWN, " ", ENTER]];
  for (const steps of [[[/TypeSafe Jev/, CTRL_C]], [...questions, [/Will write[^]*Go ahead/, "n"]]]) {
    const { code, text } = await answer(named, ...steps);
    assert.deepEqual([code, /OAH_SETUP_DECLINED/.test(text)], [1, true], text);
    assert.deepEqual(everything(world), before);
  }

  world.sh("echo staged >notes.md && git add notes.md && echo more >>README.md");
  const agreed = await answer(named, ...questions, [/Go ahead/, "w"], [/Commit 5 files/, "y"]);
  assert.equal(agreed.code, 0, agreed.text);
  assert.match(world.sh("git show HEAD:.oah/config.toml"), /\[rerank\]\nenabled = true/);
  assert.equal(world.sh("git status --porcelain"), "M README.md\nA  notes.md");
  assert.equal(world.read(".git/hooks/pre-push"), "#!/bin/bash\necho mine");

  const again = await answer([]);
  assert.equal(again.code, 0, again.text);
  assert.doesNotMatch(again.text, /\?/);
});

Deno.test("a second init fills gaps, --force spares the wiki, --without takes out, and doctor sees each drift", async () => {
  await using world = newProject();
  await init(world);
  const SKILL = ".claude/skills/oah/SKILL.md";
  const edited = [".oah/config.toml", SKILL, "docs/wiki/index.md", "docs/wiki/log.md"];
  const isEdited = () => edited.map((path) => world.read(path).includes("# mine"));
  world.sh(`for file in ${edited.join(" ")}; do echo '# mine' >>$file; done; git checkout -q .mcp.json`);
  world.write("AGENTS.md", world.read("AGENTS.md").replace("<!-- OAH:RULES:END", "Changed.\r\n$&"));
  Deno.removeSync(join(world.repo, ".git/hooks/pre-commit"));
  const drift = async () =>
    (await world.oah("doctor", "--json")).ok().json.project
      .filter(({ fix, need }) => need === "recommended" && fix).map(({ fix }) => fix);
  assert.deepEqual(await drift(), ["rules", "mcp", "hooks"].map((name) => `oah init --with-${name}`));

  const { written } = await init(world);
  assert.deepEqual(written, ["AGENTS.md", ".mcp.json", `${world.repo}/.git/hooks/pre-commit`]);
  assert.deepEqual(await drift(), []);
  assert.deepEqual(isEdited(), [true, true, true, true]);
  world.sh("echo 'broken =' >>.oah/config.toml");
  await init(world, "--force");
  assert.deepEqual(isEdited(), [false, false, true, true]);

  assert.deepEqual((await init(world, "--without-mcp")).removed.sort(), [".codex/config.toml", ".mcp.json"]);
  assert.deepEqual((await init(world)).written, [], "a no is remembered");
  assert.equal(world.sh("git status --porcelain .mcp.json .codex/config.toml"), "");
});

Deno.test("a file outside the checkout is one [global] step, which --yes alone does not take", async () => {
  await using world = newProject(makeWorld({ config: null }));
  world.sh("git worktree add -q ../linked");
  const [here, hooks] = [{ cwd: join(world.root, "linked") }, join(world.repo, ".codex/hooks.json")];
  const about = `Write ${hooks}: hooks for Codex`;
  assert.deepEqual([(await init(world, here)).global, exists(hooks)], [
    [{ about, result: "skipped" }],
    false,
  ]);
  assert.deepEqual((await init(world, "--with-hooks", here)).global, [{ about, result: "done" }]);
  assert.match(world.read(hooks), /"PreToolUse"[^]*"Stop"|"Stop"[^]*"PreToolUse"/);
  (await world.oah("uninstall", "--yes", here)).ok();
  assert.ok(!exists(hooks));
});

Deno.test("uninstall keeps later edits, names what git stops ignoring, and works in a teammate's clone", async () => {
  await using world = newProject(makeWorld({ config: null }));
  await init(world, "--commit", "--with-skills");
  const clone = join(world.root, "clone");
  world.sh(`git clone -q . '${clone}'`);
  (await world.oah("uninstall", "--yes", { cwd: clone })).ok();
  assert.equal(world.sh("ls -A", clone), ".git\n.oah\nREADME.md\ndocs\nsrc");

  world.sh("echo Ours. >>AGENTS.md; echo '# ours' >>.oah/config.toml; touch .env .env.example src/a.key");
  const { stdout } = (await world.oah("uninstall", "--yes")).ok();
  assert.equal(world.read("AGENTS.md").trim(), "Ours.");
  assert.match(world.read(".oah/config.toml"), /# ours/);
  assert.match(stdout, /^Kept \.env, src\/a\.key, which git no longer ignores$/m);
});

Deno.test("uninstall waits for a lease, and keeps a task that can still land", async () => {
  await using world = await readyWorld();
  await init(world);
  const { worktree } = await world.status();
  (await world.oah("start", "docs", "--scope", "README.md")).ok();
  (await world.oah("uninstall", "--yes")).refused("OAH_UNINSTALL_BUSY");
  (await world.oah("uninstall", "--global", "--yes", { cwd: world.root })).refused("OAH_UNINSTALL_BUSY");
  assert.match(
    (await world.oah("doctor", { cwd: world.root })).stdout,
    /! at work +.*docs/,
    "this is the installers' warning",
  );
  (await world.oah("release", "docs")).ok();

  assert.ok((await world.oah("uninstall", "--yes")).ok().stdout.includes(`work of t in ${worktree}`));
  assert.match((await world.oah("uninstall", "--global", "--yes")).ok().stdout, /Kept 1 worktree/);
  (await world.land()).ok();
});

Deno.test("doctor reports a damaged store or config, and goes on with the rest", async () => {
  await using world = newProject();
  await init(world);
  world.write(".oah/policy.json", "{");
  assert.match((await world.oah("doctor")).refused("OAH_DOCTOR_FAILED").stdout, /✗ config +.*policy\.json/);
  world.sh("rm -f .git/oah/state.db-*; yes | head -c 8192 >.git/oah/state.db");
  assert.match(
    (await world.oah("doctor")).refused("OAH_DOCTOR_FAILED").stdout,
    /✓ codex[^]*✗ store +.*state\.db/,
  );
});

Deno.test("doctor --install runs a maker's command only on a yes, and never a companion's; brew and npm are stand-ins", async () => {
  await using world = makeWorld({ config: null });
  engineStandIn(world, "codex");
  standIn(world, "brew", '"install gh") exit 3 ;;');
  standIn(world, "npm", 'install*) cp "$WORLD/bin/codex" "$WORLD/bin/claude" ;;');
  assert.match(
    (await world.oah("doctor", "--install")).ok().stdout,
    /^Skipped: \[global\] Install claude: npm/m,
  );
  assert.deepEqual(startsOf(world, /install/), []);
  const { stdout } = (await world.oah("doctor", "--install", "--yes")).ok();
  assert.deepEqual(startsOf(world, /install/), [
    "npm install -g @anthropic-ai/claude-code",
    "brew install gh",
  ]);
  assert.match(stdout, /^Done: .*claude.*\nFailed: .*brew install gh[^]*✓ claude +1\.0\.0/);
});

Deno.test("unlazy without its pinned commit leaves no clone and no setting, and the rest is set up", async () => {
  await using world = newProject();
  // The local remote stands in for unlazy's repository, and git may use nothing but files.
  world.sh(`git config --global url.'${world.remote}'.insteadOf ${UNLAZY_URL}`);
  world.env.GIT_ALLOW_PROTOCOL = "file";
  const { stdout } = (await world.oah("init", "--yes", "--with-unlazy")).refused("OAH_INIT_INCOMPLETE");
  assert.match(stdout, /^Failed: \[global\] Put .*unlazy at 16671491f6 in /m);
  assert.equal(world.sh("ls -A ~/.agents/skills 2>/dev/null || :"), "");
  assert.doesNotMatch(world.read(".oah/config.toml"), /unlazy/);
  assert.ok(exists(join(world.repo, ".oah/GATES.md")));
  (await world.oah("doctor")).ok();
});
