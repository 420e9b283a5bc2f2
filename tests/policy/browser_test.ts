import * as fc from "fast-check";
import assert from "node:assert/strict";
import { usersDecision } from "../../src/guard/users_only.ts";
import { judgeFlows, stated } from "../../src/modes/browser/flows.ts";
import { faultsOf, flowsOf, parseReport } from "../../src/modes/browser/test_report.ts";
import { OahError } from "../../src/platform/errors.ts";
import { parsePolicy } from "../../src/policy/policy.ts";

const policyOf = (browserEvidence = {}) =>
  parsePolicy(JSON.stringify({
    ...{ version: 1, riskTierRules: { ui: ["app"] }, mergePolicy: { ui: { browserFlows: ["login"] } } },
    browserEvidence,
  }));
const noted = (notes) => Object.entries(notes).map(([type, description]) => ({ type, description }));
const LOGIN = { flow: "login", entrypoint: "/login", account: "ada" };
const result = (changes = {}) => ({
  ...{ status: "passed", errors: [], steps: [{ title: "it greets" }] },
  ...{ attachments: [{ name: "screenshot", path: "/x/a.png" }], ...changes },
});
const test = (changes = {}) => ({
  status: "expected",
  annotations: noted(LOGIN),
  results: [result()],
  ...changes,
});
const playwright = (tests, changes = {}) => ({
  config: { rootDir: "/x" },
  suites: [{ specs: [], suites: [{ specs: [{ title: "signing in", tests }] }] }],
  ...{ errors: [], stats: { startTime: "2030-01-31T09:00:00.000Z" }, ...changes },
});

/** What stands between the report and a landing, or null. */
function lack(value, policy = policyOf()) {
  const report = parseReport("r.json", JSON.stringify(value));
  return faultsOf(report)[0] ?? judgeFlows(policy, ["login"], flowsOf(report).map(stated))[0].lack;
}

Deno.test("one test that did not pass blocks, wherever it stands and whatever flow it is of", () => {
  const unpassed = fc.constantFrom(
    test({ status: "unexpected", results: [result({ status: "failed" })] }),
    test({ status: "unexpected", results: [result({ status: "timedOut" })] }),
    test({ status: "skipped", results: [result({ status: "skipped" })] }),
    test({ status: "skipped", results: [result({ status: "interrupted" })] }),
    // `--list`, and `test.fail()` with either outcome.
    test({ status: "skipped", results: [] }),
    test({ status: "expected", results: [result({ status: "failed" })] }),
    test({ status: "unexpected" }),
  );
  fc.assert(
    fc.property(unpassed, fc.boolean(), fc.nat(3), (bad, isOfFlow, place) => {
      const tests = [test(), test(), test()].toSpliced(
        place,
        0,
        isOfFlow ? bad : { ...bad, annotations: [] },
      );
      assert.match(lack(playwright(tests)), /^"signing in" (failed|was skipped)/);
    }),
    { seed: 9 },
  );
  assert.equal(
    lack(playwright([test(), test({ status: "flaky", results: [result({ status: "failed" }), result()] })])),
    null,
  );
  assert.match(lack(playwright([test()], { errors: [{ message: "teardown" }] })), /the run failed: teardown/);
  assert.match(lack(playwright([])), /no test names a flow/);
});

Deno.test("a flow needs its entry point, its account, an assertion and an artifact", () => {
  const pinned = policyOf({ login: { entrypoint: "/login", account: "ada" } });
  const as = (notes) => playwright([test({ annotations: noted({ ...LOGIN, ...notes }) })]);
  const showing = (changes) => playwright([test({ results: [result(changes)] })]);
  assert.equal(lack(as({}), pinned), null);
  assert.match(lack(as({ flow: "logout" })), /no test of this flow ran/);
  assert.match(lack(as({ entrypoint: " " })), /no entry point/);
  assert.match(lack(as({ entrypoint: "/" }), pinned), /starts at \/, and the policy wants \/login/);
  assert.match(lack(as({ account: "" }), pinned), /ran as no account/);
  assert.match(
    lack(as({}), policyOf({ login: { account: null } })),
    /ran as ada, and the policy wants no account/,
  );
  assert.match(lack(showing({ steps: undefined })), /screenshot alone/);
  assert.match(lack(showing({ steps: [{ title: "caught", error: { message: "no" } }] })), /screenshot alone/);
  assert.match(lack(showing({ attachments: [] })), /no artifact/);
  assert.throws(
    () => lack(playwright([test(), test({ annotations: noted({ ...LOGIN, account: "bo" }) })])),
    /two accounts/,
  );
  assert.throws(() => policyOf({ logn: {} }), /no tier asks for. Did you mean "login"/);
});

Deno.test("a report's words become short plain lines", () => {
  const steps = [{ title: "outer", steps: [{ title: `\x1b[31mred\x1b[0m\x1b]0;x\n${"y".repeat(999)}` }] }];
  const [flow] = flowsOf(
    parseReport("r.json", JSON.stringify(playwright([test({ results: [result({ steps })] })]))),
  );
  assert.deepEqual(flow.assertions, [`red ]0;x ${"y".repeat(191)}`]);
});

Deno.test("a damaged report is read, or refused with a code", () => {
  const flow = { name: "login", status: "passed", entrypoint: "/", assertions: ["a"], artifacts: ["a.png"] };
  const manifest = { version: 1, startedAt: "2030-01-31T09:00:00Z", flows: [flow] };
  assert.equal(lack(manifest), null);
  assert.match(lack({ ...manifest, flows: [flow, { ...flow, status: "skipped" }] }), /was skipped/);
  fc.assert(
    fc.property(
      fc.constantFrom(manifest, playwright([test()])),
      fc.nat(40),
      fc.jsonValue(),
      (good, place, junk) => {
        let seen = 0;
        const text = JSON.stringify(good, (_, value) => seen++ === place ? junk : value);
        try {
          lack(JSON.parse(text));
        } catch (error) {
          assert.equal(error instanceof OahError && error.refusal.code, "OAH_EVIDENCE_INVALID", error.stack);
        }
      },
    ),
    { seed: 9, numRuns: 300 },
  );
});

Deno.test("an agent may have the configured command run, but only the user can hand in a report or another command", () => {
  const decision = (line) => usersDecision({ program: "oah", args: line.split(" ") });
  for (const line of ["evidence record", "evidence record --task t --json", "evidence verify t"]) {
    assert.equal(decision(line), null, line);
  }
  for (
    const line of [
      "evidence record r.json",
      "evidence record --task t r.json",
      "evidence record -- sh x --help",
    ]
  ) {
    assert.equal(decision(line), "vouch for browser evidence", line);
  }
});
