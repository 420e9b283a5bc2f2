import * as v from "valibot";
import type { Platform } from "../platform/context.ts";
import { codexFolder } from "../platform/paths.ts";
import { type Adapter, amount, crash, eventIn, exitedWell, field, type Kit, wording } from "./adapter.ts";
import { codexFailure } from "./codex_failures.ts";
import { estimateUsd, pricedAs } from "./codex_prices.ts";
import {
  codexConfig,
  dispensable,
  probeSandbox,
  sandboxArgs,
  sandboxSettings,
  setting,
  withoutServers,
} from "./codex_settings.ts";
import { eventsOf, trustHash, trustKey } from "./hooks.ts";
import { RunningCommands } from "./running_commands.ts";
import { ownShare } from "./totals.ts";

const eventSchema = v.object({
  type: wording,
  thread_id: wording,
  item: field(v.object({ id: wording, type: wording, text: wording })),
  error: field(v.object({ message: wording })),
  usage: field(v.object({ input_tokens: amount, cached_input_tokens: amount, output_tokens: amount })),
});
type CodexEvent = v.InferOutput<typeof eventSchema>;

/** Codex runs no hook that it has not been told to trust. This trusts these alone, for this call alone. */
async function trustedHooks({ hooks }: Kit, platform: Platform): Promise<string[]> {
  const source = platform === "windows" ? "C:\\<session-flags>\\config.toml" : "/<session-flags>/config.toml";
  const known = hooks.filter(([event]) => eventsOf("codex").includes(event));
  const trust = await Promise.all(known.map(async ([event, group]) => [
    trustKey(source, event),
    { trusted_hash: await trustHash(event, group.matcher, group.hooks[0]!) },
  ]));
  return [
    ...known.flatMap(([event, group]) => setting(`hooks.${event}`, [group])),
    ...setting("hooks.state", Object.fromEntries(trust)),
  ];
}

/** Codex both edits and writes with apply_patch. */
async function withoutPatch({ withheld, catalogueWithoutPatch }: Kit): Promise<string[]> {
  const file = (withheld.has("edit") || withheld.has("write")) && await catalogueWithoutPatch();
  return file ? setting("model_catalog_json", file) : [];
}

async function equipment(kit: Kit): Promise<string[]> {
  return [
    ...await withoutPatch(kit),
    ...setting("mcp_servers.oah", {
      ...kit.server,
      env_vars: kit.variables,
      default_tools_approval_mode: "approve",
      // Otherwise Codex starts without a server that takes a second to answer.
      enabled: true,
      required: true,
    }),
  ];
}

/** A provider of the user's own names its variable in Codex's config. */
const PROVIDER_KEY = /^[^#\r\n]{0,200}\benv_key[ \t]*=[ \t]*["'](\w+)/gm;

/** Codex does not say how long its conversation is, so that is judged by what it prints. */
const CHARACTERS_PER_TOKEN = 4;

export const codex: Adapter = {
  idleMinutes: 15,
  takesKit: true,
  probeSandbox,
  sandboxArgs,
  pricedAs,
  folders: ({ env }) => [codexFolder(env)],
  keys: (env) => [
    ...["CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENAI_API_KEY"],
    ...[...codexConfig(env).matchAll(PROVIDER_KEY)].map(([, name]) => name!),
  ],

  async args(launch) {
    const { settings, access, schema, cwd, kit, host, thread } = launch;
    return [
      ...["exec", "--json", "-C", cwd, ...sandboxSettings(launch), ...setting("approval_policy", "never")],
      ...dispensable(access !== "write", launch.unknownSettings),
      ...(settings.model ? ["-m", settings.model] : []),
      ...(settings.effort ? setting("model_reasoning_effort", settings.effort) : []),
      ...(access === "review"
        ? ["--ephemeral", "--ignore-rules", ...setting("project_doc_max_bytes", 0)]
        : []),
      ...(schema ? ["--output-schema", schema.file] : []),
      ...kit ? await trustedHooks(kit, host.platform) : [],
      ...kit?.server ? await equipment(kit) : await withoutServers(launch),
      // Options must stand before it, or the turn could only read.
      ...thread ? ["resume", thread.id] : [],
      "-",
    ];
  },

  reader({ settings, thread: earlier, pricedAs = "" }) {
    let id: string | undefined;
    let printed = 0;
    let answer = "";
    let last: CodexEvent | null = null;
    const runningItems = new RunningCommands();
    return {
      line(text) {
        const event = eventIn(eventSchema, text);
        if (event?.type === "thread.started") id = event.thread_id;
        if (event?.type === "item.completed") printed += text.length;
        if (event?.type === "item.completed" && event.item?.type === "agent_message") {
          answer = event.item.text ?? "";
        }
        // A to-do list is an item too, and stays open for the whole turn.
        if (event?.type === "item.started" && event.item?.type !== "todo_list") {
          runningItems.add(event.item?.id);
        }
        if (event?.type === "item.completed") runningItems.delete(event.item?.id);
        // `error` events also occur in runs that succeed; only these two end a turn.
        if (event?.type === "turn.completed" || event?.type === "turn.failed") last = event;
        return event !== null && event === last;
      },
      isBusy: () => runningItems.any,
      hasWorked: () => runningItems.hasBegunOne,
      reply(exit, stderr) {
        const { input_tokens = 0, cached_input_tokens = 0, output_tokens = 0 } = last?.usage ?? {};
        const totals = { input: input_tokens, cached: cached_input_tokens, output: output_tokens };
        // It cannot be longer than all that the call's requests held together.
        const { own, thread } = ownShare(
          id,
          totals,
          earlier,
          (size, { input, output }) =>
            Math.min(input!, size + Math.round(printed / CHARACTERS_PER_TOKEN)) + output!,
        );
        const usd = last?.usage ? estimateUsd(pricedAs, own) : null;
        return {
          failure: last?.type === "turn.failed"
            ? codexFailure(last.error?.message ?? "the turn failed")
            : last && exitedWell(exit)
            ? null
            : crash(exit, stderr),
          reply: answer,
          model: settings.model || null,
          usd,
          ...usd !== null && { isEstimate: true },
          tokens: last?.usage ? { input: own.input!, output: own.output! } : null,
          ...thread && { thread },
        };
      },
    };
  },
};
