import * as v from "valibot";
import { type Adapter, amount, crash, eventIn, exitedWell, field, wording } from "./adapter.ts";
import { ClaudeFailures, failureFields } from "./claude_failures.ts";
import { RunningCommands } from "./running_commands.ts";

const block = field(v.object({ type: wording, id: wording, tool_use_id: wording }));
const eventSchema = v.object({
  ...failureFields,
  model: wording,
  message: field(v.object({ content: v.array(block) })),
  structured_output: v.optional(v.unknown()),
  total_cost_usd: amount,
  usage: field(v.record(v.string(), amount)),
  modelUsage: field(v.record(v.string(), v.object({ costUSD: amount }))),
});
type ClaudeEvent = v.InferOutput<typeof eventSchema>;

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
    const failures = new ClaudeFailures();
    const runningTools = new RunningCommands();
    let announced: string | null = null;
    return {
      line(text) {
        const event = eventIn(eventSchema, text);
        if (event?.type === "system" && event.subtype === "init") announced = event.model ?? null;
        if (event) failures.see(event);
        for (const block of event?.message?.content ?? []) {
          if (block?.type === "tool_use") runningTools.add(block.id);
          if (block?.type === "tool_result") runningTools.delete(block.tool_use_id);
        }
        if (event?.type === "result") result = event;
        return event?.type === "result";
      },
      isBusy: () => runningTools.any,
      reply(exit, stderr) {
        const failure = (result && failures.of(result)) ??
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
