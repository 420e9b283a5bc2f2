// The new lines restate what stands just outside the range, which is then there twice.
import { count } from "../../platform/text.ts";
import { hasText, indentOf, type Spot, type Suspicion } from "./spot.ts";
import { codeOf, unpaired } from "./syntax.ts";

const MAX_ECHO_LINES = 12;
/** In JavaScript, a second one of these in a row is a syntax error. */
const DECLARATION =
  /^\s*(?:(?:export )?(?:const|let) [\w$]+ ?[:=][^{}]*;|import (?:\w|\{ ?\w|\* as ).* from .*)$/;

/** How many times `lines` begin with `block`. */
function repeats(lines: string[], block: string[]): number {
  const same = lines.findIndex((line, index) => line !== block[index % block.length]);
  return Math.floor((same < 0 ? lines.length : same) / block.length);
}

/** Each number of lines that `lines` repeat from the end of `outside`, more often than `old` did. */
function echoLengths(outside: string[], old: string[], lines: string[]): number[] {
  return outside.slice(0, lines.length).map((_, index) => index + 1).filter((length) => {
    const block = outside.slice(-length);
    return repeats(lines, block) > repeats(old, block);
  });
}

/**
 * Whether the repeat may belong to the new lines, with its twin outside left for a later edit to pair: it has a
 * bracket that pairs with one of theirs, or they stand too far left for their indentation to tell.
 */
function mayBeOwn({ old, lines, language }: Spot, meant: string[], echo: string, isAbove: boolean): boolean {
  const depth = (each: string[]) => indentOf(each.find(hasText) ?? "").length;
  if (depth(meant) < depth(old)) return true;
  // A true echo of a bracket around the new lines stands further left than they do.
  const around = echo.split("\n").filter((line) => (isAbove ? /[{[(]\s*$/ : /^\s*[}\])]/).test(line));
  if (around.length > 0 && around.every((line) => depth([line]) >= depth(meant))) return true;
  const loose = (text: string) => unpaired(language && codeOf(text, language) || "");
  return loose(lines.join("\n")) < loose(meant.join("\n")) + loose(echo);
}

export function echoedBoundaries(spot: Spot): Suspicion | null {
  const { old, lines } = spot;
  const echoes = (than: string[]): [number[], number[]] => [
    echoLengths(spot.above(MAX_ECHO_LINES), than, lines),
    echoLengths(spot.below(MAX_ECHO_LINES).reverse(), than.toReversed(), lines.toReversed()),
  ];
  const [above, below] = echoes(old);
  const sides = Object.entries({ above, below })
    .flatMap(([side, [length]]) =>
      length ? `the ${length === 1 ? "line" : count(length, "line")} just ${side} it` : []
    );
  if (sides.length === 0) return null;
  const meant = lines.slice(above[0] ?? 0, lines.length - (below[0] ?? 0));
  const echo = (above[0] ? lines.slice(0, above[0]) : lines.slice(meant.length)).join("\n");
  // With two readings, a proof of one says nothing of the other, even one that the old lines had too.
  // And an edit that adds only the repeat means to.
  const isClear = echoes([]).flat().length === 1 && meant.length > 0 &&
    meant.join("\n") !== old.join("\n") && !mayBeOwn(spot, meant, echo, above.length > 0);
  return {
    sign: `it repeats ${sides.join(" and ")}`,
    meant: isClear ? meant : undefined,
    isProved: () =>
      spot.language?.name === "script" && lines.length - meant.length === 1 && DECLARATION.test(echo) &&
      spot.codeAbove() !== null && spot.codeBelow() !== null,
  };
}
