import type { Implementation } from "@modelcontextprotocol/server";

/** What the server knows of the program that called it, and how to reach the person behind that. */
export interface Client {
  /** Whether a tool marked `prompts` is put before the user on every call. */
  forcesPrompts: boolean;
  /** How many rows of a form's message are sure to be seen. Zero where it has no forms. */
  formRows: number;
  /** What Codex says of its sandbox at this call. */
  sandbox?: unknown;
  /** Shows a form with one required choice. Resolves to what was picked, or to null if nothing was. */
  pick(message: string, options: string[], signal: AbortSignal): Promise<string | null>;
}

export const FORCED_PROMPT = { "anthropic/requiresUserInteraction": true };
/** The capability that asks Codex to describe its sandbox, and the key in `_meta` under which it then does. */
export const SANDBOX_STATE = "codex/sandbox-state-meta";
const FIRST_CLAUDE_TO_FORCE = "2.1.199";

/**
 * Claude Code shows three lines of a form's message, each cut at the terminal's width, which holds no
 * question of oah's. Codex drops without a sign what the terminal cannot hold: this much fits in 24 rows.
 */
const FORM_ROWS = new Map([["claude-code", 0], ["codex-mcp-client", 15]]);

export function traitsOf(info: Implementation | undefined, hasForms: boolean): Omit<Client, "pick"> {
  const numbers = (version: string) => version.split(".").map((part) => parseInt(part));
  const found = numbers(info?.version ?? "");
  const lead = numbers(FIRST_CLAUDE_TO_FORCE).map((first, index) => found[index]! - first).find((by) =>
    by !== 0
  );
  return {
    forcesPrompts: info?.name === "claude-code" && (lead ?? 0) >= 0,
    formRows: hasForms ? FORM_ROWS.get(info?.name ?? "") ?? Infinity : 0,
  };
}
