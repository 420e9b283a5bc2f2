import { encode } from "./text.ts";

interface Section<T> {
  /** Empty where no item fits. */
  text: string;
  shown: T[];
}

/** `head` and a line for each item, in order, without the items that would take it over `maxBytes`. */
export function fitSection<T>(
  head: string,
  items: readonly T[],
  lineOf: (item: T) => string,
  maxBytes: number,
): Section<T> {
  let text = `${head.trimEnd()}\n`;
  const shown = items.filter((item) => {
    const longer = `${text}\n${lineOf(item)}`;
    if (encode(longer).length > maxBytes) return false;
    text = longer;
    return true;
  });
  return { text: shown.length > 0 ? text : "", shown };
}

/** A longer word is cut all the same. */
const LONGEST_WORD = 40;

/** The first `max` UTF-16 units or fewer, up to the end of a word. */
export function startOf(text: string, max: number): string {
  if (text.length <= max) return text;
  const gap = Math.max(text.lastIndexOf(" ", max), text.lastIndexOf("\n", max));
  const isNear = gap > max / 2 && gap >= max - LONGEST_WORD;
  return text.slice(0, isNear ? gap : max).replace(/\p{Cs}$/u, "");
}

/** On one line, of at most `max` characters. */
export function shortened(text: string, max: number): string {
  const line = text.slice(0, 4 * max).replace(/[\s\p{Cc}\p{Cf}]+/gu, " ").trim();
  return line.length <= max ? line : `${startOf(line, max - 1)}…`;
}

/** The last `max` characters or fewer, from the start of a word. */
export const endOf = (text: string, max: number): string =>
  text.length <= max ? text : `…${text.slice(1 - max).replace(/^\S{0,40}\s/, "").toWellFormed()}`;
