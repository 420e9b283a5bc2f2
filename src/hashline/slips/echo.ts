// The new lines restate what stands just outside the range, which is then there twice.
import { count } from "../../platform/text.ts";
import type { Spot, Suspicion } from "./spot.ts";

const MAX_ECHO_LINES = 12;
/** A second one of these in a row is a syntax error. */
const DECLARATION = /^\s*(?:(?:export )?(?:const|let) [\w$]+\b.*;|import (?:\w|\{ ?\w|\* as ).* from .*)$/;

/** How many times `lines` begin with `block`. */
function repeats(lines: string[], block: string[]): number {
  const same = lines.findIndex((line, index) => line !== block[index % block.length]);
  return Math.floor((same < 0 ? lines.length : same) / block.length);
}

/** Each number of lines that `lines` repeat from the end of `outside`, more often than `old` did. */
function echoLengths(outside: string[], old: string[], lines: string[]): number[] {
  return outside.map((_, index) => index + 1).filter((length) => {
    const block = outside.slice(-length);
    return repeats(lines, block) > repeats(old, block);
  });
}

export function echoedBoundaries(spot: Spot): Suspicion[] {
  const { old, lines } = spot;
  const sides = {
    above: echoLengths(spot.above(MAX_ECHO_LINES), old, lines),
    below: echoLengths(spot.below(MAX_ECHO_LINES).reverse(), old.toReversed(), lines.toReversed()),
  };
  return Object.entries(sides).flatMap(([side, [length, other]]): Suspicion[] => {
    if (!length) return [];
    const meant = side === "above" ? lines.slice(length) : lines.slice(0, -length);
    // An edit that adds nothing but the repeat has no other purpose, so it is meant.
    const hasPurpose = meant.length > 0 && meant.join("\n") !== old.join("\n");
    const repeated = side === "above" ? lines[0]! : lines.at(-1)!;
    return [{
      slip: "echoed boundary lines",
      sign: `it repeats the ${count(length, "line")} just ${side} it`,
      meant: hasPurpose && !other ? meant : undefined,
      isProved: () =>
        length === 1 && spot.language?.name === "script" && DECLARATION.test(repeated) &&
        !/[{}]/.test(repeated.replace(/^import.*/, "")) && spot.codeAbove() !== null &&
        spot.codeBelow() !== null,
    }];
  });
}
