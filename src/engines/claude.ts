import { shortened } from "../platform/section.ts";
import { join } from "pathe";
import * as v from "valibot";
import { homeFolder } from "../platform/paths.ts";
import {
  type Adapter,
  amount,
  crash,
  eventIn,
  exitedWell,
  field,
  type Kit,
  type Launch,
  wording,
} from "./adapter.ts";
import { ClaudeFailures, failureFields } from "./claude_failures.ts";
import { RunningCommands } from "./running_commands.ts";
import { ownShare } from "./totals.ts";

const block = field(v.object({ type: wording, id: wording, tool_use_id: wording }));
const usageField = field(v.record(v.string(), amount));
const eventSchema = v.object({
  ...failureFields,
  model: wording,
  session_id: wording,
  parent_tool_use_id: wording,
  tool_name: wording,
  decision_reason: wording,
  message: field(v.object({ content: v.array(block), usage: usageField })),
  structured_output: v.optional(v.unknown()),
  total_cost_usd: amount,
  usage: usageField,
  modelUsage: field(v.record(v.string(), v.object({ costUSD: amount }))),
});
type ClaudeEvent = v.InferOutput<typeof eventSchema>;

const NO_SHARED_GIT = ["--disallowedTools", "Bash(git stash:*),Bash(git switch:*),Bash(git worktree:*)"];
const only = (tools: string) => ["--permission-mode", "dontAsk", "--tools", tools, "--strict-mcp-config"];

function accessArgs({ access, settings: { tools, permission_mode } }: Launch): string[] {
  if (access === "read") return only("Read,Grep,Glob");
  if (access === "review") {
    const mayRun = tools.length === 0 || tools.includes("Bash");
    // The user's own settings stay, since sign-in may depend on them.
    return [
      ...mayRun
        ? [...only("Read,Grep,Glob,Bash"), "--allowedTools", "Bash", ...NO_SHARED_GIT]
        : only("Read,Grep,Glob"),
      ...["--setting-sources", "user"],
    ];
  }
  return [
    ...["--permission-mode", permission_mode],
    ...tools.length > 0 ? ["--tools", tools.join(",")] : [],
    // Bash can do all of these, so denying the others would only cost turns.
    ...["--allowedTools", "Bash,Read,WebFetch,WebSearch,Edit(//tmp/**)", ...NO_SHARED_GIT],
    // Each of these promises a later turn, which a call does not have.
    ...["--disallowedTools", "Monitor,ScheduleWakeup,CronCreate"],
  ];
}

const MAX_DENIALS = 20;

/** These outrank the user's settings, and `env` here outranks their environment. */
function settingsFor({ settings, commandMs, kit, host, isWrapped }: Launch): object {
  return {
    env: {
      // The first result ends a call, so a command must end, or time out in the open, before it.
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
      BASH_DEFAULT_TIMEOUT_MS: String(commandMs),
      BASH_MAX_TIMEOUT_MS: String(commandMs),
      // What an unattended worker notes must not reach the user's own sessions.
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
      // A brief quotes other people's text, in which "@/any/path" would attach that file.
      CLAUDE_CODE_DISABLE_FILE_MENTIONS: "1",
      // It would outrank --effort.
      ...settings.effort ? { CLAUDE_CODE_EFFORT_LEVEL: settings.effort } : {},
      ...kit?.server ? {} : { ENABLE_CLAUDEAI_MCP_SERVERS: "false" },
    },
    // Thinking prints no event without a summary, and would count as silence.
    showThinkingSummaries: true,
    ...kit && { hooks: Object.fromEntries(kit.hooks.map(([event, group]) => [event, [group]])) },
    // Seatbelt cannot start inside Seatbelt, so every command would fail.
    ...isWrapped && host.platform === "darwin" ? { sandbox: { enabled: false } } : {},
  };
}

/** Claude Code adds a repeated list of tools to the earlier one. */
const equipment = ({ server, withheld }: Kit): string[] => [
  ...["--mcp-config", JSON.stringify({ mcpServers: { oah: server } }), "--allowedTools", "mcp__oah"],
  ...withheld.has("edit") ? ["--disallowedTools", "Edit,MultiEdit,NotebookEdit"] : [],
  ...withheld.has("write") ? ["--disallowedTools", "Write"] : [],
];

/** The whole conversation's cost, as `usd` and for each model. */
function costsIn(result: ClaudeEvent | null): Record<string, number> {
  const { modelUsage = {}, total_cost_usd: usd } = result ?? {};
  const byModel = Object.entries(modelUsage).map(([model, { costUSD }]) => [model, costUSD ?? 0]);
  return { ...Object.fromEntries(byModel), ...usd === undefined ? {} : { usd } };
}

