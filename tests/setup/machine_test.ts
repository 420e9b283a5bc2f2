// What oah does outside any project. The platform is given as a value, and every program is a stand-in.
import assert from "node:assert/strict";
import { join } from "node:path";
import { NOBODY } from "../../src/app/user.ts";
import { init } from "../../src/cli/commands/init.ts";
import { act } from "../../src/cli/terminal/setting_up.ts";
import { UNLAZY_URL } from "../../src/gates/unlazy.ts";
import { recordedChanges, undoChanges } from "../../src/setup/changes.ts";
import { aside, companionFindings, isSignedIn, orca } from "../../src/setup/companions.ts";
import { installationOf, programRemoval } from "../../src/setup/program.ts";
import { installLine, shellCommand, TOOLS } from "../../src/setup/tools.ts";
import { pinUnlazy, unlazyCommit, unlazyRemoval } from "../../src/setup/unlazy.ts";
import { standIn, startsOf } from "../support/setting_up.ts";
import { exists, makeWorld, put, World } from "../support/world.ts";
import { treeOf } from "./support.ts";

function machine(world, platform, ...programs) {
  for (const name of programs) standIn(world, name);
  const { signal } = new AbortController();
  return { cwd: world.root, env: world.env, platform, signal, report() {}, user: NOBODY };
}

Deno.test("each system gets the maker's command that it can run", async () => {
  const lineFor = async (tool, platform, ...programs) => {
    await using world = new World();
    world.env.PATH = world.bin;
    return installLine(TOOLS[tool].ways, machine(world, platform, ...programs));
  };
  assert.equal(await lineFor("git", "darwin"), "xcode-select --install");
  assert.equal(await lineFor("gh", "darwin", "brew"), "brew install gh");
  assert.equal(await lineFor("gh", "darwin"), null);
  assert.equal(await lineFor("gh", "linux", "dnf", "sudo"), "sudo dnf install -y gh");
  assert.equal(await lineFor("git", "windows", "winget.exe"), "winget install --id Git.Git -e");
  assert.equal(await lineFor("claude", "windows"), "irm https://claude.ai/install.ps1 | iex");
  const encoded = shellCommand('echo "한 글"', "windows").at(-1);
  assert.equal(new TextDecoder("utf-16le").decode(Uint8Array.fromBase64(encoded)), 'echo "한 글"');
});

Deno.test("a companion takes a person's own yes, and Linux's screen reader is not taken for Orca", async () => {
  await using world = new World();
  const mac = machine(world, "darwin", "brew", "curl");
  const actions = [...await orca.actions(mac), ...await aside.actions(mac)];
  assert.deepEqual(actions.map(({ explicit }) => explicit), [true, true, true]);
  assert.match(actions[0].about, /brew install --cask stablyai\/orca\/orca$/);
  await act(mac, actions.slice(0, 2), () => true);
  assert.deepEqual(startsOf(world), ["brew install --cask stablyai/orca/orca", "brew install --cask aside"]);

  const linux = machine(world, "linux", "orca");
  assert.deepEqual((await companionFindings(linux)).map(({ name, ok }) => [name, ok]), [["orca", false]]);
  assert.deepEqual([await orca.actions(linux), await orca.actions(mac)], [[], []]);
  assert.match(aside.unavailable(linux), /Linux/);
});

Deno.test("on a Mac, init --yes installs no companion, even one that is named", async () => {
  await using world = makeWorld();
  const terminal = { ...machine(world, "darwin", "brew", "curl"), cwd: world.repo };
  const { data } = await init(
    terminal,
    { yes: true, withOrca: true, withAside: true, withoutHooks: true },
    [],
  );
  assert.deepEqual(data.global.map(({ result }) => result), ["skipped", "skipped", "skipped"]);
  assert.deepEqual(startsOf(world), []);
});

Deno.test("Aside is registered with both engines and taken out again, and only its sign-in column is read", async () => {
  await using world = new World();
  const mac = machine(world, "darwin", "claude", "codex");
  const home = world.env.HOME;
  put(join(home, ".claude.json"), '{\n  "numStartups": 3\n}', 0o600);
  put(join(home, ".codex/config.toml"), 'model = "mine"');
  const settings = () => ["./.claude.json", "./.codex/config.toml"].map((path) => treeOf(home)[path]);
  const before = settings();
  standIn(world, "aside", '"account status") echo "* u0  ada@example.invalid  signed in  Pro" ;;');
  const finding = async () => (await companionFindings(mac)).find(({ name }) => name === "aside");
  assert.equal((await finding()).fix, "oah init --with-aside");

  assert.deepEqual((await act(mac, await aside.actions(mac), () => true)).map(({ result }) => result), [
    "done",
  ]);
  const server = { type: "stdio", command: "aside", args: ["mcp"] };
  assert.deepEqual(JSON.parse(world.read(join(home, ".claude.json"))).mcpServers, { aside: server });
  assert.match(world.read(join(home, ".codex/config.toml")), /^\[mcp_servers\.aside\]\ncommand = "aside"$/m);
  assert.deepEqual([(await finding()).detail, await aside.actions(mac)], ["signed in and registered", []]);
  await undoChanges(mac, recordedChanges(mac, true));
  assert.deepEqual(settings(), before);

  const rows = [
    "* u0  a@b.c  not signed in",
    "* u0  a@b.c  paused",
    "  u0  a@b.c  signed in\n* u1  d@e.f  paused",
    "",
  ];
  assert.deepEqual(rows.filter(isSignedIn), []);
});

Deno.test("unlazy is cloned at its pin and moved with it, and a clone with the user's work is not removed", async () => {
  await using world = makeWorld();
  // The local remote stands in for unlazy's repository, and git may use nothing but files.
  world.sh(`git config --global url.'${world.remote}'.insteadOf ${UNLAZY_URL}`);
  world.env.GIT_ALLOW_PROTOCOL = "file";
  const here = machine(world, "linux");
  const first = world.remoteHead;
  world.pushAsTeammate({ later: "" });
  await pinUnlazy(here, first);
  assert.equal(await unlazyCommit(here), first);
  assert.equal((await unlazyRemoval(here)).length, 1);
  const last = world.pushAsTeammate({ last: "" });
  await pinUnlazy(here, last);
  assert.equal(await unlazyCommit(here), last);
  put(join(world.env.HOME, ".agents/skills/unlazy/mine"), "");
  assert.deepEqual(await unlazyRemoval(here), []);
});

Deno.test("removing the program takes the installer's files and line, and leaves the worktrees beside them", async () => {
  await using world = new World();
  const here = machine(world, "darwin");
  const home = world.env.HOME;
  put(join(home, ".local/share/oah/shop/worktrees/t/unlanded"), "work");
  put(join(home, ".zshrc"), "alias mine=true\n");
  const before = treeOf(home);
  const program = put(join(home, ".local/bin/oah"), "");
  assert.equal(installationOf(program), null, "someone else put it there");
  put(join(home, ".local/lib/oah/LICENSE"), "");
  const line = `export PATH='${home}/.local/bin':"$PATH" # added by the oah installer\n`;
  put(join(home, ".zshrc"), `alias mine=true\n${line}`);

  const other = put(join(home, ".local/bin/claude"), "");
  assert.doesNotMatch(programRemoval(here, program)[0].about, /zshrc/, "claude may need that line");
  Deno.removeSync(other);
  await act(here, programRemoval(here, program), () => true);
  assert.ok(!exists(program));
  assert.deepEqual(treeOf(home), before);
});
