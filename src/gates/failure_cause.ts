import type { TestResults } from "./results.ts";
import { anyOf, plainLines, PREFIX } from "./results/run.ts";

type Cause = "missing" | "build" | "behaviour";

/** Lines that may hold any words, or that only repeat or wrap another error. */
export const SILENT = anyOf([
  // Titles, and quoted source.
  /^(?:[✔✓√✖✕×✘○↓﹣▶●⚠>] |(?:not )?ok \d|Subtest: |\d+\) |=== RUN|--- (?:PASS|SKIP)|FAIL |PASS |\d+ ?\| )/,
  / \.\.\. (?:ok|ignored|skipped|FAILED)\b| (?:PASSED|SKIPPED|XFAIL)\b|^(?:throw|raise|except|warning:) /,
  /^ImportError: Failed to import test module|^Error \[ERR_TEST_FAILURE\]|^error: (?:'(?:test failed|test did not|\d+ subtest)|\|)/,
  // What follows from a name that is missing.
  /\bTS70(?:06|31)\b|^error\[E0282\]|\.go:\d+:\d+: too many errors/,
]);

const ASSERTION = anyOf([
  /^(?:error: |cause: |name: ')?[\w.]*(?:Assertion(?:Failed)?Error|ComparisonFailure)\b|^(?:Error: )?expect\(/,
  /^--- FAIL: |^thread '.* panicked at |^operator: (?!error|fail)\w+$|^Assert\.\w+\(?\)? [Ff]ail/,
]);

const MISSING = anyOf([
  // JavaScript and TypeScript.
  /\bis not a (?:function|constructor)\b|(?:ReferenceError: |NameError: name |^error: ')\S+ is not defined/,
  /Cannot find (?:module|package) |Module not found|does not provide an export named|Named export '[^']*' not found/,
  /Failed to (?:resolve import|load url)|Could not resolve "|No matching export|ERR_PACKAGE_PATH_NOT_EXPORTED/,
  /\bTS(?:2304|2305|2307|2339|2353|2551|2552|2561|2614|2694|2724)\b/,
  // Python. An attribute that None or a plain value lacks is the sign of a wrong value.
  /No module named |cannot import name |got an unexpected keyword argument|^fixture '[^']*' not found/,
  /AttributeError: (?!'(?:NoneType|str|bytes|int|float|bool|list|tuple|dict|set)' )(?:.{0,200} has no|.{0,200} does not have the) attribute/,
  // Go, Rust, the JVM, .NET and C.
  /\.go:\d+:\d+: (?:undefined: |\S+ undefined \(|unknown field |no required module|package \S+ is not in )/,
  /^error\[E0(?:405|407|412|422|425|426|432|433|531|560|583|599|609)\]|^error: (?:cannot find |no test target)/,
  /cannot find symbol|package \S+ does not exist|Unresolved reference|\b(?:NoSuch(?:Method|Field)|NoClassDefFound)Error/,
  /ClassNotFoundException|error CS(?:0103|0117|0234|0246|1061)\b|undefined reference to /,
  // Files, commands, scripts and tests.
  /: (?:command )?not found$|command not found: |is not recognized as an internal/,
  /Missing script: |Task not found: |No rule to make target|^Could not find '|^ERROR: (?:file or directory )?not found: /,
  /^(?:error: |Error: )?No test(?:s| files?| modules| suite)? (?:found|matches|is available)|No tests (?:were executed|matching|found for)/,
  /^(?:=+ )?(?:no tests ran|\d+ deselected) in |^NO TESTS RAN/,
]);

/** A program's own fault can be that it lacks a file, so it matters which one. */
const NO_FILE = /[Nn]o such file(?: or directory|$)/;

/** Whether a line names one of these files, or what is built from it. */
export function namesOneOf(paths: string[]): (line: string) => boolean {
  const stems = new Set(
    paths.flatMap((path) => path.split("/")).map((name) => name.replace(/(?<=.)\..*/, "")),
  );
  return (line) => [...stems].some((stem) => line.includes(stem));
}

const BUILD = anyOf([
  // A SyntaxError from JSON.parse is thrown by code that runs.
  /^(?:error: )?(?:Syntax|Indentation|Tab)Error: (?!.*\bJSON\b)|Parse failure|Transform failed|could not be parsed/,
  /\berror (?:TS|CS)\d+|^TS\d+ \[ERROR\]|^error: TS\d+|^error\[E\d+\]|^(?:vet: )?\S+\.go:\d+:\d+: /,
  /\.java:(?:\[\d+,\d+\]|\d+: error:) |^e: \S+\.kts?:|^\S+:\d+:\d+: (?:fatal )?error: |: syntax error/,
]);

const EXCEPTION =
  /^(?:error: |Uncaught |\(in promise\) |Caused by: ){0,3}(?:[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?:: |$| at )|Failed: )|^error: ['"]|^panic: /;

/** Says that a build failed, but not why. */
const UNBUILT = /^error: (?:could not compile|Type checking failed)|\[build failed\]$|COMPILATION ERROR/;

export function causeIn(
  whole: string,
  before: string,
  isLacking: (line: string) => boolean,
): Cause | undefined {
  const line = whole.replace(/^(?:E {2,}|# +|\[ERROR\] +)/, "");
  if (SILENT.test(line)) return;
  if (ASSERTION.test(line) || /^E +assert /.test(whole)) return "behaviour";
  if (MISSING.test(line)) return "missing";
  if (NO_FILE.test(line)) return isLacking(line) ? "missing" : "behaviour";
  if (BUILD.test(line)) return "build";
  // Jest gives a plain Error's message alone, under the title.
  if (EXCEPTION.test(line) || /^● (?!Console$|Test suite failed)/.test(before)) return "behaviour";
}

/**
 * "missing": only because a file, command or name does not exist, or no test was found.
 * "build": the code did not parse, compile or type-check for another reason.
 * "behaviour": at least one failure is a real one, or the output shows neither of the others.
 * `isLacking` says whether a file that a line misses is one of the project's own.
 */
export function causeOfFailure(
  output: string,
  results: TestResults | null,
  isLacking = (_line: string) => true,
): Cause {
  const lines = plainLines(output).map((line) => line.trim()).filter(Boolean);
  const found = { missing: 0, build: 0 };
  let [before, shared, isUnbuilt] = ["", 0, false];
  for (const whole of lines) {
    const line = whole.replace(PREFIX, "").trimStart();
    const cause = causeIn(line, before, isLacking) ??
      (line === whole || SILENT.test(line) ? null : causeIn(whole, "", isLacking));
    if (cause === "behaviour") return cause;
    if (cause) found[cause]++;
    // Vitest lists the tests that failed alike above one error.
    if (line.startsWith("FAIL  ") && before.startsWith("FAIL  ")) shared++;
    isUnbuilt ||= UNBUILT.test(line);
    before = line || before;
  }
  // A failure for which no line accounts is a real one.
  if (results?.isComplete && results.failed > found.missing + found.build + shared) return "behaviour";
  if (found.build > 0) return "build";
  if (found.missing > 0) return "missing";
  if (isUnbuilt) return "build";
  return results?.isComplete && results.passed + results.failed === 0 ? "missing" : "behaviour";
}