/** An alias can step down to an older model, so the one that did most of the work is recorded. */
const mainModel = (costs: Record<string, number>): string | undefined =>
  Object.entries(costs).sort(([, a], [, b]) => b - a)[0]?.[0];

const INPUTS = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
const inputOf = (usage: NonNullable<ClaudeEvent["usage"]>): number =>
  INPUTS.reduce((sum, name) => sum + (usage[name] ?? 0), 0);

export const claude: Adapter = {
  idleMinutes: 15,
  takesKit: true,
  keys: () => [
    ...["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_FOUNDRY_API_KEY"],
    ...["AWS_BEARER_TOKEN_BEDROCK", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_OAUTH_REFRESH_TOKEN"],
  ],
  // Not ~/.claude.json: it works without writing that, and could write it only without its lock.
  folders: ({ env, platform }) => [
    env.CLAUDE_CONFIG_DIR || join(homeFolder(env), ".claude"),
    join(env.XDG_STATE_HOME || join(homeFolder(env), ".local/state"), "claude"),
    ...env.CLAUDE_CODE_TMPDIR ? [env.CLAUDE_CODE_TMPDIR] : [],
    // It saves a renewed sign-in there.
    ...platform === "darwin" ? [join(homeFolder(env), "Library/Keychains")] : [],
  ],

  args(launch) {
    const { settings, schema, readable, skills, maxUsd, kit, thread } = launch;
    return [
      ...["-p", "--output-format", "stream-json", "--verbose"],
      ...(thread ? ["--resume", thread.id] : []),
      ...(settings.model ? ["--model", settings.model] : []),
      ...(settings.effort ? ["--effort", settings.effort] : []),
      ...["--max-budget-usd", Math.max(maxUsd, 1e-4).toFixed(4)],
      ...accessArgs(launch),
      ...(readable ? ["--add-dir", readable] : []),
      ...(skills ? ["--add-dir", skills] : []),
      ...(schema ? ["--json-schema", schema.text] : []),
      ...["--settings", JSON.stringify(settingsFor(launch))],
      ...kit?.server ? equipment(kit) : [],
    ];
  },

  reader({ schema, thread: earlier }) {
    let result: ClaudeEvent | null = null;
    const failures = new ClaudeFailures();
    const runningTools = new RunningCommands();
    let announced: string | null = null;
    let [size, wasCompacted] = [0, false];
    const denials: string[] = [];
    return {
      denials,
      line(text) {
        const event = eventIn(eventSchema, text);
        if (event?.type === "system" && event.subtype === "init") announced = event.model ?? null;
        if (event) failures.see(event);
        if (event?.message?.usage && !event.parent_tool_use_id) size = inputOf(event.message.usage);
        wasCompacted ||= event?.subtype === "compact_boundary";
        // What a hook denies has no such event, and the hook has told the worker what to do in its place.
        if (event?.subtype === "permission_denied" && denials.length < MAX_DENIALS) {
          denials.push(
            `${event.tool_name}${event.decision_reason ? ` (${shortened(event.decision_reason, 300)})` : ""}`,
          );
        }
        for (const block of event?.message?.content ?? []) {
          if (block?.type === "tool_use") runningTools.add(block.id);
          if (block?.type === "tool_result") runningTools.delete(block.tool_use_id);
        }
        if (event?.type === "result") result = event;
        return event?.type === "result";
      },
      isBusy: () => runningTools.any,
      hasWorked: () => runningTools.hasBegunOne,
      reply(exit, stderr) {
        const failure = (result && failures.of(result)) ??
          (result && exitedWell(exit) ? null : crash(exit, stderr));
        const usage = result?.usage;
        // A summary has taken the place of the brief, so what the engine still knows of it is anyone's guess.
        const sizeAfter = () => wasCompacted ? Number.MAX_SAFE_INTEGER : size;
        const { own: { usd, ...byModel }, thread } = ownShare(
          result?.session_id,
          costsIn(result),
          earlier,
          sizeAfter,
        );
        return {
          failure,
          // Prose in place of the structured answer still exits 0; it is no answer.
          reply: (schema ? JSON.stringify(result?.structured_output) : result?.result) ?? "",
          model: mainModel(byModel) ?? announced,
          usd: usd ?? null,
          tokens: usage ? { input: inputOf(usage), output: usage.output_tokens ?? 0 } : null,
          ...thread && { thread },
        };
      },
    };
  },
};
