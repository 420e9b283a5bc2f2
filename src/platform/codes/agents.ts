import { entry } from "./entry.ts";

export const agents = {
  OAH_TOOL_INPUT: entry(
    2,
    "An MCP tool was called with a missing, unknown or wrong argument.",
    "Call it again with the arguments that its schema lists.",
  ),
};
