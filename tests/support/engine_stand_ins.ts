// Stand-ins for the `claude` and `codex` programs. They play a world's turns, which print events in the form
// that the real programs were recorded to use.
import { join } from "node:path";
import { prints, put } from "./world.ts";

export function installStandIns(world, ...names) {
  for (const name of names) {
    const log = `{ printf '%s\\037' ${name} "$OAH_STAGE" "$@"; echo; } >>"$WORLD/launches"`;
    // Without a stage it is being asked for its version or its models.
    const lines = ['[ -n "$OAH_STAGE" ] || exit 1', log, 'exec sh "$WORLD/engine.sh" "$WORLD/turns"'];
    put(join(world.bin, name), `#!/bin/sh\n${lines.join("\n")}\n`, 0o755);
  }
  return world;
}

export function launchesOf(world) {
  return world.read(join(world.root, "launches")).trim().split("\n").map((line) => {
    const [engine, stage, ...args] = line.split("\x1f").slice(0, -1);
    return { engine, stage, args };
  });
}

export const APPROVAL = { token: "@TOKEN@", summary: "Read it.", confidence: 0.9, findings: [] };

export function events(...all) {
  const token = `$(sed -n '$s/^oah-token: //p' "\${OAH_DIFF:-/dev/null}")`;
  return `${prints(all.map((event) => JSON.stringify(event)).join("\n"))} | sed "s/@TOKEN@/${token}/g"`;
}

const textOf = (answer) => typeof answer === "string" ? answer : JSON.stringify(answer);
export const CLAUDE_INIT = { type: "system", subtype: "init", session_id: "s", model: "claude-stand-in" };

/** An object is a structured answer. */
export function claudeSays(answer) {
  return events(
    CLAUDE_INIT,
    { type: "assistant", message: { content: [{ type: "text", text: textOf(answer) }] } },
    {
      ...{ type: "result", subtype: "success", is_error: false, api_error_status: null },
      ...{ result: textOf(answer), structured_output: typeof answer === "string" ? undefined : answer },
      total_cost_usd: 0.25,
      usage: { input_tokens: 3000, cache_read_input_tokens: 50, output_tokens: 300 },
      modelUsage: { "claude-stand-in": { costUSD: 0.25 } },
    },
  );
}

export function claudeFails(error, status, result = "API Error") {
  const last = { type: "result", subtype: "success", is_error: true, api_error_status: status, result };
  return `${events(CLAUDE_INIT, { type: "assistant", error }, last)}; exit 1`;
}

export const codexMessage = (answer) => ({
  type: "item.completed",
  item: { id: "item_0", type: "agent_message", text: textOf(answer) },
});

export function codexSays(answer) {
  return events(
    { type: "thread.started", thread_id: "t" },
    // Runs that succeed have these too.
    { type: "error", message: "Reconnecting... unexpected status 429" },
    codexMessage(answer),
    { type: "turn.completed", usage: { input_tokens: 4000, cached_input_tokens: 0, output_tokens: 400 } },
  );
}

export const codexFails = (message) => `${events({ type: "turn.failed", error: { message } })}; exit 1`;
