// A user's own session of each real CLI, driven as an editor drives it, so that a scripted person sees its dialogs.
//
// `person(text)` gets all that a dialog shows, and returns whether they agree. `tell(words)` resolves when the
// lead has answered.
import { join } from "node:path";
import { agrees, jsonLines, picks, rpc } from "../support/mcp_client.ts";

const within = (world) => ({ cwd: world.repo, env: world.env });

function claude(world, person, { mode = "default" } = {}) {
  const argv = [
    ...[join(world.bin, "claude"), "-p", "--verbose", "--permission-mode", mode],
    ...["--input-format", "stream-json", "--output-format", "stream-json"],
    // Every tool of oah's is allowed in advance, so whatever is still asked is asked by oah's wish.
    ...["--permission-prompt-tool", "stdio", "--allowedTools", "mcp__oah"],
  ];
  let turn;
  const peer = jsonLines(argv, within(world), async ({ type, request, request_id }, send) => {
    if (type === "result") turn.resolve();
    if (type !== "control_request") return;
    const response = await person(request.input.shown)
      ? { behavior: "allow", updatedInput: request.input }
      : { behavior: "deny", message: "The user said no." };
    send({ type: "control_response", response: { subtype: "success", request_id, response } });
  });
  return Object.assign(peer, {
    tell(content) {
      turn = Promise.withResolvers();
      peer.send({ type: "user", message: { role: "user", content } });
      return Promise.race([turn.promise, peer.done]);
    },
  });
}

async function codex(world, person, { sandbox = "workspace-write", approvalPolicy = "on-request" } = {}) {
  let turn;
  const pages = [];
  const peer = rpc([join(world.bin, "codex"), "app-server"], within(world), async (method, params) => {
    if (method === "turn/completed") turn.resolve();
    if (method !== "mcpServer/elicitation/request") return;
    pages.push(params.message);
    const options = params.requestedSchema.properties.answer?.enum;
    if (options && !options.includes("yes")) return agrees(params);
    const agreed = await person(pages.splice(0).join("\n"));
    // A form without a field is Codex's own question whether a tool may run.
    return options ? picks(agreed ? "yes" : "no") : { action: agreed ? "accept" : "decline", content: {} };
  });
  await peer.request("initialize", { clientInfo: { name: "editor", version: "1" } });
  peer.notify("initialized");
  const { result, error } = await peer.request("thread/start", { cwd: world.repo, sandbox, approvalPolicy });
  if (error) throw new Error(error.message);
  return Object.assign(peer, {
    async tell(text) {
      turn = Promise.withResolvers();
      await peer.request("turn/start", { threadId: result.thread.id, input: [{ type: "text", text }] });
      return Promise.race([turn.promise, peer.done]);
    },
  });
}

export const LEADS = { claude, codex };
