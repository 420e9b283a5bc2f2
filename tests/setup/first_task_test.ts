import assert from "node:assert/strict";
import { openTerminal } from "../support/terminal.ts";
import { APPROVES, FIXES, makeWorld, World } from "../support/world.ts";
import { assertReady, headOf, init, land, nextOf, offlineNpm, SMOOTH } from "../support/first_day.ts";

const NODE_PROJECT = {
  "package.json": JSON.stringify({ name: "hi", scripts: { test: "node --test" } }),
  "test/hi.test.js": `const { execSync } = require("node:child_process");
require("node:test")("nobody is greeted by a blank", () => {
  require("node:assert").doesNotMatch(String(execSync("sh src/hi.sh")), /, !/);
});
`,
};

Deno.test("straight after init, the project's suite is enforced, init's files land, and git pull works", async () => {
  await using world = offlineNpm(
    makeWorld({ config: null, files: { ...NODE_PROJECT, ".gitignore": "dist\n" } }),
  );
  world.script({ ...SMOOTH, review: [APPROVES, APPROVES], correction: [FIXES] }).sh(
    "git config pull.rebase true",
  );
  assert.match((await init(world)).stdout, /every task must pass npm test/);
  const written = [".oah/config.toml", ".oah/GATES.md", ".gitignore"];
  const texts = written.map((path) => world.read(path));

  const run = assertReady(await world.run());
  assert.match(run.all, /files from `oah init` judge this task, and go in as a commit of their own/);
  assert.doesNotMatch(run.all, /Left out/);
  assert.deepEqual(world.calls, ["plan", "initial", "review", "correction", "review"]);
  assert.match(world.brief("correction"), /npm test[^]*nobody is greeted by a blank/);

  assert.equal(nextOf((await land(world)).ok()), "git pull --ff-only");
  assert.equal(world.sh("git pull -q && git status --porcelain && sh src/hi.sh"), "Hello, world!");
  assert.deepEqual(written.map((path) => world.read(path)), texts);
  // The config names the scripted engine by its path, which the test wrote and oah did not.
  const committed = world.sh("git log -p -- . ':!.oah/config.toml'");
  assert.match(committed, /^\+\.oah\/tasks\/$/m);
  assert.ok(!committed.includes(world.root), committed);
});

Deno.test("the printed command pulls past staged init files and edits of the user's own, with no upstream set", async () => {
  await using world = makeWorld({ config: null, files: { ".gitignore": "dist\nlogs\n" } }).script(SMOOTH);
  await init(world);
  world.sh("git config pull.rebase true && git branch --unset-upstream && git add .oah");
  world.sh("echo mine >>.gitignore && echo draft >>README.md");
  assertReady(await world.run());

  world.sh(nextOf((await land(world)).ok()));
  assert.equal(world.sh("git rev-parse HEAD"), world.remoteHead);
  assert.match(world.sh("git show main:.gitignore", world.remote), /^\.env$[^]*\ndist\nlogs$(?!\n)/m);
  assert.deepEqual(world.sh("git diff -U0 HEAD | grep '^[+-][^+-]'").split("\n"), ["+mine", "+draft"]);
});

Deno.test("what the user wrote next to oah's parts, and has not committed, outlives the first pull", async () => {
  await using world = makeWorld({ config: null, files: { "AGENTS.md": "# Ours\n" } }).script(SMOOTH);
  world.sh("echo before >>AGENTS.md && git config pull.rebase true && git config rebase.autoStash true");
  await init(world);
  assertReady(await world.run());
  world.sh("echo after >>AGENTS.md && echo mine >>CLAUDE.md");
  const texts = world.sh("cat AGENTS.md CLAUDE.md");

  const pull = nextOf((await land(world)).ok());
  assert.equal(nextOf((await world.oah("land", "t")).ok()), pull);
  world.sh(pull);
  assert.equal(world.sh("git rev-parse HEAD"), world.remoteHead);
  assert.equal(world.sh("cat AGENTS.md CLAUDE.md"), texts);
  assert.deepEqual(world.sh("git diff -U0 | grep '^[+-][^+-]'").split("\n"), ["+before", "+after", "+mine"]);
  assert.equal(world.sh("git diff --cached; git stash list"), "");
});

Deno.test("git pull works when a teammate added a .gitignore that the checkout has not seen", async () => {
  await using world = makeWorld({ config: null }).script(SMOOTH);
  await init(world);
  world.sh("git add .oah/config.toml && git config pull.rebase true");
  world.pushAsTeammate({ ".gitignore": "dist\n" });
  assertReady(await world.run());
  (await land(world)).ok();
  assert.equal(world.sh("git pull -q && git status --porcelain && git check-ignore dist .env"), "dist\n.env");
});

Deno.test("on a feature branch, init's copies do not block the way back to a default branch that landed locally", async () => {
  await using world = makeWorld({ config: null, remote: false }).script(SMOOTH);
  world.sh("git switch -qc feature && echo draft >>README.md");
  await init(world);
  assertReady(await world.run());
  (await world.oah("land", "--confirm", headOf(world))).ok();
  assert.equal(world.sh("git rev-parse main"), headOf(world));
  assert.equal(world.sh("git branch --show-current && sh src/hi.sh Ada"), "feature\nHello!");
  assert.equal(
    world.sh("git switch -q main && sh src/hi.sh Ada && git status --porcelain"),
    "Hello, Ada!\n M README.md",
  );
});

