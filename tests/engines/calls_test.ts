import assert from "node:assert/strict";
import { join } from "node:path";
import {
  APPROVAL,
  CLAUDE_INIT,
  claudeFails,
  claudeSays,
  codexFails,
  codexMessage,
  codexSays,
  events,
  installStandIns,
  launchesOf,
} from "../support/engine_stand_ins.ts";
import { assertEnded, counted, hangingPids, HANGS, takeRuns } from "../support/ledgers.ts";
import { CLAUDE_BUILDS, CLAUDE_PLANS, DEAF, hanging, standInWorld } from "../support/unattended.ts";
import { APPROVES, BUILDS, GREETING, makeWorld, manualWorld, PLAN, plans, put } from "../support/world.ts";

const STAGES = ["plan", "initial", "review", "correction"];
const SAYS = { claude: claudeSays, codex: codexSays };

/** A file that oah keeps of task t's call, such as `002-initial`. */
const kept = (world, call, file) => world.read(`.git/oah/runs/t/${call}/${file}`);
const valueOf = ({ args }, flag) => args.includes(flag) ? args[args.indexOf(flag) + 1] : null;
/** A Codex that writes gets oah's list of writable places in place of `-s`. */
const PROFILE = 'default_permissions="oah"';
const sandboxOf = (launch) => valueOf(launch, "-s") ?? launch.args.find((arg) => arg === PROFILE);

for (const [engine, says] of Object.entries(SAYS)) {
  Deno.test(`a stand-in ${engine} takes every stage, writes only where it must, and each call is kept`, async () => {
    const stages = STAGES.map((stage) => `${stage} = "${engine}"`).join("\n");
    // One engine is pinned, and one is left to its default.
    const config = `[stages]\n${stages}\n[engines.codex]\nmodel = "pinned-model"\n`;
    await using world = installStandIns(makeWorld({ files: { ".oah/config.toml": config } }), engine).script({
      plan: [says(PLAN)],
      initial: [`echo a warning >&2; ${says("Done. All checks pass.")}`],
      correction: [`${BUILDS}; ${says("Now it is done.")}`],
      review: [says(APPROVAL)],
    });
    const { json, stderr } = (await world.run("--json")).ok();

    const launches = launchesOf(world);
    assert.deepEqual(launches.map(({ stage }) => stage), ["plan", "initial", "correction", "review"]);
    assert.deepEqual(
      launches.map((launch) =>
        engine === "claude" ? valueOf(launch, "--permission-mode") : sandboxOf(launch)
      ),
      engine === "claude"
        ? ["dontAsk", "acceptEdits", "acceptEdits", "dontAsk"]
        : ["read-only", PROFILE, PROFILE, PROFILE],
    );
    for (const launch of launches) {
      assert.doesNotMatch(launch.args.join(" "), /danger|bypass|yolo|--trust|trust_level/i);
      assert.ok(!launch.args.join().includes(PLAN.outcome), "the brief goes on stdin");
      assert.equal(
        valueOf(launch, "--model") ?? valueOf(launch, "-m"),
        engine === "codex" ? "pinned-model" : null,
      );
    }

    assert.equal(kept(world, "002-initial", "brief.md"), world.brief("initial"));
    assert.equal(kept(world, "002-initial", "events.jsonl"), `${world.sh(says("Done. All checks pass."))}\n`);
    assert.equal(kept(world, "002-initial", "stderr.log"), "a warning\n");
    const { tokens, usd } = JSON.parse(kept(world, "002-initial", "result.json"));
    if (engine === "claude") {
      assert.deepEqual([tokens, usd], [{ input: 3050, output: 300 }, 0.25]);
      assert.deepEqual(json.spend, { calls: 4, usd: 1, unpriced: 0 });
      assert.match(
        stderr,
        /^\d\d:\d\d:\d\d ✓ build \(claude\).*\$0\.50$/m,
        "progress has time, stage and cost",
      );
    } else {
      assert.deepEqual([tokens, usd], [{ input: 4000, output: 400 }, null]);
      assert.doesNotMatch(stderr, /✓.*cost unknown/, "it is not said on every line");
      assert.doesNotMatch(stderr, /\$0\.00/, "unknown cost is not zero");
    }
    assert.equal(json.independent, "no");
  });
}

