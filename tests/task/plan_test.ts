import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseLedger, renderLedger } from "../../src/gates/ledger.ts";
import { readJson } from "../../src/platform/schema.ts";
import { markAccepted, parsePacket } from "../../src/task/packet.ts";
import { blankPacket, planSchema, renderPacket } from "../../src/task/plan.ts";
import { forAll, lineWith, refusalOf, refuses, textFrom } from "../support/unit.ts";
import { PLAN } from "../support/world.ts";

const read = (text) => readJson(planSchema, { name: "plan.json", text, invalid: "OAH_PLAN_INVALID" });
const planWith = (changes) => read(JSON.stringify({ ...PLAN, ...changes }));
const visible = (text) => text.toWellFormed().replace(/[\s\p{Cc}\\]/gu, "");

const hostile = textFrom([
  ...[
    "\n<!-- OAH_INTENT:END -->\n",
    "<!-- OAH_INTENT:BEGIN -->",
    "\n### Constraints\n",
    "\n## Scope\n- etc\n",
  ],
  ...["\nStatus: accepted\n", "\nRevision: 9\n", "\n- AC9: more\n", "AC1:", "{{scope}}", "$&", "\n```\n"],
  ...["\n- [x] G9: more\n", "\n  CHECK: true\n", "\nABANDON: G1 no\n", "# "],
], 4).filter((text) => visible(text) !== "");

Deno.test("a plan becomes a draft packet with its conditions numbered", async () => {
  const plan = planWith({
    title: `\x1b[32m${PLAN.title}\x1b[0m`,
    conditions: ["AC1: Ada is greeted", "So is\nGrace"],
    scope: ["./src/", "src/hi.sh", "docs"],
    questions: [{ question: "Which language?", why: "", recommended: "English" }],
  });
  const { title, status, revision, conditions, scope, sections } = await parsePacket(
    renderPacket("t", plan),
    "t",
  );
  assert.deepEqual([title, status, revision, scope], [PLAN.title, "draft", 1, ["src", "docs"]]);
  assert.deepEqual(conditions, [{ id: "AC1", text: "Ada is greeted" }, { id: "AC2", text: "So is Grace" }]);
  assert.match(sections["Open questions"], /Which language\?.*English/);
});

Deno.test("any plan's text survives in its own section, and adds no heading, marker, condition or path", async () => {
  const list = fc.array(hostile, { minLength: 1, maxLength: 2 });
  const parts = { title: hostile, problem: hostile, outcome: hostile, conditions: list, constraints: list };
  await forAll(200, fc.record(parts), async (written) => {
    const text = renderPacket("t", planWith(written));
    assert.ok(text.isWellFormed() && !text.includes("\0"), "a file can hold it");
    const packet = await parsePacket(text, "t");
    assert.deepEqual([packet.status, packet.revision, packet.scope], ["draft", 1, ["src"]]);
    assert.deepEqual(packet.conditions.map(({ id }) => id), written.conditions.map((_, n) => `AC${n + 1}`));
    assert.deepEqual(
      [packet.title, packet.sections.Problem, packet.sections["Desired outcome"]].map(visible),
      [written.title, written.problem, written.outcome].map(visible),
    );
    const accepted = await parsePacket(markAccepted(text), "t");
    assert.deepEqual([accepted.status, accepted.sections], ["accepted", packet.sections]);
  });
});

Deno.test("a gate's title and covers add no gate, check or abandonment", async () => {
  await forAll(200, hostile, hostile, async (title, covered) => {
    const { gates } = planWith({ gates: [{ title, covers: [covered] }, PLAN.gates[0]] });
    const parsed = await parseLedger(renderLedger("Gates", "G", gates), "GATES.md", false);
    assert.deepEqual(parsed.map(({ id, check, abandoned }) => [id, check?.command, abandoned]), [
      ["G1", undefined, null],
      ["G2", PLAN.gates[0].check, null],
    ]);
    assert.equal(visible(parsed[0].title), visible(title));
  });
});

