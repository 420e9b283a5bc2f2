// Finds the lines of a snapshot in the file as it is now. Equal text is not enough, since `}` stands in many
// places: lines are known by their landmarks, which occur exactly once in both versions and have kept their order.
import type { LineRange } from "./text/text_file.ts";

type Prints = Float64Array;
type Step = 1 | -1;

const REPEATS = -1;
const GONE = -2;
const COPIED = -3;

/** A line's place in the snapshot, and how far it has moved. */
interface Landmark {
  at: number;
  shift: number;
}

/** Each line's place, or `REPEATS`. */
function placesOf(prints: Prints): Map<number, number> {
  const places = new Map<number, number>();
  prints.forEach((print, index) => places.set(print, places.has(print) ? REPEATS : index));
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

/** Whether each of `lines` occurs as often in `a` as in `b`. */
function occurAlike(lines: Prints, a: Prints, b: Prints): boolean {
  const surplus = new Map(Array.from(lines, (print) => [print, 0]));
  const add = (amount: number) => (print: number) =>
    surplus.has(print) && surplus.set(print, surplus.get(print)! + amount);
  a.forEach(add(1));
  b.forEach(add(-1));
  return surplus.values().every((amount) => amount === 0);
}

/** The indices of a longest rising run among the `places` that are not negative, found as in patience sorting. */
function longestRising(places: Int32Array): Set<number> {
  const tops: number[] = [];
  const under = new Int32Array(places.length);
  places.forEach((place, index) => {
    if (place < 0) return;
    let [pile, end] = [0, tops.length];
    while (pile < end) {
      const middle = (pile + end) >> 1;
      if (places[tops[middle]!]! < place) pile = middle + 1;
      else end = middle;
    }
    under[index] = tops[pile - 1] ?? -1;
    tops[pile] = index;
  });
  const run = new Set<number>();
  for (let index = tops.at(-1) ?? -1; index >= 0; index = under[index]!) run.add(index);
  return run;
}

export class Relocator {
  /** For each old line: its place now, if it occurs once in both versions. Otherwise `REPEATS`, `GONE` or `COPIED`. */
  readonly #fates: Int32Array;
  readonly #oldPlaces: Map<number, number>;
  readonly #landmarks: Set<number>;
  readonly #isReordered: boolean;

  constructor(private readonly old: Prints, private readonly now: Prints) {
    this.#oldPlaces = placesOf(old);
    const after = placesOf(now);
    this.#fates = Int32Array.from(old, (print) => {
      const place = after.get(print) ?? GONE;
      return this.#oldPlaces.get(print) === REPEATS ? REPEATS : place === REPEATS ? COPIED : place;
    });
    this.#landmarks = longestRising(this.#fates);
    this.#isReordered = this.#fates.some((fate, at) => fate >= 0 && !this.#landmarks.has(at));
  }

  /** How far the range has moved. Null if a line of it has changed, or if it could be in two places. */
  shiftOf(range: LineRange): number | null {
    const { from, to } = range;
    const [above, below] = [this.#landmark(from - 1, -1), this.#landmark(to, 1)];
    const holdsAbove = this.#holds(above.at + 1, to, above.shift);
    const holdsBelow = this.#holds(from, below.at, below.shift);
    // Where lines have changed places, the landmarks themselves may be copies of lines that were then edited.
    if (this.#isReordered && this.#fates.subarray(above.at + 1, below.at).includes(COPIED)) return null;
    if (holdsAbove && holdsBelow) return above.shift === below.shift ? above.shift : null;

    // Something changed close by. The range may still hang on one landmark, or have a line that is its alone.
    const fates = this.#fates.subarray(from, to);
    const own = fates.findIndex((fate) => fate >= 0);
    const shift = holdsAbove
      ? above.shift
      : holdsBelow
      ? below.shift
      : own >= 0
      ? fates[own]! - from - own
      : null;
    if (shift === null || fates.includes(COPIED) || !this.#holds(from, to, shift)) return null;
    if (own >= 0 && !this.#landmarks.has(from + own)) {
      // It has changed places with other lines. Or this is a copy, and some new line is what became of the original.
      const tookNeighbours = from > 0 && this.#holds(from - 1, to + 1, shift);
      const suspects: Iterable<number> = tookNeighbours
        ? [...this.#nowBetween(above, below), ...this.#nowAround(from + shift)]
        : this.now;
      return Iterator.from(suspects).every((print) => this.#oldPlaces.has(print)) ? shift : null;
    }
    // With nothing to know it by, it may have left with the lines that were moved away from here.
    if (own < 0 && this.#fates.subarray(above.at + 1, below.at).some((fate) => fate >= 0)) return null;
    // Or its landmark is the line that moved, and it stayed behind.
    if (own < 0 && this.#hasMovedIn(this.#nowBetween(above, below))) return null;
    const isSureAbove = holdsAbove || this.#isSureEdge(range, above, this.#landmark(from, 1), -1);
    const isSureBelow = holdsBelow || this.#isSureEdge(range, this.#landmark(to - 1, -1), below, 1);
    return isSureAbove && isSureBelow ? shift : null;
  }

  /** Where what became of the range is likeliest to be. For showing, never for writing. */
  guess({ from, to }: LineRange): LineRange {
    const shifts = [this.#landmark(from - 1, -1).shift, this.#landmark(to, 1).shift];
    return { from: from + Math.min(...shifts), to: to + Math.max(...shifts) };
  }

  /**
   * Whether the change between two landmarks surely lies beyond the range's edge there. It need not if a line at
   * that edge has gained or lost a twin, or if the neighbour was copied: then the range may be a copy as well.
   */
  #isSureEdge({ from, to }: LineRange, upper: Landmark, lower: Landmark, step: Step): boolean {
    let neighbour = step < 0 ? from - 1 : to;
    while (this.#fates[neighbour] === REPEATS) neighbour += step;
    const between = this.#nowBetween(upper, lower);
    return this.#fates[neighbour] !== COPIED && !this.#mayHoldOriginal(between) && occurAlike(
      this.old.subarray(Math.max(from, upper.at + 1), Math.min(to, lower.at)),
      this.old.subarray(upper.at + 1, lower.at),
      between,
    );
  }

  /**
   * Whether `lines` have both a new line and one that seems to have moved there. That one may have stayed, while
   * the range was copied past it and its original became the new line.
   */
  #mayHoldOriginal(lines: Prints): boolean {
    return lines.some((print) => !this.#oldPlaces.has(print)) && this.#hasMovedIn(lines);
  }

  /** For `lines` between two landmarks: whether one of them is known to have stood elsewhere. */
  #hasMovedIn(lines: Prints): boolean {
    return lines.some((print) => (this.#fates[this.#oldPlaces.get(print) ?? GONE] ?? GONE) >= 0);
  }

  #nowBetween(upper: Landmark, lower: Landmark): Prints {
    return this.now.subarray(upper.at + upper.shift + 1, lower.at + lower.shift);
  }

  /** The lines between the two landmarks that now stand around `place`. */
  #nowAround(place: number): Prints {
    const isLandmark = (print: number) => this.#landmarks.has(this.#oldPlaces.get(print) ?? GONE);
    const rest = this.now.subarray(this.now.subarray(0, place).findLastIndex(isLandmark) + 1);
    const end = rest.findIndex(isLandmark);
    return end < 0 ? rest : rest.subarray(0, end);
  }

  /** The nearest from `start` on. The ends of the file are landmarks too. */
  #landmark(start: number, step: Step): Landmark {
    const { old, now } = this;
    for (let at = start; at >= 0 && at < old.length; at += step) {
      if (this.#landmarks.has(at)) return { at, shift: this.#fates[at]! - at };
    }
    return step < 0 ? { at: -1, shift: 0 } : { at: old.length, shift: now.length - old.length };
  }

  #holds(from: number, to: number, shift: number): boolean {
    return from + shift >= 0 &&
      isSame(this.old.subarray(from, to), this.now.subarray(from + shift, to + shift));
  }
}