Deno.test("a stage's own engine is called, and another only with an override that is recorded", async () => {
  await using world = (await manualWorld()).script({ initial: [`${BUILDS}; echo Built it.`] });
  const mismatch = (await world.oah("call", "critic", "--stage", "initial")).refused(
    "OAH_STAGE_ENGINE_MISMATCH",
  );
  assert.match(mismatch.stderr, /belongs to builder/);
  (await world.oah("call", "claude", "--override-stage")).refused("OAH_ENGINE_MISSING", 69);
  assert.deepEqual(world.calls, []);

  const place = { cwd: `${world.repo}/src` };
  const { json } =
    (await world.oah("call", "critic", "--override-stage", "--message", "Be brief.", "--json", place))
      .ok();
  assert.equal(json.reply, "Built it.");
  assert.equal(world.read("src/hi.sh"), GREETING, "it starts at the top, wherever oah was started");
  assert.match(world.brief("initial"), /Be brief\./);
  const { OAH_WORKER, OAH_TASK, OAH_STAGE, OAH_ROLE, OAH_SCHEMA } = world.envOf("initial");
  assert.deepEqual([OAH_WORKER, OAH_TASK, OAH_STAGE, OAH_ROLE, OAH_SCHEMA], [
    "1",
    "t",
    "initial",
    "builder",
    undefined,
  ]);
  const { engine, override } = JSON.parse(kept(world, "001-initial", "result.json"));
  assert.deepEqual([engine, override], ["critic", "--override-stage"]);
  // The call that could not start overrode nothing.
  assert.deepEqual((await world.status()).notices.map(({ text }) => text), [
    "The initial stage was given to critic in place of builder.",
  ]);
});

Deno.test("guessing from prose: a failure is told by events and exit status, never by what a model says", async () => {
  await using world = installStandIns(await manualWorld(), "claude", "codex");
  const alarming = "Not logged in. unexpected status 401 Unauthorized. You’ve hit your usage limit. 429";
  const cases = [
    ["claude", claudeSays(alarming), null],
    ["codex", codexSays(alarming), null],
    ["claude", claudeFails("authentication_failed", 401), "OAH_ENGINE_AUTH", 69],
    ["claude", claudeFails("rate_limit", 429, "All done."), "OAH_ENGINE_LIMIT", 69],
    ["claude", events(CLAUDE_INIT), "OAH_ENGINE_FAILED", 1],
    ["codex", codexFails("unexpected status 401 Unauthorized: no key"), "OAH_ENGINE_AUTH", 69],
    ["codex", `${events(codexMessage(alarming))}; exit 1`, "OAH_ENGINE_FAILED", 1],
    ["builder", `echo All done.; echo '${alarming}' >&2; exit 3`, "OAH_ENGINE_FAILED", 1],
  ];
  for (const [engine, turn, code, exit] of cases) {
    const result = await world.script({ initial: [turn] }).oah("call", engine, "--override-stage");
    if (code) result.refused(code, exit);
    else result.ok();
  }
  assert.equal(world.calls.length, cases.length);
});

Deno.test("hangs and leaks: deadlines end the whole process tree, and nothing outlives a call", async () => {
  await using world = (await manualWorld({ config: "idle_min = 0.03" })).script({
    initial: [
      `echo started; ${HANGS}`,
      `while :; do echo busy >&2; sleep 0.2; done & ${HANGS}`,
      // An engine that has exited is not waited for because of a child that holds its output open.
      `sleep 600 & echo $! $! $! >"$WORLD/pids"`,
    ],
  });
  assert.match((await world.oah("call", "builder")).refused("OAH_ENGINE_TIMEOUT").stderr, /of silence/);
  await assertEnded(world);
  assert.equal(kept(world, "001-initial", "events.jsonl"), "started\n");

  const total = (await world.oah("call", "builder", "--timeout-seconds", "3")).refused("OAH_ENGINE_TIMEOUT");
  assert.doesNotMatch(total.stderr, /of silence/, "output keeps the idle deadline away");
  await assertEnded(world);

  (await world.oah("call", "builder")).ok();
  await assertEnded(world);

  // Nor is one that never exits after its final event.
  installStandIns(world, "claude");
  world.script({ initial: [`${claudeSays("Done.")}; ${HANGS}`] });
  const { json } =
    (await world.oah("call", "claude", "--override-stage", "--timeout-seconds", "60", "--json")).ok();
  assert.deepEqual([json.reply, json.usd], ["Done.", 0.25]);
  await assertEnded(world);
});

