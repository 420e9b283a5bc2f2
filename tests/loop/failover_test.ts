import assert from "node:assert/strict";
import { join } from "node:path";
import { independenceProblem } from "../../src/engines/failover.ts";
import { APPROVAL, claudeSays, codexFails, codexSays, launchesOf } from "../support/engine_stand_ins.ts";
import { publish, receiptsOn } from "../support/receipts.ts";
import { does, step, teamPlan } from "../support/team.ts";
import {
  CLAUDE_BUILDS,
  CLAUDE_PLANS,
  claudeAtLimit,
  hanging,
  HANGS,
  RUN,
  standInWorld,
} from "../support/unattended.ts";
import { APPROVES, BUILDS, finding, FIXES, PLAN, put, reviews, until } from "../support/world.ts";

const ON_PLAN = {
  claude: '{"authMethod":"claude.ai","subscriptionType":"max"}',
  codex: "Logged in using ChatGPT",
};
const BY_USE = {
  claude: '{"authMethod":"api_key","apiKeySource":"apiKeyHelper"}',
  codex: "API key configured - sk-***",
};
/** These end after the task's time does, so a run that would wait stops at once. */
const CLAUDE_OUT = claudeAtLimit(Math.round(Date.now() / 1000) + 100 * 3600);
const CODEX_OUT = codexFails("You've hit your usage limit. Try again in 100h.");
const CODEX_BUILDS = `${BUILDS}; ${codexSays("Done.")}`;
const CRITIC =
  'review = "critic"\n[engines.critic]\ncommand = ["sh", "-c", "sh $WORLD/engine.sh $WORLD/turns"]';

function signIn(world, accounts) {
  for (const [name, status] of Object.entries(accounts)) {
    put(join(world.root, `${name}.status`), `${status}\n`);
  }
  return world;
}

function twoPlans(config = "") {
  const world = standInWorld(config);
  for (const name of Object.keys(ON_PLAN)) {
    const status = `[ "$2" != status ] || exec cat '${world.root}/${name}.status'`;
    const path = join(world.bin, name);
    put(path, world.read(path).replace("\n", () => `\n${status}\n`), 0o755);
  }
  return signIn(world, ON_PLAN);
}

const turnsOf = (world) => launchesOf(world).map(({ engine, stage }) => `${stage} ${engine}`).join(", ");
const authorsIn = (world) =>
  world.sh("git log --branches --format=%B").match(/(?<=^Agent-Engine: ).*/gm).sort();

Deno.test("no engine changes sides where the review would have been independent", () => {
  const config = { stages: { review: "codex" }, review: { panel: [] } };
  const may = (stage, owner, other, authors, settings = config) =>
    independenceProblem(settings, { stage, owner }, other, authors) === null;
  assert.ok(may("plan", "claude", "codex", []));
  assert.ok(!may("initial", "claude", "codex", ["claude"]));
  assert.ok(may("correction", "claude", "codex", ["claude", "Codex"]));
  assert.ok(may("correction", "codex", "claude", []));
  assert.ok(!may("correction", "codex", "claude", [], { ...config, review: { panel: ["claude"] } }));
  assert.ok(!may("review", "codex", "claude", ["Claude"]));
  assert.ok(may("review", "codex", "claude", ["human"]));
  assert.ok(may("review", "codex", "claude", ["claude", "codex"]));
});

Deno.test("the reviewer takes over the plan, and not the build", async () => {
  await using world = twoPlans().script({ plan: [CLAUDE_OUT, codexSays(PLAN)], initial: [CLAUDE_OUT] });
  const { stderr } = (await world.run()).refused("OAH_ENGINE_LIMIT", 69);
  assert.match(stderr, /claude was at its usage limit, so codex took over the plan stage/);
  assert.match(stderr, /codex cannot take over, since it is to review the change/);
  assert.equal(turnsOf(world), "plan claude, plan codex, initial claude");
});

