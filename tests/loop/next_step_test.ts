import * as fc from "fast-check";
import assert from "node:assert/strict";
import { nextStep } from "../../src/loop/next_step.ts";
import { nameOfNext } from "../../src/loop/step.ts";
import { edits, factsAt, STAGES } from "../support/facts.ts";
import { ALL_ROWS, OBJECTS, ROWS, SYNC } from "../support/situations.ts";
import { forAll } from "../support/unit.ts";

/** A step by its name, and a stop by its code and its choices. `revise` is shown only where it is recommended. */
async function nextAt(stage, options) {
  const next = nextStep(await factsAt(stage, options));
  return next.kind === "stop"
    ? [
      next.stop.code,
      ...next.stop.choices.map(({ name }) => name).filter((name, at) => name !== "revise" || at === 0),
    ].join(" ")
    : nameOfNext(next);
}

async function assertTable(rows) {
  const found = await Promise.all(
    rows.map(async ([what, stage, options]) => [what, await nextAt(stage, options)]),
  );
  assert.deepEqual(found, rows.map(([what, , , expected]) => [what, expected]));
}

Deno.test("the ordinary way leads from the request to ready", async () => {
  assert.deepEqual(await Promise.all(STAGES.map((stage) => nextAt(stage))), [
    ...[
      "prepare",
      "plan",
      "write-draft",
      "OAH_INTENT_NOT_ACCEPTED yes discard",
      "lease",
      "baseline",
      "build",
    ],
    ...["check", "commit", "review+prove", "review", "mutate", "finish", "ready"],
  ]);
});

for (const [when, rows] of Object.entries(ROWS)) Deno.test(`the next step ${when}`, () => assertTable(rows));

Deno.test("once there is a plan, every stop that asks something offers revise", async () => {
  const spent = ["a spent budget", "baselined", { then: [{ type: "budgeted", limits: { calls: 0 } }] }];
  for (const [what, stage, options] of [...ALL_ROWS, spent]) {
    const facts = await factsAt(stage, options);
    const { stop } = nextStep(facts);
    if (!stop?.choices.length || !facts.snapshot) continue;
    const offers = stop.choices.filter(({ name }) => name === "revise").length;
    assert.equal(offers, facts.state.draft ? 1 : 0, what);
  }
});

const CALL_AN_ENGINE = (
  "plan replan revise reconsider build repair correct satisfy-hooks resolve review panel wonder reflect try-idea run-steps sharpen"
).split(" ");

Deno.test("with a spent budget, each step that calls an engine stops, and no other does", async () => {
  const seen = new Set();
  for (const [what, stage, options] of ALL_ROWS) {
    const usual = await nextAt(stage, options);
    seen.add(usual);
    for (const limits of [{ calls: 0 }, { minutes: 0 }, { usd: 0 }]) {
      const spent = await nextAt(stage, {
        ...options,
        then: [...options.then ?? [], { type: "budgeted", limits }],
      });
      const isPaid = CALL_AN_ENGINE.includes(usual) || usual === "wait";
      assert.equal(spent, isPaid ? "OAH_BUDGET_EXHAUSTED more" : usual.replace("review+", ""), what);
    }
  }
  assert.deepEqual(CALL_AN_ENGINE.filter((name) => !seen.has(name)), []);
});

Deno.test("a task is ready only with settled gates, a clean worktree in scope, and a review of that very commit", () => {
  const gate = fc.constantFrom(
    "met",
    "waived",
    "unrun",
    "failed",
    "timeout",
    "unapproved",
    "unattested",
    "abandoned",
  );
  const faults = fc.record({
    ...{ own: gate, standing: gate, head: fc.constant("e"), content: fc.constant("other") },
    ...{ dirty: fc.constant(["src/hi.sh"]), outOfScope: fc.constant(["x"]), changes: fc.constant([]) },
    then: fc.constantFrom([edits("other")], [OBJECTS], [{ type: "feedback", text: "louder" }], [SYNC]),
  }, { requiredKeys: [] }).chain((all) => fc.subarray(Object.entries(all)).map(Object.fromEntries));
  return forAll(400, faults, async (seen) => {
    const isSound = Object.values(seen).every((value) => value === "met" || value === "waived");
    assert.equal(await nextAt("finished", seen) === "ready", isSound);
  });
});