Deno.test("an empty repository is offered a first commit, and one engine takes it to a clean local landing", async () => {
  await using world = new World().script(SMOOTH);
  world.sh("git init -q --template= && echo dist >.gitignore");
  await init(world, { oneEngine: true });
  assert.match(nextOf((await world.run()).refused("OAH_NO_COMMITS", 69)), /--first-commit/);
  assert.equal(world.sh("git rev-list --all"), "");

  await using run = openTerminal(world, ["run", "greet by name", "--task", "t", "--yes"]);
  await run.sees(/no commit yet\. Make an empty first one\?/);
  await run.type("y");
  assert.equal(await run.exit(), 0, run.text);
  assert.match(run.text, /not independent: builder wrote[^]*OAH_READY/);
  assert.equal(world.sh("git ls-tree -r main"), "", "the first commit holds nothing");

  const { json } = (await world.oah("land", "--confirm", headOf(world), "--json")).ok();
  assert.deepEqual([json.code, json.ci.state, json.independent], ["OAH_LAND_LANDED", "skipped", "no"]);
  assert.equal(world.sh("git status --porcelain && sh src/hi.sh Ada"), "Hello, Ada!");
  assert.equal(world.sh("git check-ignore dist .env"), "dist\n.env", "the user's own entries are kept");
});

Deno.test("--first-commit never commits the user's files for them", async () => {
  await using world = new World();
  world.write(".oah/config.toml", world.config());
  world.sh("git init -q --template= && echo private >notes.txt");
  const refusal = (await world.run("--first-commit")).refused("OAH_NO_COMMITS", 69);
  assert.match(refusal.stderr, /notes\.txt/);
  assert.equal(world.sh("git rev-list --all"), "");
});

Deno.test("init derives no frozen install from a lock file that a worktree will lack", async () => {
  const files = {
    "package.json": JSON.stringify({ dependencies: { pad: "file:pad" } }),
    "package-lock.json": "{}",
    ".gitignore": "package-lock.json\n",
  };
  await using world = makeWorld({ config: null, files });
  (await world.oah("init", "--yes")).ok();
  assert.match(world.read(".oah/config.toml"), /^setup = \["npm install --no-package-lock"\]$/m);
  assert.ok(!world.read(".oah/config.toml").includes(world.root));
});

Deno.test("init leaves out a linter that only CI has, and keeps one that set-up installs", async () => {
  const steps = ["npm test", "npm run lint", "make lint"].map((run) => `      - run: ${run}\n`).join("");
  const files = {
    "package.json": JSON.stringify({
      scripts: { test: "node --test", lint: "eslint ." },
      devDependencies: { eslint: "9" },
    }),
    "Makefile": "lint:\n\tshellcheck src/hi.sh\n",
    ".github/workflows/ci.yml": `on: [push]\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n${steps}`,
  };
  await using world = makeWorld({ config: null, files });
  assert.match(
    (await world.oah("init", "--yes")).ok().stdout,
    /make lint.*needs shellcheck, which is not installed/,
  );
  assert.deepEqual(world.read(".oah/GATES.md").match(/(?<=CHECK: ).*/g), ["npm test", "npm run lint"]);
});

Deno.test("every indent in init's files is the one that .editorconfig asks for", async () => {
  for (
    const [setting, wrong] of [["indent_size = 4", /^(?: {4})* {1,3}\S/m], ["indent_style = tab", /^\t* /m]]
  ) {
    await using world = makeWorld({
      config: null,
      files: { ...NODE_PROJECT, ".editorconfig": `[*]\n${setting}\n` },
    });
    const { written } = (await world.oah("init", "--yes", "--json")).ok().json;
    for (const path of written.filter((path) => !path.includes(".git/"))) {
      assert.doesNotMatch(world.read(path), wrong, path);
    }
    assert.match(world.read(".oah/GATES.md"), /^\s+CHECK: npm test$/m);
    (await world.oah("rules", "check")).ok();
  }
});

Deno.test("where Prettier's settings are a script, init does not run it, and keeps Prettier from its files", async () => {
  await using world = makeWorld({
    config: null,
    files: {
      ".prettierrc.cjs": 'require("fs").writeFileSync("ran", "");\r\nmodule.exports = require("shared");\r\n',
      ".prettierignore": "dist\n",
    },
  });
  (await world.oah("init", "--yes")).ok();
  assert.doesNotMatch(world.sh("ls"), /^ran$/m);
  assert.match(world.read(".prettierignore"), /^\/\.mcp\.json$[^]*^dist$/m);
  for (const path of ["AGENTS.md", "docs/wiki/index.md", ".agents/skills/oah/SKILL.md"]) {
    assert.match(world.read(path), /prettier-ignore-start -->\r\n[^]*prettier-ignore-end/, path);
  }
  assert.deepEqual((await world.oah("init", "--yes", "--json")).ok().json.written, []);
  (await world.oah("uninstall", "--yes")).ok();
  assert.equal(world.sh("git status --porcelain"), "?? docs/");
});
