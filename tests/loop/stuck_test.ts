import * as fc from "fast-check";
import assert from "node:assert/strict";
import { failureSignature } from "../../src/gates/signature.ts";
import { fixJob, repairJob } from "../../src/loop/jobs.ts";
import { afterFailure, afterOscillation } from "../../src/loop/stuck.ts";
import { judge } from "../../src/review/verdict.ts";
import { Story } from "../support/story.ts";
import { forAll } from "../support/unit.ts";
import { finding } from "../support/world.ts";

const factsOf = ({ state }, gates = []) => ({ state, content: state.content, ledger: { value: { gates } } });

/** Runs the gates and corrects as the loop would. Each letter is one gate's way of failing, and a dot is a pass. */
function check(story, letters) {
  const gates = [...letters].map((signature, n) => ({
    gate: {
      ref: `G${n}`,
      digest: `G${n}`,
      title: "A gate",
      covers: [],
      check: { command: "x", expect: null, inputs: [] },
    },
    state: signature === "." ? "met" : "failed",
    evidence: { signature, why: "exit 1", output: "" },
  }));
  for (const { gate, state } of gates) {
    story.record({
      type: "gate-ran",
      gate: gate.digest,
      outcome: state === "met" ? "passed" : "failed",
      ms: 0,
    });
  }
  const [facts, failed] = [factsOf(story, gates), gates.filter(({ state }) => state === "failed")];
  const way = afterFailure(facts, failed);
  if (!way.code) story.call(repairJob(facts, failed, way.approach));
  return way.code ?? way.approach ?? "repair";
}

const course = (results, story = new Story()) =>
  results.split(" ").map((each) => check(story, each)).join(" ");

Deno.test("the same failure three times gets one rethink; three different ones stop", () => {
  assert.equal(course("a a a a"), "repair repair rethink OAH_GATES_UNMET");
  assert.equal(course("a a a b"), "repair repair rethink OAH_GATES_UNMET");
  assert.equal(course("a b a"), "repair repair OAH_GATES_UNMET");
  assert.equal(course("a a b"), "repair repair OAH_GATES_UNMET");
});

Deno.test("four corrections that get no more gates met stop, and progress starts the count again", () => {
  assert.equal(course("a. .a a. .a a."), "repair repair repair repair OAH_STUCK_STAGNANT");
  assert.equal(course("aa.. ..aa aa.. ..aa a... .a.."), "repair repair repair repair repair repair");
});

Deno.test("whatever keeps failing, the corrections come to a stop that lists them", async () => {
  const result = fc.stringMatching(/^[ab.]{3}$/).filter((letters) => letters !== "...");
  await forAll(150, fc.array(result, { minLength: 13, maxLength: 13 }), (results) => {
    const story = new Story();
    assert.ok(results.some((each) => check(story, each).startsWith("OAH_")), results.join(" "));
    assert.ok(story.state.attempts.tried.length >= 2);
  });
});

Deno.test("a correction lost to an outage is no attempt, and the user's word starts the count again", () => {
  const story = new Story();
  course("a a", story);
  story.fail("limit", {}, { kind: "repair", failures: { G0: "a" }, met: 0 });
  assert.equal(course("a a", story), "rethink OAH_GATES_UNMET");
  story.record({ type: "retried" });
  assert.equal(course("a a a", story), "repair repair rethink");
});

Deno.test("a return to a rejected state gets one third way, unless the user asked for it", () => {
  const moves = (story, kind, content) => {
    story.call({ purpose: { kind, findings: [] }, content });
    const way = afterOscillation(factsOf(story));
    return way?.code ?? way;
  };
  for (
    const [third, then] of [["C", null], ["B", "OAH_STUCK_OSCILLATING"], [undefined, "OAH_STUCK_OSCILLATING"]]
  ) {
    const story = new Story();
    assert.deepEqual([moves(story, "build", "A"), moves(story, "fix", "B")], [null, null]);
    assert.equal(moves(story, "fix", "A"), "third-way");
    assert.equal(moves(story, "third-way", third), then);
  }
  const steered = new Story();
  moves(steered, "build", "A");
  moves(steered, "fix", "B");
  steered.record({ type: "feedback", text: "Go back." });
  assert.equal(moves(steered, "fix", "A"), null);
});

Deno.test("a corrected finding that comes back after another correction gets one third way, then the user", () => {
  const story = new Story();
  const ways = ["Too slow", "Too big", "Too slow", "Too big"].map((title) => {
    const round = judge({ findings: [finding({ title })] }, story.state.reviews);
    story.record({ type: "reviewed", round });
    if (round.outcome === "needs-decision") return round.outcome;
    const job = fixJob(factsOf(story));
    story.call(job);
    return job.approach ?? "fix";
  });
  assert.deepEqual(ways, ["fix", "fix", "third-way", "needs-decision"]);
});

Deno.test("a failure is the same whatever its times, temp paths and ids, and differs by its substance", async () => {
  const same = [
    ["2027-01-01T08:00:01.123Z failed", "2027-01-02T09:10:11.456Z failed"],
    ["1 failed in 0.12s (9 ms)", "1 failed in 10.5s (112 ms)"],
    ["real 0m0.003s", "real 1m12.500s"],
    ["at 1798846431.420809924, 1798846431420809", "at 1798846432.994872993, 1798846432994872"],
    ["2027-01-01 08:00:01,123 ERROR", "2027-01-01 08:00:09,456 ERROR"],
    [
      "Finished in 0.001s, 813.2 runs/s, 1626.4 assertions/s.",
      "Finished in 0.002s, 402.9 runs/s, 805.8 assertions/s.",
    ],
    ["Time: 00:00.012, Memory: 6.00 MB", "Time: 00:01.340, Memory: 6.00 MB"],
    [
      'Time: 0.012 <testcase time="0.4"> duration_ms: 4.2',
      'Time: 0.31 <testcase time="1.25"> duration_ms: 11.9',
    ],
    [
      "Failed Greets [< 1 ms] in 987 ms, 12 milliseconds",
      "Failed Greets [14 ms] in 1,204 ms, 9 milliseconds",
    ],
    ["thread 'greets' (4711) panicked at", "thread 'greets' (4790) panicked at"],
    ["no /tmp/pytest-1/a", "no /var/folders/x/T/b"],
    ["no /scratch/tmp.Ab3/a", "no /scratch/tmp.Zz9/a"],
    ["(node:12) at 0x7f00aa10 pid 4", "(node:345) at 0x7fbb0020 pid 56"],
    [`job ${crypto.randomUUID()}`, `job ${crypto.randomUUID()}`],
    // Only the end of a long output is kept, so the cut moves with the times.
    [9, 112].map((ms) => `${`a test of something passed (${ms} ms)\n`.repeat(400)}1 failed`.slice(-6000)),
  ];
  const different = [["expected 1, got 2", "expected 1, got 3"], ["at src/a.js:10:2", "at src/a.js:12:2"], [
    "got 0.12",
    "got 0.13",
  ], ["2 tests failed", "3 tests failed"]];
  for (const pair of [...same, ...different]) {
    const [first, second] = await Promise.all(
      pair.map((output) => failureSignature("exit 1", output, "/scratch/")),
    );
    assert.equal(first === second, same.includes(pair), pair[0].slice(-60));
  }
});
