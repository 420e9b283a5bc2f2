// Finds the lines of a snapshot in the file as it is now. Equal text is not enough, since `}` stands in many
// places: lines are known by their landmarks, the nearest lines that occur exactly once in both versions.
import type { Range } from "./text_file.ts";

type Prints = Float64Array;

/** A line's place in the snapshot, and how far it has moved. */
interface Landmark {
  at: number;
  shift: number;
}

/** Each line's place, or -1 for one that repeats. */
function placesOf(prints: Prints): Map<number, number> {
  const places = new Map<number, number>();
  prints.forEach((print, index) => places.set(print, places.has(print) ? -1 : index));
  return places;
}

/** How many lines the two have in common at their start. */
export function commonStart(a: Prints, b: Prints): number {
  let count = 0;
  while (count < a.length && a[count] === b[count]) count++;
  return count;
}

export const isSame = (a: Prints, b: Prints): boolean =>
  a.length === b.length && commonStart(a, b) === a.length;

function occurrences(block: Prints, prints: Prints): number {
  let count = 0;
  for (let at = 0; at + block.length <= prints.length; at++) {
    if (prints[at] === block[0] && isSame(block, prints.subarray(at, at + block.length))) count++;
  }
  return count;
}

export class Relocator {
  readonly #shifts: (number | undefined)[];

  constructor(private readonly old: Prints, private readonly now: Prints) {
    const [before, after] = [placesOf(old), placesOf(now)];
    this.#shifts = Array.from(old, (print, index) => {
      const place = after.get(print) ?? -1;
      return place >= 0 && before.get(print) === index ? place - index : undefined;
    });
  }

  /** How far the range has moved. Null if a line of it has changed, or if it could be in two places. */
  shiftOf({ from, to }: Range): number | null {
    const [above, below] = [this.#landmark(from - 1, -1), this.#landmark(to, 1)];
    const holdsAbove = this.#holds(above.at + 1, to, above.shift);
    const holdsBelow = this.#holds(from, below.at, below.shift);
    if (holdsAbove && holdsBelow) return above.shift === below.shift ? above.shift : null;

    const own = this.#shifts.slice(from, to).find((shift) => shift !== undefined);
    const shift = holdsAbove ? above.shift : holdsBelow ? below.shift : own;
    if (shift === undefined || !this.#holds(from, to, shift)) return null;
    const isBetween = from + shift > above.at + above.shift && to + shift <= below.at + below.shift;
    // With no neighbour to vouch for it, it is where it was, or its old place has closed up behind it.
    const hasLeft = above.shift - below.shift === to - from;
    if (!holdsAbove && !holdsBelow && !isBetween && !hasLeft) return null;

    // Something changed nearby. If that added or took away a twin, nobody can say which one was meant.
    const oldArea = isBetween ? this.old.subarray(above.at + 1, below.at) : this.old;
    const nowArea = isBetween
      ? this.now.subarray(above.at + above.shift + 1, below.at + below.shift)
      : this.now;
    const hasNewTwins = (start: number, end: number) => {
      const block = this.old.subarray(Math.max(start, 0), end);
      return occurrences(block, oldArea) !== occurrences(block, nowArea);
    };
    return hasNewTwins(from, to) ? null : shift;
  }

  /** Where what became of the range is likeliest to be. For showing, never for writing. */
  guess({ from, to }: Range): Range {
    const shifts = [this.#landmark(from - 1, -1).shift, this.#landmark(to, 1).shift];
    return { from: from + Math.min(...shifts), to: to + Math.max(...shifts) };
  }

  /** The ends of the file are landmarks too. */
  #landmark(start: number, step: 1 | -1): Landmark {
    for (let at = start; at >= 0 && at < this.old.length; at += step) {
      const shift = this.#shifts[at];
      if (shift !== undefined) return { at, shift };
    }
    return step < 0
      ? { at: -1, shift: 0 }
      : { at: this.old.length, shift: this.now.length - this.old.length };
  }

  #holds(from: number, to: number, shift: number): boolean {
    return from + shift >= 0 &&
      isSame(this.old.subarray(from, to), this.now.subarray(from + shift, to + shift));
  }
}
