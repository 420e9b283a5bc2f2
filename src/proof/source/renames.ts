// Tells tests that only follow a rename from tests that expect something else.
import { hunksOf } from "./hunks.ts";

const IMPORT = /^\s*(import|use|from \S+ import)\b|\brequire\(|\bfrom\s+["']/;

const tokensOf = (lines: string[]): string[] =>
  lines.filter((line) => !IMPORT.test(line)).join("").match(/[\p{L}\p{N}_$]+|\S/gu) ?? [];

/** Whether these files changed only in their imports, and in names that `output` says are gone. */
export function onlyFollowRename(
  files: { before: string | null; after: string | null; isNew: boolean }[],
  output: string,
): boolean {
  const isGone = (word: string) =>
    /^[a-z_]\w*$/i.test(word) &&
    new RegExp(`^.{0,200}(?:Error|undefined|cannot find)\\b.{0,300}\\b${word}\\b|\\b${word} undefined`, "m")
      .test(output);
  return files.every(({ before, after, isNew }) =>
    isNew || before !== null && after !== null && hunksOf(before, after).every(({ removed, added }) => {
        const [old, now] = [tokensOf(removed), tokensOf(added)];
        return old.length === now.length && old.every((word, at) => word === now[at] || isGone(word));
      })
  );
}
