// What `gh api --include` prints. That form is the same in every version, while the joining of pages is not.
import { shortened } from "../platform/section.ts";
import { linesOf } from "../platform/text.ts";

/** GitHub's advice for a limit that names no time. */
const UNSTATED_WAIT_MS = 60_000;
const STATUS_LINE = /^HTTP\/[\d.]{1,3} (\d{3})\b/;

export interface HttpReply {
  /** Null where gh printed no head, or that was cut off. */
  status: number | null;
  /** By their names in lower case. */
  headers: Map<string, string>;
  body: string;
}

export function replyIn(text: string): HttpReply {
  const status = STATUS_LINE.exec(text)?.[1];
  if (!status) return { status: null, headers: new Map(), body: text };
  const gap = /\n\r?\n/.exec(text);
  const headers = linesOf(text.slice(0, gap?.index)).slice(1).map((line): [string, string] => {
    const [name = "", ...value] = line.split(":");
    return [name.toLowerCase(), value.join(":").trim()];
  });
  return {
    status: Number(status),
    headers: new Map(headers),
    body: gap ? text.slice(gap.index + gap[0].length) : "",
  };
}

/** One for each page. No line of JSON can start as a status line does. */
export const repliesIn = (stdout: string): HttpReply[] =>
  stdout.split(/\n(?=HTTP\/[\d.]{1,3} \d{3}\b)/).map(replyIn);

/** gh itself prints only the last line of a message of several, and none of a validation's reasons. */
export function complaintIn({ body }: HttpReply): string {
  try {
    const { message, errors } = JSON.parse(body);
    const reasons = [errors ?? []].flat().map((error) => error?.message ?? error);
    return shortened([message, ...reasons].filter((part) => typeof part === "string").join(" "), 400);
  } catch {
    return "";
  }
}

/** The cause comes first, and is followed by hints or by the whole list of flags. */
export function causeIn(stderr: string): string {
  const lines = linesOf(stderr).filter((line) => line.trim());
  const cause = lines.find((line) => line.startsWith("gh: "))?.slice(4) ?? lines[0];
  return shortened(cause ?? "gh gave no answer", 400);
}

export const isUsageError = (stderr: string): boolean =>
  /^unknown (shorthand )?(flag|command)\b/m.test(stderr);

/** How long a refused request must rest, or null where it met no rate limit. GraphQL refuses with status 200. */
export function limitIn(reply: HttpReply, now: number): { waitMs: number; isStated: boolean } | null {
  const { status, headers } = reply;
  const secondsIn = (name: string) =>
    /^\d{1,10}$/.test(headers.get(name) ?? "") ? Number(headers.get(name)) : null;
  const after = secondsIn("retry-after");
  const reset = secondsIn("x-ratelimit-remaining") === 0 ? secondsIn("x-ratelimit-reset") : null;
  const isLimit = status === 429 || /\brate limit/i.test(complaintIn(reply)) ||
    (status === 403 && (after ?? reset) !== null);
  if (!isLimit) return null;
  // The reset is by GitHub's clock, which may not be this machine's.
  const stated = after !== null
    ? after * 1000
    : reset && reset * 1000 - (Date.parse(headers.get("date") ?? "") || now);
  return stated === null
    ? { waitMs: UNSTATED_WAIT_MS, isStated: false }
    : { waitMs: Math.max(stated, 1000), isStated: true };
}
