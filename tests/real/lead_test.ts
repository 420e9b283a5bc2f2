import assert from "node:assert/strict";
import { join } from "node:path";
import { linesToShow } from "../support/mcp_client.ts";
import { GREETING, OAH } from "../support/world.ts";
import { engineWorld } from "./engine_world.ts";
import { LEADS } from "./leads.ts";
import { textIn } from "./model_server.ts";
import { APPROVES, plans, rewrite } from "./turns.ts";

const REQUEST = { request: "greet by name", task: "t" };

/** A project after `oah init`, which its user has trusted in Codex. */
async function project() {
  const world = engineWorld({ config: null });
  Deno.symlinkSync(OAH, join(world.bin, "oah"));
  // What the scripted server needs beyond the usual variables, listed as a user would list theirs.
  const own = Object.keys(world.env).filter((name) => /^(CLAUDE_|SCRIPTED_|DENO_DIR)/.test(name));
  world.write(
    ".codex/config.toml",
    `[mcp_servers.oah]\ncommand = "oah"\nargs = ["mcp"]\nenv_vars = ${JSON.stringify(own)}\n`,
  );
  (await world.oah("init", "--yes", "--with-rules", "--with-mcp")).ok();
  world.sh("git add -A && git commit -qm 'Use oah' && git push -q");
  const config = join(world.env.HOME, ".codex/config.toml");
  world.write(config, `${world.read(config)}\n[projects."${world.repo}"]\ntrust_level = "trusted"\n`);
  return world;
}

function* waits(call) {
  let reply;
  do reply = yield call.mcp("wait"); while (/OAH_STILL_RUNNING/.test(reply));
  return reply;
}

/** Calls a tool that needs the user, as the skill teaches. */
function* asks(call, tool, input) {
  const reply = yield call.mcp(tool, input);
  return /OAH_CONFIRM_NEXT/.test(reply) ? yield call.mcp("confirm", { shown: linesToShow(reply) }) : reply;
}

/** One session with nobody at it. */
async function unattended(world, command, turn) {
  world.model.script(turn);
  const args = ["-c", `echo Go. | ${command}`];
  const run = new Deno.Command("/bin/sh", { args, cwd: world.repo, env: world.env, clearEnv: true });
  assert.ok((await run.output()).success);
}

for (const engine of ["claude", "codex"]) {
  Deno.test(`${engine} as lead takes a request to OAH_READY and lands it, each time on the user's yes`, async () => {
    await using world = await project();
    const [said, dialogs, answers] = [{}, [], [false, true, true]];
    const person = (text) => answers[dialogs.push(text) - 1];
    function* lead(call) {
      if (engine === "codex") {
        said.sandbox = yield call.shell(`PATH=${world.env.PATH} oah run greet --background`);
      }
      yield call.mcp("run", REQUEST);
      said.plan = yield* waits(call);
      said.no = yield* asks(call, "answer", { choice: "yes" });
      said.yes = yield* asks(call, "answer", { choice: "yes" });
      said.ready = yield* waits(call);
      yield call.say("It is ready.");
      said.diff = yield call.mcp("status", { diff: 1 });
      said.land = yield* asks(call, "answer", { choice: "land", text: "there is no CI" });
      return call.say("It has landed.");
    }
    function* builder(call) {
      yield* rewrite(call, "src/hi.sh", GREETING);
      return call.say("Done.");
    }
    function* planner(call) {
      said.planner = yield call.mcp("hashline_write", { path: "planned.txt", content: "x" });
      return yield* plans()(call);
    }
    function* reviewer(call) {
      said.reviewer = yield call.mcp("hashline_write", { path: "reviewed.txt", content: "x" });
      return yield* APPROVES(call);
    }
    world.model.script(lead, planner, builder, reviewer);
    await using session = await LEADS[engine](world, person);

    const before = world.remoteHead;
    await session.tell("Greet by name, with oah.");
    const taught = textIn(world.model.calls[0].requests[0]);
    for (const part of [/Never push or force-push/, /- oah: /, /To build something with oah.*Never push/]) {
      assert.match(taught, part);
    }
    if (engine === "codex") assert.match(said.sandbox, /^OAH_IO_FAILED: .*\.git\/oah[^]*MCP tools/m);
    assert.match(said.plan, /^OAH_INTENT_NOT_ACCEPTED: /m);
    assert.match(said.no, /The user said no/);
    assert.match(said.ready, /^OAH_READY: /m);
    assert.equal(dialogs.length, 2);
    assert.match(dialogs[1], /AC1: sh src\/hi\.sh Ada prints[^]*\$ sh src\/hi\.sh Ada[^]*Answer "yes"/);
    for (const reply of [said.planner, said.reviewer]) assert.match(reply, /No such tool|is not a function/);
    assert.equal(world.remoteHead, before);

    await session.tell("Land it.");
    assert.match(said.diff, /^\+echo "Hello, \$1!"/m);
    assert.match(said.land, /^OAH_LAND_LANDED/m);
    assert.match(dialogs[2], new RegExp(`there is no CI[^]*Land ${world.remoteHead} on origin/main\\?`));
    assert.equal(world.sh("sh src/hi.sh Ada"), "Hello, Ada!");
  });
}

Deno.test("claude with nobody at it edits through MCP, and no allow rule stands for the user's yes", async () => {
  await using world = await project();
  const allowed = "--permission-mode acceptEdits --allowedTools mcp__oah,mcp__oah__confirm";
  let reply;
  await unattended(world, `claude -p ${allowed}`, function* (call) {
    reply = yield* asks(call, "run", { ...REQUEST, yes: true });
    yield* rewrite(call, "src/hi.sh", GREETING);
    return call.say("Done.");
  });
  assert.match(reply, /requires permission/);
  assert.match((await world.oah("status")).ok().stdout, /^No task is open/);
  assert.equal(world.read("src/hi.sh"), GREETING);
});

Deno.test("codex with nobody at it edits through MCP within its sandbox, and gets a command for the user", async () => {
  await using world = await project();
  const said = {};
  await unattended(world, "codex exec -s workspace-write -", function* (call) {
    said.run = yield call.mcp("run", { ...REQUEST, yes: true });
    yield* rewrite(call, "src/hi.sh", GREETING);
    said.settings = yield* rewrite(call, ".codex/config.toml", "# gone\n");
    return call.say("Done.");
  });
  assert.match(said.run, /^OAH_USER_NOT_REACHED: [^]*own terminal.*: oah run --task t --yes/m);
  assert.match(said.settings, /^OAH_SANDBOX_READ_ONLY: /m);
  assert.match((await world.oah("status")).ok().stdout, /^No task is open/);

  await unattended(world, "codex exec -s read-only -", function* (call) {
    said.edit = yield* rewrite(call, "README.md", "# Bye\n");
    said.note = yield call.mcp("wiki_note", { title: "Tabs", body: "We use them." });
    return call.say("Done.");
  });
  for (const reply of [said.edit, said.note]) assert.match(reply, /^OAH_SANDBOX_READ_ONLY: /m);
  assert.equal(world.sh("git status --short"), "M src/hi.sh");
});
