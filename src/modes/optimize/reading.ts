import { linesOf, oneLine, withoutColour } from "../../platform/text.ts";

/** Digits inside a word, as in `p95`, are part of a name. */
const NUMBER = /(?<![\p{L}\d._])[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?/giu;
const MAX_LINE = 400;

export interface Reading {
  value: number;
  /** The line without its number. If that changes, so may the unit. */
  shape: string;
}

/** The one number on the last line, or why there is none. */
export function readNumber(stdout: string): Reading | string {
  const line = oneLine(linesOf(withoutColour(stdout).trimEnd()).at(-1)!);
  if (!line) return "it printed nothing";
  if (line.length > MAX_LINE) return `its last line is longer than ${MAX_LINE} characters`;
  const numbers = line.match(NUMBER) ?? [];
  const value = Number(numbers[0]);
  return numbers.length === 1 && Number.isFinite(value)
    ? { value, shape: line.replace(NUMBER, "#") }
    : `its last line must hold exactly one number, and is: ${line}`;
}
