import type { Failure } from "../task/events.ts";
import { kindOfStatus } from "./adapter.ts";

/** Codex has no error codes. These match its own fixed wording in `turn.failed`, which the model does not write. */
const KIND_OF_WORDING: [RegExp, Failure["kind"]][] = [
  [/hit your usage limit/i, "limit"],
  [/quota exceeded|insufficient_quota|out of credits/i, "billing"],
  [/high demand|at capacity|stream disconnected|error sending request/i, "overload"],
  [/sign in again|log in again|missing environment variable/i, "auth"],
  [/model_not_found/, "model"],
];

/**
 * Codex gives the reset in local time, without its seconds: "at 3:38 PM", or "at Jan 3rd, 2027 3:38 PM".
 * Only at the end of that minute is the limit sure to be over.
 */
export function resetIn(message: string, now: Date): number | undefined {
  const [, day, time] = /try again at (?:(\w+ \d+\w\w, \d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  return time
    ? Date.parse(`${day?.replace(/(\d)\w\w,/, "$1,") ?? now.toDateString()} ${time}`) + 60_000 || undefined
    : undefined;
}

export function codexFailure(message: string): Failure {
  const status = Number(/\bstatus:? (\d{3})\b/.exec(message)?.[1]);
  const kind = KIND_OF_WORDING.find(([wording]) => wording.test(message))?.[1] ?? kindOfStatus(status) ??
    "crash";
  const resetAt = resetIn(message, new Date());
  return kind === "limit" && resetAt ? { kind, message, resetAt } : { kind, message };
}