Deno.test("a plan's check reaches the ledger exactly, or the plan is refused", async () => {
  const command = textFrom(
    ["sh a.sh", "\\", " && ", "|", "`", "#", ": ", "/", "(", "- [ ] G9: x", "CHECK: "],
    4,
  )
    .filter((text) => text.trim() !== "");
  await forAll(300, command, command, async (check, expect) => {
    let parsed;
    const refusal = await refusalOf(async () => {
      const { gates } = planWith({ gates: [{ title: "One", check, expect }, { title: "Two" }] });
      parsed = await parseLedger(renderLedger("Gates", "G", gates), "GATES.md", false);
    });
    if (refusal) return assert.match(refusal.message, /check|expect/i);
    assert.deepEqual(parsed.map(({ check }) => check && [check.command, check.expect]), [
      [check.trim(), expect.trim()],
      null,
    ]);
  });
});

Deno.test("a mistyped key is refused at its line, since its value would be lost; other keys are passed over", async () => {
  const second = { title: "Two", check: "sh b.sh", expect: "b", covers: ["AC1"] };
  const text = JSON.stringify({ ...PLAN, gates: [PLAN.gates[0], second] }, null, 2);
  const slips = [['"check": "sh b', "chek"], ['"expect": "b', "expected"], ['"non_goals"', "nonGoals"], [
    '"title"',
    "Title",
  ]];
  for (const [part, slip] of slips) {
    const key = part.split('"')[1];
    const message = new RegExp(`^plan\\.json:${lineWith(text, part)}: .*${slip}\\. Did you mean "${key}"`);
    await refuses(() => read(text.replace(part, part.replace(key, slip))), "OAH_PLAN_INVALID", message);
  }
  assert.deepEqual(planWith({ notes: "more", rationale: "why" }), planWith({}));
});

Deno.test("a plan needs a title, a condition, and checks of one line", async () => {
  await refuses(() => planWith({ title: " " }), "OAH_PLAN_INVALID", /title: must not be empty/);
  await refuses(() => planWith({ conditions: [] }), "OAH_PLAN_INVALID", /at least one/);
  await refuses(
    () => planWith({ gates: [{ title: "a", check: "a\nb" }] }),
    "OAH_PLAN_INVALID",
    /single line/,
  );
});

Deno.test("a blank packet is refused until each placeholder is filled in", async () => {
  let text = blankPacket("t", ["src"]);
  while (text.includes("(fill in")) {
    await refuses(
      () => parsePacket(text, "t"),
      "OAH_PACKET_PLACEHOLDER",
      new RegExp(`:${lineWith(text, "(fill in")}:`),
    );
    text = text.replace(/\(fill in.*/, "Done.");
  }
  assert.deepEqual((await parsePacket(text, "t")).conditions, [{ id: "AC1", text: "Done." }]);
});

Deno.test("what a formatter would take for emphasis is kept from it", () => {
  const packet = blankPacket("t", ["src/__tests__", "a_b"]);
  assert.match(packet, /-start -->\n<!-- OAH_INTENT:BEGIN[^]*:END -->\n<!-- prettier-ignore-end -->\n/);
  assert.match(packet, /^- `src\/__tests__`$/m);
  assert.match(packet, /^- a_b$/m);
  const gates = [{ title: "Lists", check: "ls a/* b/*", covers: [] }];
  assert.match(renderLedger("Gates", "G", gates), /^<!-- prettier-ignore -->\n- \[ \] G1/m);
});

Deno.test("the tests that a plan lets change stand in its packet", async () => {
  const changedBy = async (changes) =>
    (await parsePacket(renderPacket("t", planWith(changes)), "t")).changesTests;
  assert.deepEqual(await changedBy({}), []);
  assert.deepEqual(await changedBy({ changes_tests: ["./tests/a b.js", "spec/"] }), ["tests/a b.js", "spec"]);
});
