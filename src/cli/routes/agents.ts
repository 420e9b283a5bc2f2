import { many, oneOf } from "../../platform/flags.ts";
import { command, group } from "./spec.ts";

const rules = () => import("../commands/rules.ts");
const lang = oneOf(["en", "ko"], "The language (default: the block's own, else en)");

export const agentRoutes = {
  rules: group("Keep the block in AGENTS.md that teaches an AI to lead oah", {
    sync: command({
      brief: "Write the block, with .oah/rules.local.md, and have CLAUDE.md import it",
      flags: { lang },
      load: async () => (await rules()).sync,
    }),
    check: command({
      brief: "Exit 1 if the block is missing, edited or out of date",
      flags: { lang },
      load: async () => (await rules()).check,
    }),
  }),
  mcp: command({
    brief: "Serve oah's tools to an AI engine, over MCP on standard input and output",
    flags: { tools: many("groups", "Only these, with commas between: state, memory, code, trace, edit") },
    load: async () => (await import("../commands/mcp.ts")).mcp,
  }),
};
