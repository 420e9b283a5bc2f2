import type { Spend } from "./context.ts";

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export const encode = (text: string): Uint8Array<ArrayBuffer> => encoder.encode(text);
export const decode = (bytes: Uint8Array): string => decoder.decode(bytes);

export async function sha256(content: string | Uint8Array<ArrayBuffer>): Promise<string> {
  const hash = await crypto.subtle.digest("SHA-256", typeof content === "string" ? encode(content) : content);
  return new Uint8Array(hash).toHex();
}

export const digestOf = (...parts: unknown[]): Promise<string> => sha256(JSON.stringify(parts));

export const linesOf = (text: string): string[] => text.split(/\r\n|\r|\n/);
export const oneLine = (text: string): string => text.trim().replace(/\s+/g, " ");
/** Colours, the erasing and the character set that go with them, and the marks round a link. */
// deno-lint-ignore no-control-regex
const COLOUR = /\x1b(?:\[[0-9;:]*[mK]|\(B|\]8;[^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))/g;
export const withoutColour = (text: string): string => text.replace(COLOUR, "");
export const shortSha = (sha: string): string => sha.slice(0, 10);
export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

/** `includes` for many questions: each costs the same, however long the list is. */
export function among<T>(items: Iterable<T>): (item: T) => boolean {
  const held = new Set(items);
  return (item) => held.has(item);
}

export const longestBackticks = (text: string): number =>
  text.match(/`+/g)?.reduce((most, { length }) => Math.max(most, length), 0) ?? 0;

export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/** The first `max` items, and a last one that says how many were left out. */
export function capped(items: readonly string[], max = 12): string[] {
  return items.length <= max ? [...items] : [...items.slice(0, max), `and ${items.length - max} more`];
}

/** A Markdown list, or `none` in place of an empty one. */
export function bullets(items: readonly string[], none = "None."): string {
  return items.map((item) => `- ${item}`).join("\n") || none;
}

export function lastLines(text: string, max: number): string[] {
  return linesOf(text).filter((line) => line.trim()).slice(-max).map((line) => line.slice(0, 400));
}

/** The local time of day. */
export const clockTime = (at: number): string => new Date(at).toTimeString().slice(0, 8);

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)}s`;
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

const dollars = ({ usd, estimated }: Spend): string =>
  `${estimated ? "about " : ""}$${usd.toFixed(usd > 0 && usd < 0.01 ? 3 : 2)}`;

export function describeSpend(spend: Spend): string {
  const { calls, unpriced } = spend;
  return unpriced === 0
    ? dollars(spend)
    : unpriced === calls
    ? "cost unknown"
    : `${dollars(spend)} + ${count(unpriced, "call")} of unknown cost`;
}

/** The end of a progress line. What is not known is left to the summary, which says it once. */
export const spentSoFar = (spend?: Spend): string =>
  spend && spend.unpriced < spend.calls ? ` · ${dollars(spend)}${spend.unpriced > 0 ? " or more" : ""}` : "";

/** Fills `{{name}}` in one pass, so that a value is never read as a template. */
export function fill(template: string, values: Record<string, string>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (_, name: string) => {
    const value = values[name];
    if (value === undefined) throw new Error(`the template has no value for ${name}`);
    return value;
  });
}
