import assert from "node:assert/strict";
import { installStandIns } from "../support/engine_stand_ins.ts";
import { makeWorld } from "../support/world.ts";

const FILES = [".oah/config.toml", ".oah/GATES.md", ".gitignore"];
const manifest = (test) => JSON.stringify({ scripts: { test } });

Deno.test("init writes the config, ignore entries and the test command, only on a yes and only once", async () => {
  const files = { "package.json": manifest("node --test"), "package-lock.json": "{}" };
  await using world = installStandIns(makeWorld({ config: null, files }), "claude", "codex");
  world.write(".env", "PORT=1\n");

  (await world.oah("init")).refused("OAH_INIT_ANSWERS_REQUIRED", 2);
  const { would_write } = (await world.oah("init", "--dry-run", "--json")).ok().json;
  assert.deepEqual(would_write.slice(0, 3), FILES);
  for (const path of ["AGENTS.md", ".mcp.json", ".codex/hooks.json"]) {
    assert.ok(would_write.includes(path), path);
  }
  assert.equal(world.sh("git status --porcelain"), "?? .env");

  // From a subfolder, the files still go to the top.
  const { json } = (await world.oah("init", "--yes", "--json", { cwd: `${world.repo}/src` })).ok();
  assert.deepEqual(json.written, would_write);
  const written = FILES.map((path) => world.read(path));
  assert.match(written[0], /plan = "claude"\ninitial = "claude"\nreview = "codex"\ncorrection = "codex"/);
  assert.match(written[0], /^setup = \["npm ci.*"\]$/m);
  assert.match(written[0], /^copy = \[".env"\]$/m);
  assert.match(written[1], /^- \[ \] S1: .*\n {2}CHECK: npm test$/m);
  assert.equal(world.sh("git check-ignore .env .env.local a.pem .env.example"), ".env\n.env.local\na.pem");
  assert.ok(
    !world.sh("git add -A && git diff --cached").includes(world.root),
    "no machine path is committed",
  );

  assert.deepEqual((await world.oah("init", "--yes", "--json")).ok().json.written, []);
  assert.deepEqual(FILES.map((path) => world.read(path)), written);
});

Deno.test("init keeps what exists, and writes nothing beside a broken config", async () => {
  const ignore = "dist/\r\n!public.pem\r\n.env";
  const files = { ".gitignore": ignore, "package.json": manifest("node --test") };
  await using world = makeWorld({ standing: "sh my-suite.sh", files });
  world.write(".oah/config.toml", "[stages]\nplan = \n");
  assert.match(
    (await world.oah("init", "--yes")).refused("OAH_CONFIG_INVALID", 69).stderr,
    /\.oah\/config\.toml:2/,
  );
  assert.equal(world.read(".gitignore"), ignore);

  world.write(".oah/config.toml", world.config());
  (await world.oah("init", "--yes")).ok();
  assert.equal(world.sh("git status --porcelain -uno"), "M .gitignore");
  assert.ok(world.read(".gitignore").includes(ignore));
  assert.doesNotMatch(world.read(".gitignore"), /[^\r]\n/, "the file keeps its line ends");
  assert.equal(world.sh("git check-ignore private.pem public.pem"), "private.pem");
});

Deno.test("init gives every stage to the only installed engine, and invents no test command", async () => {
  const files = { "package.json": manifest('echo "Error: no test specified" && exit 1') };
  await using world = installStandIns(makeWorld({ config: null, files }), "codex");
  assert.match((await world.oah("init", "--yes")).ok().stdout, /No test command[^]*Only codex is installed/);
  assert.equal(world.read(".oah/config.toml").match(/ = "codex"$/gm).length, 4);
  assert.equal(world.sh("ls .oah"), "config.toml");
});
