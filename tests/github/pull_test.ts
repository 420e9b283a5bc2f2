import * as fc from "fast-check";
import assert from "node:assert/strict";
import { missingApprovals, obstacleIn } from "../../src/github/approvals.ts";
import { unionOf } from "../../src/github/branch_rules.ts";
import { resultsFor } from "../../src/github/ci_results.ts";
import { judgeCi } from "../../src/github/ci_verdict.ts";
import { inert, inertCode } from "../../src/github/markdown.ts";
import { BEGIN, END, MAX_BODY, withSummary } from "../../src/github/pull_body.ts";
import { ownPull } from "../../src/github/pulls.ts";
import { runsOnlyForPulls } from "../../src/github/triggers.ts";
import { forAll, refuses } from "../support/unit.ts";

const PIECES = [
  ...[
    "@ada",
    "@acme/all",
    "fixes #1",
    "closes acme/hi#2",
    "resolves gh-3",
    "https://example.invalid/a/b/issues/4",
  ],
  ...[
    "www.example.invalid",
    BEGIN,
    END,
    "<b>",
    "&#64;ada",
    "![a](b)",
    "`",
    "```",
    "\\",
    "\n",
    "\r",
    " ",
    "@",
    "#",
    "1",
  ],
];
const hostile = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 }).map((parts) =>
  parts.join("")
);
const summaryOf = (...texts) => ({
  verdict: "Gates: 1 waived.",
  sections: [{ heading: "Follow-ups", items: texts.map((text) => ({ lead: "Later:", text, code: text })) }],
});

Deno.test("anybody's text shows as written, and mentions, links, closes and marks up nothing", async () => {
  await forAll(300, hostile, (text) => {
    const [prose, code] = [inert(text), inertCode(text)];
    assert.doesNotMatch(`${prose} ${code}`, /@\w|#\d|gh-\d|:\/\/|\bwww\.|<!--|[\r\n]/i);
    assert.doesNotMatch(prose.replace(/\\./g, ""), /[\\<>[\]`&]/);
    assert.equal(prose.replace(/\\(.)|\u200b/g, "$1"), text.replace(/\s+/g, " ").trim());
    const [, fence, inside] = /^(`+) (.*) \1$/.exec(code);
    assert.ok(!inside.includes(fence));
  });
});

Deno.test("an update replaces oah's part alone, however the description was saved", async () => {
  await forAll(100, hostile, hostile, fc.constantFrom("\n", "\r\n"), (first, second, end) => {
    const edited = (summary) => `Why ☃\n\n${withSummary("", summary)}\nCloses #9`.replaceAll("\n", end);
    assert.equal(withSummary(edited(summaryOf(first)), summaryOf(second)), edited(summaryOf(second)));
  });
  assert.ok(withSummary("By hand", summaryOf("a")).startsWith(`By hand\n\n${BEGIN}\n`));
  for (const broken of [`${BEGIN}\nMine`, `${END}\nMine\n${BEGIN}`]) {
    await refuses(() => withSummary(broken, summaryOf("a")), "OAH_BLOCK_BROKEN");
  }
});

Deno.test("a summary shrinks to fit GitHub's limit, and people's words never do", async () => {
  const long = summaryOf(...Array(300).fill("x".repeat(500)));
  for (const words of ["", "y".repeat(40_000), "y".repeat(65_000)]) {
    const body = withSummary(words, long);
    assert.ok(body.length <= MAX_BODY && body.startsWith(words));
    assert.match(body, /1 waived[^]*\d+ left out for length/);
  }
  await refuses(() => withSummary("y".repeat(MAX_BODY - 10), long), "OAH_PR_FAILED", /no room/);
});

Deno.test("a pull request is the task's only if it is on record or holds one of its commits", () => {
  const state = {
    pushed: null,
    finishedAt: "b",
    reviews: { rounds: [{ head: "a" }] },
    target: { branch: "main" },
  };
  const pull = (number, more) => ({
    number,
    state: "merged",
    base: "main",
    head: "z",
    commits: ["z"],
    ...more,
  });
  assert.equal(
    ownPull(state, [pull(1), pull(2, { state: "open" }), pull(3, { head: "b", base: "dev" })]),
    null,
  );
  assert.equal(ownPull(state, [pull(1), pull(2, { commits: ["a", "z"] })]).number, 2);
  assert.equal(ownPull({ ...state, pull: { numbers: [1] } }, [pull(2), pull(1)]).number, 1);
  assert.equal(
    ownPull(state, ["closed", "open"].map((state, n) => pull(n, { state, head: "b" }))).state,
    "open",
  );
});

Deno.test("a check that GitHub requires passes only from its app, and is binding only if it surely did not run", () => {
  const judged = (listings) => {
    const results = resultsFor("head", { checks: [], statuses: [], workflows: [], ...listings });
    const { state, isBinding } = judgeCi([...results, { name: "lint", state: "passed" }], {
      required: [],
      enforced: [{ name: "test", app: 7 }],
    });
    return isBinding ? "binding" : state;
  };
  const check = (id, conclusion = "success") => ({
    checks: [{ name: "test", status: "completed", conclusion, app: { id } }],
  });
  const status = (path) => ({
    statuses: [{ context: "test", state: "success", avatar_url: `https://example.invalid/${path}?v=4` }],
  });
  assert.deepEqual([check(7), status("in/7")].map(judged), ["passed", "passed"]);
  assert.deepEqual([{}, check(8), status("in/77")].map(judged), ["binding", "binding", "binding"]);
  assert.deepEqual([check(7, "skipped"), status("u/7")].map(judged), ["unverified", "unverified"]);
});

Deno.test("rules add up to the strictest, and an approval is missed whether GitHub or the count says so", () => {
  const rules = unionOf(
    { approvals: 2, methods: ["rebase", "squash"] },
    { approvals: 1, lastPush: true },
    {},
  );
  assert.deepEqual([rules.approvals, rules.methods, rules.lastPush], [2, ["squash", "rebase"], true]);
  const missing = (more) =>
    missingApprovals(rules, {
      ...{
        status: "CLEAN",
        decision: "APPROVED",
        approvers: ["ada", "bob"],
        objectors: [],
        owners: [],
        openThreads: 0,
      },
      ...more,
    }).join();
  assert.equal(missing({ owners: ["cy"] }), "");
  assert.match(missing({ approvers: ["ada"] }), /1 of 2 approvals/);
  assert.match(missing({ decision: "REVIEW_REQUIRED" }), /the last push/);
  assert.notEqual(missing({ decision: "SOMETHING_NEW" }), "");
  for (const status of ["BLOCKED", "BEHIND", "DIRTY", "UNKNOWN", "SOMETHING_NEW"]) {
    assert.ok(obstacleIn({ status }));
  }
  assert.equal(obstacleIn({ status: "CLEAN" }), null);
});

Deno.test("a workflow needs a pull request if no push of the task's branch starts it", () => {
  const both = (push) => `on:\n  pull_request:\n  push: ${push}\n`;
  const needs = [
    ...["on: pull_request", "\ufeffon: [pull_request, merge_group]\r\n", both("{branches: [main]}")],
    ...[
      both("{branches: ['*']}"),
      both("{branches: ['**', '!oah/**']}"),
      both("{branches-ignore: [oah/*]}"),
      both("{tags: [v*]}"),
    ],
  ];
  const others = [
    "",
    "on: push",
    "on: [push, pull_request]",
    both(""),
    both("{branches: ['**']}"),
    both("{paths: [a]}"),
    "on: *a",
  ];
  assert.deepEqual([...needs, ...others].filter((text) => runsOnlyForPulls(text, "oah/t")), needs);
});
