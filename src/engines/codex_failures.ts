import type { Failure } from "../task/events.ts";
import { kindOfStatus } from "./status_failures.ts";

/** Codex has no error codes. These match its own fixed wording in `turn.failed`, which the model does not write. */
const KIND_OF_WORDING: [RegExp, Failure["kind"]][] = [
  // It may go on to offer a better plan, or credits.
  [/hit your usage limit/i, "limit"],
  // No wait makes room for one request that is over the limit for a minute.
  [
    /out of room in the model's context|context_length_exceeded|request too large|input exceeds the/i,
    "request",
  ],
  [/content[_ ](filter|policy)|flagged (for|as)|invalid[_ ]prompt|hook blocked this request/i, "request"],
  [/quota exceeded|insufficient_quota|out of credits|spend cap|upgrade to plus/i, "billing"],
  [/rate[_ ]limit[_ ](exceeded|reached)/i, "limit"],
  [
    /model is not supported|model_not_found|access to model|does not exist or you do not have access/i,
    "model",
  ],
  [/high demand|at capacity|capacity is unavailable|stream disconnected|error sending request/i, "overload"],
  [/sign in again|log in again|missing environment variable/i, "auth"],
];
/** A proxy's refusal can be a whole page. */
const MAX_MESSAGE = 600;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** As in "try again in 1m11.5s". */
function pauseIn(message: string): number {
  const [, text = ""] = /try again in ([\d.hms]{2,30})/i.exec(message) ?? [];
  return [...text.matchAll(/([\d.]+)(ms|s|m|h)/g)]
    .reduce((sum, [, amount, unit]) => sum + Number(amount) * UNIT_MS[unit!]!, 0);
}

/**
 * Codex gives the reset in local time, without its seconds: "at 3:38 PM", or "at Jan 3rd, 2027 3:38 PM".
 * Only at the end of that minute is the limit sure to be over.
 */
export function resetIn(message: string, now: Date): number | undefined {
  const pause = Math.ceil(pauseIn(message));
  if (pause > 0) return now.getTime() + pause;
  const [, day, time] = /try again at (?:(\w+ \d+\w\w, \d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  return time
    ? Date.parse(`${day?.replace(/(\d)\w\w,/, "$1,") ?? now.toDateString()} ${time}`) + 60_000 || undefined
    : undefined;
}

export function codexFailure(said: string): Failure {
  const message = said.length > MAX_MESSAGE ? `${said.slice(0, MAX_MESSAGE).toWellFormed()}…` : said;
  const status = Number(/\bstatus:? (\d{3})\b/.exec(message)?.[1]);
  const kind = KIND_OF_WORDING.find(([wording]) => wording.test(message))?.[1] ?? kindOfStatus(status) ??
    "crash";
  if (kind !== "limit") return { kind, message };
  const resetAt = resetIn(message, new Date());
  const [, limited] = /usage limit for (.{1,80}?)\. Switch to another model/.exec(message) ?? [];
  return { kind, message, ...resetAt && { resetAt }, ...limited && { limited } };
}
