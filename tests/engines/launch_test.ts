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
  host: { env: {}, platform: "linux" },
  ask: () => ({ stdout: '[{"name":"mail"}]' }),
  cwd: "/project",
  schema: null,
  readable: null,
  writes: [{ path: "/project", isOpen: true }, { path: "/project/.git", isOpen: false }],
  unknownSettings: [],
  commandMs: 1000,
};
const FULL = {
  ...PLAIN,
  settings: { model: "big", effort: "high", permission_mode: "acceptEdits", tools: [] },
  schema: { text: "{}", file: "/schema.json" },
  readable: "/diff",
};
const valueOf = (args, flag) => args.includes(flag) ? args[args.indexOf(flag) + 1] : null;
const bothArgs = (launch) => Promise.all([claude, codex].map((adapter) => adapter.args(launch)));

Deno.test("no launch bypasses permissions or trust, and a planner may only read", async () => {
  for (const access of ["write", "read", "review"]) {
    for (const launch of [PLAIN, FULL]) {
      const [first, second] = await bothArgs({ ...launch, access });
      assert.doesNotMatch([...first, ...second].join(" "), /danger|bypass|yolo|full-auto|trust|skip-/i);
      assert.deepEqual(
        [valueOf(first, "--permission-mode"), valueOf(first, "--tools"), valueOf(second, "-s")],
        {
          write: ["acceptEdits", null, null],
          read: ["dontAsk", "Read,Grep,Glob", "read-only"],
          review: ["dontAsk", "Read,Grep,Glob,Bash", null],
        }[access],
      );
      assert.equal(second.includes('default_permissions="oah"'), access !== "read");
    }
  }
});

Deno.test("on Windows, Codex gets its open folders as roots, and a sandbox that needs no set-up", async () => {
  const host = { env: { USERPROFILE: "/nobody" }, platform: "windows" };
  const args = await codex.args({ ...PLAIN, host, access: "write" });
  assert.equal(valueOf(args, "-s"), "workspace-write");
  assert.ok(args.includes('sandbox_workspace_write={"writable_roots"=["/project"],"network_access"=true}'));
  assert.ok(args.includes('windows.sandbox="unelevated"'));
});

Deno.test("Codex's probe drops the settings that it does not know, and gives up its sandbox only when the system refuses", async () => {
  const probe = (said) => codex.probeSandbox((args) => ({ ok: !said(args), stderr: said(args) }), PLAIN.host);
  const newer = await probe((args) =>
    args.some((arg) => arg.startsWith("features.memories"))
      ? "Error: unknown configuration field `features.memories` for -c/--config."
      : args.some((arg) => arg.startsWith("shell_env"))
      ? "Error: unknown configuration field `shell_environment_policy` for -c/--config."
      : ""
  );
  assert.deepEqual([newer.gap, newer.doubt], [undefined, undefined]);
  const args = (await codex.args({ ...PLAIN, ...newer, access: "write" })).join(" ");
  assert.doesNotMatch(args, /memories|SHLVL/);
  assert.match(args, /allow_login_shell=false/);

  for (
    const said of ["bwrap: setting up uid map: Permission denied", "bwrap: loopback: Failed RTM_NEWADDR: x"]
  ) {
    assert.ok((await probe(() => `WARNING: other\n${said}\n`)).gap.why.includes(said));
  }
  for (const said of ["error: unexpected argument", "bwrap: execvp /bin/sh: No such file or directory"]) {
    assert.deepEqual(await probe(() => said), { unknownSettings: [], doubt: said });
  }
});

Deno.test("a model and a schema are passed only when there is one, each in its engine's form", async () => {
  const values = async (launch) => {
    const [first, second] = await bothArgs({ ...launch, access: "review" });
    return [
      valueOf(first, "--model"),
      valueOf(first, "--json-schema"),
      valueOf(second, "-m"),
      valueOf(second, "--output-schema"),
    ];
  };
  assert.deepEqual(await values(PLAIN), [null, null, null, null]);
  assert.deepEqual(await values(FULL), ["big", "{}", "big", "/schema.json"]);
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
  assert.deepEqual(plan.required, [
    ...Object.keys(PLAN),
    "changes_tests",
    "approach",
    "clarity",
    "questions",
    "steps",
  ]);
  assert.deepEqual(review.required, [
    "token",
    "summary",
    "confidence",
    "findings",
    "conditions",
    "drift",
    "gamed_checks",
    "mended",
  ]);
  const { properties } = review.properties.findings.items;
  assert.deepEqual(Object.keys(properties), Object.keys(finding({ repro: null })));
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
    assert.deepEqual(await read(reply), [[finding({ repro: null })], undefined]);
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
