import * as v from "valibot";
import type { Failure } from "../task/events.ts";
import { amount, field, kindOfStatus, wording } from "./adapter.ts";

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
  rate_limit_info: field(v.object({ status: wording, resetsAt: amount })),
};
type Event = v.InferOutput<v.ObjectSchema<typeof failureFields, undefined>>;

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

/** Follows one call's events, since the cause of a failure is told before its result. */
export class ClaudeFailures {
  #errorClass = "";
  #resetAt: number | undefined;

  see(event: Event): void {
    if (event.type === "assistant") this.#errorClass = event.error ?? "";
    const limit = event.rate_limit_info;
    if (limit?.status === "rejected" && limit.resetsAt) this.#resetAt = limit.resetsAt * 1000;
  }

  /** An API failure keeps `subtype: "success"`, so only `is_error` tells. */
  of(result: Event): Failure | null {
    if (result.is_error === false) return null;
    const message = result.result ?? result.errors?.join("; ") ?? result.subtype ?? "it reported an error";
    // An API error without a status never reached the service.
    const isUnreachable = result.terminal_reason === "api_error" && !result.api_error_status &&
      /connect|timed out/i.test(message);
    const kind = KIND_OF_CLASS.get(this.#errorClass) ?? kindOfStatus(result.api_error_status) ??
      KIND_OF_SUBTYPE.get(result.subtype ?? "") ??
      (message.startsWith("Not logged in") ? "auth" : isUnreachable ? "overload" : "crash");
    return kind === "limit" && this.#resetAt ? { kind, message, resetAt: this.#resetAt } : { kind, message };
  }
}
