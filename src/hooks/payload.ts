// Reads an event in either engine's form. The fields are taken one by one: a schema library would cost too much.
import type { HookEngine } from "../engines/hooks.ts";
import type { FileEdit, ToolCall } from "../guard/caller.ts";
import { editsInPatch } from "../guard/patch.ts";
import type { ToolResult } from "../guard/recovery.ts";
import type { Env } from "../platform/context.ts";

export type Payload = Record<string, unknown>;

const fieldsOf = (value: unknown): Payload =>
  typeof value === "object" && value !== null ? value as Payload : {};
const listOf = (value: unknown): unknown[] => Array.isArray(value) ? value : [];
export const textOf = (value: unknown): string => typeof value === "string" ? value : "";

export function readPayload(text: string): Payload {
  let payload: Payload;
  try {
    payload = fieldsOf(JSON.parse(text));
  } catch {
    // The parser's own message quotes the input.
    throw new Error("its input is not JSON");
  }
  if (!textOf(payload.hook_event_name)) throw new Error("its input has no hook_event_name");
  return payload;
}

/** The fields that both engines put ahead of a tool's input. What does not name its event may be a write. */
export function headOfPayload(start: string): Payload {
  try {
    return readPayload(`${start.split(/,\s*"tool_(?:input|calls)"/, 1)[0]}}`);
  } catch {
    return { hook_event_name: "PreToolUse" };
  }
}

/** A batch that holds an edit which Claude Code turned down, as the failure that it would otherwise have reported. */
export function failureInBatch(batch: Payload): Payload {
  const call = listOf(batch.tool_calls).map(fieldsOf).find(({ tool_name, tool_response }) =>
    /^((Multi)?Edit|Write)$/.test(textOf(tool_name)) && textOf(tool_response).startsWith("<tool_use_error>")
  );
  const error = textOf(call?.tool_response).replace(/<\/?tool_use_error>/g, "");
  return call ? { ...batch, ...call, hook_event_name: "PostToolUseFailure", error } : batch;
}

/** Codex gives a `turn_id` with every event but the first. */
export function engineOf(payload: Payload, env: Env): HookEngine {
  const isCodex = payload.hook_event_name === "SessionStart" ? !env.CLAUDE_PROJECT_DIR : "turn_id" in payload;
  return isCodex || payload.tool_name === "apply_patch" ? "codex" : "claude";
}

function editsOf(tool: string, input: Payload, response: Payload): FileEdit[] {
  const path = textOf(input.file_path ?? input.notebook_path ?? input.path);
  const parts = [input, ...listOf(input.edits).map(fieldsOf)];
  const all = (name: string) => parts.map((part) => textOf(part[name])).join("\n");
  if (tool === "apply_patch") return editsInPatch(textOf(input.command ?? input.input));
  if (!path) return [];
  if (tool === "Write") {
    return [{ path, how: "whole", added: all("content"), removed: textOf(response.originalFile) }];
  }
  if (tool === "NotebookEdit") return [{ path, how: "other", added: all("new_source"), removed: "" }];
  if (/hashline_(edit|write)$/.test(tool)) return [{ path, how: "hashline", added: "", removed: "" }];
  const isEdit = tool === "Edit" || tool === "MultiEdit";
  return isEdit ? [{ path, how: "part", added: all("new_string"), removed: all("old_string") }] : [];
}

/** Null for a tool that neither edits nor runs anything. */
export function toolCallOf({ tool_name, tool_input, tool_response }: Payload): ToolCall | null {
  const [tool, input] = [textOf(tool_name), fieldsOf(tool_input)];
  if (tool === "Bash" || tool === "PowerShell") return { edits: [], script: textOf(input.command) };
  if (!/^((Multi|Notebook)?Edit|Write|apply_patch)$|hashline_(edit|write)$/.test(tool)) return null;
  return { edits: editsOf(tool, input, fieldsOf(tool_response)), script: null };
}

/** A response is a string, a command's two outputs, or an MCP result with or without its wrapper. */
export function outcomeOf({ hook_event_name, tool_name, tool_response, error }: Payload): ToolResult {
  if (hook_event_name === "PostToolUseFailure") return { failed: true, text: textOf(error) };
  if (typeof tool_response === "string") {
    const hasFailed = /^(Exit code: [1-9]|apply_patch verification failed|<tool_use_error>|Error\b)/.test(
      tool_response,
    );
    return { failed: tool_name === "Bash" ? null : hasFailed, text: tool_response };
  }
  const { stdout, stderr, content = tool_response, isError, error: complaint } = fieldsOf(tool_response);
  const texts = [stdout, stderr, complaint, ...listOf(content).map((block) => fieldsOf(block).text)];
  return { failed: isError === true || Boolean(complaint), text: texts.map(textOf).join("\n") };
}
