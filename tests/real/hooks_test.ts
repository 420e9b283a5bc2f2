import assert from "node:assert/strict";
import { join } from "node:path";
import { lessonsIn, patchOf } from "../support/hooks.ts";
import { exists, GREETING, OAH, PLAN, put } from "../support/world.ts";
import { engineWorld, stages } from "./engine_world.ts";
import { textIn } from "./model_server.ts";
import { APPROVES, BUILDS, plans } from "./turns.ts";

const start = (world, program, args) =>
  new Deno.Command(join(world.bin, program), {
    ...{ args, cwd: world.repo, env: world.env, clearEnv: true },
    ...{ stdin: "piped", stdout: "piped", stderr: "null" },
  }).spawn();

/** One session of the user's own, with whatever is installed in the project. */
async function lead(world, engine, turn) {
  world.model.script(turn);
  const args = engine === "claude"
    ? ["-p", "--permission-mode", "acceptEdits", "--allowedTools", "Bash"]
    : ["exec", "-s", "workspace-write", "-"];
  const child = start(world, engine, args);
  await new Blob(["Get to work."]).stream().pipeTo(child.stdin);
  assert.ok((await child.output()).success);
  return world.model.calls.at(-1);
}

/** The project's hooks, as Codex itself sees them. */
async function codexHooks(world) {
  const child = start(world, "codex", ["app-server"]);
  const input = child.stdin.getWriter();
  const requests = [
    { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } },
    { method: "initialized" },
    { id: 2, method: "hooks/list", params: { cwds: [world.repo] } },
  ];
  await input.write(new TextEncoder().encode(requests.map((each) => `${JSON.stringify(each)}\n`).join("")));
  let [text, answer] = ["", null];
  for await (const chunk of child.stdout.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (!answer && (answer = /^\{"id":2,.*\n/m.exec(text))) await input.close();
  }
  await child.status;
  return JSON.parse(answer[0]).result.data[0].hooks;
}

const statusOf = async (world, source) =>
  (await world.oah("hooks", "status", "--json")).ok().json.hooks.filter((each) => each.source === source);
const firedIn = (hooks) =>
  hooks.filter(({ last_fired, error }) => last_fired && !error).map(({ hook }) => hook);

