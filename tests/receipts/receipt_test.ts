import assert from "node:assert/strict";
import { annotationLine } from "../../src/cli/terminal/actions.ts";
import { withoutCommands } from "../../src/cli/terminal/printer.ts";
import { parseLedger } from "../../src/gates/ledger.ts";
import { changeIn } from "../../src/github/ci_event.ts";
import { plain } from "../../src/platform/result.ts";
import { decidingReceipt, reviewProblem, statedOf } from "../../src/receipts/proof.ts";
import { publishable } from "../../src/receipts/publishable.ts";
import { MAX_TEXT, parseNote, parseReceipt } from "../../src/receipts/receipt.ts";
import { receiptFor } from "../support/receipts.ts";
import { damaged, forAll, textFrom } from "../support/unit.ts";

const [HEAD, OTHER] = ["a".repeat(40), "e".repeat(40)];
const GOOD = receiptFor(HEAD);
const withRound = (round, rest = {}) => ({ ...GOOD, rounds: [{ ...GOOD.rounds[0], ...round }], ...rest });

Deno.test("a note gives its receipts for the one commit, however it was saved", () => {
  const lines = [GOOD, receiptFor(OTHER), { ...GOOD, base: "--all" }, { ...GOOD, task: "../x" }, null];
  const note = `\ufeff${lines.map((line) => JSON.stringify(line)).join("\r\n\r\n")}\r\nfine by me`;
  assert.deepEqual(parseNote(note, HEAD), {
    receipts: [GOOD],
    ignored: [
      ...["it is about another commit", "its base is not valid", "its task is not valid"],
      ...["its shape is not valid", "it is not JSON"],
    ],
  });
});

Deno.test("a damaged receipt is read or set aside, and brings no control character", () =>
  forAll(
    300,
    damaged(JSON.stringify(GOOD), ["\\u001b[2J", "\\n", '"', "null", "1e999", "[", "\\u202e"]),
    (line) => {
      const read = parseReceipt(line, HEAD);
      if (typeof read !== "string") assert.equal(read.head, HEAD);
      assert.doesNotMatch(JSON.stringify(read), /\\u00[01]|\\n|\u202e/);
    },
  ));

Deno.test("only a round on this commit, base and intent approves it", () => {
  assert.equal(reviewProblem(GOOD), null);
  const slips = [{ head: OTHER }, { base: OTHER }, { intent: "f".repeat(64) }, {
    outcome: "changes-requested",
  }];
  for (const slip of slips) assert.match(reviewProblem(withRound(slip)), /no review/);
  assert.match(
    reviewProblem({ ...GOOD, findings: [{ id: "U1", title: "Not so", fate: "open" }] }),
    /U1 Not so/,
  );
});

Deno.test("a later objection outweighs an approval, and work that is only under way does not", () => {
  const objection = withRound({ outcome: "changes-requested" }, { finished: false });
  const [unreviewed, unfinished] = [{ ...GOOD, rounds: [] }, { ...GOOD, finished: false }];
  assert.equal(decidingReceipt([GOOD, objection, unreviewed]), objection);
  assert.equal(decidingReceipt([objection, GOOD, unfinished, unreviewed]), GOOD);
  assert.equal(decidingReceipt([unreviewed]), unreviewed);
  assert.equal(decidingReceipt([]), null);
});

Deno.test("a receipt settles a gate only as it is defined now, and only in the way that fits it", async () => {
  const ledger = "- [ ] A: a\n  CHECK: x\n- [ ] B: b\n- [ ] C: c\n  CHECK: x\nABANDON: C no\n";
  const gates = await parseLedger(ledger, "GATES.md", false);
  const settling = (gate, digest = gate.digest) =>
    ["met", "attested", "waived", "unmet"].filter((state) =>
      statedOf(gate, [{ id: gate.id, digest, state }])
    );
  assert.deepEqual(gates.map((gate) => settling(gate)), [["met", "waived"], ["attested", "waived"], [
    "waived",
  ]]);
  assert.deepEqual(settling(gates[0], gates[2].digest), []);
});

Deno.test("published words hold no local path, key or quoted output", () => {
  const clean = publishable({ HOME: "/data/ada", MY_TOKEN: "hunter2hunter2" }, [
    "/data/ada/hi",
    "C:/work/hi",
  ]);
  const cases = {
    "see /data/ada/hi/src/a.js and C:\\work\\hi\\b.js": "see src/a.js and b.js",
    "in /data/ada/notes.txt, /tmp/x1 or D:\\x\\y": "in [path] [path] or [path]",
    "in /data/ada/hi-secret/plan": "in [path]",
    "GET /api/users at https://example.com/home/x": "GET /api/users at https://example.com/home/x",
    "with hunter2hunter2\n```\nFAIL at x\n``` then": "with [secret] [code] then",
  };
  for (const [text, expected] of Object.entries(cases)) assert.equal(clean(text), expected);
  assert.equal(clean("é".repeat(5000)).length, MAX_TEXT);
  const token = ["shpat", "0123456789abcdef".repeat(2)].join("_");
  assert.equal(clean(`used ${token}`), "used [secret]");
});

Deno.test("a push is judged by the commit before it only on the default branch", () => {
  const push = (ref, before = OTHER, after = HEAD) =>
    changeIn({ ref, before, after, repository: { default_branch: "main" } })?.base;
  assert.equal(push("refs/heads/main"), OTHER);
  for (const ref of ["refs/heads/work", "refs/tags/main"]) assert.deepEqual(push(ref), { branch: "main" });
  assert.equal(push("refs/heads/main", OTHER, "0".repeat(40)), undefined);
  assert.equal(changeIn({ pull_request: { base: { sha: "--all" }, head: { sha: HEAD } } }), null);
});

Deno.test("no text becomes a workflow command, in a line of output or in an annotation", () => {
  const hostile = textFrom([":", "::", "error", "#", "##[", "[", ",", "%", "%0A", "=", "\u200b", "\u3000"]);
  return forAll(500, hostile, (text) => {
    for (const line of withoutCommands(plain(text)).split(/[\r\n]/)) assert.doesNotMatch(line, /^\s*::|##\[/);
    const line = annotationLine({ level: "error", title: "t", path: `p${text}`, text });
    assert.match(line, /^::error title=t,file=[^:,\r\n]*::[^\r\n]*$/);
    assert.doesNotMatch(line, /%(?!25|0A|3A|2C)/);
  });
});
