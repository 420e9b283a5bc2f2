import * as v from "valibot";
import type { Failure } from "../task/events.ts";
import { type Adapter, amount, crash, eventIn, exitedWell, field, kindOfStatus, wording } from "./adapter.ts";
import { RunningCommands } from "./running_commands.ts";

const block = field(v.object({ type: wording, id: wording, tool_use_id: wording }));
const eventSchema = v.object({
  type: wording,
  model: wording,
  /** On an assistant event: the class of an API failure. */
  error: wording,
  is_error: field(v.boolean()),
  subtype: wording,
  api_error_status: amount,
  result: wording,
  errors: field(v.array(v.string())),
  terminal_reason: wording,
  rate_limit_info: field(v.object({ status: wording, resetsAt: amount })),
  message: field(v.object({ content: v.array(block) })),
  structured_output: v.optional(v.unknown()),
  total_cost_usd: amount,
  usage: field(v.record(v.string(), amount)),
  modelUsage: field(v.record(v.string(), v.object({ costUSD: amount }))),
});
type ClaudeEvent = v.InferOutput<typeof eventSchema>;

const KIND_OF_CLASS = new Map<string, Failure["kind"]>([
  ["authentication_failed", "auth"],
  ["billing_error", "billing"],
  ["rate_limit", "limit"],
  ["server_error", "overload"],
  ["model_not_found", "model"],
]);
const KIND_OF_SUBTYPE = new Map<string, Failure["kind"]>([
  ["error_max_structured_output_retries", "answer"],
  ["error_max_budget_usd", "budget"],
]);
const READ_ONLY = ["--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob"];
const ACCESS = {
  write: [
    ...["--allowedTools", "Bash"],
    ...["--disallowedTools", "Bash(git stash:*),Bash(git switch:*),Bash(git worktree:*)"],
  ],
  read: READ_ONLY,
  // The user's own settings stay, since sign-in may depend on them.
  review: [...READ_ONLY, "--setting-sources", "user", "--strict-mcp-config"],
};

/** An API failure keeps `subtype: "success"`, so only `is_error` tells. */
function failureOf(result: ClaudeEvent, errorClass: string, resetAt: number | undefined): Failure | null {
  if (result.is_error === false) return null;
  const message = result.result ?? result.errors?.join("; ") ?? result.subtype ?? "it reported an error";
  // An API error without a status never reached the service.
  const isUnreachable = result.terminal_reason === "api_error" && !result.api_error_status &&
    /connect|timed out/i.test(message);
  const kind = KIND_OF_CLASS.get(errorClass) ?? kindOfStatus(result.api_error_status) ??
    KIND_OF_SUBTYPE.get(result.subtype ?? "") ??
    (message.startsWith("Not logged in") ? "auth" : isUnreachable ? "overload" : "crash");
  return kind === "limit" && resetAt ? { kind, message, resetAt } : { kind, message };
}

/** An alias can step down to an older model, so the one that did most of the work is recorded. */
function mainModel(result: ClaudeEvent | null): string | undefined {
  return Object.entries(result?.modelUsage ?? {}).sort(([, a], [, b]) =>
    (b.costUSD ?? 0) - (a.costUSD ?? 0)
  )[0]?.[0];
}

export const claude: Adapter = {
  idleMinutes: 15,

  args: ({ settings, access, schema, readable, skills, maxUsd }) => [
    ...["-p", "--output-format", "stream-json", "--verbose"],
    ...(settings.model ? ["--model", settings.model] : []),
    ...(settings.effort ? ["--effort", settings.effort] : []),
    ...["--max-budget-usd", Math.max(maxUsd, 1e-4).toFixed(4)],
    ...(access === "write" ? ["--permission-mode", settings.permission_mode] : []),
    ...(access === "write" && settings.tools.length > 0 ? ["--tools", settings.tools.join(",")] : []),
    ...ACCESS[access],
    ...(readable ? ["--add-dir", readable] : []),
    ...(skills ? ["--add-dir", skills] : []),
    ...(schema ? ["--json-schema", schema.text] : []),
  ],

  // Claude Code adds a repeated list of tools to the earlier one.
  equip: ({ server, hooks, withheld }) => [
    ...[
      "--settings",
      JSON.stringify({ hooks: Object.fromEntries(hooks.map(([event, group]) => [event, [group]])) }),
    ],
    ...["--mcp-config", JSON.stringify({ mcpServers: { oah: server } }), "--allowedTools", "mcp__oah"],
    ...withheld.has("edit") ? ["--disallowedTools", "Edit,MultiEdit,NotebookEdit"] : [],
    ...withheld.has("write") ? ["--disallowedTools", "Write"] : [],
  ],

  reader({ schema }) {
    let result: ClaudeEvent | null = null;
    let errorClass = "";
    let resetAt: number | undefined;
    const runningTools = new RunningCommands();
    let announced: string | null = null;
    return {
      line(text) {
        const event = eventIn(eventSchema, text);
        if (event?.type === "system" && event.subtype === "init") announced = event.model ?? null;
        if (event?.type === "assistant") errorClass = event.error ?? "";
        const limit = event?.rate_limit_info;
        if (limit?.status === "rejected" && limit.resetsAt) resetAt = limit.resetsAt * 1000;
        for (const block of event?.message?.content ?? []) {
          if (block?.type === "tool_use") runningTools.add(block.id);
          if (block?.type === "tool_result") runningTools.delete(block.tool_use_id);
        }
        if (event?.type === "result") result = event;
        return event?.type === "result";
      },
      isBusy: () => runningTools.any,
      reply(exit, stderr) {
        const failure = (result && failureOf(result, errorClass, resetAt)) ??
          (result && exitedWell(exit) ? null : crash(exit, stderr));
        const usage = result?.usage;
        const inputs = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
        return {
          failure,
          // Prose in place of the structured answer still exits 0; it is no answer.
          reply: (schema ? JSON.stringify(result?.structured_output) : result?.result) ?? "",
          model: mainModel(result) ?? announced,
          usd: result?.total_cost_usd ?? null,
          tokens: usage
            ? {
              input: inputs.reduce((sum, name) => sum + (usage[name] ?? 0), 0),
              output: usage.output_tokens ?? 0,
            }
            : null,
        };
      },
    };
  },
};
