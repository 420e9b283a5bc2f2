import assert from "node:assert/strict";
import { answerSchema, readAnswer } from "../../src/engines/answer.ts";
import { claude } from "../../src/engines/claude.ts";
import { codex } from "../../src/engines/codex.ts";
import { findEngine } from "../../src/engines/engine.ts";
import { parseConfig } from "../../src/platform/config.ts";
import { reviewSchema } from "../../src/review/verdict.ts";
import { planSchema } from "../../src/task/plan.ts";
import { refuses } from "../support/unit.ts";
import { finding, PLAN } from "../support/world.ts";

const PLAIN = {
  settings: { model: "", effort: "", permission_mode: "acceptEdits", tools: [] },
  cwd: "/project",
  schema: null,
  readable: null,
};
const FULL = {
  settings: { model: "big", effort: "high", permission_mode: "acceptEdits", tools: [] },
  cwd: "/project",
  schema: { text: "{}", file: "/schema.json" },
  readable: "/diff",
};
const valueOf = (args, flag) => args.includes(flag) ? args[args.indexOf(flag) + 1] : null;

Deno.test("no launch bypasses permissions or trust, and only a worker may write", () => {
  for (const access of ["write", "read", "review"]) {
    for (const launch of [PLAIN, FULL]) {
      const [first, second] = [claude, codex].map((adapter) => adapter.args({ ...launch, access }));
      assert.doesNotMatch([...first, ...second].join(" "), /danger|bypass|yolo|full-auto|trust|skip-/i);
      assert.deepEqual(
        [valueOf(first, "--permission-mode"), valueOf(first, "--tools"), valueOf(second, "-s")],
        access === "write"
          ? ["acceptEdits", null, "workspace-write"]
          : ["dontAsk", "Read,Grep,Glob", "read-only"],
      );
    }
  }
});

Deno.test("a model and a schema are passed only when there is one, each in its engine's form", () => {
  const values = (launch) => {
    const [first, second] = [claude, codex].map((adapter) => adapter.args({ ...launch, access: "review" }));
    return [
      valueOf(first, "--model"),
      valueOf(first, "--json-schema"),
      valueOf(second, "-m"),
      valueOf(second, "--output-schema"),
    ];
  };
  assert.deepEqual(values(PLAIN), [null, null, null, null]);
  assert.deepEqual(values(FULL), ["big", "{}", "big", "/schema.json"]);
});

Deno.test("a bypass flag in an engine's configured command is refused", async () => {
  const find = (name, ...args) => {
    const config = parseConfig(`engines.${name}.command = ${JSON.stringify(["/bin/sh", ...args])}`);
    return findEngine(config, name, { cwd: "/", env: {}, platform: "linux" });
  };
  assert.deepEqual(find("claude", "--verbose").argv, ["/bin/sh", "--verbose"]);
  const bypasses = [
    ["claude", "--dangerously-skip-permissions"],
    ["claude", "--permission-mode=bypassPermissions"],
    ["codex", "--dangerously-bypass-hook-trust"],
    ["codex", "--yolo"],
    ["codex", "-s", "danger-full-access"],
  ];
  for (const words of bypasses) await refuses(() => find(...words), "OAH_CONFIG_INVALID", /never runs/);
});

Deno.test("the answer schemas meet strict mode: closed objects, every key required, plain keywords", () => {
  const allowed = "type properties required additionalProperties items anyOf enum minimum maximum".split(" ");
  const visit = (node) => {
    assert.deepEqual(Object.keys(node).filter((key) => !allowed.includes(key)), []);
    assert.ok(node.type || node.anyOf, JSON.stringify(node));
    if (node.type === "object") {
      assert.deepEqual([node.required, node.additionalProperties], [Object.keys(node.properties), false]);
    }
    [...Object.values(node.properties ?? {}), ...node.anyOf ?? [], ...[node.items ?? []].flat()].forEach(
      visit,
    );
  };
  const [plan, review] = [planSchema, reviewSchema].map(answerSchema);
  [plan, review].forEach(visit);
  assert.deepEqual(plan.required, [...Object.keys(PLAN), "clarity", "questions", "steps"]);
  assert.deepEqual(review.required, [
    "token",
    "summary",
    "confidence",
    "findings",
    "conditions",
    "drift",
    "gamed_checks",
  ]);
  const { properties } = review.properties.findings.items;
  assert.deepEqual(Object.keys(properties), Object.keys(finding()));
  for (const key of ["path", "line", "repeats"]) assert.match(JSON.stringify(properties[key]), /"null"/, key);
});

Deno.test("an empty, malformed or self-contradicting answer turns the call into a failed one", async () => {
  const answer = (more = {}) =>
    JSON.stringify({ token: "t", summary: "", confidence: 1, findings: [finding()], ...more });
  const read = async (reply) => {
    const call = { end: { failure: null, reply } };
    const { value } = await readAnswer(call, reviewSchema, ({ findings }) => findings);
    return [value, call.end.failure?.kind];
  };
  for (const reply of [answer(), `\`\`\`json\n${answer()}\n\`\`\`\n`, answer({ verdict: "approve" })]) {
    assert.deepEqual(await read(reply), [[finding()], undefined]);
  }
  const bad = [
    ...["", "Looks good to me.", "{}", "null", answer().slice(0, -1), answer() + answer()],
    ...[
      answer({ findings: null }),
      answer({ confidence: 90 }),
      answer({ findings: [finding({ severity: "high" })] }),
    ],
    answer().replace(/}$/, ',"findings":[]}'),
  ];
  for (const reply of bad) assert.deepEqual(await read(reply), [null, "answer"], reply);
});
