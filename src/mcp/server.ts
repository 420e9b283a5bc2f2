import { ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server";
import instructions from "../../templates/agents/server.md" with { type: "text" };
import type { Context } from "../platform/context.ts";
import { OahError } from "../platform/errors.ts";
import { VERSION } from "../platform/version.ts";
import { type Client, SANDBOX_STATE, traitsOf } from "./calls/client.ts";
import { listing, selectTools } from "./groups/index.ts";
import { type Pipes, PipeTransport } from "./stdio.ts";

/** A person may be away for a night. The SDK's own limit is a minute. */
const ANSWER_MS = 24 * 3_600_000;

function clientOf(server: Server): Client {
  return {
    ...traitsOf(server.getClientVersion(), Boolean(server.getClientCapabilities()?.elicitation?.form)),
    async pick(message, options, signal) {
      // Codex accepts a form by itself if it has no field, so the answer is a field that has no default.
      const properties = { answer: { type: "string" as const, title: "Your answer", enum: options } };
      const reply = await server.elicitInput(
        { message, requestedSchema: { type: "object", properties, required: ["answer"] } },
        { signal, timeout: ANSWER_MS },
      ).catch(() => null);
      return reply?.action === "accept"
        ? options.find((each) => each === reply.content?.answer) ?? null
        : null;
    },
  };
}

/** The code below the doors expects the reason for a stop to be a refusal. */
function interruptOn(signal: AbortSignal): AbortSignal {
  const controller = new AbortController();
  const message = "The call was cancelled. The work so far is kept.";
  const abort = () => controller.abort(new OahError({ code: "OAH_INTERRUPTED", message }));
  if (signal.aborted) abort();
  else signal.addEventListener("abort", abort);
  return controller.signal;
}

/** Serves the chosen groups until the input closes. */
export async function serve(context: Context, pipes: Pipes, groups?: string[]): Promise<void> {
  const selected = selectTools(context.env, groups);
  const server = new Server({ name: "oah", version: VERSION }, {
    capabilities: { tools: {}, experimental: { [SANDBOX_STATE]: {} } },
    // The build leaves the SDK's validator out. It would check only a form's reply, and `pick` does that.
    jsonSchemaValidator: {
      getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
    },
    instructions: selected.some(({ name }) => name === "run") ? instructions : undefined,
  });
  const offered = () => selected.filter(({ prompts }) => !prompts || clientOf(server).forcesPrompts);
  const underWay = new Set<Promise<unknown>>();
  server.setRequestHandler("tools/list", () => ({ tools: offered().map(listing) }));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
    const tool = offered().find(({ name }) => name === params.name);
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `No tool is named ${params.name}.`);
    const signal = interruptOn(mcpReq.signal);
    const client = { ...clientOf(server), sandbox: params._meta?.[SANDBOX_STATE] };
    const reply = import("./calls/call.ts").then(({ callTool }) =>
      callTool(tool, { ...context, signal }, client, params.arguments)
    );
    underWay.add(reply);
    return reply.finally(() => underWay.delete(reply));
  });
  const transport = new PipeTransport(pipes);
  await server.connect(transport);
  const interrupted = new Promise((resolve) => context.signal.addEventListener("abort", resolve));
  try {
    await Promise.race([transport.listen(), interrupted]);
  } finally {
    // Closing cancels the calls. Each still has to let go of its task and its files.
    await server.close();
    await Promise.allSettled(underWay);
  }
}
