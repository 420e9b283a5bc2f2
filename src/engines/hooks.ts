// How the engines are told of oah's hooks: the same entries go into settings files and onto workers' command lines.
import { basename, dirname } from "pathe";
import { posixWord } from "../platform/shell_words.ts";
import { sha256 } from "../platform/text.ts";

export type HookEngine = "claude" | "codex";

export const HOOK_EVENTS = [
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "SessionStart",
  "SubagentStart",
  "Stop",
  // Claude Code fires none of the above for an edit that it turns down itself, as when the old text is not there.
  "PostToolBatch",
] as const;
export type HookEvent = typeof HOOK_EVENTS[number];

export interface HookGroup {
  matcher?: string;
  hooks: { type: "command"; command: string; timeout: number; onFailure?: "block" }[];
}

/** No tool that only reads is among them, so no hook stands before a read. */
const WATCHED_TOOLS =
  "^(Edit|MultiEdit|NotebookEdit|Write|apply_patch|Bash|PowerShell|mcp__oah__hashline_(edit|write))$";

export const eventsOf = (engine: HookEngine): HookEvent[] =>
  HOOK_EVENTS.filter((event) =>
    engine === "claude" || (event !== "PostToolUseFailure" && event !== "PostToolBatch")
  );

/** Only the folder is quoted, so that every form of the command holds the words `oah hook`. */
export const hookCommand = (program: string): string =>
  `${program.includes("/") ? posixWord(`${dirname(program)}/`) : ""}${
    basename(program).replace(/\.(cmd|exe)$/, "")
  } hook`;

export function hookGroup(event: HookEvent, command: string): HookGroup {
  // Stop looks at every file of the worktree.
  const hooks = [{ type: "command" as const, command, timeout: event === "Stop" ? 120 : 15 }];
  return event.includes("ToolUse") ? { matcher: WATCHED_TOOLS, hooks } : { hooks };
}

/** For a worker, a hook that cannot start or answer must not let a write or a command through. */
export function workerHookGroup(event: HookEvent, command: string): HookGroup {
  const group = hookGroup(event, command);
  return event === "PreToolUse" ? { ...group, hooks: [{ ...group.hooks[0]!, onFailure: "block" }] } : group;
}

const snakeCase = (event: HookEvent): string => event.replace(/\B[A-Z]/g, "_$&").toLowerCase();

/** The name under which Codex keeps its trust in one hook of the file `source`. */
export const trustKey = (source: string, event: HookEvent, group = 0, hook = 0): string =>
  `${source}:${snakeCase(event)}:${group}:${hook}`;

/** What Codex compares before it runs a hook: a digest of the definition, with its keys in order. */
export async function trustHash(
  event: HookEvent,
  matcher: string | undefined,
  { command, onFailure, timeout = 600 }: { command: string; onFailure?: string; timeout?: number },
): Promise<string> {
  const hooks = [{ async: false, command, onFailure, timeout, type: "command" }];
  return `sha256:${await sha256(JSON.stringify({ event_name: snakeCase(event), hooks, matcher }))}`;
}
