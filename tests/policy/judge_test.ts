import assert from "node:assert/strict";
import { judgeChange } from "../../src/policy/judge.ts";
import { demandsOf, parsePolicy } from "../../src/policy/policy.ts";

const POLICY = parsePolicy(JSON.stringify({
  version: 1,
  riskTierRules: { high: ["db"], low: ["**"] },
  mergePolicy: { high: { requiredChecks: ["test", "lint"], reviewers: 2, browserFlows: ["login", "pay"] } },
  docsDriftRules: [{ when: ["db"], require: ["docs/db.md"] }],
}));
const ALL = { reviewers: 2, flows: ["pay", "login"], passedChecks: ["lint", "test", "other"] };
const UNKNOWN = { reviewers: null, flows: null, passedChecks: null };
const open = (known, changed = ["db/a.sql", "docs/db.md"]) =>
  judgeChange(demandsOf(POLICY, changed), known).filter(({ state }) => state !== "met")
    .map(({ demand, state, missing }) => [demand, state, ...missing].join(" "));

Deno.test("each demand is met only by its own proof", () => {
  assert.deepEqual(open(ALL), []);
  assert.deepEqual(open(ALL, ["db/a.sql"]), ["docs unmet docs/db.md"]);
  assert.deepEqual(open({ ...ALL, reviewers: 1 }), ["reviewers unmet"]);
  assert.deepEqual(open({ ...ALL, flows: ["login", "test"] }), ["flows unmet pay"]);
  assert.deepEqual(open({ ...ALL, passedChecks: ["lint"] }), ["checks unmet test"]);
});

Deno.test("what is not known is not met, and a change outside the tier owes nothing", () => {
  assert.deepEqual(open(UNKNOWN), [
    "reviewers unknown",
    "flows unknown login pay",
    "checks unknown test lint",
  ]);
  assert.deepEqual(judgeChange(demandsOf(POLICY, ["README.md"]), UNKNOWN), []);
});
