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

/** From the first failure on, where one shows. */
export function firstFailure(output: string): string[] {
  const lines = plainLines(output);
  const first = lines.findIndex((line) => FAILURE.test(line));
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
