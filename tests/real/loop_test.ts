import assert from "node:assert/strict";
import { assertStrict } from "../support/strict_schema.ts";
import { finding, World } from "../support/world.ts";
import { engineWorld, otherThan, stages, withEngines } from "./engine_world.ts";
import { textIn, TOKENS_PER_REQUEST } from "./model_server.ts";
import { APPROVES, BUILDS, FIXES, plans, reviews, writes } from "./turns.ts";

/** Neither is its CLI's default. */
const PINNED = {
  claude: { model: "claude-sonnet-5-6", effort: "max" },
  codex: { model: "gpt-6.2-sol", effort: "xhigh" },
};
const PINS = Object.entries(PINNED)
  .map(([name, { model, effort }]) => `\n[engines.${name}]\nmodel = "${model}"\neffort = "${effort}"\n`).join(
    "",
  );

/** Text that a shell, a template or an encoder on the way would change. */
const AWKWARD =
  'It ignores "$1", `$(id)`, $& and {{job}}\tin C:\\new:  Zoë, Zoe\u0308, 世界 🙂 <b>&amp;</b>.';

const trailers = (world, count) =>
  world.sh(
    `git log --reverse --format='%(trailers:key=Agent-Engine,valueonly,separator=%x2C)' -${count}`,
    world.remote,
  )
    .split("\n");

for (const builder of ["claude", "codex"]) {
  const reviewer = otherThan(builder);

  Deno.test(`the real ${builder} plans and builds, the real ${reviewer} reviews and fixes, and it lands`, async (t) => {
    await using world = engineWorld({ config: stages(builder) + PINS, standing: "sh src/hi.sh" });
    world.model.script(plans({ problem: AWKWARD }), BUILDS, reviews(finding()), FIXES, APPROVES);
    const run = (await world.run("--json")).ok().json;
    const { calls } = world.model;
    assert.deepEqual(calls.map(({ engine }) => engine), [builder, builder, reviewer, reviewer, reviewer]);
    assert.deepEqual(run.rounds.map(({ outcome }) => outcome), ["changes-requested", "converged"]);
    assert.match(calls[3].prompt, /R1-F1 P1 An empty name is greeted/);

    const packet = world.read(`${run.worktree}/.oah/tasks/t/PACKET.md`);
    (await world.land()).ok();
    assert.equal(world.remoteHead, run.head);
    assert.equal(world.sh("git pull -q --ff-only && sh src/hi.sh"), "Hello, world!");

    await t.step("the accepted intent is in every request after the plan, byte for byte", () => {
      const intent = /<!-- OAH_INTENT:BEGIN -->([^]*)<!-- OAH_INTENT:END -->/.exec(packet)[1].trim();
      assert.ok(intent.includes(AWKWARD), intent);
      for (const body of calls.slice(1).flatMap(({ requests }) => requests)) {
        assert.ok(textIn(body).includes(intent));
      }
    });

    await t.step(
      "the plan's and the review's schemas reach the server, and meet the strict-mode rules",
      () => {
        assert.deepEqual(calls.map(({ schema }) => schema?.type), [
          "object",
          undefined,
          "object",
          undefined,
          "object",
        ]);
        assert.ok(calls[0].schema.properties.gates && calls[2].schema.properties.findings);
        for (const { schema } of [calls[0], calls[2]]) assertStrict(schema);
      },
    );

    await t.step("the pinned model and effort reach the server, and the receipt names the model", () => {
      for (const { engine, model, effort } of calls) assert.deepEqual({ model, effort }, PINNED[engine]);
      assert.equal(run.rounds[1].model, PINNED[reviewer].model);
    });

    await t.step("tokens and cost are recorded, and the cost of codex is marked as an estimate", () => {
      const records = world.callRecords();
      assert.deepEqual(
        records.map(({ tokens }) => tokens),
        calls.map(({ requests: { length } }) => (
          { input: length * TOKENS_PER_REQUEST.input, output: length * TOKENS_PER_REQUEST.output }
        )),
      );
      for (const { engine, usd, isEstimate = false } of records) {
        assert.ok(usd > 0, `${engine}: ${usd}`);
        assert.equal(isEstimate, engine === "codex");
      }
      assert.equal(run.spend.usd, records.reduce((sum, { usd }) => sum + usd, 0));
      assert.deepEqual([run.spend.unpriced, run.spend.estimated], [0, true]);
    });

    await t.step(
      "the commit names its engines, and a review by an engine that corrected is not independent",
      () => {
        assert.deepEqual(trailers(world, 1), [`${builder},${reviewer}`]);
        assert.deepEqual(run.rounds.map(({ independent }) => independent), ["yes", "no"]);
      },
    );

    await t.step("no permission, sandbox or trust check is bypassed", () => {
      const starts = world.commandLines().filter((line) => /^(claude .*--effort|codex exec) /.test(line));
      assert.equal(starts.length, calls.length);
      for (const line of world.commandLines()) {
        assert.doesNotMatch(line, /danger|bypass|--yolo|--trust|trust_level/i);
      }
    });
  });

  Deno.test(`a user with only ${builder} lands a task, and is told that the review was not independent`, async () => {
    await using world = engineWorld({ config: null, installed: [builder] });
    world.model.script(plans(), BUILDS, APPROVES);
    assert.match((await world.oah("init", "--yes")).ok().all, new RegExp(`Only ${builder} is installed`));
    const { head, rounds } = (await world.run("--json")).ok().json;
    assert.deepEqual(world.model.calls.map(({ engine }) => engine), [builder, builder, builder]);
    assert.deepEqual(rounds.map(({ engine, independent }) => [engine, independent]), [[builder, "no"]]);

    assert.match((await world.land()).ok().stdout, new RegExp(`not independent: ${builder} wrote`));
    assert.equal(world.remoteHead, head);
    assert.equal(world.sh("git pull -q --ff-only && sh src/hi.sh Ada"), "Hello, Ada!");
  });
}

Deno.test("the demo lands with the real engines", async () => {
  await using world = withEngines(new World());
  const gates = [{
    title: "Ada is greeted",
    check: "sh greet.sh Ada",
    expect: "Hello, Ada!",
    covers: ["AC1"],
  }];
  world.model.script(
    plans({ conditions: ["sh greet.sh Ada prints Hello, Ada!"], scope: ["greet.sh"], gates }),
    writes("greet.sh", 'echo "Hello, ${1:-world}!"\n'),
    APPROVES,
  );
  const { stdout } = (await world.oah("demo", "--engines", "real")).ok();
  assert.deepEqual(world.model.calls.map(({ engine }) => engine), ["claude", "claude", "codex"]);
  assert.match(stdout, /^OAH_LAND_LANDED/m);
  assert.doesNotMatch(stdout, /No model is involved/);
});
