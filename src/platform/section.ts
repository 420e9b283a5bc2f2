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

/** On one line, of at most `max` characters. */
export function shortened(text: string, max: number): string {
  const characters = [...text.slice(0, 4 * max).replace(/[\s\p{Cc}\p{Cf}]+/gu, " ").trim()];
  return characters.length <= max ? characters.join("") : `${characters.slice(0, max - 1).join("")}…`;
}
