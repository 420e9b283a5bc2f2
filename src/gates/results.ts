import { unique, withoutColour } from "../platform/text.ts";
import { readGo } from "./results/go.ts";
import { readJUnit } from "./results/junit.ts";
import { readSpec, readTap } from "./results/nested.ts";
import { plainLines, PREFIX, type Run, sum } from "./results/run.ts";
import { readSummaries } from "./results/summaries.ts";
import { hasTrouble } from "./results/trouble.ts";

export interface TestResults {
  /** Several are joined by ", ". */
  runner: string;
  passed: number;
  failed: number;
  /** With tests that are still to do, and expected failures. */
  skipped: number;
  /** One name for each failed test, duplicates kept. */
  failures: string[];
  /** Names of skipped tests, where the output has them. */
  skips: string[];
  /** Every run reached its end, and `failures` names all that went wrong. */
  isComplete: boolean;
  /** More tests passed than `passed` says. */
  isUncounted?: true;
  /** The command leaves out its later parts once a test has failed. */
  mayHideMore?: true;
}

/** Each costs a pass of every reader, and ordinary lines can look like a prefix. */
const MAX_PREFIXES = 2000;

const runsIn = (text: string): Run[] =>
  [readTap, readSpec, readGo, readSummaries].flatMap((read) => read(text));
const total = (runs: Run[], key: "passed" | "failed" | "skipped") => sum(runs.map((run) => run[key]));
const ran = (runs: Run[]) => total(runs, "passed") + total(runs, "failed");

/** A monorepo's packages print at once, so each one's lines are read apart. */
function runsByPackage(lines: string[]): Run[] {
  const prefixes = lines.map((line) => line.match(PREFIX)?.[0].trimEnd() ?? "");
  const groups = Map.groupBy(lines, (_, at) => prefixes[at]!);
  groups.delete("");
  const largest = [...groups].sort((a, b) => b[1].length - a[1].length).slice(0, MAX_PREFIXES);
  const packages = new Map(largest.map(([prefix, own]) => {
    const named = (names: string[]) => names.map((name) => `${prefix} ${name}`);
    const runs = runsIn(own.map((line) => `${line.slice(prefix.length + 1)}\n`).join(""));
    return [prefix, runs.map((run) => ({ ...run, failures: named(run.failures), skips: named(run.skips) }))];
  }));
  const rest = lines.filter((_, at) => !packages.get(prefixes[at]!)?.length);
  return [runsIn(`${rest.join("\n")}\n`), ...packages.values()].flat();
}

function withoutRoot(text: string, root: string): string {
  const folder = root.replace(/[\\/]$/, "");
  if (folder === "") return text;
  const slashed = folder.replaceAll("\\", "/");
  const starts = [`file://${encodeURI(slashed.toWellFormed())}/`, `${slashed}/`, `${folder}\\`];
  return starts.reduce((rest, start) => rest.replaceAll(start, ""), text).replaceAll(folder, ".");
}

/**
 * Null where the output is of no runner that oah knows. `root`, the checkout's folder, is taken out of names.
 * `reports` are JUnit XML files that the run wrote, for an output that is unreadable or lacks names.
 */
export function readResults(output: string, root: string, reports: string[] = []): TestResults | null {
  const text = withoutRoot(withoutColour(output), root);
  const lines = plainLines(text);
  let runs = runsByPackage(lines);
  const printed = /^<(?:\?xml|testsuite)/m.test(text) ? readJUnit(text) : [];
  // The same counts are of the same run, printed twice.
  if (runs.length === 0 || ran(printed) !== ran(runs)) runs = runs.concat(printed);

  const reported = reports.flatMap((xml) => readJUnit(withoutRoot(xml, root))).concat(
    reports.length === 0 ? printed : [],
  );
  const lacksNames = runs.some(({ failed, failures }) => failures.length < failed);
  const isBetter = lacksNames ? total(reported, "failed") >= total(runs, "failed") : ran(reported) > 0;
  const isEnded = runs.every((run) => run.isEnded);
  if (runs.length === 0 || isBetter && (lacksNames || ran(runs) === 0)) runs = reported;
  // No test ran only if a runner says so.
  if (ran(runs) === 0 && (runs.length === 0 || runs.some((run) => !run.isEnded))) return null;

  const [failed, failures] = [total(runs, "failed"), runs.flatMap((run) => run.failures)];
  return {
    runner: unique(runs.map(({ runner }) => runner)).join(", "),
    passed: total(runs, "passed"),
    failed,
    skipped: total(runs, "skipped"),
    failures,
    skips: runs.flatMap((run) => run.skips),
    ...runs.some((run) => run.isUncounted) && { isUncounted: true },
    isComplete: isEnded && runs.every((run) => run.isEnded) && failures.length === failed &&
      !hasTrouble(lines.map((line) => line.replace(PREFIX, "")).join("\n")),
  };
}
