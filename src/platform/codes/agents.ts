import { entry } from "./entry.ts";

export const agents = {
  OAH_RULES_DRIFT: entry(1, "The rules block is missing, edited or out of date.", "oah rules sync"),
  OAH_RULES_INVALID: entry(
    1,
    ".oah/rules.local.md is too long, or holds one of the block's markers.",
    "Edit .oah/rules.local.md, or move long text elsewhere in AGENTS.md. Then: oah rules sync",
  ),
  OAH_TOOL_INPUT: entry(
    2,
    "An MCP tool was called with a missing, unknown or wrong argument.",
    "Call it again with the arguments that its schema lists.",
  ),
  OAH_SANDBOX_READ_ONLY: entry(
    1,
    "An MCP tool was to write where Codex's sandbox may not.",
    "Ask the user to allow it, with /permissions in Codex.",
  ),
  OAH_CONFIRM_NEXT: entry(
    1,
    "A tool needs the user's yes, which Claude Code takes in its permission prompt.",
    "Call the tool confirm with the lines that were given.",
  ),
  OAH_USER_DECLINED: entry(1, "The user was asked, and said no.", "Ask them what they want instead."),
  OAH_USER_NOT_REACHED: entry(
    1,
    "The AI could show the user no dialog, or they closed it.",
    "Run the command that it names in your own terminal.",
  ),
  OAH_QUESTION_CHANGED: entry(
    1,
    "The user's yes was to something other than what would happen now.",
    "Look at the task again (oah status), then repeat the call.",
  ),
};