Deno.test("the author takes over a correction, and not the review", async () => {
  await using world = twoPlans().script({
    plan: [CLAUDE_PLANS],
    initial: [CLAUDE_BUILDS],
    review: [codexSays({ ...APPROVAL, findings: [finding()] }), CODEX_OUT],
    correction: [CODEX_OUT, `${FIXES}; ${claudeSays("Done.")}`],
  });
  const { stderr } = (await world.run()).refused("OAH_ENGINE_LIMIT", 69);
  assert.match(stderr, /claude cannot take over, since it wrote some of the change/);
  assert.match(turnsOf(world), /correction codex, correction claude, review codex$/);
  assert.deepEqual(authorsIn(world), ["claude"]);
});

Deno.test("a build moves to the other engine, stays there across a crash, and is signed by both", async () => {
  await using world = twoPlans(CRITIC).script({
    plan: [CLAUDE_PLANS],
    initial: [`echo half >src/half; ${CLAUDE_OUT}`, HANGS, CODEX_BUILDS],
    review: [APPROVES],
  });
  const run = world.spawn(...RUN);
  using _worker = await hanging(world);
  Deno.kill(run.pid, "SIGKILL");
  await run.done;
  const { json } = (await world.oah("resume", "--json")).ok();
  assert.equal(turnsOf(world), "plan claude, initial claude, initial codex, initial codex");
  assert.deepEqual([json.independent, authorsIn(world)], ["yes", ["claude", "codex"]]);
});

Deno.test("a review moves to an engine that wrote nothing", async () => {
  await using world = twoPlans(CRITIC.replace("review", "initial")).script({
    plan: [CLAUDE_PLANS],
    initial: [BUILDS],
    review: [CODEX_OUT, claudeSays(APPROVAL)],
  });
  const { json } = (await world.run("--json")).ok();
  assert.deepEqual(json.rounds.map(({ engine, independent }) => [engine, independent]), [["claude", "yes"]]);
  const receipt = JSON.stringify(receiptsOn(world, await publish(world)));
  assert.match(receipt, /"engine":"claude","model":"claude-stand-in","independent":"yes"/);
});

Deno.test("an engine that the user names for a call is not replaced", async () => {
  await using world = twoPlans().script({
    plan: [CLAUDE_OUT, CLAUDE_OUT, codexSays(PLAN)],
    initial: [CLAUDE_OUT],
  });
  signIn(world, { codex: BY_USE.codex });
  (await world.run()).refused("OAH_ENGINE_LIMIT", 69);
  signIn(world, ON_PLAN);
  (await world.oah("call", "claude", "t", "--stage", "plan")).refused("OAH_ENGINE_LIMIT", 69);
  assert.equal(turnsOf(world), "plan claude, plan claude");
  (await world.oah("resume")).refused("OAH_ENGINE_LIMIT", 69);
  assert.equal(turnsOf(world), "plan claude, plan claude, plan codex, initial claude");
});

Deno.test("calls go back once the limit has ended", async () => {
  const end = Math.round(Date.now() / 1000) + 12;
  await using world = twoPlans(`correction = "claude"\n${CRITIC}\n[engines.codex]`).script({
    plan: [CLAUDE_PLANS],
    initial: [claudeAtLimit(end), CODEX_BUILDS],
    review: [`until [ -e "$WORLD/over" ]; do sleep 0.1; done; ${reviews(finding())}`, APPROVES],
    correction: [`${FIXES}; ${claudeSays("Done.")}`],
  });
  const run = world.spawn(...RUN);
  await until(() => world.calls.includes("review"), "the review", 120_000);
  const over = Math.max(end * 1000, Date.now() + 5000);
  await until(() => Date.now() > over);
  world.write("../over", "");
  (await run.done).ok();
  assert.equal(turnsOf(world), "plan claude, initial claude, initial codex, correction claude");
});

