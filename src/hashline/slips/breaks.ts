// The same text comes back with its line breaks elsewhere: several lines as one, or one as several.
import type { Spot, Suspicion } from "./spot.ts";
import { codeOf } from "./syntax.ts";

const squash = (text: string): string => text.replace(/\s+/g, "");

/** A stretch of each list whose text is the same. */
interface Match {
  oldFrom: number;
  oldTo: number;
  newFrom: number;
  newTo: number;
}

/** Lengthens whichever side is behind, until both end on a line break. */
function matchAt(old: string[], fresh: string[], oldFrom: number, newFrom: number): Match | null {
  let [oldTo, newTo, a, b] = [oldFrom + 1, newFrom + 1, old[oldFrom]!, fresh[newFrom]!];
  if (a === b) return null;
  while (a !== b) {
    if (b.startsWith(a) && oldTo < old.length) [a, b] = [old[oldTo++]!, b.slice(a.length)];
    else if (a.startsWith(b) && newTo < fresh.length) [a, b] = [a.slice(b.length), fresh[newTo++]!];
    else return null;
  }
  return { oldFrom, oldTo, newFrom, newTo };
}

function firstMatch(oldLines: string[], newLines: string[]): Match | null {
  const [old, fresh] = [oldLines.map(squash), newLines.map(squash)];
  const [oldCounts, newCounts] = [old, fresh].map((lines) => Map.groupBy(lines, (line) => line));
  const surplus = (line: string) => (newCounts!.get(line)?.length ?? 0) - (oldCounts!.get(line)?.length ?? 0);
  const byInitial = Map.groupBy(old.keys(), (index) => old[index]![0]);
  for (const [newFrom, line] of fresh.entries()) {
    for (const oldFrom of line ? byInitial.get(line[0])?.slice(0, MAX_CANDIDATES) ?? [] : []) {
      const match = matchAt(old, fresh, oldFrom, newFrom);
      // The longer line must have come or gone. Otherwise both layouts were simply there before.
      if (match && (line.length > old[oldFrom]!.length ? surplus(line) > 0 : surplus(old[oldFrom]!) < 0)) {
        return match;
      }
    }
  }
  return null;
}

/** Keeps a rewrite of thousands of lines from taking seconds. */
const MAX_CANDIDATES = 500;

/** Whether the one line holds, in a comment after its code, what was code in the lines that it joins. */
function swallowsCode(spot: Spot, joined: string, originals: string[], before: string[]): boolean {
  const { language } = spot;
  if (!language || spot.codeAbove() === null || codeOf(before.join("\n"), language) === null) return false;
  const [now, was] = [joined, originals.join("\n")].map((text) => squash(codeOf(text, language) ?? ""));
  return now !== "" && was!.startsWith(now!) && was !== now;
}

export function movedBreaks(spot: Spot): Suspicion[] {
  const { old, lines } = spot;
  if (old.length === 0) return [];
  const match = firstMatch(old, lines);
  if (!match) {
    const around = [...spot.above(1), ...old, ...spot.below(1)];
    return firstMatch(around, lines) || joinsAndAdds(old, lines)
      ? [{ slip: "merged lines", sign: "a new line holds the text of several that were there" }]
      : [];
  }
  const { oldFrom, oldTo, newFrom, newTo } = match;
  const originals = old.slice(oldFrom, oldTo);
  const isMerge = newTo - newFrom < originals.length;
  return [{
    slip: isMerge ? "merged lines" : "rewrapped lines",
    sign: `the text of ${originals.length} old line(s) comes back unchanged as ${newTo - newFrom}`,
    meant: lines.toSpliced(newFrom, newTo - newFrom, ...originals),
    isProved: () =>
      newTo - newFrom === 1 && swallowsCode(spot, lines[newFrom]!, originals, lines.slice(0, newFrom)),
  }];
}

/** One new line that has all of the old ones in it, in order, and something more. */
function joinsAndAdds(oldLines: string[], lines: string[]): boolean {
  const old = oldLines.map(squash).filter(Boolean);
  if (lines.length !== 1 || old.length < 2) return false;
  const line = squash(lines[0]!);
  let at = 0;
  return old.every((part) => (at = line.indexOf(part, at)) >= 0 && (at += part.length));
}
