import type { NextAdvice } from "./advice.ts";
import { type Code, CODES } from "./codes.ts";
import type { Env } from "./context.ts";
import { messageOf, OahError, type Refusal } from "./errors.ts";
import { linesOf, withoutColour } from "./text.ts";

/** What a command or a tool produced, in both renderings. It may show something and still refuse. */
export interface Result {
  data?: object;
  lines?: string[];
  /** `lines` hold a file's own text, and go out exactly: unmasked, unescaped and never indented. */
  verbatim?: true;
  /** A result with a code of its own, such as `OAH_READY`. */
  success?: { code: Code; message: string };
  refusal?: Refusal | null;
  next?: NextAdvice | null;
}

const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

const spelled = (text: string): string =>
  text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Text from users and engines stays text: it cannot move the cursor, or start a line that passes for oah's. */
export function plain(text: string): string {
  return spelled(withoutColour(text).replaceAll("\r\n", "\n")).replaceAll("\n", "\n    ");
}

/** The same JSON value. JSON itself lets some of the characters that a terminal obeys stand as they are. */
export const plainJson = spelled;

export function refusalFrom(error: unknown, env: Env): Refusal {
  if (error instanceof OahError) return error.refusal;
  // On a full disk, cleaning up after a failure fails too. The first one is the cause.
  if (error instanceof SuppressedError) return refusalFrom(error.suppressed, env);
  const isSystem = Object.values(Deno.errors).some((kind) => error instanceof kind) ||
    /\(os error \d+\)/.test(messageOf(error));
  const details = env.OAH_DEBUG && error instanceof Error ? linesOf(error.stack ?? "") : undefined;
  return { code: isSystem ? "OAH_IO_FAILED" : "OAH_INTERNAL", message: messageOf(error), details };
}

export const nextOf = ({ next, refusal }: Result): string | null =>
  (next ?? (refusal && (refusal.next ?? CODES[refusal.code].remedy)))?.toString() ?? null;

export const refusalLines = (
  { code, message, details = [] }: Refusal,
): string[] => [`${code}: ${message}`, ...details.map((line) => `  ${line}`)];

const nextLines = (next: string | null): string[] =>
  next ? linesOf(next).map((line, index) => `${index === 0 ? "Next:" : "     "} ${line}`) : [];

/** A result as text: what it shows, and what it refuses. The next step closes whichever comes last. */
export function resultLines(result: Result): { shown: string[]; refused: string[] } {
  const { lines = [], success, refusal } = result;
  const next = nextLines(nextOf(result));
  return {
    shown: [
      // A line of an engine's text must not pass for a result of oah's.
      ...lines.map((line) => /^(OAH_[A-Z_]+|Next):/.test(plain(line)) ? `  ${line}` : line),
      ...(success ? [`${success.code}: ${success.message}`] : []),
      ...(refusal ? [] : next),
    ],
    refused: refusal ? [...refusalLines(refusal), ...next] : [],
  };
}
