import assert from "node:assert/strict";
import { join } from "node:path";
import { clarity, LONG_NAMES, NO_NAME, PROOF, rates, WHO } from "../../support/design.ts";
import { castWorld, partsCalled, reflects } from "../../support/evolving.ts";
import { Story } from "../../support/story.ts";
import { step, teamPlan, teamWorld } from "../../support/team.ts";
import { APPROVES, makeWorld } from "../../support/world.ts";

const STEPS = [step("a"), step("b")];
const IN_STEPS = teamPlan(STEPS, { clarity: clarity(0.9) });
const design = (world, ...flags) => world.oah("design", "a better greeting", "--task", "t", ...flags);

async function assertTeamBuilds(world) {
  world.script({ review: [APPROVES] });
  assert.match((await world.oah("answer", "t", "yes")).ok().stdout, /^OAH_READY: /m);
  assert.deepEqual(STEPS.map(({ id }) => world.callsOf(id)), [1, 1]);
}

Deno.test("a design that starts with --team is planned in steps once", async () => {
  await using world = teamWorld(STEPS, { plan: [IN_STEPS] });
  (await design(world, "--team", "2", "--here")).refused("OAH_USAGE", 2);
  assert.match((await design(world, "--team", "2")).ok().stdout, /Steps[^]*^OAH_DESIGNED: /m);
  (await world.oah("resume", "t", "--team", "3")).ok();
  await assertTeamBuilds(world);
});

Deno.test("a finished design gets a team by one more plan, which keeps its decisions and no edit is lost", async () => {
  await using world = teamWorld(STEPS, { plan: [rates(0.9, WHO), IN_STEPS] });
  (await design(world)).refused("OAH_DESIGN_QUESTION");
  assert.match((await world.oah("answer", "t", "take")).ok().stdout, /oah resume t --team 3/);
  const path = join((await world.status()).worktree, ".oah/tasks/t/PACKET.md");
  const drafted = world.read(path);
  world.write(path, drafted.replace("names the person", "names everybody"));
  assert.match((await world.oah("resume", "t", "--team", "2")).refused("OAH_USAGE", 2).stderr, /your edits/);
  world.write(path, drafted);

  assert.match((await world.oah("resume", "t", "--team", "2")).ok().stdout, /Steps[^]*^OAH_DESIGNED: /m);
  assert.ok(world.read(path).includes(WHO.recommended));
  await assertTeamBuilds(world);
});

Deno.test("a team that comes in the middle of the conversation is planned for after its last answer", async () => {
  await using world = teamWorld(STEPS, { plan: [rates(0.9, WHO), IN_STEPS] });
  (await design(world)).refused("OAH_DESIGN_QUESTION");
  (await world.oah("design", "--team", "2")).refused("OAH_DESIGN_QUESTION");
  (await world.oah("answer", "take")).ok();
  await assertTeamBuilds(world);
});

Deno.test("a task that was not designed gets no team later", async () => {
  await using world = makeWorld().script({ plan: [rates(0.9)] });
  (await world.oah("run", "greet", "--task", "t")).refused("OAH_INTENT_NOT_ACCEPTED");
  assert.match((await world.oah("resume", "--team", "2")).refused("OAH_USAGE", 2).stderr, /has no steps/);
});

for (const isLater of [false, true]) {
  Deno.test(`a design evolves, with --evolve given to ${isLater ? "resume" : "design"}`, async () => {
    await using world = castWorld({ planner: rates(0.9), reflector: reflects() });
    const first = (await design(world, ...isLater ? [] : ["--evolve"])).ok();
    const designed = isLater ? (await world.oah("resume", "--evolve")).ok() : first;
    assert.match(designed.stdout, /Evolves[^]*^OAH_DESIGNED: /m);
    assert.match((await world.oah("answer", "yes")).ok().stdout, /Evolution[^]*^OAH_READY: /m);
    assert.match(partsCalled(world), /^planner builder reviewer wonderer/);
  });
}

Deno.test("said gets the answers that stand, word for word, and nothing that was assumed", () => {
  const story = new Story();
  story.state.said = ["a better greeting"];
  const score = { clarity: clarity(0.4), project: "existing", ambiguity: 0.6, weak: [] };
  const answers = (number, kind, text) => ({ type: "design-answered", number, reply: { kind, text } });
  story.record(
    { type: "design-scored", score, plan: "{}", questions: [NO_NAME, WHO, PROOF, LONG_NAMES] },
    answers(1, "say", "Nothing"),
    answers(1, "say", "A hint:\n  usage: hi NAME"),
    answers(2, "take"),
    answers(1, "later"),
    answers(3, "na"),
    answers(3, "unknown"),
    { type: "design-assumed" },
    { type: "design-clarified", text: "Keep it  short" },
    { type: "design-overridden", reason: "" },
  );
  assert.deepEqual(story.state.said, [
    "a better greeting",
    `[Asked: ${NO_NAME.question}] A hint:\n  usage: hi NAME`,
    `[Asked: ${WHO.question}] [Took the recommendation: ${WHO.recommended}]`,
    "Keep it  short",
  ]);
});
