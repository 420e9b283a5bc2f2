// A scripted stand-in for the model behind each CLI: Anthropic's Messages API and OpenAI's Responses API.
//
// A turn is a generator function that plays one whole call of a CLI. It gets the call, yields a step for
// each tool use and receives what the tool printed. What it returns answers every further request:
//
//   function* (call) {
//     const text = yield call.read("a.txt");
//     return call.say(`It holds ${text}`);
//   }
import { reportUnplayed } from "../support/unplayed.ts";

/** How oah begins a call in a conversation that an earlier call left. */
const RESUMED = Deno.readTextFileSync(new URL("../../templates/briefs/resumed.md", import.meta.url)).trim();

/** The briefs of the later calls in a request's conversation. */
const laterBriefs = (body) =>
  (body.messages ?? body.input).filter(({ role }) => role === "user")
    .flatMap(({ content }) => typeof content === "string" ? content : content.map(({ text }) => text ?? ""))
    .filter((text) => text.includes(RESUMED));

const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** Every string in a JSON value, so that text is compared unescaped. */
export function textIn(value) {
  if (typeof value === "string") return value;
  return Object.values(value ?? {}).map(textIn).filter(Boolean).join("\n");
}

const textOfBlocks = (content) =>
  typeof content === "string" ? content : content.map((block) => block.text ?? "").join("\n");

export const TOKENS_PER_REQUEST = { input: 1200, output: 80 };

const fail = (status, type, message, more = {}) => ({ status, type, message, ...more });

const claude = {
  name: "claude",
  sessionOf: (request) => request.headers.get("x-claude-code-session-id"),
  promptOf: (body) => textOfBlocks(body.messages[0].content),
  outputOf(body, id) {
    const blocks = body.messages.flatMap(({ content }) => content);
    const result = blocks.find((block) => block.tool_use_id === id);
    return result && textOfBlocks(result.content);
  },
  settingsOf: (body) => ({
    model: body.model,
    effort: body.output_config?.effort,
    schema: body.tools?.find(({ name }) => name === "StructuredOutput")?.input_schema,
  }),
  steps: {
    read: (file_path) => ({ tool: "Read", input: { file_path } }),
    write: (file_path, content) => ({ tool: "Write", input: { file_path, content } }),
    replace: (file_path, old_string, new_string) => (
      { tool: "Edit", input: { file_path, old_string, new_string } }
    ),
    shell: (command) => ({ tool: "Bash", input: { command } }),
    longShell: (command) => ({ tool: "Bash", input: { command } }),
    mcp: (name, input = {}) => ({ tool: `mcp__oah__${name}`, input }),
    answer: (input) => ({ tool: "StructuredOutput", input }),
    /** A plan's usage limit, until that many seconds since the epoch. The CLI heeds it only when signed in to a plan. */
    limit: (resetsAt) =>
      fail(429, "rate_limit_error", "Rate limited", {
        headers: {
          "anthropic-ratelimit-unified-status": "rejected",
          "anthropic-ratelimit-unified-reset": resetsAt,
        },
      }),
  },
  events({ tool, input, text }, id, { model }) {
    const usage = { input_tokens: TOKENS_PER_REQUEST.input, output_tokens: 0 };
    return [
      ["message_start", {
        message: { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage },
      }],
      ["content_block_start", {
        index: 0,
        content_block: tool ? { type: "tool_use", id, name: tool, input: {} } : { type: "text", text: "" },
      }],
      ["content_block_delta", {
        index: 0,
        delta: tool
          ? { type: "input_json_delta", partial_json: JSON.stringify(input) }
          : { type: "text_delta", text },
      }],
      ["content_block_stop", { index: 0 }],
      ["message_delta", {
        delta: { stop_reason: tool ? "tool_use" : "end_turn" },
        usage: { output_tokens: TOKENS_PER_REQUEST.output },
      }],
      ["message_stop", {}],
    ];
  },
};

