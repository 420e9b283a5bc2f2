import assert from "node:assert/strict";
import * as fc from "fast-check";
import { judgeCi, resultsFor } from "../../src/land/ci.ts";
import { forAll } from "../support/unit.ts";

const ended = (conclusion) => ({ head_sha: "head", status: "completed", conclusion });
const check = (conclusion, more = {}) => ({ name: "test", ...ended(conclusion), ...more });
const workflow = (number, conclusion, more = {}) => ({
  ...{ name: "CI", workflow_id: 1, event: "push", run_number: number, check_suite_id: number },
  ...ended(conclusion),
  ...more,
});
const stateOf = (listings, required = []) =>
  judgeCi(resultsFor("head", { checks: [], statuses: [], workflows: [], ...listings }), required).state;

Deno.test("only a completed success or neutral passes, and an unknown value never does", () => {
  for (const conclusion of ["success", "neutral"]) {
    assert.equal(stateOf({ checks: [check(conclusion)] }), "passed");
  }
  for (const conclusion of ["failure", "cancelled", "timed_out", "action_required", "stale", "new", null]) {
    assert.equal(stateOf({ checks: [check("success"), check(conclusion)] }), "failed", conclusion);
  }
  for (const status of ["queued", "in_progress", "waiting", "requested", "pending", "new"]) {
    assert.equal(stateOf({ checks: [check("success", { status })] }), "pending", status);
  }
  const states = { success: "passed", pending: "pending", failure: "failed", error: "failed", new: "failed" };
  for (const [state, expected] of Object.entries(states)) {
    assert.equal(stateOf({ statuses: [{ context: "deploy", state }] }), expected, state);
  }
});

Deno.test("no results, skipped ones and those of another commit verify nothing", () => {
  const elsewhere = { head_sha: "older" };
  assert.equal(stateOf({}), "unverified");
  assert.equal(stateOf({ checks: [check("skipped")] }), "unverified");
  assert.equal(
    stateOf({ checks: [check("success", elsewhere)], workflows: [workflow(1, "success", elsewhere)] }),
    "unverified",
  );
  assert.equal(
    stateOf({ checks: [check("success"), check("skipped"), check("failure", elsewhere)] }),
    "passed",
  );
});

Deno.test("a workflow with no check runs yet still holds or fails the commit", () => {
  const checks = [check("success")];
  assert.equal(stateOf({ checks, workflows: [workflow(1, null, { status: "queued" })] }), "pending");
  assert.equal(stateOf({ checks, workflows: [workflow(1, "startup_failure")] }), "failed");
});

Deno.test("a later run replaces an earlier one only for the same workflow, event and commit", () => {
  const twoRuns = (first, second, more = {}) =>
    stateOf({
      workflows: [workflow(2, second, more), workflow(1, first)],
      checks: [check(first, { check_suite: { id: 1 } }), check(second, { check_suite: { id: 2 } })],
    });
  assert.deepEqual([twoRuns("failure", "success"), twoRuns("success", "failure")], ["passed", "failed"]);
  for (const other of [{ event: "pull_request" }, { workflow_id: 2 }, { head_sha: "newer" }]) {
    assert.equal(twoRuns("failure", "success", other), "failed");
  }
});

Deno.test("a required check must itself have passed, under its exact name", () => {
  const lint = check("success", { name: "lint" });
  assert.equal(
    stateOf({ checks: [lint], statuses: [{ context: "test", state: "success" }] }, ["test"]),
    "passed",
  );
  for (const others of [[], [check("skipped")], [check("success", { name: "test (macos)" })]]) {
    assert.equal(stateOf({ checks: [lint, ...others] }, ["test"]), "unverified");
  }
});

Deno.test("a failed or pending result is never judged passed, or unverified so that it could be excepted", async () => {
  const name = fc.constantFrom("test", "lint", "workflow CI");
  const results = fc.array(fc.record({ name, state: fc.constantFrom("passed", "skipped") }));
  await forAll(200, results, fc.array(name), name, fc.nat(), (others, required, named, at) => {
    const plus = (...states) =>
      others.toSpliced(at % 10, 0, ...states.map((state) => ({ name: named, state })));
    assert.equal(judgeCi(plus("pending"), required).state, "pending");
    const { state, why } = judgeCi(plus("pending", "failed"), required);
    assert.deepEqual([state, why.includes(named)], ["failed", true]);
  });
});
