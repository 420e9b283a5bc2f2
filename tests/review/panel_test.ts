import * as fc from "fast-check";
import assert from "node:assert/strict";
import * as v from "valibot";
import { assess } from "../../src/review/assessment.ts";
import { fillSeats } from "../../src/review/seats.ts";
import { judge, reviewSchema } from "../../src/review/verdict.ts";
import { conclude, seatsFor, tally, triggersOf } from "../../src/review/votes.ts";
import { approversOf, noReviews, updateReviews } from "../../src/task/review_state.ts";
import { forAll, refuses } from "../support/unit.ts";
import { finding } from "../support/world.ts";

const CONDITIONS = [{ id: "AC1", text: "One" }, { id: "AC2", text: "Two" }];
const MET = CONDITIONS.map(({ id }) => ({ id, met: true }));
const answer = (fields) => v.parse(reviewSchema, { summary: "", confidence: 1, findings: [], ...fields });
const FIRST = { round: 1, intent: "i", content: "c", confidence: 0.9, outcome: "converged", findings: [] };

Deno.test("an unmet condition, drift and a gamed check each block, until the user rules on those very files", () => {
  const roundOf = (fields, series = noReviews(), content = "c") => (
    { content, ...judge(assess(answer(fields), CONDITIONS, series, content), series) }
  );
  for (const fields of [{}, { conditions: MET, drift: { score: 0.3 }, gamed_checks: [] }]) {
    assert.equal(roundOf(fields).outcome, "converged");
  }
  const blocking = [
    { conditions: [MET[0], { id: " ac2", met: false }] },
    { drift: { score: 0.31 } },
    { gamed_checks: [{ title: "Ada is special-cased", detail: "" }] },
  ];
  for (const fields of blocking) {
    const [series, round] = [noReviews(), roundOf(fields)];
    assert.equal(round.outcome, "changes-requested");
    updateReviews(series, { type: "reviewed", round }, null);
    updateReviews(series, { type: "decided", decision: { text: "So be it.", then: "dismiss" } }, null);
    assert.equal(roundOf(fields, series).outcome, "converged");
    assert.equal(roundOf(fields, series, "other files").outcome, "needs-decision");
  }
});

Deno.test("an answer that judges some conditions must judge each once, and scores must be in range", async () => {
  const cases = [[[], /whether AC1/], [[MET[0]], /whether AC2/], [[...MET, MET[0]], /AC1 twice/], [[{
    id: "AC9",
    met: true,
  }], /AC9/]];
  for (const [conditions, why] of cases) {
    await refuses(
      () => assess(answer({ conditions }), CONDITIONS, noReviews(), "c"),
      "OAH_ANSWER_INVALID",
      why,
    );
  }
  for (const score of [-0.1, 30]) assert.throws(() => answer({ drift: { score } }));
});

Deno.test("a panel approves by two thirds of its seats, never over a P0, and then satisfies the policy", async () => {
  const anyVote = fc.constantFrom(
    "yes",
    "yes",
    "yes",
    "yes",
    "yes",
    "yes",
    "P1",
    "P1",
    "absent",
    "absent",
    "P0",
  );
  const seen = new Set();
  await forAll(
    400,
    fc.integer({ min: 1, max: 9 }),
    fc.array(anyVote, { minLength: 11, maxLength: 11 }),
    (reviewers, all) => {
      const votes = all.slice(0, seatsFor(reviewers));
      const ballots = votes.flatMap((vote, index) =>
        vote === "absent" ? [] : {
          seat: index + 1,
          approves: vote === "yes",
          findings: vote === "yes" ? [] : [finding({ severity: vote })],
        }
      );
      const sitting = { first: FIRST, triggers: [], seats: votes.length, ballots };
      const isEnough = (...kinds) =>
        3 * votes.filter((vote) => kinds.includes(vote)).length >= 2 * votes.length;
      const expected = votes.includes("P0")
        ? "needs-decision"
        : isEnough("yes")
        ? "converged"
        : isEnough("yes", "absent")
        ? null
        : "changes-requested";
      const round = tally(sitting) === "short" ? null : conclude(sitting, noReviews());
      assert.equal(round?.outcome ?? null, expected);
      if (round) assert.equal(approversOf(round).length >= reviewers, expected === "converged");
      seen.add(expected);
    },
  );
  assert.equal(seen.size, 4);
});

Deno.test("a panel is called for the policy, low confidence or a spec that no panel has approved, and for nothing else", () => {
  const grown = { ...FIRST, added: "a" };
  const cases = [
    [FIRST, [], 1, []],
    [{ ...FIRST, confidence: 0.7 }, [FIRST], 1, []],
    [{ ...FIRST, confidence: 0.69 }, [], 2, ["policy", "confidence"]],
    [{ ...FIRST, intent: "revised" }, [FIRST], 1, []],
    [{ ...FIRST, intent: "by a worker" }, [FIRST], 1, ["spec"]],
    [grown, [], 1, ["spec"]],
    [grown, [FIRST, { ...grown, panel: {}, outcome: "changes-requested" }], 1, ["spec"]],
    [grown, [FIRST, { ...grown, panel: {} }], 1, []],
  ];
  for (const [first, earlier, reviewers, triggers] of cases) {
    assert.deepEqual(triggersOf(first, earlier, reviewers, ["by a worker"]), triggers);
  }
});

Deno.test("seats go to different engines, then to different models, before any voice is heard twice", () => {
  const seated = (...offers) =>
    fillSeats(
      offers.map(([engine, ...models]) => [{ engine }, ...models.map((model) => ({ engine, model }))]),
      "codex",
      3,
    )
      .map(({ engine, model }) => model ?? engine).join(" ");
  assert.equal(seated(["codex"]), "codex codex codex");
  assert.equal(seated(["codex", "x2"]), "x2 codex x2");
  assert.equal(seated(["codex"], ["a"], ["b"], ["c"]), "a b c");
  assert.equal(seated(["claude", "c2", "c3"], ["codex"]), "claude codex c2");
  assert.equal(seated(["claude", "c2"], ["codex", "x2"]), "claude c2 x2");
});
