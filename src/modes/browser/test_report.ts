// A test run as oah reads it, from Playwright's JSON report or from a plain manifest.
import * as v from "valibot";
import { refuse } from "../../platform/errors.ts";
import { parseJson, readJson } from "../../platform/schema.ts";
import { oneLine, unique } from "../../platform/text.ts";
import type { Flow } from "./flows.ts";
import { testsOfPlaywright } from "./playwright.ts";
import type { Attachment, Test, TestReport } from "./test_run.ts";

const MAX_FLOWS = 200;
const MAX_ARTIFACTS = 100;
const MAX_TEXT = 200;

const text = v.pipe(v.string(), v.trim(), v.nonEmpty("must not be empty"));
const manifest = v.strictObject({
  version: v.literal(1),
  startedAt: v.pipe(
    v.string(),
    v.regex(
      /^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:?\d\d)$/,
      "must be a time with its zone, such as 2030-01-31T09:00:00Z",
    ),
    v.transform(Date.parse),
    v.finite("is no time"),
  ),
  flows: v.array(v.strictObject({
    name: text,
    status: v.picklist(["passed", "failed", "skipped"]),
    entrypoint: text,
    account: v.nullish(text),
    assertions: v.array(text),
    artifacts: v.array(text),
  })),
});

function readTests(name: string, text: string): TestReport {
  const source = { name, text, invalid: "OAH_EVIDENCE_INVALID" } as const;
  const value = parseJson(source);
  if (value !== null && typeof value === "object" && "suites" in value) return testsOfPlaywright(value, name);
  const { startedAt, flows } = readJson(manifest, source);
  return {
    startedAt,
    folder: null,
    errors: [],
    tests: flows.map(({ name, status, entrypoint, account, assertions, artifacts }) => ({
      title: name,
      flows: [name],
      status,
      error: "",
      couldNotRun: false,
      assertions,
      entrypoints: [entrypoint],
      accounts: account ? [account] : [],
      attachments: artifacts.map((path) => ({ name: path, path })),
    })),
  };
}

/** A report's words are shown and stored, so each is one short line with no terminal escape. */
function plain(text: string, mask: (text: string) => string): string {
  const bare = mask(text.slice(0, 10 * MAX_TEXT)).replace(/\p{Cc}\[[\d;]*m/gu, "");
  return oneLine(bare.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ")).slice(0, MAX_TEXT);
}

export function parseReport(name: string, text: string, mask = (text: string) => text): TestReport {
  const report = readTests(name, text);
  const all = (texts: string[]) => texts.map((each) => plain(each, mask)).filter(Boolean);
  return {
    ...report,
    errors: report.errors.map((error) => plain(error, mask)),
    tests: report.tests.map((test) => ({
      ...test,
      title: plain(test.title, mask),
      error: plain(test.error, mask),
      flows: unique(all(test.flows)),
      entrypoints: all(test.entrypoints),
      accounts: all(test.accounts),
      assertions: all(test.assertions),
    })),
  };
}

/** Why the run is no evidence of anything. One test that did not pass is enough. */
export function faultsOf({ errors, tests }: TestReport): string[] {
  const faults = [
    ...errors.map((error) => `the run failed: ${error}`),
    ...tests.filter(({ status }) => status !== "passed").map(({ title, status, error }) =>
      `"${title}" ${status === "failed" ? "failed" : "was skipped"}${error && `: ${error}`}`
    ),
  ];
  return faults.length > 0 || tests.some(({ flows }) => flows.length > 0)
    ? faults
    : ['no test names a flow (in Playwright, an annotation of the type "flow")'];
}

function flowOf(name: string, tests: Test[]): Flow<Attachment> {
  const invalid = (why: string) => refuse("OAH_EVIDENCE_INVALID", `The flow ${name} ${why}.`);
  const only = (what: string, values: string[]) => {
    const [first = null, ...others] = unique(values);
    return others.length > 0
      ? invalid(`names two ${what}, ${first} and ${others[0]}; make it two flows`)
      : first;
  };
  const artifacts = tests.flatMap(({ attachments }) => attachments);
  if (artifacts.length > MAX_ARTIFACTS) invalid(`has more than ${MAX_ARTIFACTS} artifacts`);
  return {
    name,
    entrypoint: only("entry points", tests.flatMap(({ entrypoints }) => entrypoints)) ?? "",
    account: only("accounts", tests.flatMap(({ accounts }) => accounts)),
    assertions: unique(tests.flatMap(({ assertions }) => assertions)),
    artifacts,
  };
}

export function flowsOf({ tests }: TestReport): Flow<Attachment>[] {
  const named = tests.flatMap((test) => test.flows.map((name) => ({ name, test })));
  const byName = Map.groupBy(named, ({ name }) => name);
  if (byName.size > MAX_FLOWS) refuse("OAH_EVIDENCE_INVALID", `The report has more than ${MAX_FLOWS} flows.`);
  return [...byName].map(([name, each]) => flowOf(name, each.map(({ test }) => test)));
}
