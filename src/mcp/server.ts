import { ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import type { Context } from "../platform/context.ts";
import { VERSION } from "../platform/version.ts";
import { listing, selectTools } from "./groups.ts";

/** Serves the chosen groups on standard input and output, until the input closes. */
export async function serve(context: Context, groups?: string[]): Promise<void> {
  const tools = selectTools(groups);
  const server = new Server({ name: "oah", version: VERSION }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({ tools: tools.map(listing) }));
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `No tool is named ${params.name}.`);
    const signal = AbortSignal.any([context.signal, mcpReq.signal]);
    const { callTool } = await import("./call.ts");
    return await callTool(tool, { ...context, signal, report() {} }, params.arguments);
  });
  const closed = new Promise<void>((resolve) => server.onclose = resolve);
  context.signal.addEventListener("abort", () => server.close());
  await server.connect(new StdioServerTransport());
  await closed;
}
