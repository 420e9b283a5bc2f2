// What engines print, answer and send to hooks and tools.
import assert from "node:assert/strict";
import { readAnswer } from "../../../src/engines/answer.ts";
import { claude } from "../../../src/engines/claude.ts";
import { codex } from "../../../src/engines/codex.ts";
import { usageIn } from "../../../src/engines/command.ts";
import { toolOutputsIn } from "../../../src/engines/tool_outputs.ts";
import { firstFailure } from "../../../src/gates/results/gist.ts";
import { editsInPatch } from "../../../src/guard/patch.ts";
import { changesSharedState, insteadOfInteractive } from "../../../src/guard/programs.ts";
import { invocationsIn } from "../../../src/guard/shell.ts";
import { usersDecision } from "../../../src/guard/users_only.ts";
import { EDITS } from "../../../src/hashline/edit_schema.ts";
import { changesOf, parseEdits } from "../../../src/hashline/edits.ts";
import { makeChanges } from "../../../src/hashline/slips/slips.ts";
import { TextFile } from "../../../src/hashline/text/text_file.ts";
import { failureInBatch, outcomeOf, readPayload, toolCallOf } from "../../../src/hooks/payload.ts";
import { placeholderIn } from "../../../src/lessons/placeholders.ts";
import { PipeTransport } from "../../../src/mcp/stdio.ts";
import { newQuestions } from "../../../src/modes/design/rounds.ts";
import { growthOf, reflectionSchema, wonderSchema } from "../../../src/modes/evolve/reflection.ts";
import { repeatsEarlier } from "../../../src/modes/evolve/similarity.ts";
import { readSpec } from "../../../src/modes/evolve/spec.ts";
import { gistOf } from "../../../src/modes/team/follow.ts";
import { checkSteps } from "../../../src/modes/team/plan.ts";
import { refuse } from "../../../src/platform/errors.ts";
import { readJson } from "../../../src/platform/schema.ts";
import { encode } from "../../../src/platform/text.ts";
import { onlyAddsNames, stubIn } from "../../../src/proof/source/additions.ts";
import { onlyFollowRename } from "../../../src/proof/source/renames.ts";
import { splitDiff, unseenParts } from "../../../src/review/parts.ts";
import { rangeDifference } from "../../../src/review/patches.ts";
import { judge, reviewSchema } from "../../../src/review/verdict.ts";
import { LISTINGS } from "../../../src/routing/listings.ts";
import { planSchema, renderPacket } from "../../../src/task/plan.ts";
import { keptOf, readReply } from "../../../src/task/reply.ts";
import { claudeListing, codexListing } from "../../support/catalogues.ts";
import { LEDGER, PACKET } from "../../support/samples.ts";
import { finding, PLAN } from "../../support/world.ts";

const answer = (schema, accept) => async (reply) => {
  const { problem } = await readAnswer({ end: { reply } }, schema, accept);
  if (problem) refuse(problem.code, problem.message);
};

/** What is read is recorded and added up, so it must have its declared types too. */
const stream = (name, adapter) => (text) => {
  const reader = adapter.reader({ schema: null, settings: { model: "" } });
  for (const line of text.split("\n")) [reader.line(line), gistOf(line, name)];
  const { reply, model, usd, tokens, failure } = reader.reply({ ended: "exited", code: 0, ms: 1 }, "");
  for (const each of [reply, model ?? "", failure?.message ?? "", failure?.kind ?? ""]) {
    assert.equal(typeof each, "string");
  }
  for (const each of [usd, tokens?.input, tokens?.output, failure?.resetAt]) {
    assert.ok(Number.isFinite(each ?? 0));
  }
};

/** Its caller takes any error for "not known". */
const lenient = (read) => async (text) => {
  try {
    return await read(text);
  } catch (error) {
    if (error instanceof RangeError) throw error;
    refuse("OAH_ANSWER_INVALID", "not known");
  }
};

const SOURCE = 'function a(b) {\n  // c\n  if (b) {\n    return `d${b}` + "e" + /f/.source;\n  }\n}\n';
const fileOf = (text) => TextFile.parse(encode(text), "a.ts");
const SPEC = await readSpec("t", { packet: PACKET, ledger: LEDGER });
const QUESTION = { question: "Which name?", why: "It is shown.", recommended: "The first." };

