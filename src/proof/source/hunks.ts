import { diffArrays } from "diff";

/** Lines keep their ends. */
export interface Hunk {
  /** How many lines of the new text come before it. */
  at: number;
  removed: string[];
  added: string[];
}

/** A bound on steps and not on time, so that a busy machine gives the same answer. */
const MAX_EDITS = 500;

export const wholeLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
export const squeezed = (text: string): string => text.replace(/\s+/g, "");

/** Where the texts differ in more than white space. Texts that differ a great deal give one hunk. */
export function hunksOf(before: string, after: string): Hunk[] {
  const [old, now] = [wholeLines(before), wholeLines(after)];
  const changes = diffArrays(old.map(squeezed), now.map(squeezed), { maxEditLength: MAX_EDITS });
  const hunks: Hunk[] = changes ? [] : [{ at: 0, removed: old, added: now }];
  let [from, at, isOpen] = [0, 0, false];
  for (const { added, removed, count } of changes ?? []) {
    if ((added || removed) && !isOpen) hunks.push({ at, removed: [], added: [] });
    if (added) hunks.at(-1)!.added = now.slice(at, at + count);
    if (removed) hunks.at(-1)!.removed = old.slice(from, from + count);
    if (!added) from += count;
    if (!removed) at += count;
    isOpen = added || removed;
  }
  return hunks.filter(({ removed, added }) => squeezed(removed.join("")) !== squeezed(added.join("")));
}

/** The numbers of the new text's lines that are new in more than a comment or a comma at their end, from 1. */
export function changedLines(hunks: Hunk[], commentMark: string): Set<number> {
  // With a quote after it, the mark may be inside a string.
  const comment = new RegExp(`\\s${commentMark}[^"'\`]{0,200}$`);
  const codeIn = (line: string) => squeezed(line.replace(comment, "")).replace(/,$/, "");
  return new Set(hunks.flatMap(({ at, removed, added }) => {
    const old = new Set(removed.map(codeIn));
    return added.flatMap((line, index) => old.has(codeIn(line)) ? [] : [at + index + 1]);
  }));
}
