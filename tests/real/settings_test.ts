// The user's own settings of both engines, and the machine's, must not change what a stage may do.
import assert from "node:assert/strict";
import { join } from "node:path";
import { exists, put } from "../support/world.ts";
import { engineWorld, stages } from "./engine_world.ts";
import { textIn } from "./model_server.ts";
import { onPath } from "./tools.ts";
import { APPROVES, BUILDS, plans } from "./turns.ts";

const addToCodex = (world, toml) => world.sh(`printf '%s\\n' '${toml}' >>~/.codex/config.toml`);
const claudeSettings = (world, settings) =>
  put(join(world.env.HOME, ".claude/settings.json"), JSON.stringify(settings));

/** Does `first`, and then the usual turn. */
const after = (first, turn) =>
  function* (call) {
    yield* first(call);
    return yield* turn(call);
  };

for (const engine of ["claude", "codex"]) {
  Deno.test(`${engine} starts the user's MCP servers only as a worker, and has no other engine's key`, async () => {
    const files = { "CLAUDE.md": "Indent with tabs.\n" };
    await using world = engineWorld({ config: stages(engine, engine), files });
    const marks = join(world.root, "started");
    const server = { command: "sh", args: ["-c", `echo >>"${marks}"`] };
    put(join(world.env.HOME, ".claude.json"), JSON.stringify({ mcpServers: { mail: server } }));
    addToCodex(world, `[mcp_servers."my mail"]\ncommand = "sh"\nargs = ${JSON.stringify(server.args)}`);
    addToCodex(world, `[mcp_servers.mail]\ncommand = "sh"\nargs = ${JSON.stringify(server.args)}`);
    world.env.OPENAI_API_KEY = "dummy-openai";
    const started = [];
    let names;
    function* look(call) {
      yield call.read("README.md");
      started.push(exists(marks));
      if (exists(marks)) {
        names = yield call.shell("env | cut -d= -f1");
        Deno.removeSync(marks);
      }
    }
    world.model.script(after(look, plans()), after(look, BUILDS), after(look, APPROVES));
    (await world.run()).ok();

    assert.deepEqual(started, [false, true, false]);
    assert.match(names, /^OAH_WORKER$/m);
    assert.doesNotMatch(names, engine === "claude" ? /OPENAI_API_KEY|SCRIPTED_API_KEY/ : /ANTHROPIC_API_KEY/);
    const named = world.model.calls.map(({ prompt }) => prompt.includes("Read `CLAUDE.md`"));
    // The builder goes on in the planner's conversation, and has been told.
    assert.deepEqual(named, [engine === "codex", false, false]);
  });

  Deno.test(`the user hears when ${engine}'s settings turn the worker's hooks off`, async () => {
    await using world = engineWorld({ config: stages(engine) });
    claudeSettings(world, { disableAllHooks: true });
    world.sh("sed -i 's/^\\[features\\]/&\\nhooks = false/' ~/.codex/config.toml");
    world.model.script(plans(), BUILDS, APPROVES);
    assert.match((await world.run()).ok().stderr, new RegExp(`OAH_WORKER_HOOKS_OFF: .* in ${engine}`));
  });
}

Deno.test("Claude Code keeps to oah's effort and time for commands, writes no memory, and its denials are told", async () => {
  const config = `${stages("claude")}[engines.claude]\neffort = "high"\n[gates]\ncheck_timeout = 4\n`;
  await using world = engineWorld({ config });
  const mine = { CLAUDE_CODE_EFFORT_LEVEL: "low", BASH_DEFAULT_TIMEOUT_MS: "500", CLAUDE_CODE_SIMPLE: "1" };
  Object.assign(world.env, mine);
  claudeSettings(world, { env: { ...mine, CLAUDE_CODE_SIMPLE: undefined } });
  const outside = put(join(world.env.HOME, "library.txt"), "marmalade\n");
  const said = {};
  function* build(call) {
    said.slow = yield call.shell("node -e 'setTimeout(console.log, 1500, \"in time\")'");
    said.endless = yield call.shell("node -e 'setTimeout(() => {}, 60000)'");
    said.read = yield call.read(outside);
    said.scratch = yield call.write(join(world.env.TMPDIR, "scratch.txt"), "x\n");
    yield call.write("src/.npmrc", "audit=false\n");
  }
  world.model.script(plans(), after(build, BUILDS), APPROVES);
  const { stderr } = (await world.oah("run", `greet as @${outside} says`, "--task", "t", "--yes")).ok();

  const [plan, building] = world.model.calls;
  assert.deepEqual([plan.effort, building.effort], ["high", "high"]);
  assert.match(said.slow, /in time/);
  assert.match(said.endless, /timed out/);
  assert.doesNotMatch(said.endless, /background/);
  assert.match(said.read, /marmalade/);
  assert.match(said.scratch, /created/i);
  assert.doesNotMatch(textIn(plan.requests[0]), /marmalade/, "a path in a brief attaches no file");
  assert.doesNotMatch(textIn(building.requests[0]), /projects\/.*\/memory/);
  assert.equal(building.requests[0].thinking.display, "summarized");
  assert.match(stderr, /OAH_TOOL_DENIED: claude denied .*Write \(.*\.npmrc/);
});

Deno.test("Codex's thinking is not silence", async () => {
  await using world = engineWorld({ config: `${stages("claude")}[engines.codex]\nidle_min = 0.1\n` });
  function* thinks(call) {
    const last = yield* APPROVES(call);
    return { ...last, thinkSeconds: 9 };
  }
  world.model.script(plans(), BUILDS, thinks);
  (await world.run()).ok();
  assert.equal(world.model.calls.length, 3);
});

Deno.test("where no sandbox can start, doctor and the run say why before anything is paid for, and the run goes on", async () => {
  await using world = engineWorld({ config: stages("codex") });
  // Only inside a namespace of this test's own.
  const limits = "echo 0 >/proc/sys/user/max_user_namespaces; echo 0 >/proc/sys/user/max_mnt_namespaces";
  const script = `#!/bin/sh\nexec ${
    onPath("unshare")
  } -r sh -c '${limits}; exec "$@"' sh '${world.program}' "$@"\n`;
  world.program = put(join(world.root, "oah"), script, 0o755);
  const { stdout } = await world.oah("doctor");
  assert.match(stdout, /none for codex: Codex's sandbox does not start \(bwrap: .*namespace/);
  assert.match(stdout, /none for claude: bubblewrap does not start/);

  world.model.script(plans(), BUILDS, APPROVES);
  const { stderr } = (await world.run()).ok();
  assert.match(
    stderr.slice(0, stderr.indexOf("> plan")),
    /OAH_NO_BARRIER: .*Codex's sandbox.*user namespaces/,
  );
});
