// The few lines of a check's output that say most.
import { anyOf, plainLines } from "./run.ts";

const MAX_LINES = 14;
const ENDING_LINES = 4;
const MAX_LINE = 200;

const FAILURE = anyOf([
  /^\s*(?:not ok \d|[✖✗×●] |--- FAIL|FAIL(?:ED)?[: ]|E {2,}\S|\d+\) |error(?:\[\w+\])?: |thread '.* panicked)/,
  /^(?:# )?[\w.]*(?:Error|Exception)\b.*:/,
]);
/** Stack frames, and a TAP report's bookkeeping. */
const NOISE =
  /^[#ℹ] (?:suites|cancelled|todo|duration_ms) |^\s*(?:#\s*)?(?:$|at \S|---$|\.\.\.$|(?:duration_ms|failureType|type|code|exitCode|signal|stack|location):|.*\(?(?:node:\S+|:\d+:\d+)\)?$)/;

/** ESLint's way: an indented place and level, under a line that names the file. Its ✖ is only the count. */
const LINT_ERROR = /^ +\d+:\d+ +error /;

function lintErrors(lines: string[]): string[] {
  let file = "";
  const errors = lines.flatMap((line) => {
    if (/^\S/.test(line)) file = line;
    return LINT_ERROR.test(line) ? `${file}:${line.trim().replace(/ {2,}/g, " ")}` : [];
  });
  return errors.slice(0, MAX_LINES).map((line) => line.slice(0, 2 * MAX_LINE));
}

/** From the first failure on, where one shows. */
export function firstFailure(output: string): string[] {
  const lines = plainLines(output);
  const first = lines.findIndex((line) => FAILURE.test(line) || LINT_ERROR.test(line));
  if (first >= 0 && LINT_ERROR.test(lines[first]!)) return lintErrors(lines);
  return first < 0
    ? []
    : lines.slice(first, first + 10 * MAX_LINES).filter((line, at) => at === 0 || !NOISE.test(line))
      .slice(0, MAX_LINES).map((line) => line.slice(0, MAX_LINE));
}

/** Why a run failed, or else how it ended. */
export function gistOf(
  { output, outcome, tests }: { output: string; outcome: string; tests?: { failed: number } },
): string {
  const failure = outcome === "failed" || tests?.failed ? firstFailure(output) : [];
  const end = () =>
    plainLines(output).filter((line) => !NOISE.test(line)).slice(-ENDING_LINES).map((line) =>
      line.slice(0, MAX_LINE)
    );
  return (failure.length > 0 ? failure : end()).join("\n");
}
