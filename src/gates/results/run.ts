import { withoutColour } from "../../platform/text.ts";

/** What one runner's part of an output says. */
export interface Run {
  runner: string;
  passed: number;
  failed: number;
  skipped: number;
  failures: string[];
  skips: string[];
  /** The runner reached its end and gave its counts, so a count of zero is its own word. */
  isEnded: boolean;
  /** A whole package that passed counts as one test, since its tests were not listed. */
  isUncounted?: true;
}

/** Bounds what a pattern can spend on one line, and the length of a name. */
const LONGEST_LINE = 2000;

/** What turbo, pnpm, concurrently and Docker Compose put before each line of a package. */
export const PREFIX =
  /^(?:[\w@/.-]{1,80}[: ][a-z][\w:-]{0,40}:|\[(?!INFO|WARN|ERROR)[\w@/.:-]{1,80}\]|[\w.-]{1,80}-\d+ +\|)(?: |$)/;

export const plainLines = (output: string): string[] =>
  withoutColour(output).split(/\r?\n|\r/).map((line) => line.slice(0, LONGEST_LINE).trimEnd());

/** The first group of each match, or the whole match. */
export const all = (text: string, pattern: RegExp): string[] =>
  Array.from(text.matchAll(pattern), (match) => match[1] ?? match[0]);

export const sum = (numbers: (number | string)[]): number =>
  numbers.reduce<number>((total, each) => total + Number(each), 0);

export const anyOf = (patterns: RegExp[], flags = ""): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), flags);

export const emptyRun = (runner: string): Run => (
  { runner, passed: 0, failed: 0, skipped: 0, failures: [], skips: [], isEnded: true }
);

export function record(run: Run, outcome: "passed" | "failed" | "skipped", name: string): void {
  run[outcome]++;
  if (outcome !== "passed") run[outcome === "failed" ? "failures" : "skips"].push(name);
}

/** How the names of the tests in a suite start. Cut, since deep nesting would repeat it without bound. */
export const inside = (outer: string, suite: string): string => `${outer}${suite} > `.slice(-500);
