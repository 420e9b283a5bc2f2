import { noteFiring } from "../engines/firings.ts";
import { HOOK_EVENTS } from "../engines/hooks.ts";
import type { Caller, Ruling } from "../guard/caller.ts";
import { ruleOnEdits } from "../guard/edits.ts";
import { noticeMovesInHook } from "../guard/moves.ts";
import type { Context, Env } from "../platform/context.ts";
import { messageOf, type Refusal } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { masker, maskRecords } from "../platform/secrets.ts";
import { findSite, pathFrom } from "../platform/site.ts";
import { Store } from "../platform/store.ts";
import {
  engineOf,
  failureInBatch,
  headOfPayload,
  outcomeOf,
  type Payload,
  readPayload,
  textOf,
  toolCallOf,
} from "./payload.ts";

/** `anchor` says whose lease binds the caller; `cwd` is what its paths are relative to. */
function siteOf(anchor: string, cwd: string, env: Env): Caller["site"] {
  const site = findSite({ cwd: anchor, env });
  if (!site || !(site.store || exists(`${site.root}/.oah`))) return null;
  const inside = { ...site, cwd, store: site.store ?? new Store(site.stateDir) };
  maskRecords(inside);
  return inside;
}

function callerOf(payload: Payload, { cwd: started, env }: Pick<Context, "cwd" | "env">): Caller {
  const cwd = pathFrom(started, textOf(payload.cwd) || ".");
  // An agent that has changed folder has not left its lease behind.
  const anchor = env.OAH_HOOK_ROOT || textOf(payload.workspace_cwd) || cwd;
  return {
    engine: engineOf(payload, env),
    session: textOf(payload.session_id),
    subagent: textOf(payload.agent_id) || null,
    env,
    site: siteOf(anchor, cwd, env) ??
      (env.CLAUDE_PROJECT_DIR ? siteOf(env.CLAUDE_PROJECT_DIR, cwd, env) : null),
  };
}

/** Only what a write needs is loaded with this file. */
async function rule(payload: Payload, caller: Caller, context: () => Context): Promise<Ruling> {
  const event = payload.hook_event_name;
  if (event === "Stop") return (await import("../guard/hold.ts")).ruleOnStop(caller, context());
  if (event === "SessionStart" || event === "SubagentStart") {
    return (await import("../guard/briefing.ts")).brief(caller);
  }
  const call = toolCallOf(payload);
  if (!call || payload.is_interrupt === true) return {};
  if (event !== "PreToolUse") {
    return (await import("../guard/recovery.ts")).ruleOnOutcome(caller, call, outcomeOf(payload));
  }
  if (call.script === null) return ruleOnEdits(caller, call.edits);
  return (await import("../guard/commands.ts")).ruleOnScript(caller, call.script);
}

const reasonOf = ({ code, message, details = [], next }: Refusal): string =>
  [`${code}: ${message}`, ...details, ...next ? [`Next: ${next}`] : []].join("\n");

/** Codex ignores a denial that comes with a key it does not know. "allow" is never said: it would skip the user's prompt. */
function render(hookEventName: string, { deny, ask, notes = [], remark }: Ruling): object | null {
  if (deny && hookEventName === "Stop") return { decision: "block", reason: reasonOf(deny) };
  if (deny || ask) {
    const permissionDecisionReason = deny ? reasonOf(deny) : `oah: ${ask}`;
    return {
      hookSpecificOutput: {
        hookEventName,
        permissionDecision: deny ? "deny" : "ask",
        permissionDecisionReason,
      },
    };
  }
  if (notes.length > 0) return { hookSpecificOutput: { hookEventName, additionalContext: notes.join("\n") } };
  return remark ? { systemMessage: `oah: ${remark}` } : null;
}

export const causeOf = (error: unknown, env: Env): string =>
  masker(env)(messageOf(error)).replace(/\.$/, "").slice(0, 1000);

/** What a hook says when it has itself failed. */
export const letThrough = (cause: string): string =>
  `OAH_HOOK_FAILED: oah's hook let this through unchecked: ${cause}. See: oah hooks status`;

export interface Input {
  text: string;
  /** Set if there was too much, and `text` is only the start. */
  excess?: Error;
}

interface Answer {
  /** What the engine is to read, if anything. */
  reply: object | null;
  /** Set if the hook itself failed, and let the call through. */
  failure?: string;
}

/** Answers one event, and never throws. `isPerCall` is set for the hooks that oah gave a worker. */
export async function answerEvent(
  read: () => Input,
  outside: Omit<Context, "signal" | "report">,
  isPerCall: boolean,
): Promise<Answer> {
  const { env } = outside;
  let fired: ((error?: string) => void) | undefined;
  let caller: Caller | undefined;
  let isBeforeTool = false;
  try {
    const { text, excess } = read();
    const given = excess ? headOfPayload(text) : readPayload(text);
    const event = HOOK_EVENTS.find((name) => name === given.hook_event_name);
    const payload = event === "PostToolBatch" ? failureInBatch(given) : given;
    // The project's own copy of these hooks would say and count everything twice.
    if (!event || (env.OAH_HOOK_ROOT && !isPerCall)) return { reply: null };
    isBeforeTool = event === "PreToolUse";
    const { engine, site } = caller = callerOf(payload, outside);
    fired = (error) => site && noteFiring(site, isPerCall ? `${engine}-worker` : engine, event, error);
    if (excess) throw excess;
    const context = () => ({ ...outside, signal: new AbortController().signal, report() {} });
    await noticeMovesInHook(site, context);
    const reply = render(event, await rule(payload, caller, context));
    fired();
    return { reply };
  } catch (error) {
    const cause = causeOf(error, env);
    fired?.(cause);
    const deny = isBeforeTool &&
      (await import("../guard/unchecked.ts")).denialOfUnchecked(
        caller ?? { site: null, env },
        error,
        cause,
      );
    if (deny) return { reply: render("PreToolUse", { deny }) };
    const failure = letThrough(cause);
    return { reply: { systemMessage: failure }, failure };
  }
}