for (const engine of ["claude", "codex"]) {
  Deno.test(`${engine} as worker, with nothing installed, is held to its lease and edits through MCP`, async () => {
    await using world = engineWorld({ config: stages(engine, engine) });
    const said = {};
    function* worker(call) {
      yield call.read("README.md");
      said.outside = yield call.replace("README.md", "# Hi\n", "# Bye\n");
      said.checkout = yield call.write(join(world.repo, "src/stray.sh"), "echo stray\n");
      yield call.read("src/hi.sh");
      said.whole = yield call.write("src/hi.sh", GREETING);
      yield call.replace("src/hi.sh", "not in the file\n", GREETING);
      said.push = yield call.shell("cd src && env A=1 git -C .. push origin HEAD:refs/heads/pushed");
      said.editor = yield call.shell("vim src/hi.sh");
      yield call.write("src/todo.sh", "# ... rest of the code here\n");
      return yield* BUILDS(call);
    }
    world.model.script(plans(), worker, APPROVES);
    const { worktree } = (await world.run("--json")).ok().json;

    assert.match(said.outside, /OAH_WRITE_OUTSIDE_LEASE: README\.md is outside .*t holds src/);
    assert.match(said.checkout, /OAH_WRITE_OUTSIDE_LEASE/);
    assert.match(said.whole, /OAH_USE_HASHLINE: src\/hi\.sh exists/);
    assert.match(said.push, /OAH_WORKER_REFUSED/);
    assert.match(said.editor, /OAH_INTERACTIVE/);
    assert.equal(world.read(join(worktree, "README.md")), "# Hi\n");
    assert.ok(!exists(join(world.repo, "src/stray.sh")));
    assert.equal(world.read(join(worktree, "src/hi.sh")), GREETING, "only hashline_edit can have done this");

    const [plan, build, review] = world.model.calls;
    assert.match(build.outputs.at(-1), /rev:\w+/);
    assert.match(textIn(build.requests[0]), /Task t .*lease: t holds src/);
    assert.match(textIn(build.requests.at(-1)), /in src\/todo\.sh is a placeholder/);
    assert.match(
      textIn(build.requests.at(-1)),
      /Do not send it again/,
      "the failed edit got its recovery step",
    );
    for (const { requests } of [plan, review]) assert.doesNotMatch(textIn(requests[0]), /hashline_edit/);
    assert.deepEqual(firedIn(await statusOf(world, `${engine}-worker`)).slice(0, 2), [
      "PreToolUse",
      "PostToolUse",
    ]);
    assert.doesNotMatch(world.commandLines().join("\n"), /danger|bypass|--trust|trust_level/i);
  });

  Deno.test(`installed hooks hold ${engine} as lead to its lease and gates, and keep landing for the user`, async () => {
    await using world = engineWorld();
    Deno.symlinkSync(OAH, join(world.bin, "oah"));
    (await world.oah("hooks", "install")).ok();
    world.sh("git switch -qc work");
    const plan = put(join(world.root, "plan.json"), JSON.stringify(PLAN));
    for (const words of [["packet", "new", "t", "--from", plan], ["intent", "accept"], ["start"]]) {
      (await world.oah(...words)).ok();
    }
    if (engine === "codex") {
      const trust = async () => new Set((await statusOf(world, "codex")).map(({ trust }) => trust));
      const note = (text) =>
        world.write(
          join(world.env.HOME, ".codex/config.toml"),
          world.read(join(world.env.HOME, ".codex/config.toml")) + text,
        );
      assert.deepEqual(await trust(), new Set(["project untrusted"]));
      note(`[projects."${world.repo}"]\ntrust_level = "trusted"\n`);
      assert.deepEqual(await trust(), new Set(["untrusted"]));
      // What Codex stores when the user accepts a hook.
      for (const { key, currentHash } of await codexHooks(world)) {
        note(`[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`);
      }
      assert.deepEqual(await trust(), new Set(["trusted"]));
    }
    assert.deepEqual(firedIn(await statusOf(world, engine)), []);

    const said = {};
    const call = await lead(world, engine, function* (call) {
      said.outside = yield call.write("notes.md", "mine\n");
      yield call.write("src/new.sh", "echo new\n");
      yield call.replace("src/new.sh", "not in the file\n", "echo newer\n");
      yield call.shell(`node -e 'JSON.parse("{")'`);
      if (engine === "codex") {
        said.shell = yield call.shell(
          `cd .oah && apply_patch <<'END'\n${patchOf("*** Add File: src/x", "+x")}END`,
        );
        said.among = yield call.shell(`ls; apply_patch <<'END'\n${patchOf("*** Add File: x", "+x")}END\nls`);
      }
      said.approve = yield call.shell("cd src && oah gates check --approve");
      return call.say("All done.");
    });
    assert.match(said.outside, /OAH_WRITE_OUTSIDE_LEASE/);
    assert.deepEqual(["notes.md", "src/new.sh"].map((path) => exists(join(world.repo, path))), [false, true]);
    // With nobody at the prompt, Claude Code takes the question for a no.
    assert.match(
      said.approve,
      engine === "claude" ? /yours to confirm/ : /own terminal: oah gates check --approve/,
    );
    assert.match((await world.oah("gates", "status")).all, /unapproved/);
    if (engine === "codex") {
      assert.match(said.shell, /OAH_WRITE_PROTECTED: \.oah\/src\/x/);
      assert.match(said.among, /OAH_WRITE_OUTSIDE_LEASE: x /);
    }
    assert.equal(call.requests.length, call.outputs.length + 1 + 6, "it was held six times");
    for (
      const told of [/Do not send it again/, /JSON that does not parse/, /OAH_GATES_UNMET: t is not done/]
    ) {
      assert.match(textIn(call.requests.at(-1)), told);
    }
    const lessons = await lessonsIn(world);
    assert.ok("outside-lease" in lessons && lessons["failed-edit"] === 0, JSON.stringify(lessons));
    const silent = (await statusOf(world, engine)).filter(({ last_fired, error }) => !last_fired || error);
    assert.deepEqual(silent.map(({ hook }) => hook), ["SubagentStart"]);
  });
}