const marked = (mark, text) => text.replace(/\n$/, "").split("\n").map((line) => mark + line).join("\n");
const patch = (...lines) => (
  { tool: "apply_patch", input: ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n") }
);
const command = (cmd) => ({ tool: "exec_command", input: { cmd } });

/** Every listed model but the oldest is offered one tool, `exec`, and calls the others from JavaScript. */
const hasOnlyExec = (body) =>
  JSON.stringify([body.tools, body.input]).includes('"type":"custom","name":"exec"');

function throughExec({ namespace, tool, input }) {
  const shown = namespace ? 'result.content.map((part) => part.text).join("\\n")' : "result.output ?? result";
  return `// @exec: {"yield_time_ms": 120000}\n` +
    `const result = await tools.${namespace ? `${namespace}__` : ""}${tool}(${JSON.stringify(input)});\n` +
    `text(${shown});`;
}

const codex = {
  name: "codex",
  sessionOf: (_request, body) => body.prompt_cache_key,
  promptOf: (body) => textOfBlocks(body.input.findLast(({ role }) => role === "user").content),
  outputOf(body, id) {
    const result = body.input.find(({ call_id, type }) => call_id === id && type.endsWith("_output"));
    return result && textOfBlocks(result.output);
  },
  settingsOf: (body) => ({
    model: body.model,
    effort: body.reasoning?.effort,
    schema: body.text?.format?.schema,
  }),
  steps: {
    read: (path) => command(`cat ${quote(path)}`),
    write: (path, text) => patch(`*** Add File: ${path}`, marked("+", text)),
    replace: (path, old, now) => patch(`*** Update File: ${path}`, "@@", marked("-", old), marked("+", now)),
    shell: command,
    mcp: (tool, input = {}) => ({ namespace: "mcp__oah", tool, input }),
    answer: (value) => ({ text: JSON.stringify(value) }),
    limit: (resets_at) =>
      fail(429, "usage_limit_reached", "The usage limit has been reached", { fields: { resets_at } }),
    /** Codex otherwise gets control back after ten seconds, with the command still running. */
    longShell: (cmd) => ({ tool: "exec_command", input: { cmd, yield_time_ms: 30_000 } }),
  },
  events({ namespace, tool, input, text }, id, body) {
    const item = tool === undefined
      ? { type: "message", role: "assistant", content: [{ type: "output_text", text }] }
      : hasOnlyExec(body)
      ? {
        type: "custom_tool_call",
        call_id: id,
        name: "exec",
        input: throughExec({ namespace, tool, input }),
      }
      : tool === "apply_patch"
      ? { type: "custom_tool_call", call_id: id, name: tool, input }
      : { type: "function_call", call_id: id, namespace, name: tool, arguments: JSON.stringify(input) };
    const { input: input_tokens, output: output_tokens } = TOKENS_PER_REQUEST;
    const usage = { input_tokens, output_tokens, total_tokens: input_tokens + output_tokens };
    return [["response.output_item.done", { item }], ["response.completed", {
      response: { id: `resp_${id}`, usage },
    }]];
  },
};

/** Codex's model thinks in items, which have a summary only if the request asks for one. */
function afterThinking({ thinkSeconds }, { reasoning }, frames) {
  const summary = reasoning?.summary ? [{ type: "summary_text", text: "Thinking." }] : [];
  const event = { type: "response.output_item.done", item: { type: "reasoning", summary } };
  return ReadableStream.from(async function* () {
    for (let second = 0; second < thinkSeconds; second++) {
      yield `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
    yield* frames;
  }()).pipeThrough(new TextEncoderStream());
}

const DIALECTS = { "/v1/messages": claude, "/v1/responses": codex };

const failure = (status, type, message, { fields, headers } = {}) =>
  Response.json({ type: "error", error: { type, message, ...fields } }, { status, headers });

export class ModelServer {
  /** One for each run of a CLI: `{ at, engine, prompt, isResumed, model, effort, schema, requests, outputs }`. */
  calls = [];
  #turns = [];
  #sessions = new Map();
  #serial = 0;
  #server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => this.#handle(request));
  url = `http://127.0.0.1:${this.#server.addr.port}`;

  /** Queues turns. Each new call takes the next one, whichever CLI makes it. One that is left fails the test. */
  script(...turns) {
    this.#turns.push(...turns);
  }

  #begin(dialect, body) {
    const call = {
      at: Date.now(),
      engine: dialect.name,
      prompt: laterBriefs(body).at(-1) ?? dialect.promptOf(body),
      isResumed: laterBriefs(body).length > 0,
      ...dialect.settingsOf(body),
      requests: [],
      outputs: [],
    };
    this.calls.push(call);
    const turn = this.#turns.shift();
    if (!turn) throw new Error(`no turn is scripted for call ${this.calls.length}, by ${dialect.name}`);
    const say = (text) => ({ text });
    return { call, play: turn({ ...call, ...dialect.steps, say, fail }) };
  }

  #nextStep(dialect, key, body, id) {
    if (!this.#sessions.has(key)) this.#sessions.set(key, this.#begin(dialect, body));
    const session = this.#sessions.get(key);
    session.call.requests.push(body);
    if (session.last?.done) return session.last.value;
    const output = session.lastId && dialect.outputOf(body, session.lastId);
    if (session.lastId) session.call.outputs.push(output);
    session.last = session.play.next(output);
    session.lastId = id;
    return session.last.value;
  }

  async #handle(request) {
    const dialect = request.method === "POST" && DIALECTS[new URL(request.url).pathname];
    if (!dialect) return failure(404, "not_found_error", "The stand-in has no such route.");
    const body = await request.json();
    const id = `call_${++this.#serial}`;
    try {
      const key = `${dialect.sessionOf(request, body)} ${laterBriefs(body).length}`;
      const step = this.#nextStep(dialect, key, body, id);
      if (step.body) return new Response(step.body, { status: step.status });
      if (step.status) return failure(step.status, step.type, step.message, step);
      const frames = (step.frames ?? dialect.events(step, id, body)).map(([type, rest]) =>
        `event: ${type}\ndata: ${JSON.stringify({ type, ...rest })}\n\n`
      );
      return new Response(step.thinkSeconds ? afterThinking(step, body, frames) : frames.join(""), {
        headers: { "content-type": "text/event-stream" },
      });
    } catch (error) {
      // The CLI sees only a failed request, which oah may follow with another call.
      console.error(error);
      return failure(400, "invalid_request_error", `The script failed: ${error.message}`);
    }
  }

  async [Symbol.asyncDispose]() {
    await this.#server.shutdown();
    reportUnplayed(this.#turns.map((_, index) => `the model's turn ${this.calls.length + index + 1}`));
  }
}
