import * as v from "valibot";
import type { Failure } from "../task/events.ts";
import { amount, field, wording } from "./adapter.ts";
import { kindOfStatus } from "./status_failures.ts";

/** The fields of Claude Code's events that tell why a call failed. */
export const failureFields = {
  type: wording,
  subtype: wording,
  /** On an assistant event: the class of an API failure. */
  error: wording,
  is_error: field(v.boolean()),
  api_error_status: amount,
  result: wording,
  errors: field(v.array(v.string())),
  terminal_reason: wording,
  rate_limit_info: field(v.object({ status: wording, resetsAt: amount, rateLimitType: wording })),
  stop_reason: wording,
  /** These two are on the first event. */
  tools: field(v.array(v.string())),
  messaging_socket_path: wording,
};
type Event = v.InferOutput<v.ObjectSchema<typeof failureFields, undefined>>;

const BARE_MODE = "Claude Code ran in bare mode, which reads no subscription login";
const BARE_TOOLS = /^(Bash|PowerShell|Edit|Read|StructuredOutput|mcp__.*)$/;

/** Its classes are too wide for these. They match its own wording for an API failure, which the model does not write. */
const KIND_OF_WORDING: [RegExp, Failure["kind"]][] = [
  // It may go on to say that there are no credits either.
  [/hit your (?!.{0,20}spend)[^·]{1,40} limit/i, "limit"],
  [
    /(requires?|required for).{0,20}(usage credits|1M context|long context)|is not available with the/i,
    "model",
  ],
  [/out of (extra usage|usage credits)|spend limit|credit balance/i, "billing"],
  [/prompt is too long|context window limit|request too large|safeguards flagged|usage policy/i, "request"],
  [/^not logged in|token (has been )?revoked|log in again|login expired/i, "auth"],
];
const KIND_OF_CLASS = new Map<string, Failure["kind"]>([
  ["authentication_failed", "auth"],
  ["oauth_org_not_allowed", "denied"],
  ["billing_error", "billing"],
  ["rate_limit", "limit"],
  ["server_error", "overload"],
  ["model_not_found", "model"],
]);
const KIND_OF_SUBTYPE = new Map<string, Failure["kind"]>([
  ["error_max_structured_output_retries", "answer"],
  ["error_max_budget_usd", "budget"],
]);

function kindOf(result: Event, errorClass: string, message: string): Failure["kind"] {
  const { subtype = "", api_error_status: status, terminal_reason: reason } = result;
  const ended = KIND_OF_SUBTYPE.get(subtype);
  if (ended) return ended;
  if (result.stop_reason === "refusal" || reason === "prompt_too_long") return "request";
  const worded = KIND_OF_WORDING.find(([wording]) => wording.test(message))?.[1];
  // Claude Code classes any 403 as a failed sign-in.
  const kind = worded ?? (status === 403 ? null : KIND_OF_CLASS.get(errorClass)) ?? kindOfStatus(status);
  // An API error without a status never reached the service.
  const isUnreachable = reason === "api_error" && !status && /connect|timed out/i.test(message);
  return kind ?? (isUnreachable ? "overload" : "crash");
}

/** Follows one call's events, since the cause of a failure is told before its result. */
export class ClaudeFailures {
  #errorClass = "";
  #limit: Event["rate_limit_info"];
  #isBare = false;

  see(event: Event): void {
    if (event.type === "assistant") this.#errorClass = event.error ?? "";
    if (event.rate_limit_info?.status === "rejected") this.#limit = event.rate_limit_info;
    // No event names bare mode, which a flag, a variable, a setting or a new default may turn on.
    if (event.subtype === "init" && event.tools?.length) {
      this.#isBare = !event.messaging_socket_path && event.tools.every((tool) => BARE_TOOLS.test(tool));
    }
  }

  /** An API failure keeps `subtype: "success"`, so only `is_error` tells. */
  of(result: Event): Failure | null {
    if (result.is_error === false) return null;
    const message = result.result ?? result.errors?.join("; ") ?? result.subtype ?? "it reported an error";
    const kind = kindOf(result, this.#errorClass, message);
    if (this.#isBare && message.startsWith("Not logged in")) {
      return { kind, message: BARE_MODE, isBare: true };
    }
    if (kind !== "limit") return { kind, message };
    const { resetsAt, rateLimitType = "" } = this.#limit ?? {};
    // Models have capitals, unlike "weekly" or "session". On some plans, only the limit's type names the model.
    const [, limited] = /hit your ([A-Z][a-z]+)[\d. ]{0,10} limit/.exec(message) ??
      /^seven_day_(opus|sonnet)$/.exec(rateLimitType) ?? [];
    return { kind, message, ...resetsAt && { resetAt: resetsAt * 1000 }, ...limited && { limited } };
  }
}
