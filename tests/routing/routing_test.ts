import assert from "node:assert/strict";
import { join } from "node:path";
import { askedOf, BIRDS, claudeListing, installLister, routesOf } from "../support/catalogues.ts";
import { APPROVAL, claudeFails, claudeSays, codexSays } from "../support/engine_stand_ins.ts";
import {
  canInjectFetch,
  claudeDoes,
  claudePlans,
  codexDoes,
  EPOCH,
  importScores,
  routedWorld,
  withInjectedFetch,
} from "../support/routed.ts";
import {
  BUILDS,
  finding,
  FIXES,
  makeWorld,
  manualWorld,
  PLAN,
  put,
  reviews,
  writes,
} from "../support/world.ts";

Deno.test("a run gives each call its tier's model, repairs one tier up, and reports how each did", async () => {
  await using world = routedWorld().script({
    plan: [claudePlans()],
    initial: [claudeDoes(writes("src/hi.sh", "echo Bye\n"))],
    correction: [codexDoes(BUILDS)],
    review: [codexSays(APPROVAL)],
  });
  await importScores(world);
  const { stderr, json } = (await world.run("--json")).ok();
  assert.equal(json.rerank, "unused(not-enabled)");
  assert.deepEqual(routesOf(world), [
    "plan claude-heron-3 medium",
    "initial claude-heron-3 medium",
    "correction gpt-9-blaze high",
    "review gpt-9-flame medium",
  ]);
  assert.match(stderr, /build is medium: claude-heron-3, effort medium, the cheapest that is good enough/);
  assert.match(stderr, /repair G1 is high after a failure: gpt-9-blaze.*; rerank=unused\(not-enabled\)/);
  assert.match(stderr, /review 1 is medium: .*inherited from GPT-8 Flame/);
  assert.deepEqual([askedOf(world, "claude"), askedOf(world, "codex").sort()], [["--version", "-p"], [
    "--version",
    "debug",
    "mcp",
    "sandbox",
  ]]);

  const { stdout } = (await world.oah("models", "export")).ok();
  assert.doesNotMatch(stdout, /greet|hi\.sh|src|"t"|\//i);
  const [, build, repair] = stdout.trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(
    [build.model_asked, build.model_ran, build.gates_passed, build.review_rounds, build.usd],
    ["claude-heron-3", "claude-stand-in", false, 1, 0.25],
  );
  assert.deepEqual([repair.raised_by, repair.gates_passed, repair.usd], [["retry"], true, null]);
  const report = (await world.oah("models", "report")).ok().stdout;
  assert.match(report, /correction +codex +1 +high 1 +rules 1 +retry 1 +scores 1 +unused\(not-enabled\) 1/);
  assert.match(report, /initial +claude +claude-stand-in +medium +1 +0 +0\/1 +1\.0 +\$0\.25/);
});

const RISKY = JSON.stringify({
  version: 1,
  riskTierRules: { high: ["src/**"], low: ["**"] },
  mergePolicy: { high: { requiredChecks: [] }, low: { requiredChecks: [] } },
});
const reviewsIn = (world) => routesOf(world).filter((route) => route.startsWith("review"));

Deno.test("a review's findings are corrected one tier up, and a finding that comes back two", async () => {
  await using world = routedWorld('[models]\nprofile = "efficient"').script({
    plan: [claudePlans()],
    initial: [claudeDoes(BUILDS)],
    review: [[finding()], [finding({ repeats: "R1-F1" })], []].map((findings) =>
      codexSays({ ...APPROVAL, findings })
    ),
    correction: [codexDoes(writes("src/note", "tried\n")), codexDoes(FIXES)],
  });
  await importScores(world);
  (await world.run()).refused("OAH_REVIEW_NEEDS_DECISION");
  (await world.oah("answer", "t", "fix", "greet the world")).ok();
  assert.deepEqual(routesOf(world).slice(1, -1), [
    "initial claude-wren-3 medium",
    // The profile would give gpt-9-ember, which is below a review's floor.
    "review gpt-9-flame medium",
    "correction gpt-9-flame high",
    "review gpt-9-flame medium",
    "correction gpt-9-blaze max",
  ]);
});

Deno.test("no pin, cap, allow list or flag starts a review below the floor of the policy's risk paths", async () => {
  await using world = routedWorld('[engines.codex]\nmodel = "gpt-9-flame"', { ".oah/policy.json": RISKY })
    .script({ plan: [claudePlans()], initial: [claudeDoes(BUILDS)], review: [codexSays(APPROVAL)] });
  await importScores(world);
  assert.match((await world.run()).refused("OAH_MODEL_BELOW_FLOOR").stderr, /gpt-9-flame.*floor, high/);
  assert.equal(routesOf(world).at(-1), "initial claude-hawk-3 high");
  for (const line of ['effort = "low"', 'allowed_models = ["ember"]', 'effort_caps = { blaze = "medium" }']) {
    world.write(".oah/config.toml", `[engines.codex]\n${line}\n`);
    (await world.oah("resume", "t")).refused("OAH_MODEL_BELOW_FLOOR");
  }
  assert.deepEqual(reviewsIn(world), []);

  world.write(".oah/config.toml", "");
  const { route } = (await world.oah("review", "t", "--tier", "low", "--json")).ok().json;
  assert.deepEqual([route.tier, route.raised_by, route.rerank], ["high", ["floor"], "unused(not-enabled)"]);
  assert.deepEqual(reviewsIn(world), ["review gpt-9-blaze high"]);
});

Deno.test("a review that a weaker model answered approves nothing, and the record names that model", async () => {
  const answeredBy = (model) => claudeSays(APPROVAL).replaceAll("claude-stand-in", model);
  await using world = routedWorld('[stages]\nreview = "claude"').script({
    plan: [claudePlans()],
    initial: [claudeDoes(BUILDS)],
    review: [answeredBy("claude-heron-2"), answeredBy("claude-heron-3")],
  });
  await importScores(world);
  assert.match((await world.run()).refused("OAH_MODEL_BELOW_FLOOR").stderr, /claude-heron-2 answered/);
  assert.deepEqual((await world.status()).rounds, []);
  (await world.oah("resume", "t")).ok();
  const { calls } = (await world.oah("models", "export", "--json")).ok().json;
  assert.deepEqual(calls.slice(2).map((call) => [call.model_asked, call.model_ran, call.outcome]), [
    ["claude-heron-3", "claude-heron-2", "floor"],
    ["claude-heron-3", "claude-heron-3", "ok"],
  ]);
});

Deno.test("--floor holds for every call of a task, and a model out of reach gives way to the next", async () => {
  await using world = routedWorld().script({
    plan: [claudeFails("model_not_found", 404), claudePlans()],
    initial: [claudeDoes(BUILDS)],
    review: [codexSays(APPROVAL)],
  });
  await importScores(world);
  assert.match((await world.run("--floor", "high")).ok().stderr, /build is high by its floor/);
  assert.deepEqual(routesOf(world), [
    "plan claude-hawk-3 high",
    "plan claude-condor-2 high",
    "initial claude-condor-2 high",
    "review gpt-9-blaze high",
  ]);
});

Deno.test("each flag and packet line that states a difficulty reaches the engine", async () => {
  await using world = makeWorld({ remote: false });
  world.sh("git switch -qc work");
  const plan = put(join(world.root, "plan.json"), JSON.stringify(PLAN));
  (await world.oah("packet", "new", "t", "--from", plan, "--floor", "medium", "--kind", "migration")).ok();
  (await world.oah("intent", "accept")).ok();
  (await world.oah("start")).ok();
  const tierOf = async (stage, turn, ...words) => {
    await world.script({ [stage]: [turn] }).oah(...words);
    return world.envOf(stage, world.calls.filter((each) => each === stage).length).OAH_TIER;
  };
  const built = (...flags) => tierOf("initial", BUILDS, "call", "builder", ...flags);
  assert.deepEqual([await built(), await built("--reasoning", "max"), await built("--tier", "low")], [
    "high",
    "max",
    "medium",
  ]);
  (await world.oah("gates", "check", "--approve")).ok();
  world.sh("git add -A && git commit -qm Greet");
  assert.equal(await tierOf("review", reviews(finding()), "review", "--tier", "low"), "high");
  assert.equal(await tierOf("correction", FIXES, "fix", "--tier", "medium", "--floor", "max"), "max");
});

Deno.test("a new generation joins with one notice, and init writes a subagent for each tier", async () => {
  await using world = routedWorld();
  const medium = /^ +medium +(claude\S+|default) +medium +(.*)/m;
  const unscored = (await world.oah("models")).ok();
  assert.deepEqual(medium.exec(unscored.stdout).slice(1), ["default", "claude's default model: no scores"]);
  assert.match(unscored.stderr, /^OAH_MODEL_NO_SCORES: /m);
  await importScores(world);

  const next = BIRDS.map(([alias, id, price]) => [alias, id.replace("heron-3", "heron-4"), price]);
  put(join(world.root, "claude.listing"), claudeListing(next));
  assert.equal(medium.exec((await world.oah("models")).ok().stdout)[1], "claude-heron-3");
  const { stdout, stderr } = (await world.oah("models", "--refresh")).ok();
  assert.match(
    stderr,
    /^OAH_MODEL_CHANGED: claude now lists claude-heron-4, and no longer lists claude-heron-3/m,
  );
  assert.match(medium.exec(stdout)[0], /claude-heron-4 .*inherited from Claude Heron 3/);
  assert.match(stdout, /^Scores: .*Epoch AI.*CC BY 4\.0/m);
  assert.equal((await world.oah("models", "--refresh")).ok().stderr, "");

  (await world.oah("init", "--yes", "--with-agents")).ok();
  const agents = ["low", "medium", "high", "max"].map((tier) =>
    /^model: "(\w+)"\neffort: "(\w+)"$/m.exec(world.read(`.claude/agents/oah-${tier}.md`)).slice(1).join(" ")
  );
  assert.deepEqual(agents, ["wren low", "heron medium", "hawk high", "condor max"]);

  world.sh("for file in ~/.local/share/oah/models/*; do echo {} >$file; done");
  assert.equal(medium.exec((await world.oah("models")).ok().stdout)[1], "default");
});

Deno.test("a failed fetch blocks no run and stays explained", { ignore: !canInjectFetch }, async () => {
  await using world = withInjectedFetch(routedWorld()).script({
    plan: [claudePlans()],
    initial: [claudeDoes(BUILDS)],
    review: [codexSays(APPROVAL)],
  });
  world.answer({ [EPOCH]: { status: 429, body: "" } });
  assert.match((await world.run()).ok().stderr, /build is medium: default model, effort medium, .*no scores/);
  const { all } = (await world.oah("models")).ok();
  assert.match(all, /^OAH_MODEL_NO_SCORES: .*rate-limited 429/m);
  assert.match(all, /^Next: oah models --refresh/m);
  assert.equal(world.requests().length, 2);
});

Deno.test(
  "fetch_scores = false holds at once, whatever the base says",
  { ignore: !canInjectFetch },
  async () => {
    await using world = withInjectedFetch(
      await manualWorld({ config: null, files: { ".oah/config.toml": "" } }),
    );
    installLister(world, "codex");
    world.write(".oah/config.toml", "[models]\nfetch_scores = false\n");
    (await world.oah("recommend", "t", "--stage", "review")).ok();
    assert.deepEqual(world.requests(), []);
    world.write(".oah/config.toml", "");
    (await world.oah("recommend", "t", "--stage", "review")).ok();
    assert.equal(world.requests().length, 2);
  },
);
