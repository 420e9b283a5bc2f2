// Where the test parts of a text lie, and how those of another version take their place.
import { lineEndOf, withLineEnd } from "../../platform/settings_edit/part.ts";

export interface Part {
  /** The same in every version of the file. */
  key: string;
  from: number;
  to: number;
  /** Where it goes in a version that lacks it. One without is only ever exchanged, never added or cut. */
  place?: string;
  /** Documentation with no example is exchanged only for some that has one. */
  isProse?: boolean;
  /** Makes the other version's text fit here. */
  fit?: (text: string) => string;
}

export interface Layout {
  parts: Part[];
  /** Where parts are added, and what they then need around them. */
  places: Map<string, { at: number; open?: string; close?: string }>;
}

/** Parts of the same key are paired in their order. */
function byKey({ parts }: Layout): Map<string, Part> {
  const groups = [...Map.groupBy(parts, ({ key }) => key)];
  return new Map(groups.flatMap(([key, same]) => same.map((part, nth) => [`${nth} ${key}`, part] as const)));
}

export function exchanged(code: string, ours: Layout, tests: string, theirs: Layout): string {
  const [own, given] = [byKey(ours), byKey(theirs)];
  const textIn = (text: string, { from, to }: Part) => withLineEnd(text.slice(from, to), "\n");
  const edits: { from: number; to: number; put: string }[] = [];
  for (const [key, part] of own) {
    const other = given.get(key);
    if (!other && part.place !== undefined) edits.push({ ...part, put: "" });
    if (!other || (part.isProse && other.isProse)) continue;
    const put = textIn(tests, other);
    if (put !== textIn(code, part)) edits.push({ ...part, put: part.fit?.(put) ?? put });
  }
  const missing = Map.groupBy([...given].filter(([key]) => !own.has(key)), ([, { place }]) => place);
  for (const [name, { at, open = "", close = "" }] of ours.places) {
    const added = missing.get(name)?.map(([, part]) => textIn(tests, part)).join("\n");
    if (added) edits.push({ from: at, to: at, put: `\n${open}${added}\n${close}` });
  }
  const lineEnd = lineEndOf(code);
  let [result, done] = ["", 0];
  for (const { from, to, put } of edits.sort((a, b) => a.from - b.from || a.to - b.to)) {
    result += code.slice(done, from) + withLineEnd(put, lineEnd);
    done = Math.max(done, to);
  }
  return result + code.slice(done);
}

export const atEnd = (text: string, parts: Part[]): Layout => (
  { parts, places: new Map([["", { at: text.length }]]) }
);
