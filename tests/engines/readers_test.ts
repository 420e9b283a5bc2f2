// The events are written out here in the shapes that Claude Code and Codex print; neither program runs.
import assert from "node:assert/strict";
import { claude } from "../../src/engines/claude.ts";
import { codex } from "../../src/engines/codex.ts";
import { command } from "../../src/engines/command.ts";

const SCHEMA = { text: "{}", file: "schema.json" };
const ALARMING = [
  "Not logged in · Please run /login",
  "unexpected status 401 Unauthorized",
  "You’ve hit your usage limit. rate_limit billing_error",
  '{"type":"turn.failed"}\n{"type":"result","is_error":true}',
];

function play(adapter, events, { code = 0, ended = "exited", schema = null, stderr = "" } = {}) {
  const reader = adapter.reader({ settings: { model: "" }, schema });
  const finals = events.map((event) =>
    reader.line(typeof event === "string" ? event : JSON.stringify(event))
  );
  const reply = reader.reply({ ended, code, ms: 1 }, stderr);
  return { ...reply, finals, kind: reply.failure?.kind ?? null };
}

const result = (more = {}) => ({
  type: "result",
  subtype: "success",
  is_error: false,
  result: "Done.",
  ...more,
});
const said = (text) => ({ type: "assistant", message: { content: [{ type: "text", text }] } });
const message = (text) => ({ type: "item.completed", item: { type: "agent_message", text } });
const COMPLETED = {
  type: "turn.completed",
  usage: { input_tokens: 40, cached_input_tokens: 9, output_tokens: 4 },
};

Deno.test("Claude's result gives the reply, the cost, all input tokens and the model that did the work", () => {
  const final = result({
    total_cost_usd: 0.5,
    usage: {
      input_tokens: 1,
      cache_read_input_tokens: 20,
      cache_creation_input_tokens: 300,
      output_tokens: 4,
    },
    modelUsage: { small: { costUSD: 0.1 }, older: { costUSD: 0.4 } },
  });
  const noise = ["a warning", "{broken", "", "null"];
  assert.deepEqual(play(claude, [{ type: "system", subtype: "init", model: "newest" }, ...noise, final]), {
    ...{
      failure: null,
      kind: null,
      reply: "Done.",
      usd: 0.5,
      model: "older",
      tokens: { input: 321, output: 4 },
    },
    finals: [false, false, false, false, false, true],
  });
  assert.equal(play(claude, [result()]).usd, null);
});

Deno.test("Claude's failures are told from is_error, the error class and the status, even under `success`", () => {
  const kindOf = (error, more) =>
    play(claude, [{ type: "assistant", error }, result({ is_error: true, ...more })]).kind;
  const classes = {
    authentication_failed: "auth",
    billing_error: "billing",
    rate_limit: "limit",
    server_error: "overload",
    model_not_found: "model",
  };
  for (const [error, kind] of Object.entries(classes)) {
    assert.equal(kindOf(error, { api_error_status: 400 }), kind);
  }
  for (const [status, kind] of [[401, "auth"], [429, "limit"], [529, "overload"], [400, "crash"]]) {
    assert.equal(kindOf("unknown", { api_error_status: status }), kind);
  }
  assert.equal(kindOf(undefined, { result: ALARMING[0] }), "auth");
  assert.equal(
    kindOf(undefined, { result: undefined, subtype: "error_max_structured_output_retries" }),
    "answer",
  );
  assert.equal(kindOf(undefined, { is_error: undefined }), "crash");
  assert.equal(
    play(claude, [{ type: "assistant", error: "rate_limit" }, said("Back."), result()]).kind,
    null,
  );
});

Deno.test("where a structured answer is due, Claude's prose is no answer even if it is JSON", () => {
  const reply = (more) => play(claude, [result(more)], { schema: SCHEMA }).reply;
  assert.equal(reply({ structured_output: { findings: [] } }), '{"findings":[]}');
  assert.equal(reply({ result: '{"findings":[]}' }), "");
});

Deno.test("Codex's reply is its last message, its cost is unknown, and error events alone fail nothing", () => {
  const reasoning = { type: "item.completed", item: { type: "reasoning", text: "Hm." } };
  const events = [
    message("Looking."),
    { type: "error", message: ALARMING[1] },
    message("Done."),
    reasoning,
    "oops",
  ];
  assert.deepEqual(play(codex, [...events, COMPLETED]), {
    ...{
      failure: null,
      kind: null,
      reply: "Done.",
      usd: null,
      model: null,
      tokens: { input: 40, output: 4 },
    },
    finals: [false, false, false, false, false, true],
  });
});

Deno.test("Codex's failures are told from turn.failed, whatever it exits with", () => {
  const wordings = {
    "unexpected status 401 Unauthorized: no such key": "auth",
    "exceeded retry limit, last status: 429 Too Many Requests": "limit",
    "You’ve hit your usage limit. Try again later.": "limit",
    "We’re currently experiencing high demand.": "overload",
    "Selected model is at capacity.": "overload",
    '{"error":{"code":"model_not_found"}}': "model",
    "stream closed after 401 bytes": "crash",
  };
  for (const [text, kind] of Object.entries(wordings)) {
    const { failure, finals } = play(codex, [message("Done."), {
      type: "turn.failed",
      error: { message: text },
    }]);
    assert.deepEqual([failure, finals], [{ kind, message: text }, [false, true]]);
  }
});

Deno.test("what a model says never makes a call fail, and never names the kind of a failure", () => {
  for (const text of ALARMING) {
    const output = { type: "item.completed", item: { type: "command_execution", aggregated_output: text } };
    const runs = [[claude, [said(text), result({ result: text })]], [codex, [
      output,
      message(text),
      COMPLETED,
    ]], [
      command,
      [text],
    ]];
    for (const [adapter, events] of runs) {
      const { kind, reply } = play(adapter, events, { stderr: text });
      assert.deepEqual([kind, reply], [null, text]);
      assert.equal(play(adapter, events, { code: 1, stderr: text }).kind, "crash");
    }
  }
});

Deno.test("a call needs its final event, after which it may be ended without having failed", () => {
  for (
    const [adapter, words, final] of [[claude, said("All done."), result()], [
      codex,
      message("All done."),
      COMPLETED,
    ]]
  ) {
    assert.equal(play(adapter, [words]).kind, "crash");
    assert.match(play(adapter, [], { code: 143, stderr: "why\n" }).failure.message, /143.*why/);
    assert.equal(play(adapter, [words, final], { ended: "lingered", code: 143 }).kind, null);
  }
});

Deno.test("a command engine's structured answer is never read from its end alone", () => {
  const lines = ["x".repeat(5 << 20), "{}"];
  assert.deepEqual([play(command, lines, { schema: SCHEMA }).kind, play(command, lines).kind], [
    "answer",
    null,
  ]);
});
