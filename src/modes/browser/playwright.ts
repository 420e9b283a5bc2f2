// The parts of Playwright's `JSONReport` that evidence is made of.
import * as v from "valibot";
import { refuse } from "../../platform/errors.ts";
import type { Attachment, Test, TestReport } from "./test_run.ts";

const MAX_DEPTH = 50;

const list = <S extends v.GenericSchema>(item: S) => v.optional(v.array(item), []);
const errors = list(v.object({ message: v.optional(v.string(), "") }));
const annotations = list(v.object({ type: v.string(), description: v.optional(v.string(), "") }));
// Steps and suites nest, so each level is read when it is reached.
const nested = list(v.unknown());

const step = v.object({ title: v.string(), error: v.optional(v.unknown()), steps: nested });
const test = v.object({
  status: v.string(),
  annotations,
  results: v.array(v.object({
    status: v.optional(v.string()),
    errors,
    steps: nested,
    attachments: list(
      v.object({ name: v.string(), path: v.optional(v.string()), body: v.optional(v.string()) }),
    ),
  })),
});
const suite = v.object({
  specs: list(v.object({ title: v.string(), tests: v.array(test) })),
  suites: nested,
});
const report = v.object({
  config: v.object({ rootDir: v.string() }),
  suites: nested,
  errors,
  stats: v.object({ startTime: v.pipe(v.string(), v.transform(Date.parse), v.finite()) }),
});

export function testsOfPlaywright(value: unknown, name: string): TestReport {
  function read<S extends v.GenericSchema>(schema: S, part: unknown, depth: number): v.InferOutput<S> {
    const result = v.safeParse(schema, part, { abortEarly: true });
    if (result.success && depth <= MAX_DEPTH) return result.output;
    const what = result.success
      ? "it nests too deeply"
      : `${v.getDotPath(result.issues[0]) ?? "a part"} is wrong`;
    refuse("OAH_EVIDENCE_INVALID", `${name} is not a report of Playwright's JSON reporter: ${what}.`);
  }

  /** The report has no `expect` calls, only `test.step`s. A step whose error was caught asserts nothing. */
  const stepTitles = (steps: unknown[], depth: number): string[] =>
    steps.map((each) => read(step, each, depth)).flatMap(({ title, error, steps }) =>
      error ? [] : steps.length > 0 ? stepTitles(steps, depth + 1) : [title]
    );

  function testOf(title: string, { status, annotations, results }: v.InferOutput<typeof test>): Test {
    const noted = (type: string) =>
      annotations.filter((each) => each.type === type && each.description).map((each) => each.description);
    // A retry counts, as Playwright has it. A test that is expected to fail shows no flow at work.
    const last = results.at(-1);
    const passed = last?.status === "passed" && (status === "expected" || status === "flaky");
    const error = last?.errors[0]?.message ?? "";
    return {
      title,
      flows: noted("flow"),
      status: passed ? "passed" : !last || last.status === "skipped" ? "skipped" : "failed",
      error,
      couldNotRun: /^(Error: )?browserType\.launch:/.test(error),
      entrypoints: noted("entrypoint"),
      accounts: noted("account"),
      assertions: stepTitles(last?.steps ?? [], 0),
      attachments: (last?.attachments ?? []).flatMap(({ name, path, body }): Attachment[] =>
        path !== undefined ? [{ name, path }] : body ? [{ name, body }] : []
      ),
    };
  }

  const testsIn = (suites: unknown[], depth: number): Test[] =>
    suites.map((each) => read(suite, each, depth)).flatMap(({ specs, suites }) => [
      ...specs.flatMap(({ title, tests }) => tests.map((each) => testOf(title, each))),
      ...testsIn(suites, depth + 1),
    ]);

  const { config, suites, errors, stats } = read(report, value, 0);
  return {
    startedAt: stats.startTime,
    folder: config.rootDir,
    errors: errors.map(({ message }) => message),
    tests: testsIn(suites, 0),
  };
}