Deno.test("a call never moves from a plan to billing by use, or to billing that is not known", async () => {
  await using world = twoPlans().script({
    plan: [...Array(5).fill(CLAUDE_OUT), codexSays(PLAN)],
    initial: [CLAUDE_OUT],
  });
  const waits = async (why, command = ["resume"]) =>
    assert.match((await world.oah(...command)).refused("OAH_ENGINE_LIMIT", 69).stderr, why);
  signIn(world, { codex: BY_USE.codex });
  await waits(/codex cannot take over, since it is billed by use/, RUN);
  signIn(world, { codex: "Logged in using access token" });
  await waits(/not known to be on a plan/);
  signIn(world, ON_PLAN);
  world.env.CODEX_API_KEY = "made-up-key";
  await waits(/billed by use/);
  delete world.env.CODEX_API_KEY;
  const settings = put(join(world.env.HOME, ".codex/config.toml"), 'model_provider = "mine"\n');
  await waits(/not known to be on a plan/);
  Deno.removeSync(settings);
  signIn(world, { codex: BY_USE.codex, claude: "{}" });
  await waits(/billed by use/);
  assert.doesNotMatch(turnsOf(world), /codex/);
  signIn(world, BY_USE);
  await waits(/took over the plan stage/);
});

Deno.test("an engine that is held below the floor does not take over", async () => {
  await using world = twoPlans('[engines.codex]\neffort = "low"').script({ plan: [CLAUDE_OUT] });
  const { stderr } = (await world.run("--floor", "high")).refused("OAH_ENGINE_LIMIT", 69);
  assert.match(stderr, /codex cannot take over, since it has no model for the floor high/);
});

Deno.test("an engine that takes over and has no credit gives the call back", async () => {
  await using world = twoPlans().script({
    plan: [CLAUDE_OUT, codexFails("You are out of credits."), CLAUDE_OUT],
  });
  const { stderr } = (await world.run()).refused("OAH_ENGINE_LIMIT", 69);
  assert.match(stderr, /codex cannot take over, since its account was turned away/);
  assert.equal(turnsOf(world), "plan claude, plan codex, plan claude");
});

Deno.test("a team's step moves", async () => {
  const steps = [step("a"), step("b", { after: ["a"] })];

  const builds = (id) => `${does(id)}; ${codexSays("Done.")}`;
  await using world = twoPlans(`plan = "critic"\n${CRITIC}`).script({
    plan: [teamPlan(steps)],
    initial: [CLAUDE_OUT, builds("a"), CLAUDE_OUT, builds("b")],
    review: [APPROVES],
  });
  (await world.run("--team", "2")).ok();
  assert.equal(turnsOf(world), "initial claude, initial codex, initial claude, initial codex");
  assert.deepEqual([...new Set(authorsIn(world))], ["codex"]);
});

Deno.test("a panel that cannot decide without a seat gives it to the other engine", async () => {
  const config = `${CRITIC.replace("review", "initial")}\n[review]\npanel = ["claude", "codex"]`;
  await using world = twoPlans(config).script({ plan: [CLAUDE_PLANS], initial: [BUILDS] });
  // Claude Code has two of the three seats. They are asked at once, so each engine has a turn of its own.
  const plays = (name, turn) => {
    const path = join(world.bin, name);
    const script = put(join(world.root, `${name}.seat`), turn);
    put(
      path,
      world.read(path).replace(/^exec sh/m, `[ -z "$OAH_SEAT" ] || exec sh '${script}'\nexec sh`),
      0o755,
    );
  };
  plays("claude", `cat >/dev/null; ${CLAUDE_OUT}`);
  plays("codex", `cat >/dev/null; ${codexSays(APPROVAL)}`);
  world.script({ review: [codexSays({ ...APPROVAL, confidence: 0.5 })] });
  const { json, stderr } = (await world.run("--json")).ok();
  assert.match(stderr, /so codex took over the review stage/);
  assert.equal(json.independent, "yes");
});
