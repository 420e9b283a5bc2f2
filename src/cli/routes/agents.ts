import { command, many } from "../spec.ts";

export const agentRoutes = {
  mcp: command({
    brief: "Serve oah's tools to an AI engine, over MCP on standard input and output",
    flags: { tools: many("groups", "Only these, with commas between: state, memory, code, trace, edit") },
    load: async () => (await import("../commands/mcp.ts")).mcp,
  }),
};
