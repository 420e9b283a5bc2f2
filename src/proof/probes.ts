// The first probe, new tests on old code, and the record that the first two make together.
import { onlyReads, pathsNamedBy } from "../gates/commands.ts";
import { gistOf } from "../gates/results/gist.ts";
import { once } from "../platform/memo.ts";
import { masker } from "../platform/secrets.ts";
import { among } from "../platform/text.ts";
import type { NewTestsRun, Probes } from "../task/proof_state.ts";
import { oldCodeWithNewTests, type SplitChange, testsIn } from "./change.ts";
import { causeOfFailure, namesOneOf } from "../gates/failure_cause.ts";
import { tryOldTests } from "./old_tests.ts";
import { onlyAddsNames } from "./source/additions.ts";
import { isManifest, isTestPath } from "./test_files.ts";
import { ask, type Proving, recordedBefore, splitOf } from "./trial.ts";
import { describeRun } from "./verdict.ts";

/** Where the accepted scope is tests alone, they are the change, and "without it" is the base as it was. */
function isAboutTests({ scope }: Proving, { files }: SplitChange): boolean {
  const isTests = (path: string) => isTestPath(path) || isTestPath(`${path}/`) || isManifest(path);
  return scope.every(isTests) &&
    files.every(({ isTest, mixed, after }) => isTest || mixed?.oldCode === after);
}

async function tryNewTests(proving: Proving, change: SplitChange): Promise<NewTestsRun[]> {
  const aboutTests = isAboutTests(proving, change);
  const oldCode = once(() => oldCodeWithNewTests(proving.task.git, change));
  const code = change.files.filter(({ isTest }) => !isTest);
  // What the old code lacks. It has the new tests, unless they are the change.
  const lacking = (aboutTests ? change.files : code).filter(({ isNew }) => isNew).map(({ path }) => path);
  const tried: NewTestsRun[] = [];
  for (const passed of proving.gates.filter(({ mustFail }) => mustFail)) {
    const { gate } = passed;
    // A gate that only reads a file may well be about a test.
    const commit = aboutTests || onlyReads(gate) ? change.from : await oldCode();
    const { answer, run } = await ask(proving, passed, commit, "without the change");
    // A check such as `test -f` does not say that a file is missing.
    const lacksFile = !run.tests && pathsNamedBy(gate).some(among(lacking));
    const isWeak = lacksFile || run.isInconclusive ||
      causeOfFailure(run.output, run.tests ?? null, namesOneOf(lacking)) !== "behaviour";
    let verdict: NewTestsRun["verdict"] = answer;
    if (aboutTests) {
      if (answer === "passes" || (answer === "fails" && isWeak && !onlyReads(gate))) verdict = "guards";
    } else if (answer === "fails" && isWeak) verdict = "missing";
    // An assertion may be about no more than that the new name exists.
    else if (answer === "fails" && !onlyReads(gate) && onlyAddsNames(code)) verdict = "missing";
    tried.push({ gate: gate.digest, verdict, why: run.why, output: gistOf(run) });
    const ok = !["passes", "flaky", "unrunnable"].includes(verdict);
    proving.task.session.report({ kind: "did", ok, text: `gate ${gate.ref} ${describeRun(tried.at(-1)!)}` });
  }
  return tried;
}

/** What the gates that need not fail showed on the old code, for the reviewer. */
async function outputsBefore(proving: Proving): Promise<Probes["before"]> {
  const before: Probes["before"] = {};
  for (const { gate } of proving.gates.filter(({ mustFail }) => !mustFail)) {
    const run = await recordedBefore(proving, gate);
    if (run) before[gate.digest] = { outcome: run.outcome, output: gistOf(run) };
  }
  return before;
}

/** `withOldTests` is off where the user's word on those is not at hand. */
export async function probe(proving: Proving, withOldTests = true): Promise<Omit<Probes, "subject">> {
  const change = await splitOf(proving);
  const { paths, removed, skipped } = testsIn(change, masker(proving.task.session.env));
  return {
    base: proving.task.state.base,
    content: proving.inputs.content,
    from: proving.from,
    tests: paths,
    newTests: await tryNewTests(proving, change),
    oldTests: withOldTests ? await tryOldTests(proving, change, removed) : { files: [], failed: [], key: "" },
    before: await outputsBefore(proving),
    removed,
    skipped,
  };
}
