// The usual turns for the model server. They work with either CLI.
import assert from "node:assert/strict";
import { GREETING, PLAN } from "../support/world.ts";

const SURE = { goal: 0.9, constraints: 0.9, success: 0.9, context: 0.9 };

/** A turn that uses no tool. `reply` gets the call and gives the step. */
export const replies = (reply) =>
  // deno-lint-ignore require-yield
  function* (call) {
    return reply(call);
  };

/** The schemas that the real engines get require every field. */
export function plans(changes = {}) {
  const plan = {
    ...PLAN,
    changes_tests: [],
    approach: "",
    clarity: SURE,
    questions: [],
    steps: [],
    ...changes,
  };
  return replies((call) =>
    call.answer({ ...plan, gates: plan.gates.map((gate) => ({ kind: "proves", ...gate })) })
  );
}

/** Replaces every line of a file through oah's MCP tools. */
export function* rewrite(call, path, text) {
  const shown = yield call.mcp("hashline_read", { path });
  const tags = shown.match(/^\d+#\w\w(?=\|)/gm);
  const edit = { op: "replace", from: tags[0], to: tags.at(-1), lines: text.replace(/\n$/, "").split("\n") };
  return yield call.mcp("hashline_edit", { path, rev: /^rev:(\w+)/m.exec(shown)[1], edits: [edit] });
}

/** Claude Code overwrites only a file that it has read, and oah's hook sends it to hashline for source files. */
export const writes = (path, text, closing = "Done.") =>
  function* (call) {
    yield call.read(path);
    if (/OAH_USE_HASHLINE/.test(yield call.write(path, text))) yield* rewrite(call, path, text);
    return call.say(closing);
  };

export const BUILDS = writes("src/hi.sh", GREETING);
export const FIXES = writes("src/hi.sh", 'echo "Hello, ${1:-world}!"\n');

export const ON_TARGET = {
  conditions: [],
  drift: { score: 0, why: "As asked." },
  gamed_checks: [],
  mended: [],
};

export const diffFilesOf = (call) => call.prompt.match(/^\/.*\.diff$/gm);

/** The answer of a reviewer who quotes every token in `seen`. */
export function verdictAfter(call, seen, findings = []) {
  const token = [...seen.matchAll(/(?<![+-])oah-token: ([\w-]+)/g)].map(([, each]) => each).join(" ");
  const conditions = call.prompt.match(/(?<=^- )(AC\d+(?=:)|E\d+(?= \(condition))/gm).map((id) => ({
    id,
    met: true,
    why: "Seen.",
  }));
  return call.answer({
    token,
    summary: "Read it.",
    confidence: 0.9,
    findings: findings.map((each) => ({ repro: null, ...each })),
    ...ON_TARGET,
    conditions,
  });
}

/** The tokens come from the CLI's own tool: the server never touches the disk. */
export const reviews = (...findings) =>
  function* (call) {
    let seen = "";
    for (const file of diffFilesOf(call)) seen += `${yield call.read(file)}\n`;
    assert.match(seen, /oah-token: /, `${call.engine} could not read the diff`);
    return verdictAfter(call, seen, findings);
  };

export const APPROVES = reviews();
