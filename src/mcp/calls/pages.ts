import { refuse } from "../../platform/errors.ts";
import { count, encode } from "../../platform/text.ts";
import { MAX_REPLY_BYTES } from "./tool.ts";

/** The rest of a reply is left for a heading, and for what escaping adds. */
const PAGE_BYTES = MAX_REPLY_BYTES * 0.75;

/** Splits `items` into runs whose sizes add up to at most `limit`. One that is larger stands alone. */
export function paginate<T>(items: T[], limit: number, sizeOf: (item: T) => number): T[][] {
  const pages: T[][] = [[]];
  let used = 0;
  for (const item of items) {
    const size = sizeOf(item);
    if (used > 0 && used + size > limit) {
      pages.push([]);
      used = 0;
    }
    pages.at(-1)!.push(item);
    used += size;
  }
  return pages;
}

/** One page of `lines`, which ends by naming the `argument` that gives the next. */
export function pageOf(lines: string[], number: number, argument: string): string[] {
  const pages = paginate(lines, PAGE_BYTES, (line) => encode(line).length + 1);
  const page = pages[number - 1] ??
    refuse("OAH_TOOL_INPUT", `There is no page ${number}: it has ${count(pages.length, "page")}.`);
  const more = `[page ${number} of ${pages.length}. For the next, ${argument}: ${number + 1}]`;
  return number < pages.length ? [...page, more] : page;
}
