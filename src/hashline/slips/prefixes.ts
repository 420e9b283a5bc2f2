// Slips that put something before each line.
import { hasText, type Spot, type Suspicion } from "./spot.ts";

/** Models also make up tags for their new lines, and put diff markers before them. */
const TAG = /^([+-]?)\d+#[A-Z]{2}\|/;
const REV_LINE = /^rev:[0-9a-z]{11,15}\r?$/;
const NEAR_LINES = 3;

const isTagged = (line: string): boolean => TAG.test(line);
const untagged = (line: string): string => line.replace(TAG, "$1");
const withoutRev = (lines: string[]): string[] => REV_LINE.test(lines[0]!) ? lines.slice(1) : lines;
const nearby = (spot: Spot): string[] => [...spot.above(NEAR_LINES), ...spot.old, ...spot.below(NEAR_LINES)];

export function pastedTags(spot: Spot): Suspicion | null {
  const { lines } = spot;
  if (!lines.some(isTagged)) return null;
  const sign = "new lines begin with a line's tag";
  const pasted = (meant: string[]) => ({ sign, meant, isProved: () => true });
  if (!nearby(spot).some(isTagged)) return pasted(withoutRev(lines).map(untagged));
  // In a text that quotes tagged lines, one tag is content, and only a second before it is surely pasted.
  const hasTwo = (line: string) => isTagged(untagged(line));
  return lines.some(hasTwo) ? pasted(lines.map(untagged)) : { sign };
}

/** A new file that was copied whole from a read loses its tags. One with only some tagged lines may quote them. */
export function tagsInNewFile(content: string): { meant: string; hasTags: boolean } {
  const lines = withoutRev(content.split("\n"));
  const hasTags = lines.some(isTagged);
  const isCopy = hasTags && lines.filter(hasText).every(isTagged);
  return { meant: isCopy ? lines.map(untagged).join("\n") : content, hasTags };
}

const isAdded = (line: string): boolean => line.startsWith("+");
const isRemoved = (line: string): boolean => line.startsWith("-");
const unmarked = (lines: string[]): string[] => lines.map((line) => line.slice(1));

/** A marker before indentation or a keyword. Code has `+ x`, `++x` and `+function`, but not these. */
const MARKED_CODE = /^[+-](?:(?: {2})+\S|\t|(?:class|const|def|export|from|import|let|return|var) )/;
/** Stripping the `+` of `+ x` would leave a space that nobody meant. */
const MARKER_AND_SPACE = /^\+ (?: {2})*[^\s*]/;

/** Whether `lines` are a unified diff of exactly the lines that they replace. */
function isDiffOf(old: string[], lines: string[]): boolean {
  const before = unmarked(lines.filter((line) => !isAdded(line)));
  return lines.every((line) => /^([ +-]|$)/.test(line)) &&
    lines.some((line) => isAdded(line) || isRemoved(line)) &&
    old.length > 0 && before.length === old.length && before.every((line, index) => line === old[index]);
}

export function diffMarkers(spot: Spot): Suspicion | null {
  const lines = spot.lines.filter((line) => !/^@@ .*@@/.test(line));
  const isDiff = isDiffOf(spot.old, lines);
  if (!isDiff && !lines.some(isAdded)) return null;
  // Among `+` bullets, or the rules of a table, one more such line is nothing odd.
  const usual = new Set(nearby(spot).filter(isAdded).map((line) => line.slice(0, 2)));
  if (!isDiff && lines.filter(isAdded).every((line) => usual.has(line.slice(0, 2)))) return null;
  const isAllAdded = lines.every((line) => isAdded(line) || line === "");
  return {
    sign: 'new lines begin with "+" or "-", as in a diff',
    meant: isDiff || isAllAdded ? unmarked(lines.filter((line) => !isRemoved(line))) : undefined,
    isProved: () =>
      usual.size === 0 && lines.some((line) => MARKED_CODE.test(line)) &&
      !lines.some((line) => MARKER_AND_SPACE.test(line)) &&
      (isDiff && spot.old.some(hasText) ? spot.codeAbove() !== null : spot.startsAfresh()),
  };
}