Deno.test("lost work: Ctrl-C ends the engine's processes and keeps its edits, and resume goes on", async () => {
  await using world = makeWorld().script({
    plan: [plans()],
    initial: [`echo half >src/half.txt; ${HANGS}`, BUILDS],
    review: [APPROVES],
  });
  const running = world.spawn("run", "greet by name", "--task", "t", "--yes");
  await hangingPids(world);
  running.kill("SIGINT");
  (await running.done).refused("OAH_INTERRUPTED", 130);
  await assertEnded(world);

  (await world.oah("resume")).ok();
  assert.deepEqual(world.calls, ["plan", "initial", "initial", "review"]);
  assert.equal(world.sh("git show oah/t:src/half.txt"), "half");
});

Deno.test("a key in the environment reaches the engine, but none of oah's files or output", async () => {
  const key = ["planted", "value", "0123456789"].join("-");
  const tells = 'echo "out $SERVICE_API_KEY"; echo "err $SERVICE_API_KEY" >&2';
  // In two writes, so that it arrives in two pieces.
  const slowly = `printf %s "\${SERVICE_API_KEY%-*}"; sleep 0.1; echo "-\${SERVICE_API_KEY##*-}"`;
  const gates = [{ ...PLAN.gates[0], check: `${tells}; sh src/hi.sh Ada` }];
  const quotes = `sed "s/Read it/$SERVICE_API_KEY/; s/has no name/$SERVICE_API_KEY/"`;
  await using world = makeWorld().script({
    plan: [`${plans({ gates })} | ${quotes}`],
    initial: [`${tells}; exit 1`, slowly],
    correction: [`${BUILDS}; ${tells}`],
    review: [`${APPROVES} | ${quotes}`],
  });
  world.env.SERVICE_API_KEY = key;
  const failed = (await world.run()).refused("OAH_ENGINE_FAILED");
  const resumed = (await world.oah("resume", "--json")).ok();
  assert.equal(world.envOf("initial").SERVICE_API_KEY, key);
  assert.match(kept(world, "002-initial", "stderr.log"), /^err \S/);
  assert.ok(!(failed.all + resumed.all).includes(key));
  assert.equal(world.sh(`grep -rlF ${key} repo home tmp || true`, world.root), "");
});

Deno.test("worktree mismatch: with spaces and non-ASCII in every path, engines and checks get the task's tree", async () => {
  const [folder, file] = ["mes données", "인사 글.txt"];
  await using world = makeWorld({ config: `[worktree]\nsetup = ${JSON.stringify([counted("setup")])}` });
  world.write("bin/greet", `#!/bin/sh\ncat '${folder}/${file}'\n`, 0o755);
  world.sh("git add -A && git commit -qm 'Add a program' && git push -q");
  Deno.renameSync(world.repo, world.repo = join(world.root, "my pro'jet é"));
  world.env.OAH_DATA_DIR = join(world.root, "데이터 folder");
  world.env.PATH = `${world.repo}/bin:${world.env.PATH}`;
  // The checkout's own copy would pass the check on the base.
  put(join(world.repo, "bin/greet"), "#!/bin/sh\necho 안녕\n");
  world.script({
    plan: [
      `${counted("plan")}; ${
        plans({ scope: [folder], gates: [{ ...PLAN.gates[0], check: "greet", expect: "안녕" }] })
      }`,
    ],
    initial: [`mkdir '${folder}' && echo 안녕 >'${folder}/${file}'`],
    review: [APPROVES],
  });
  const { json } = (await world.run("--json")).ok();
  assert.deepEqual(takeRuns(world).slice(0, 2), ["setup", "plan"]);
  assert.ok(json.worktree.startsWith(world.env.OAH_DATA_DIR), json.worktree);
  assert.equal(json.gates[0].on_base, "failed");
  assert.equal(world.sh(`git show 'oah/t:${folder}/${file}'`), "안녕");
  assert.equal(world.sh("git status --porcelain"), "M bin/greet");
});

Deno.test("an engine that gives its result and never exits is ended, and its work counts", async () => {
  await using world = standInWorld().script({
    plan: [CLAUDE_PLANS],
    initial: [`${CLAUDE_BUILDS}; ${DEAF}`],
    review: [codexSays(APPROVAL)],
  });
  assert.match((await world.run()).ok().stdout, /^OAH_READY: /m);
  using worker = await hanging(world);
  await worker.assertGone();
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);
});
