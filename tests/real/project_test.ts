// The loop on a code base that we did not write: json-stable-stringify, as published on npm.
import assert from "node:assert/strict";
import { join, relative } from "node:path";
import { engineWorld } from "./engine_world.ts";
import { PROJECT_NPM_CACHE, PROJECT_SOURCES } from "./tools.ts";
import { APPROVES, plans } from "./turns.ts";

function filesIn(folder) {
  return [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }) =>
    isDirectory ? filesIn(join(folder, name)) : join(folder, name)
  );
}

const CHECK = `node -e "console.log(require('./')(new Map([['b', 1], ['a', 2]])))"`;
const PLAN = {
  title: "Stringify a Map like an object",
  problem: "A Map comes out as {}.",
  outcome: "A Map comes out with its entries, sorted by key.",
  conditions: ["A Map is stringified with sorted keys"],
  scope: ["index.js", "test"],
  gates: [{ title: "A Map keeps its entries", check: CHECK, expect: '{"a":2,"b":1}', covers: ["AC1"] }],
};
const TEST = `var stringify = require('../');
require('tape')('a Map', function (t) {
    t.plan(1);
    t.equal(stringify(new Map([['z', 1], ['y', 2]])), '{"y":2,"z":1}');
});
`;

const ANCHOR = "        if (node === undefined) {";
/** Arrays have `entries` too. The task's own check passes with this, and only the project's suite objects. */
const CARELESS = "        if (node && node.entries) node = Object.fromEntries(node.entries());";
const CAREFUL = "        if (node instanceof Map) node = Object.fromEntries(node);";

Deno.test("on a published package, its own suite catches a regression, and the repaired change lands", async () => {
  const files = Object.fromEntries(
    filesIn(PROJECT_SOURCES).map((path) => [relative(PROJECT_SOURCES, path), Deno.readTextFileSync(path)]),
  );
  await using world = engineWorld({ config: null, files: { ...files, ".gitignore": "node_modules\n" } });
  Object.assign(world.env, {
    npm_config_cache: PROJECT_NPM_CACHE,
    npm_config_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
    npm_config_logs_max: "0",
  });

  const { stdout } = (await world.oah("init", "--yes")).ok();
  assert.match(stdout, /every task must pass npm test/);
  assert.match(stdout, /claude builds, codex reviews; worktrees are set up with npm ci/);

  function* build(call) {
    yield call.read("index.js");
    yield call.replace("index.js", ANCHOR, `${CARELESS}\n${ANCHOR}`);
    yield call.write("test/map.js", TEST);
    return call.say("A Map is now converted first.");
  }
  let workersRun;
  function* repair(call) {
    yield call.replace("index.js", CARELESS, CAREFUL);
    workersRun = yield call.shell("npm test");
    return call.say("Only a Map is converted now.");
  }
  world.model.script(plans(PLAN), build, repair, APPROVES);
  const run = (await world.oah("run", "support Map", "--task", "t", "--yes", "--json")).ok().json;

  assert.deepEqual(
    world.callRecords().map(({ engine, purpose }) => `${engine} ${purpose.kind}`),
    ["claude plan", "claude build", "codex repair", "codex review"],
  );
  const [, , repairing, reviewing] = world.model.calls;
  assert.match(repairing.prompt, /# fail +[1-9]/, "the suite's own report reaches the repair");
  assert.match(workersRun, /^# ok$/m, "a sandboxed worker can run the suite");
  assert.match(reviewing.prompt, /^- test\/map\.js$/m);
  assert.deepEqual(
    Object.fromEntries(run.gates.map(({ check, state }) => [check, state])),
    { [CHECK]: "met", "npm test": "met" },
  );

  const before = world.remoteHead;
  (await world.land()).ok();
  assert.equal(world.remoteHead, run.head);
  assert.equal(
    world.sh(`git diff --name-only ${before} main -- . ':!.oah' ':!docs/wiki' ':!.gitignore'`, world.remote),
    [
      ...[".agents/skills/oah/SKILL.md", ".claude/skills/oah/SKILL.md", ".codex/config.toml", ".mcp.json"],
      ...["AGENTS.md", "CLAUDE.md", "index.js", "test/map.js"],
    ].join("\n"),
    "the work, and init's files",
  );
  assert.match(world.sh("git pull -q --ff-only && npm ci && npm test"), /^# a Map\nok [^]*^# ok$/m);
  assert.equal(world.sh("git status --porcelain"), "");
});
