import * as fc from "fast-check";
import assert from "node:assert/strict";
import { answerStop, currentStop } from "../../src/loop/answer.ts";
import { nextStep } from "../../src/loop/next_step.ts";
import { stopData } from "../../src/loop/stop.ts";
import { Task } from "../../src/task/task.ts";
import { factsAt } from "../support/facts.ts";
import { ALL_ROWS } from "../support/situations.ts";
import { step, teamWorld } from "../support/team.ts";
import { forAll, refuses } from "../support/unit.ts";
import { APPROVES, BUILDS, makeWorld, PLAN, plans, writes } from "../support/world.ts";

const answerWith = ({ name, needs, amends }) => (
  { choice: name, text: needs && "my words", ...amends && { check: "grep -q never README.md" } }
);

/** These change files or the store, so they are tried on a real repository below. */
const ON_FILES =
  /^(yes|discard|undo|widen|amend|attest|abort)$|^(OAH_PROTECTED_CHANGED keep|OAH_SYNC_CONFLICT revise|OAH_STEP_\w+ dismiss)$/;
const isOnFiles = ({ code }, { name }) => ON_FILES.test(name) || ON_FILES.test(`${code} ${name}`);

/** The events that an answer records, where that is all that it does. */
async function eventsOf(facts, stop, answer) {
  const events = [];
  const session = {
    env: {},
    report() {},
    store: { latestOfEach: () => [], keyed: () => [], newest: () => [], transact: (act) => act() },
  };
  const task = { ...facts, name: "t", session, record: (...more) => events.push(...more), notice() {} };
  await answerStop(task, { facts, stop }, answer);
  return events;
}

async function stopIn(stage, options, events = []) {
  const facts = await factsAt(stage, { ...options, answers: events });
  const next = nextStep(facts);
  return next.kind === "stop" ? { facts, stop: next.stop } : null;
}

const SPENT = ["a spent budget", "baselined", { then: [{ type: "budgeted", limits: { calls: 1 } }] }];
const STOPS = [];
for (const [what, stage, options] of [...ALL_ROWS, SPENT]) {
  const asked = await stopIn(stage, options);
  if (asked) STOPS.push({ what, stage, options, ...asked });
}

Deno.test("each choice of each stop records something, and does not lead straight back", async () => {
  const tried = new Set();
  for (const { what, stage, options, facts, stop } of STOPS) {
    for (const choice of stop.choices.filter((choice) => !isOnFiles(stop, choice))) {
      const events = await eventsOf(facts, stop, answerWith(choice));
      assert.notDeepEqual(events, [], `${what}: ${choice.name}`);
      const after = await stopIn(stage, options, events);
      assert.notDeepEqual(after && stopData(after.stop), stopData(stop), `${what}: ${choice.name}`);
      tried.add(`${stop.code} ${choice.name}`);
    }
  }
  assert.ok(tried.size > 35, `only ${tried.size} choices were tried`);
});

Deno.test("whatever is answered, a task comes to a step, or to a stop that is decided on files", () =>
  forAll(
    200,
    fc.constantFrom(...STOPS),
    fc.array(fc.nat(), { minLength: 8, maxLength: 8 }),
    async ({ stage, options }, picks) => {
      const events = [];
      for (const pick of picks) {
        const asked = await stopIn(stage, options, events);
        // Going back in a design conversation may go on for as long as the user likes.
        const choices = asked?.stop.choices.filter((each) =>
          !isOnFiles(asked.stop, each) && !/^(back|ask)$/.test(each.name)
        );
        if (!choices?.length) return;
        events.push(
          ...await eventsOf(asked.facts, asked.stop, answerWith(choices[pick % choices.length])),
        );
      }
      assert.fail(`still asked after ${JSON.stringify(events)}`);
    },
  ));

Deno.test("a choice that is not offered, or that lacks its words, is refused and records nothing", async () => {
  for (const { facts, stop } of STOPS.filter(({ stop }) => stop.choices.length > 0)) {
    const lacking = stop.choices.filter(({ needs, amends }) => needs || amends).map(({ name }) => name);
    for (const choice of ["maybe", ...lacking]) {
      const task = { name: "t", record: () => assert.fail(`${stop.code} ${choice} was recorded`) };
      await refuses(() => answerStop(task, { facts, stop }, { choice, text: " " }), "OAH_USAGE");
    }
  }
});

async function stopped(turns, ...flags) {
  const world = makeWorld().script(turns);
  await world.oah("run", "greet by name", "--task", "t", ...flags);
  return world;
}
const builds = (more) => stopped({ plan: [plans()], initial: [`${BUILDS}; ${more}`] }, "--yes");
const gated = (check) => plans({ gates: [{ ...PLAN.gates[0], check, expect: null }] });
const LEDGER = ".oah/tasks/t/GATES.md";

const ON_A_REPOSITORY = {
  OAH_INTENT_NOT_ACCEPTED: () => stopped({ plan: [plans()] }),
  OAH_GATES_ALREADY_GREEN: async () => {
    const world = await stopped({ plan: [gated("test -e README.md"), gated("test -e README.md")] });
    await world.oah("answer", "yes");
    return world;
  },
  OAH_SCOPE_EXCEEDED: () => builds(writes("other.txt", "x")),
  OAH_PROTECTED_CHANGED: () => builds(`echo '# more' >>.oah/config.toml`),
  OAH_GATES_UNAPPROVED: () => builds(`sed 's/CHECK: /CHECK: true; /' ${LEDGER} >x && mv x ${LEDGER}`),
  OAH_GATES_INVALID: () => builds(`echo '- [ ] no id' >>${LEDGER}`),
  OAH_GATES_MANUAL: () => stopped({ plan: [gated(null)], initial: [BUILDS], review: [APPROVES] }, "--yes"),
  async OAH_SYNC_CONFLICT() {
    const world = await stopped({
      plan: [plans()],
      initial: [BUILDS],
      review: [APPROVES],
      correction: ["true", "true"],
    }, "--yes");
    world.pushAsTeammate({ "src/hi.sh": "echo Welcome\n" });
    await world.oah("sync");
    return world;
  },
  async OAH_STEP_SCOPE_EXCEEDED() {
    const world = teamWorld([
      step("a", { turns: [`${writes("src/a.txt", "a")}; ${writes("src/b.txt", "b")}`] }),
    ]);
    await world.run("--team", "2");
    return world;
  },
};

for (const [code, make] of Object.entries(ON_A_REPOSITORY)) {
  Deno.test(`on a repository, no choice at ${code} leads straight back to it`, async () => {
    for (let index = 0, choices = null; !choices || index < choices; index++) {
      await using world = await make();
      const task = new Task(await world.session(), "t");
      const asked = await currentStop(task);
      assert.equal(asked?.stop.code, code);
      const onFiles = asked.stop.choices.filter((choice) => isOnFiles(asked.stop, choice));
      choices = onFiles.length;
      await answerStop(task, asked, answerWith(onFiles[index]));
      assert.notEqual((await currentStop(task))?.stop.code, code, onFiles[index].name);
    }
  });
}
