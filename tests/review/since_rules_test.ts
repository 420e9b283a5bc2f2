import assert from "node:assert/strict";
import { rangeDifference } from "../../src/review/patches.ts";
import { canBuildOn } from "../../src/review/since.ts";
import { reviewStanding } from "../../src/review/standing.ts";
import { noReviews } from "../../src/task/review_state.ts";

const LAST = {
  ...{ base: "b", head: "h", content: "c", intent: "i", engine: "critic", confidence: 0.9 },
  ...{ read: { from: "b", tier: "medium" }, outcome: "changes-requested", findings: [] },
};
const NOW = { base: "b", head: "h2", content: "c2", intent: "i", engine: "critic", tier: "medium" };

Deno.test("a round builds only on one that judged the same intent, as the same reviewer, well enough", () => {
  assert.ok(canBuildOn(LAST, NOW));
  assert.ok(canBuildOn(LAST, { ...NOW, content: "c", base: "b2" }));
  assert.ok(!canBuildOn(undefined, NOW));
  for (
    const now of [{ intent: "j" }, { added: "a" }, { engine: "other" }, { tier: "high" }, { content: "c" }]
  ) {
    assert.ok(!canBuildOn(LAST, { ...NOW, ...now }), JSON.stringify(now));
  }
  for (const last of [{ confidence: 0.5 }, { read: undefined }]) {
    assert.ok(!canBuildOn({ ...LAST, ...last }, NOW), Object.keys(last)[0]);
  }
});

const patch = (id, at, body) =>
  `diff --git a/메모 1 b/메모 1\nindex ${id}..9 100644\n@@ -${at},2 +${at},2 @@\n${body}\n`;

Deno.test("two patches are the same whatever their line numbers, but not if a byte or a file differs", () => {
  const differing = (a, b) => rangeDifference(a, b).size;
  assert.equal(differing(patch(1, 1, "-a\n+b"), patch(2, 70, "-a\n+b")), 0);
  assert.equal(differing(patch(1, 1, "-a\n+b"), patch(1, 1, "-a\n+b\r")), 1);
  assert.equal(differing(patch(1, 1, "-a\n+b"), ""), 1);
  assert.equal(differing(patch(1, 1, "+a\r@@ -1 +1 @@"), patch(1, 1, "+a\r@@ -2 +2 @@")), 1);
  for (const hidden of ["Binary files a/x and b/x differ", "+\ufffd"]) {
    assert.equal(differing(patch(1, 1, hidden), patch(2, 1, hidden)), 1, hidden);
  }
  assert.equal(rangeDifference(patch(1, 1, "+a\n".repeat(1500)), patch(1, 1, "+b\n".repeat(1500))), null);
});

Deno.test("max_rounds counts on over a new base, unless the work had been approved", () => {
  const standing = (outcome) =>
    reviewStanding({ ...noReviews(), rounds: [{ ...LAST, outcome }] }, { ...NOW, base: "b2" }, {
      max_rounds: 1,
      round_attempts: 3,
    });
  assert.deepEqual([standing("changes-requested"), standing("converged")], ["out-of-rounds", "due"]);
});
