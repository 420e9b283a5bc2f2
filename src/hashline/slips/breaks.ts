// The same text comes back with its line breaks elsewhere: several lines as one, or one as several.
import { count } from "../../platform/text.ts";
import type { LineRange } from "../text/text_file.ts";
import type { Spot, Suspicion } from "./spot.ts";
import { codeOf } from "./syntax.ts";

/** Keeps a rewrite of thousands of lines from taking seconds. */
const MAX_CANDIDATES = 200;

const squash = (text: string): string => text.replace(/\s+/g, "");

/** One line, and the several of another list that have its text. */
interface Join extends LineRange {
  line: number;
}

/** The lines of `long` that are several of `short` put together. Those that `short` has as often count if `alsoKept`. */
function joinsOf(longLines: string[], shortLines: string[], alsoKept = false): Join[] {
  const [long, short] = [longLines.map(squash), shortLines.map(squash)];
  const [inLong, inShort] = [Map.groupBy(long, String), Map.groupBy(short, String)];
  const byInitial = Map.groupBy(short.keys(), (index) => short[index]![0]);
  const joined = short.join("");
  const starts = [0];
  /** For each offset in `joined` at which a line ends, how many lines it takes to get there. */
  const ends = new Map<number, number>();
  for (const [index, { length }] of short.entries()) {
    starts.push(starts[index]! + length);
    if (length > 0) ends.set(starts[index + 1]!, index + 1);
  }
  return long.flatMap((text, line) => {
    const isKept = inLong.get(text)!.length <= (inShort.get(text)?.length ?? 0);
    if (!text || isKept && !alsoKept) return [];
    for (const from of byInitial.get(text[0])?.slice(0, MAX_CANDIDATES) ?? []) {
      const end = starts[from]! + text.length;
      const to = ends.get(end) ?? from;
      if (to - from > 1 && joined.slice(starts[from], end) === text) return { line, from, to };
    }
    return [];
  });
}

/** Whether a comment after the code of the joined line now holds what was code. */
function swallowsCode(spot: Spot, { line, from, to }: Join): boolean {
  const { language, old, lines } = spot;
  if (!language || spot.codeAbove() === null || codeOf(lines.slice(0, line).join("\n"), language) === null) {
    return false;
  }
  const code = (text: string) => squash(codeOf(text, language) ?? "");
  const [now, was] = [code(lines[line]!), code(old.slice(from, to).join("\n"))];
  return now !== "" && was !== now && was.startsWith(now);
}

/** One new line that has all of the old ones in it, in order, and something more. */
function joinsAndAdds({ old, lines }: Spot): boolean {
  const parts = old.map(squash).filter(Boolean);
  if (lines.length !== 1 || parts.length < 2) return false;
  const line = squash(lines[0]!);
  let at = 0;
  return parts.every((part) => (at = line.indexOf(part, at)) >= 0 && (at += part.length));
}

export function mergedLines(spot: Spot): Suspicion | null {
  const { old, lines } = spot;
  const join = joinsOf(lines, old).at(-1);
  if (!join) {
    const takesNeighbour = joinsOf(lines, [...spot.above(1), ...old, ...spot.below(1)]).length > 0;
    return takesNeighbour || joinsAndAdds(spot)
      ? { sign: "a new line holds the text of several that were there" }
      : null;
  }
  return {
    sign: `${count(join.to - join.from, "line")} came back as one`,
    meant: lines.toSpliced(join.line, 1, ...old.slice(join.from, join.to)),
    isProved: () => swallowsCode(spot, join),
  };
}

export function rewrappedLines({ old, lines }: Spot): Suspicion | null {
  const join = joinsOf(old, lines).at(-1);
  if (!join) {
    // A new twin of the line may hide that it was broken.
    const isBroken = joinsOf(old, lines, true).length > joinsOf(old, old, true).length;
    return isBroken ? { sign: "a line came back both whole and in pieces" } : null;
  }
  const pieces = join.to - join.from;
  return {
    sign: `one line came back as ${pieces}`,
    meant: lines.toSpliced(join.from, pieces, old[join.line]!),
  };
}
