import assert from "node:assert/strict";
import * as fc from "fast-check";
import { FACTORY_FILE, resultsFor } from "../../src/github/ci_results.ts";
import { exceptionFor, judgeCi, naming } from "../../src/github/ci_verdict.ts";
import { forAll } from "../support/unit.ts";

const ended = (conclusion) => ({ head_sha: "head", status: "completed", conclusion });
const check = (conclusion, more = {}) => ({ name: "test", ...ended(conclusion), ...more });
const workflow = (number, conclusion, more = {}) => ({
  ...{ name: "CI", workflow_id: 1, event: "push", run_number: number, check_suite_id: number },
  ...ended(conclusion),
  ...more,
});
const job = (suite, conclusion, name = "test") => check(conclusion, { name, check_suite: { id: suite } });
const ciOf = (listings, required = [], { onBase = {}, reason } = {}) =>
  judgeCi(
    resultsFor("head", { checks: [], statuses: [], workflows: [], ...listings }),
    { required, enforced: [], reason },
    new Map(Object.entries(onBase)),
  );
const stateOf = (...given) => ciOf(...given).state;

Deno.test("only a completed success or neutral passes, and an unknown value never does", () => {
  for (const conclusion of ["success", "neutral"]) {
    assert.equal(stateOf({ checks: [check(conclusion)] }), "passed");
  }
  for (const conclusion of ["failure", "timed_out", "new", null]) {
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

Deno.test("a cancelled run yields to another run of its workflow, but hides no failure", () => {
  const beside = (other, jobs, more = { event: "pull_request" }) =>
    stateOf({ workflows: [workflow(1, "cancelled"), workflow(2, other, more)], checks: jobs }, ["test"]);
  const cancelled = [job(1, "cancelled"), job(1, "cancelled", "test (${{ matrix.os }})")];
  assert.equal(beside("success", [...cancelled, job(2, "success")]), "passed");
  assert.equal(beside("failure", [...cancelled, job(2, "failure")]), "failed");
  assert.equal(beside("skipped", [...cancelled, job(2, "skipped")]), "unverified");
  assert.equal(beside("success", [...cancelled, job(2, "success")], { workflow_id: 2 }), "unverified");
  // A job that sums up the others fails when they are cancelled.
  assert.equal(beside("success", [job(1, "failure"), job(2, "success")]), "passed");
  assert.equal(beside(null, [job(1, "failure")], { event: "pull_request", status: "queued" }), "pending");
  const onPushOnly = [job(1, "failure", "e2e"), job(2, "skipped", "e2e"), job(2, "success")];
  assert.notEqual(beside("success", onPushOnly), "passed");

  const thenCancelled = (first) =>
    stateOf({
      workflows: [workflow(1, first), workflow(2, "cancelled")],
      checks: [job(1, first), job(2, "cancelled")],
    });
  assert.deepEqual(["success", "failure"].map(thenCancelled), ["passed", "failed"]);
  assert.equal(stateOf({ checks: [check("cancelled"), check("success")] }), "passed");
});

Deno.test("a run without a verdict blames nothing, and can be excepted unless a required check is in it", () => {
  const lint = check("success", { name: "lint" });
  const cases = [
    ...["cancelled", "stale", "action_required"].map((each) => ({ checks: [lint, check(each)] })),
    { checks: [lint], workflows: [workflow(1, "action_required")] },
    { checks: [lint], workflows: [workflow(1, null, { status: "action_required" })] },
  ];
  for (const listings of cases) {
    const ci = ciOf(listings);
    assert.deepEqual([ci.state, ci.blamed, ci.isSettled, exceptionFor(ci, "a")], [
      "unverified",
      [],
      true,
      "a",
    ]);
    assert.equal(exceptionFor(ciOf(listings, ["lint"]), "a"), "a");
    assert.equal(exceptionFor(ciOf(listings, ["test"]), "a"), null);
  }
  const forPull = workflow(2, "action_required", { event: "pull_request" });
  assert.match(ciOf({ workflows: [workflow(1, "success"), forPull] }).why, /^awaits approval: workflow CI$/);
});

Deno.test("a failed check that is not required is judged by the base, and by whether the project calls it optional", () => {
  const jobs = { checks: [job(1, "success"), job(2, "failure", "canary")] };
  const withRuns = (end) => ({
    ...jobs,
    workflows: [workflow(1, "success"), workflow(2, end, { workflow_id: 2 })],
  });
  const byBase = (listings, required) =>
    [{ canary: "failed" }, {}, { canary: "passed" }].map((onBase) => stateOf(listings, required, { onBase }));
  assert.deepEqual(byBase(withRuns("failure"), []), ["unverified", "failed", "failed"]);
  assert.deepEqual(byBase(withRuns("failure"), ["test"]), ["passed", "unverified", "failed"]);
  assert.deepEqual(byBase(withRuns("success"), []), ["passed", "unverified", "failed"]);
  assert.deepEqual(byBase(withRuns("success"), ["canary"]), ["failed", "failed", "failed"]);
  // It may be why a required job failed, or did not start.
  for (const end of ["failure", "skipped"]) {
    assert.ok(ciOf({ checks: [job(1, end), job(1, "failure", "unit")] }, ["test"]).blamed.includes("unit"));
  }
});

Deno.test("an exception covers only the failures that it names", () => {
  const listings = { checks: [check("success", { name: "lint" }), check("failure")] };
  for (const reason of ["no gh in the test lab", "smoke test failed: flaky", "lint failed: test"]) {
    assert.equal(stateOf(listings, [], { reason }), "failed", reason);
  }
  const reason = naming(["test"], "flaky");
  assert.equal(exceptionFor(ciOf(listings, [], { reason }), reason), reason);
  assert.equal(exceptionFor(ciOf(listings, [], { onBase: { test: "failed" } }), "old"), "test failed: old");
});

Deno.test("the factory's own runs verify nothing", () => {
  const workflows = [workflow(1, "success", { path: FACTORY_FILE })];
  assert.deepEqual(ciOf({ workflows, checks: [job(1, "success", "start")] }).results, []);
});

Deno.test("whatever the rest says, nothing excuses a required failure or a running check, and nothing unasked a new failure", async () => {
  const name = fc.constantFrom("test", "lint", "workflow CI");
  const state = fc.constantFrom("passed", "skipped", "failed", "cancelled", "unapproved");
  const results = fc.array(fc.record({ name, state, isTolerated: fc.boolean() }));
  const onBase = fc.array(fc.tuple(name, fc.constantFrom("passed", "failed")));
  await forAll(500, results, fc.array(name), name, onBase, (others, required, named, base) => {
    const reason = naming(["test", "lint", "workflow CI"], "why");
    const plus = (state, demands, onBase = base) =>
      judgeCi([...others, { name: named, state }], { required, enforced: [], ...demands }, new Map(onBase));
    for (const ci of [plus("failed", { required: [named], reason }), plus("pending", { reason })]) {
      assert.ok(["failed", "pending"].includes(ci.state) && exceptionFor(ci, reason) === null);
    }
    assert.equal(exceptionFor(plus("cancelled", { required: [named], reason }), reason), null);
    assert.ok(plus("failed", {}, [[named, "passed"]]).blamed.includes(named));
    assert.notEqual(plus("failed", { required: [], reason }).state, "passed");
  });
});