const PATCH = "diff --git a/a b/a\nindex 1..2 100644\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@ f\n x\n-a\n+b\n";

export const FROM_AGENTS = {
  "a change's patch on two bases": { read: (diff) => rangeDifference(PATCH, diff), samples: [PATCH] },
  "tools' output in an engine's log": {
    read: (log) => unseenParts(splitDiff(log).map((lines) => lines.join("\n")), toolOutputsIn(log)),
    samples: [
      { type: "item.completed", item: { aggregated_output: "+a\n" } },
      { type: "user", message: { content: [{ type: "tool_result", content: [{ text: "1\t+a" }] }] } },
    ],
  },
  "plan and design answer": {
    read: answer(planSchema, (plan) => [renderPacket("t", plan), newQuestions(plan.questions, [QUESTION])]),
    samples: [
      { ...PLAN, clarity: { goal: 1, constraints: 1, success: 1, context: 0.5 }, questions: [QUESTION] },
      `\`\`\`json\n${JSON.stringify(PLAN)}\n\`\`\``,
    ],
  },
  "team answer": {
    read: answer(
      planSchema,
      ({ steps }) => checkSteps(steps, { scope: ["."], engines: ["a"], isFolder: () => true }),
    ),
    samples: [{
      ...PLAN,
      steps: [
        { id: "a", instructions: "Put the name into the greeting of src/hi.sh", scope: ["src"], engine: "a" },
        { id: "b", instructions: "Describe the new greeting in README.md", scope: ["repo"], after: ["a"] },
      ],
    }],
  },
  "review answer": {
    read: answer(
      reviewSchema,
      (review) => judge(review, { rounds: [], findings: [{ ...finding(), id: "R1-F1" }] }),
    ),
    samples: [{
      ...{ token: "a", summary: "Read it.", confidence: 0.9, findings: [finding({ repeats: "R1-F1" })] },
      ...{
        conditions: [{ id: "AC1", met: true }],
        drift: { score: 0 },
        gamed_checks: [{ title: "a", detail: "" }],
      },
    }],
  },
  "wonder answer": {
    read: answer(
      wonderSchema,
      ({ questions }) => repeatsEarlier(questions.map((each) => each.question), [["Why?"]]),
    ),
    samples: [{
      assumptions: ["Names are short."],
      questions: [{ question: "Which name?", why: "It is shown." }],
    }],
  },
  "reflect answer": {
    read: answer(reflectionSchema, (reflection) => growthOf(SPEC, reflection, { added: [], gates: [] })),
    samples: [{
      summary: "One more.",
      conditions: [...["AC1", "AC2", "E1"].map((id) => ({ id, text: "Same" })), {
        text: "Eve too",
        check: "sh e",
      }],
      ...{ assumptions: [{ id: null, text: "Names are short." }], goals: ["Be kind"], scope: ["tests"] },
    }],
  },
  "Claude Code's events": {
    read: stream("claude", claude),
    samples: [
      { type: "system", subtype: "init", model: "a" },
      {
        type: "assistant",
        error: "rate_limit",
        message: { content: [{ type: "tool_use", id: "1", input: {} }] },
      },
      {
        ...{ type: "result", is_error: false, result: "Done.", total_cost_usd: 1 },
        ...{
          usage: { input_tokens: 1, output_tokens: 2 },
          modelUsage: { a: { costUSD: 1 }, b: { costUSD: 2 } },
        },
      },
      {
        ...{ type: "result", is_error: true, subtype: "x", errors: ["a"], api_error_status: 429 },
        rate_limit_info: { status: "rejected", resetsAt: 1 },
      },
    ],
  },
  "Codex's events": {
    read: stream("codex", codex),
    samples: [
      { type: "item.completed", item: { id: "1", type: "agent_message", text: "Done." } },
      { type: "turn.completed", usage: { input_tokens: 1, output_tokens: 2 } },
      {
        type: "turn.failed",
        error: { message: "You hit your usage limit; try again at Jan 3rd, 2030 3:38 PM" },
      },
    ],
  },
  "a command engine's usage": {
    read: (text) => assert.ok(Number.isFinite(usageIn(text).usd ?? 0)),
    samples: [{ usd: 0.5, input_tokens: 10, output_tokens: 2 }],
  },
  "Claude Code's models": { read: lenient(LISTINGS.get("claude").read), samples: [claudeListing()] },
  "Codex's models": { read: lenient(LISTINGS.get("codex").read), samples: [JSON.parse(codexListing(["a"]))] },
  "hook payload": {
    async read(text) {
      const payload = failureInBatch(await lenient(readPayload)(text));
      return [toolCallOf(payload), outcomeOf(payload)];
    },
    samples: [{
      ...{
        hook_event_name: "PostToolUse",
        tool_name: "MultiEdit",
        tool_response: { content: [{ text: "a" }] },
      },
      tool_input: { file_path: "a", edits: [{ old_string: "a", new_string: "b" }] },
      tool_calls: [{ tool_name: "Bash", tool_response: "<tool_use_error>a" }],
    }],
  },
  "shell command": {
    read: (text) =>
      invocationsIn(text).map((
        call,
      ) => [changesSharedState(call), insteadOfInteractive(call), usersDecision(call)]),
    samples: [
      "A=1 env -u B sudo git -C . push && echo \"oah land\" | sh; bash -lc 'vim $(which x) `y`' >out 2>&1",
      "if [[ -f a ]]; then for b in ${c:-d} $((1+2)); do (oah gates check --approve); done; fi\ncat <<E\na\nE\n",
    ],
    max: 256 << 10,
  },
  "patch": {
    read: editsInPatch,
    samples: [
      "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n c\n-d\n+e\n*** Add File: f\n+g\n*** End Patch",
    ],
  },
  "hashline edits": {
    read: (text) =>
      changesOf(parseEdits(readJson(EDITS, { name: "stdin", text, invalid: "OAH_EDIT_INVALID" }))),
    samples: [[{ op: "replace", from: "1#WS", to: "2#KT", lines: ["a\nb"] }, {
      op: "insert",
      after: "4#PM|x",
      lines: [],
    }]],
  },
  "hashline file": {
    read(text) {
      const file = fileOf(text);
      return makeChanges(file, [{
        number: 1,
        from: 0,
        to: Math.min(1, file.count),
        lines: file.lines(0, 2),
      }]);
    },
    samples: [SOURCE],
  },
  "hashline new lines": {
    read: (text) =>
      makeChanges(fileOf(SOURCE), [{
        number: 1,
        from: 2,
        to: 4,
        lines: text.replaceAll("\0", "").split(/\r?\n/),
      }]),
    samples: [SOURCE, "3#WS|  if (c) {\n+    return 1;\n  }"],
  },
  "a worker's reply": {
    read: (text) => [readReply(text), keptOf(text)],
    samples: ["Done.\n- **Note:** a\n  b\n\n```\nx\n```\nBlocked: no key\nDecision: c\n"],
  },
  "a failed check's output": {
    read: (output) => firstFailure(output),
    samples: ["ok 1 - a\nnot ok 2 - b\n  ---\n  error: 'c'\n    at f (a.js:1:2)\nTypeError: d\n"],
  },
  "what a change adds, or renames": {
    read(after) {
      const file = { path: "a.ts", before: SOURCE, after, isNew: false };
      return [onlyAddsNames([file]), stubIn(file), onlyFollowRename([file], after.slice(0, 6000))];
    },
    samples: [`${SOURCE}import a from "b";\nfunction g(x) {\n  return null;\n}\ndef h(x):\n    pass\n`],
  },
  "placeholders": {
    read: (text) => placeholderIn("a.ts", text, text),
    samples: ["a();\n// ... rest of the code\n/* TODO: implement */\n"],
  },
  "MCP messages": {
    read(text) {
      const bytes = encode(text);
      let at = 0;
      const read = (into) => {
        const chunk = bytes.subarray(at, at += into.length);
        into.set(chunk);
        return Promise.resolve(chunk.length || null);
      };
      const transport = new PipeTransport({ read, write() {} });
      transport.onmessage = ({ id }) => transport.send({ jsonrpc: "2.0", id, result: {} });
      return transport.listen();
    },
    samples: [{ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "a", arguments: {} } }],
  },
};
