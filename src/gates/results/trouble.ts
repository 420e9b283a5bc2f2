import { anyOf } from "./run.ts";

const TROUBLE = anyOf([
  // A crash.
  /^(?:# )?Node\.js v\d|^panic: |^fatal error: |^Segmentation fault|^Killed$|^Fatal Python error|^INTERNALERROR>/,
  /^ +process didn't exit successfully|forked VM terminated|^The active test run was aborted/,
  // Tests that were never started.
  /^ *Bail out!|^!{3,} .*!!$|^Test Suites: .* \d+ of \d+ total|^ {2}\d+ (?:did not run|interrupted)$/,
  /^ +(?:\d+\) )?"before (?:all|each)" hook|^ERROR: setUp(?:Class|Module) |^\[INFO\] .*\. SKIPPED$/,
  // Code that did not build or load.
  /^ {2}● Test suite failed to run|^⎯+ (?:Failed Suites|Unhandled|Startup Error)|^ Exception during run:/,
  /^_+ ERROR collecting |unittest\.loader\._FailedTest|\(uncaught error\)$|Uncaught error outside test suite/,
  /^error: (?:could not compile|Type checking failed|Found \d+ )|\berror (?:TS|CS|MSB)\d+:|COMPILATION ERROR/,
  /^\[ERROR\] Failed to execute goal (?!\S*(?:surefire|failsafe))|^> Task \S*:(?!(?:test|(?!compile)\w+Test) )\w+ FAILED$/,
  // An error beside the tests.
  /^Jest: .*threshold|^ERROR: Coverage for |^FAIL Required test coverage|coverage does not meet threshold/,
  /^[#ℹ] Error: .*asynchronous activity|^ +\d+ errors? (?:was|were) not a part of any test|^✖ \d+ problems? \([1-9]/,
], "m");

/** Whether something went wrong that no failed test's name stands for. */
export function hasTrouble(text: string): boolean {
  // Without --no-fail-fast, Cargo leaves out the targets after the first that fails.
  const isStopped = /^error: test failed, to rerun/m.test(text) && !/^error: \d+ targets? failed/m.test(text);
  return isStopped || TROUBLE.test(text);
}
