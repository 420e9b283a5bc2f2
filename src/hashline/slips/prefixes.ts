// Slips that put something before each line.
import { hasText, type Spot, type Suspicion } from "./spot.ts";

/** Models also make up tags for their new lines, and put diff markers before them. */
const TAG = /^([+-]?)\d+#[A-Z]{2}\|/;
const REV_LINE = /^rev:[0-9a-z]{11,15}$/;

const isTagged = (line: string): boolean => TAG.test(line);

export function pastedTags(spot: Spot): Suspicion[] {
  const { old, lines } = spot;
  if (!lines.some(isTagged)) return [];
  // In a text that quotes tagged lines, one tag is content. A second before it is pasted.
  const quotesTags = [...spot.above(3), ...old, ...spot.below(3)].some(isTagged);
  const untagged = lines.map((line) => {
    const rest = line.replace(TAG, "$1");
    return quotesTags && !isTagged(rest) ? line : rest;
  });
  const meant = !quotesTags && REV_LINE.test(lines[0]!) ? untagged.slice(1) : untagged;
  const isProved = () => meant.join("\n") !== lines.join("\n");
  return [{
    slip: "pasted tags",
    sign: "new lines begin with a line's tag",
    meant: isProved() ? meant : undefined,
    isProved,
  }];
}

/** A new file that was copied whole from a read. One with only some tagged lines quotes them. */
export function withoutTags(content: string): string {
  const lines = content.split("\n");
  const body = REV_LINE.test(lines[0]!.trimEnd()) ? lines.slice(1) : lines;
  const isCopy = body.some(isTagged) && body.every((line) => isTagged(line) || !hasText(line));
  return isCopy ? body.map((line) => line.replace(TAG, "$1")).join("\n") : content;
}

const isAdded = (line: string): boolean => line.startsWith("+");
const isRemoved = (line: string): boolean => line.startsWith("-");
const unmarked = (lines: string[]): string[] => lines.map((line) => line.slice(1));

/** A marker before indentation or a keyword. Code has `+ x`, `++x` and `+function`, but not these. */
const MARKED_CODE = /^[+-](?:(?: {2})+\S|\t|(?:class|const|def|export|from|import|let|return|var) )/;
/** Stripping the `+` of `+ x` would leave a space that nobody meant. */
const MARKER_AND_SPACE = /^\+ (?: {2})*[^\s*]/;

export function diffMarkers(spot: Spot): Suspicion[] {
  const { old, lines } = spot;
  const body = lines.filter((line) => !/^@@ .*@@/.test(line));
  const kept = unmarked(body.filter((line) => !isAdded(line)));
  const isDiff = body.some((line) => isAdded(line) || isRemoved(line)) &&
    body.every((line) => /^([ +-]|$)/.test(line)) &&
    kept.length === old.length && kept.every((line, index) => line === old[index]);
  const isAllAdded = body.some(isAdded) && body.every((line) => isAdded(line) || line === "");
  if (!isDiff && !body.some(isAdded)) return [];

  // Among `+` bullets, or in a patch, one more such line is nothing odd.
  const isUsual = [...spot.above(3), ...old, ...spot.below(3)].some(isAdded);
  const marksOldText = body.some((line) =>
    /^\+\+ /.test(line) || hasText(line.slice(1)) && old.includes(line.slice(1))
  );
  if (isUsual && !marksOldText) return [];
  return [{
    slip: "diff markers",
    sign: 'new lines begin with "+" or "-", as in a diff',
    isProved: () =>
      (isDiff || isAllAdded) && !isUsual && body.some((line) => MARKED_CODE.test(line)) &&
      !body.some((line) => MARKER_AND_SPACE.test(line)) &&
      (isDiff && old.some(hasText) ? spot.codeAbove() !== null : spot.startsAfresh()),
    meant: isDiff || isAllAdded ? unmarked(body.filter((line) => !isRemoved(line))) : undefined,
  }];
}
