// Runners that end with a line of counts.
import { unique } from "../../platform/text.ts";
import { all, type Run, sum } from "./run.ts";

interface Format {
  runner: string;
  /** Holds the counts, or says that there is no test. */
  summary: RegExp;
  /** What the output must also have, where the summary alone could be any program's. */
  needs?: RegExp;
  /** Printed once for each summary. */
  start?: RegExp;
  /** Never printed after the last summary. */
  progress?: RegExp;
  failures(text: string): string[];
  skips?: RegExp;
  /** The count is of outermost tests, while the names are of the steps in them. */
  hasSteps?: boolean;
}

const listed = (text: string, list: RegExp): string[] =>
  all(text, list).flatMap((lines) => lines.trim().split("\n")).map((line) => line.trim());

function jestFailures(text: string): string[] {
  const names = [];
  let [file, isRepeat] = ["", false];
  const lines = /^ ?FAIL +(\S.*)|^ {2}● (?!Console$)(.+)|^(Summary of all failing tests|Test Suites:)/gm;
  for (const [, path, title, mark] of text.matchAll(lines)) {
    if (mark) isRepeat = mark.startsWith("Summary");
    else if (path) file = path.replace(/ \([\d.]+ m?s[^()]*\)$/, "").replace(/^\.\//, "");
    else if (!isRepeat) names.push(`${file} › ${title}`);
  }
  return names;
}

const FORMATS: Format[] = [{
  runner: "Deno",
  summary: /^(?:ok|FAILED) \| (\d+ passed.* \| \d+ failed.*)|^error: No test modules found/gm,
  progress: /^running \d+ tests? from /gm,
  failures: (text) =>
    listed(text, /^ FAILURES\n\n((?:(?! FAILURES$).+\n){1,20000})/gm)
      .map((line) => line.replace(/:\d+:\d+$/, "")),
  skips: /^ *(\S.*) \.\.\. ignored \(/gm,
  hasSteps: true,
}, {
  runner: "Jest",
  summary: /^Tests: +((?:\d+ \w+, ){0,5}\d+ total)$|^No tests found, exiting with code/gm,
  progress: /^(?:PASS|FAIL) \S+\.[cm]?[jt]sx?\b/gm,
  failures: jestFailures,
  skips: /^ +(?:○ skipped|✎ todo) (.+)/gm,
}, {
  runner: "Vitest",
  summary: /^ +Tests {2}(\d+ .*\(\d+\)|no tests)$|^No test files found, exiting with code/gm,
  start: /^ RUN {2}v\d/gm,
  failures: (text) => all(text, /^ FAIL {2}(.+ [>[] .+)/gm),
  skips: /^ +[↓□] (?!.*\(\d+ tests?\b)(.+)/gm,
}, {
  runner: "Mocha",
  summary: /^ {2}(\d+ passing \(\d+\w+\)(?:\n {2}\d+ pending)?(?:\n {2}\d+ failing)?)$/gm,
  failures: (text) =>
    text.split(/^ {2}\d+ failing$/m).slice(1)
      .flatMap((part) => all(part, /^ {2}\d+\) (.*(?:\n {7,}\S.*){0,20}?):$/gm))
      .map((name) => name.replace(/\n +/g, " > ")),
  skips: /^ {2,}- (?!.* › | )(.+)/gm,
}, {
  runner: "Playwright",
  summary: /^ {2}(\d+ (?:passed|failed|flaky|skipped))(?: \([\d.]+\w{1,2}\))?$/gm,
  needs: /^Running \d+ tests? using \d+ worker|:\d+:\d+ › /m,
  progress: /^Running \d+ tests? using \d+ worker/gm,
  failures: (text) =>
    listed(text, /^ {2}\d+ failed\n((?: {4}\S.*\n){1,20000})/gm)
      .map((line) => line.replace(/:\d+:\d+ ›/, " ›").replace(/ ─+$/, "")),
}, {
  runner: "pytest",
  summary:
    /^(?:=+ )?((?:[1-9]\d* (?:x?passed|x?failed|skipped|deselected|errors?)|no tests ran)(?:, \d+ [a-z ]{1,20}){0,9}) in \d+\.\d\ds(?: \([\d:]+\))?(?: =+)?$/gm,
  start: /^=+ test session starts =+$/gm,
  failures: (text) => all(text, /^(?:FAILED|ERROR) ((?=\S*(?:::|\.py\b))[^\s[]+(?:\[.*?\])?)(?: - .*)?$/gm),
  skips: /^(?=\S*::)(\S+) (?:SKIPPED|XFAIL)\b/gm,
}, {
  runner: "unittest",
  summary: /^Ran (\d+ tests? in [\d.]+s\n\n(?:OK|FAILED|NO TESTS RAN).*)/gm,
  failures: (text) => all(text, /^={70}\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): (.+)/gm),
  skips: /^(.+) \.\.\. (?:skipped ['"]|expected failure)/gm,
}, {
  runner: "Cargo",
  summary: /^test result: (?:ok|FAILED)\. (\d+ passed; \d+ failed; \d+ ignored)/gm,
  start: /^running \d+ tests?$/gm,
  failures: (text) =>
    listed(text, /^failures:\n((?: {4}\S.*\n){1,20000})\ntest result/gm)
      .map((name) => name.replace(/ \(line \d+\)/, "")),
  skips: /^test (.+?)(?: \(line \d+\))? \.\.\. ignored/gm,
}, {
  runner: "Maven",
  summary:
    /^(?:\[\w+\] )?Tests (run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+)(?:, Flakes: \d+)?$|^\[INFO\] (?:No tests to run|Tests are skipped)\.$/gm,
  progress: /^(?:\[INFO\] )? T E S T S$/gm,
  failures: (text) =>
    all(
      text,
      /^(?:\[ERROR\] |(?!\[))(?!Tests run:)(.+?)(?: --| ) Time elapsed: [\d.,]+ s(?:ec)? +<<< [FE]/gm,
    ),
}, {
  runner: "Gradle",
  summary: /^(\d+ tests? completed, \d+ failed.*)|^> Task \S*:test NO-SOURCE$/gm,
  failures: (text) => all(text, /^(?=.* > )([^\s>].*) FAILED$/gm),
  skips: /^(?=.* > )([^\s>].*) SKIPPED$/gm,
}, {
  runner: ".NET",
  summary:
    /^(?:(?:Passed|Failed|Skipped)! +- |Test summary: )((?:Failed|total): +\d+, .*)|^(?=Total tests: \d+\n +[PFS])(?:.*(?:\n +\w+: \d+$){1,3})|^No test (?:is available in|matches the given testcase filter)/gm,
  failures: (text) => all(text, /^ {2}Failed (.+) \[[^[\]\n]{1,20}\]$/gm),
  skips: /^ {2}Skipped (.+?)(?: \[[^[\]\n]{1,20}\])?$/gm,
}];

/** Gradle gives no counts for a task that passed, so another's NO-SOURCE does not mean that nothing ran. */
const UNCOUNTED = /^> Task \S*:(?:test|\w+Test)(?: UP-TO-DATE| FROM-CACHE)?$/m;

/** Reads both `3 passed` and `Passed: 3`. */
function countsIn(summary: string): [passed: number, failed: number, skipped: number] {
  const count = (words: string) =>
    sum(all(summary, new RegExp(`\\b(\\d+) (?:${words})\\b`, "g"))) +
    sum(all(summary, new RegExp(`(?<!expected )\\b(?:${words})[:=] *(\\d+)`, "gi")));
  const failed = count("failed|failing|failures|errors?|unexpected successes");
  const skipped = count("skipped|ignored|pending|todo|xfailed|expected fail(?:ures)?");
  const passed = count("x?passed|passing|flaky|succeeded");
  return [Math.max(passed, count("tests?|run") - failed - skipped), failed, skipped];
}

const lastAt = (text: string, pattern: RegExp): number =>
  text.matchAll(pattern).reduce((_, { index }) => index, -1);

function read(text: string, { runner, summary, needs, start, progress, ...format }: Format): Run[] {
  if (needs && !needs.test(text)) return [];
  const counts = all(text, summary).map(countsIn);
  const isCutShort = start && all(text, start).length > counts.length ||
    progress && lastAt(text, progress) > lastAt(text, summary);
  if (counts.length === 0 && !isCutShort) return [];
  const [passed = 0, failed = 0, skipped = 0] = [0, 1, 2].map((at) => sum(counts.map((each) => each[at]!)));
  if (runner === "Gradle" && failed === 0 && UNCOUNTED.test(text)) return [];
  const names = counts.length > 0 ? format.failures(text) : [];
  // A test with two errors, such as its own and a hook's, is listed twice.
  const failures = names.length > failed && unique(names).length === failed ? unique(names) : names;
  return [{
    runner,
    passed,
    failed: Math.max(failed, failures.length),
    skipped,
    failures,
    skips: format.skips && skipped > 0 ? all(text, format.skips) : [],
    isEnded: !isCutShort && (failures.length <= failed || format.hasSteps === true),
  }];
}

export const readSummaries = (text: string): Run[] => FORMATS.flatMap((format) => read(text, format));
