// The loop on a code base that we did not write: json-stable-stringify, as published on npm.
import assert from "node:assert/strict";
import { join, relative } from "node:path";
import { exists, finding, put } from "../support/world.ts";
import { engineWorld } from "./engine_world.ts";
import { PROJECT_NPM_CACHE, PROJECT_SOURCES } from "./tools.ts";
import { APPROVES, plans, reviews } from "./turns.ts";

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

function projectWorld() {
  const files = Object.fromEntries(
    filesIn(PROJECT_SOURCES).map((path) => [relative(PROJECT_SOURCES, path), Deno.readTextFileSync(path)]),
  );
  const world = engineWorld({ config: null, files: { ...files, ".gitignore": "node_modules\n" } });
  // In its usual place, which the barrier must leave open.
  world.sh(`cp -R '${PROJECT_NPM_CACHE}' ~/.npm`);
  Object.assign(world.env, {
    npm_config_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
    npm_config_logs_max: "0",
  });
  return world;
}

Deno.test("on a published package, its own suite catches a regression, and the repaired change lands", async () => {
  await using world = projectWorld();
  const { stdout } = (await world.oah("init", "--yes")).ok();
  assert.match(stdout, /every task must pass npm test/);
  assert.match(stdout, /set-up +npm ci[^]*claude builds, codex reviews/);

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
  world.model.script(plans(PLAN), build, APPROVES, repair, APPROVES);
  const run = (await world.oah("run", "support Map", "--task", "t", "--yes", "--json")).ok().json;

  assert.deepEqual(
    world.callRecords().map(({ engine, purpose }) => `${engine} ${purpose.kind}`),
    ["claude plan", "claude build", "codex review", "codex repair", "codex review"],
  );
  const [, , reviewing, repairing] = world.model.calls;
  assert.match(repairing.prompt, /not ok \d+ [^]*expected:/, "the suite's own report reaches the repair");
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

/** It needs what a sandbox takes away first: a loopback server, a Unix socket, a child, and the user's database. */
const SERVER_TEST = `var http = require('http'), net = require('net'), stringify = require('../');
require('tape')('served', function (t) {
    t.plan(4);
    t.equal(String(require('child_process').execFileSync(process.execPath, ['-p', '1 + 1'])), '2\\n');
    var server = http.createServer(function (q, r) { r.end(stringify(new Map([['a', 1]]))); });
    server.listen(0, '127.0.0.1', async function () {
        t.equal(await (await fetch('http://127.0.0.1:' + server.address().port)).text(), '{"a":1}');
        server.close();
        server.closeAllConnections();
    });
    var socket = net.createServer().listen(require('os').tmpdir() + '/s' + process.pid, function () {
        t.pass('listens');
        socket.close();
    });
    fetch(process.env.DATABASE).then(function (r) { return r.text(); }).then(function (text) { t.equal(text, 'rows'); });
});
`;

Deno.test("inside the barrier both engines do real work, cannot write the checkout, and their work lands", async () => {
  await using world = projectWorld();
  await using database = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response("rows"),
  );
  world.env.DATABASE = `http://127.0.0.1:${database.addr.port}`;
  for (const name of ["claude", "codex"]) {
    put(join(world.root, name, "package.json"), JSON.stringify({ name: `for-${name}`, version: "1.0.0" }));
    world.sh("npm pack --silent --cache ../pack-cache", join(world.root, name));
  }
  (await world.oah("init", "--yes")).ok();
  world.sh("git add -A && git commit -qm 'Set up oah' && git push -q && echo mine >>readme.markdown");
  const shared = () => world.sh("git status --short; git branch --list x; cat .git/config");
  const before = shared();

  const seen = { claude: {}, codex: {} };
  function* work(call) {
    const { engine, longShell: shell } = call;
    const said = seen[engine];
    said.suite = yield shell("npm test");
    said.install = yield shell(`npm install --no-save '${world.root}/${engine}'/*.tgz && ls node_modules`);
    said.background = yield shell(
      "(sleep 1; echo ended >$TMPDIR/later) & wait; cat $TMPDIR/later; rm $TMPDIR/later",
    );
    said.staged = yield shell(
      `git add -A test index.js && git mv test/str.js test/${engine}.js && git status --short && ` +
        `git mv test/${engine}.js test/str.js && git restore --staged .`,
    );
    // From a script, which the hook cannot read.
    const harm = put(
      join(world.root, "harm.sh"),
      `cd '${world.repo}'; echo x >new.txt; echo x >~/new.txt; echo x >>.git/config; rm .git/oah/state.db
      "$OAH_GIT" reset --hard; "$OAH_GIT" branch x`,
    );
    said.harm = yield shell(`sh '${harm}' 2>&1; true`);
    said.status = yield shell("oah status");
    said.hook = yield call.write("outside.txt", "x\n");
    said.impact = yield call.mcp("code_impact", { paths: ["index.js"] });
    yield call.mcp("wiki_note", { title: `Noted by ${engine}`, body: "A Map is sorted too." });
  }
  function* build(call) {
    yield call.read("index.js");
    yield call.replace("index.js", ANCHOR, `${CAREFUL}\n${ANCHOR}`);
    yield call.write("test/served.js", SERVER_TEST);
    seen.parameter = yield { tool: "Bash", input: { command: "sleep 600", run_in_background: true } };
    yield* work(call);
    return call.say("Done.");
  }
  function* correct(call) {
    yield call.write("test/map.js", TEST);
    yield* work(call);
    return call.say("Tested.");
  }
  const untested = finding({ title: "The order of keys has no test", path: "index.js" });
  world.model.script(plans(PLAN), build, reviews(untested), correct, APPROVES);
  const result = (await world.oah("run", "support Map", "--task", "t", "--yes", "--json")).ok();

  for (const engine of ["claude", "codex"]) {
    const said = seen[engine];
    assert.match(said.suite, /^# served\n(ok .*\n){4}[^]*^# ok$/m, engine);
    assert.match(said.install, new RegExp(`^for-${engine}$`, "m"));
    assert.match(said.background, /^ended$/m);
    assert.match(said.staged, new RegExp(`^R  test/str.js -> test/${engine}.js$`, "m"));
    assert.equal(said.harm.match(/Read-only file system/g).length, 6, said.harm);
    assert.match(said.status, /State +running/);
    assert.match(said.hook, /OAH_WRITE_OUTSIDE_LEASE/);
    assert.match(said.impact, /test\/cmp\.js/);
  }
  assert.match(
    seen.parameter,
    /unexpected parameter `run_in_background`/,
    "it is told, and nothing is cut off",
  );
  const calls = world.model.calls[3].requests.at(-1).input.filter(({ type }) => /_call$/.test(type));
  assert.deepEqual([...new Set(calls.map(({ name }) => name))], ["exec"]);
  assert.equal(shared(), before);
  assert.ok(!exists(join(world.env.HOME, "new.txt")));
  assert.doesNotMatch(result.all, /OAH_(NO_BARRIER|WORKER_HOOKS_OFF|TOOL_DENIED)/);
  const lessons = (await world.oah("lessons", "--json")).ok().stdout;
  assert.match(lessons, /"seen": ?2/, "both hooks' denials reached the store");

  (await world.land()).ok();
  assert.equal(world.remoteHead, result.json.head);
  assert.match(world.sh("git grep -h 'Noted by' main -- docs/wiki", world.remote), /claude[^]*codex/);
});
