import assert from "node:assert/strict";
import { join } from "node:path";
import { assertStrict } from "../support/strict_schema.ts";
import { awaits, does, fileOf, step, teamWorld } from "../support/team.ts";
import * as scripted from "../support/world.ts";
import { engineWorld, stages } from "./engine_world.ts";
import { tool } from "./install_tools.ts";
import { openTmux } from "./tmux.ts";
import { APPROVES, plans } from "./turns.ts";

const { until } = scripted;

Deno.test("the real Claude Code and Codex work at once in one team, each held to its step", async () => {
  await using world = engineWorld({ config: `${stages("claude")}\n[team]\nengines = ["claude", "codex"]\n` });
  const steps = ["a", "b"].map((id) => step(id)).map(({ turns: _, ...rest }) => ({ ...rest, engine: null }));
  const denials = {};
  function* works(call) {
    const id = /^## Your step: (\w+)/m.exec(call.prompt)[1];
    denials[call.engine] = yield call.write(fileOf(id === "a" ? "b" : "a"), "not mine\n");
    yield call.write(fileOf(id), `${call.engine}\n`);
    // Neither ends before the other has written, which only a worker that runs beside it can see.
    const other = id === "a" ? "b" : "a";
    const theirs = [`../t.${other}`, "../../worktrees/t"].map((folder) =>
      `[ -e ${folder}/${fileOf(other)} ]`
    );
    yield call.longShell(`until ${theirs.join(" || ")}; do sleep 0.1; done`);
    return call.say(`Wrote ${id}.`);
  }
  const gates = [{ title: "Both", check: "cat src/a.txt src/b.txt", expect: null, covers: ["AC1"] }];
  world.model.script(plans({ steps, gates }), works, works, APPROVES);
  const { rounds, spend } = (await world.run("--team", "2", "--json")).ok().json;

  assertStrict(world.model.calls[0].schema);
  assert.equal(world.sh("git show oah/t:src/a.txt oah/t:src/b.txt"), "claude\ncodex");
  for (const engine of ["claude", "codex"]) assert.match(denials[engine], /OAH_WRITE_OUTSIDE_LEASE/);
  assert.deepEqual([rounds[0].authors.toSorted(), rounds[0].independent, spend.calls], [
    ["claude", "codex"],
    "no",
    4,
  ]);
  const [a, b] = ["a", "b"].map((id) =>
    JSON.parse(world.read(`.git/oah/runs/t/lanes/step-${id}/001-initial/result.json`))
  );
  assert.ok(a.startedAt < b.startedAt + b.ms && b.startedAt < a.startedAt + a.ms, "the calls overlap");
  const [planner, worker] = world.commandLines().join("\n").match(/(?<=--max-budget-usd )\S+/g).map(Number);
  assert.ok(worker <= planner / 2, "a worker may spend only its share");
  for (const [id, tool] of [["a", /^> Write .*a\.txt$/m], ["b", /^> edit .*b\.txt$/m]]) {
    const { stdout } = (await world.oah("watch", "t", "--step", id)).ok();
    assert.match(stdout, tool);
    assert.match(stdout, new RegExp(`^Wrote ${id}\\.$`, "m"));
  }
});

function tmuxWorld() {
  const turn = (id) => `echo "${id} has the key $MY_API_KEY"; ${awaits("go")}; ${does(id)}`;
  const world = teamWorld(["a", "b"].map((id) => step(id, { turns: [turn(id)] })));
  Deno.symlinkSync(tool("tmux"), join(world.bin, "tmux"));
  // The world's own servers only.
  Object.assign(world.env, { TMUX_TMPDIR: world.root, MY_API_KEY: "sk-not-a-real-key-0123456789" });
  return world;
}

/** The id of the pane that shows a step's log, once there is one. */
function paneOf(tmux, id) {
  const shows = (pane) => tmux(`capture-pane -p -J -t ${pane}`).includes(`${id} has the key`);
  return until(
    () => tmux("list-panes -a -F '#{pane_id}'").split("\n").filter(Boolean).find(shows),
    `the pane of ${id}`,
  );
}

Deno.test("real tmux shows a pane for each worker on oah's own server, and closing one harms nothing", async () => {
  await using world = tmuxWorld().script({ review: [scripted.APPROVES] });
  const tmux = (words) => world.sh(`tmux -L oah ${words} 2>/dev/null || true`);
  const run = world.spawn("run", "greet", "--task", "t", "--yes", "--team", "2", "--launcher", "tmux");
  try {
    const [a, b] = [await paneOf(tmux, "a"), await paneOf(tmux, "b")];
    assert.notEqual(a, b);
    const seen = [
      `capture-pane -p -J -t ${a}`,
      "show-environment -g",
      "list-panes -a -F '#{pane_start_command}'",
    ];
    assert.doesNotMatch(seen.map(tmux).join("\n"), /sk-not-a-real|Write the name|OAH_STARTED_FOR/);
    tmux(`kill-pane -t ${a}`);
    world.mark("go");
    assert.match((await run.done).ok().stderr, /tmux -L oah attach -t oah-t$/m);
    assert.deepEqual([world.callsOf("a"), world.sh("git show oah/t:src/a.txt")], [1, "a"]);
    await until(() => tmux("list-sessions") === "", "the server's end");
  } finally {
    tmux("kill-server");
  }
});

Deno.test("inside real tmux the panes are a window of the user's session, and a cancel ends only them", async () => {
  await using world = tmuxWorld();
  using user = openTmux(world);
  const tmux = (words) => world.sh(`tmux -S '${join(world.root, "tmux")}' ${words} 2>/dev/null || true`);
  user.type(`${world.program} run greet --task t --yes --team 2 --launcher tmux`);
  await paneOf(tmux, "a");
  await paneOf(tmux, "b");
  assert.match(tmux("list-windows -F '#{window_name} #{window_panes} #{window_active}'"), /\noah-t 3 0$/);
  (await world.oah("cancel", "t")).ok();
  await user.sees(/OAH_CANCELLED/);
  assert.deepEqual(["a", "b"].map((id) => world.pidOf(id)).filter(scripted.isAlive), []);
  await until(() => tmux("list-panes -a").split("\n").length === 1, "only the user's pane");
});
