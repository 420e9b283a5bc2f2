// A stand-in for an MCP client, written against the wire and not the SDK, with a scripted person behind it.
import assert from "node:assert/strict";
import { OAH } from "./world.ts";

/** A program that speaks one JSON value a line. `onMessage` gets each, and a function to send with. */
export function jsonLines([program, ...args], { cwd, env }, onMessage) {
  const piped = { stdin: "piped", stdout: "piped", stderr: "piped" };
  const child = new Deno.Command(program, { args, cwd, env, clearEnv: true, ...piped }).spawn();
  const input = child.stdin.getWriter();
  const write = (text) => input.write(new TextEncoder().encode(text)).catch(() => {});
  const send = (message) => write(`${JSON.stringify(message)}\n`);
  const read = async () => {
    let rest = "";
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
      const lines = (rest + text).split("\n");
      rest = lines.pop();
      for (const line of lines) onMessage(JSON.parse(line), send);
    }
  };
  const done = Promise.all([child.status, child.stderr.text(), read()])
    .then(([{ code }, stderr]) => ({ code, stderr }));
  const close = () => input.close().catch(() => {}).then(() => done);
  return { pid: child.pid, write, send, done, close, [Symbol.asyncDispose]: close };
}

/** JSON-RPC over such a program. `onRequest` answers its requests, and also sees its notifications. */
export function rpc(argv, place, onRequest = () => {}) {
  const pending = new Map();
  const peer = jsonLines(argv, place, async ({ id, method, params, ...reply }, send) => {
    if (!method) return pending.get(id)?.(reply);
    const result = await onRequest(method, params);
    if (id !== undefined) send({ jsonrpc: "2.0", id, result });
  });
  const died = peer.done.then(({ code, stderr }) => ({ error: { message: `it exited ${code}: ${stderr}` } }));
  return Object.assign(peer, {
    notify: (method, params) => peer.send({ jsonrpc: "2.0", method, params }),
    request(method, params, id = pending.size) {
      peer.send({ jsonrpc: "2.0", id, method, params });
      return Promise.race([new Promise((resolve) => pending.set(id, resolve)), died]);
    },
  });
}

export const picks = (answer) => ({ action: "accept", content: { answer } });
/** Reads every page, and says yes on the last. */
export const agrees = ({ requestedSchema }) =>
  picks(requestedSchema.properties.answer.enum.find((option) => option !== "no"));

export const CLAUDE = { name: "claude-code", version: "2.1.358" };
export const CODEX = { name: "codex-mcp-client", version: "0.177.4" };

export const listBytes = (tools) => new TextEncoder().encode(JSON.stringify({ tools })).length;

/** The lines that an OAH_CONFIRM_NEXT reply wants shown. */
export const linesToShow = (reply) => /OAH_CONFIRM_NEXT: .*\n([^]*)\nNext: /.exec(reply)[1];

/** Starts `oah mcp`. `client.user` answers each form, and `client.forms` keeps the messages that they saw. */
export async function connect(world, options = {}) {
  const { info = { name: "stand-in", version: "1" }, forms = true, args = [], cwd = world.repo, env } =
    options;
  const client = rpc([OAH, "mcp", ...args], { cwd, env: { ...world.env, ...env } }, (method, params) => {
    assert.equal(method, "elicitation/create");
    client.forms.push(params.message);
    return client.user(params);
  });
  const capabilities = forms ? { elicitation: {} } : {};
  const hello = await client.request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities,
    clientInfo: info,
  });
  assert.ok(hello.result, hello.error?.message);
  client.notify("notifications/initialized");
  return Object.assign(client, {
    hello: hello.result,
    forms: [],
    user: agrees,
    list: async () => (await client.request("tools/list")).result.tools,
    async call(name, input = {}) {
      const { result, error } = await client.request("tools/call", { name, arguments: input });
      assert.ok(result, error?.message);
      return { text: result.content[0].text, isError: result.isError };
    },
    /** Calls a tool, asserts the code of its reply, and returns the text. */
    async gets(code, name, input) {
      const { text } = await client.call(name, input);
      assert.match(text, new RegExp(`^${code}: `, "m"));
      return text;
    },
  });
}
