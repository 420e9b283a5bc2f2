import assert from "node:assert/strict";
import { askedOf, routesOf } from "../support/catalogues.ts";
import { APPROVAL, codexSays } from "../support/engine_stand_ins.ts";
import { claudeDoes, claudePlans, codexDoes, importScores, routedWorld } from "../support/routed.ts";
import { BUILDS, writes } from "../support/world.ts";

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
