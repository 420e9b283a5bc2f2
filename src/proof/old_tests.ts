// The second probe: do the base's tests still run, and pass, on the new code?
import { onlyReads, runsTests } from "../gates/commands.ts";
import { without } from "../gates/known.ts";
import { gistOf } from "../gates/results/gist.ts";
import type { Evidence } from "../gates/status.ts";
import { count, digestOf, unique } from "../platform/text.ts";
import type { OldTestsRun, Probes } from "../task/proof_state.ts";
import { covers } from "../task/scope.ts";
import { newCodeWithOldTests, type SplitChange } from "./change.ts";
import { causeOfFailure } from "../gates/failure_cause.ts";
import { onlyFollowRename } from "./source/renames.ts";
import { isRunnerFile } from "./test_files.ts";
import { ask, type Passed, type Proving, recordedBefore } from "./trial.ts";

/** The project's suite: the standing gates that run tests, or else whatever passed on the base. */
function suiteOf({ task, gates }: Proving): Passed[] {
  const old = gates.filter(({ gate }) =>
    !onlyReads(gate) && (gate.standing || task.state.onBase[gate.digest] === "passed")
  );
  const testing = old.filter(runsTests);
  const standing = testing.filter(({ gate }) => gate.standing);
  return standing.length > 0 ? standing : testing.length > 0 ? testing : old;
}

type Shortfall = Pick<OldTestsRun, "why" | "failures"> & { run: Evidence };

/** An exit code of 0 is easily had, so a run that passed is also held against the base's results. */
function shortfallOf(run: Evidence, { tests: before }: Evidence, mayLoseTests: boolean): Shortfall | null {
  if (!before || run.outcome !== "passed" && !run.tests) return null;
  const { tests } = run;
  if (!tests) return { run, why: `it no longer prints the results of ${before.runner}`, failures: [] };
  if (run.outcome === "passed" && tests.failed > before.failed) {
    const why = `it exited 0, though ${count(tests.failed, "test")} failed`;
    return { run, why, failures: without(tests.failures, before.failures) };
  }
  const isComparable = !mayLoseTests && tests.isUncounted === before.isUncounted;
  if (!isComparable || tests.passed >= before.passed) return null;
  const why = `${count(tests.passed, "test")} passed, and ${before.passed} on the base`;
  return { run, why, failures: without(tests.skips, before.skips) };
}

/** `removed` names the tests that the change has taken out. */
export async function tryOldTests(
  proving: Proving,
  change: SplitChange,
  removed: string[],
): Promise<Probes["oldTests"]> {
  const { task, changesTests } = proving;
  const tests = change.files.filter(({ isTest, mixed }) => isTest || mixed);
  const unnamed = tests.filter(({ path }) => !covers(changesTests, path));
  // A test that the plan lets change may need the new files beside it.
  const files = unnamed.length < tests.length ? unnamed.filter(({ isNew }) => !isNew) : unnamed;
  // New settings among those could leave out any other test.
  const mayLoseTests = change.files.some(({ path }) => covers(changesTests, path)) &&
    !unnamed.some(({ path, isNew }) => isNew && isRunnerFile(path));
  const suite = suiteOf(proving);
  const commit = suite.length > 0 && files.length > 0 && await newCodeWithOldTests(task.git, change, files);

  async function problemOf(passed: Passed): Promise<(Shortfall & { couldRun?: boolean }) | null> {
    const { gate, evidence } = passed;
    const old = commit && suite.includes(passed) &&
      await ask(proving, passed, commit, "with the base's tests");
    if (old && old.answer !== "passes" && old.answer !== "flaky") {
      const { run, failures, answer } = old;
      const hadNone = run.tests?.passed === 0 && run.tests.failed === 0 &&
        task.state.redAdopted.includes(gate.digest);
      const isRenamed = removed.length === 0 && causeOfFailure(run.output, run.tests ?? null) === "missing" &&
        onlyFollowRename(files, run.output);
      if (!hadNone && !isRenamed) return { run, why: run.why, failures, couldRun: answer !== "unrunnable" };
    }
    const before = await recordedBefore(proving, gate) ??
      (runsTests(passed) ? (await ask(proving, passed, proving.from, "on the base")).run : null);
    if (!before) return null;
    // Without the base's own tests in it, a run may have fewer for a good reason.
    const hasOld = old && old.answer === "passes";
    return (hasOld && shortfallOf(old.run, before, mayLoseTests)) ||
      shortfallOf(evidence, before, mayLoseTests || commit !== false);
  }

  const failed: OldTestsRun[] = [];
  // A standing gate may have run tests only on the base.
  for (const passed of unique([...suite, ...proving.gates.filter(({ gate }) => gate.standing)])) {
    const problem = await problemOf(passed);
    const { ref } = passed.gate;
    if (problem) {
      const { run, why, failures, couldRun = true } = problem;
      failed.push({ ref, couldRun, why, output: gistOf(run), failures });
    }
    const result = !problem
      ? "passed"
      : `${problem.couldRun === false ? "could not run" : "failed"}, ${problem.why}`;
    if (problem || (commit && suite.includes(passed))) {
      task.session.report({
        kind: "did",
        ok: !problem,
        text: `gate ${ref} with the base's tests: ${result}`,
      });
    }
  }
  const named = failed.map((
    { ref, failures },
  ) => [ref, failures.length > 0 ? failures : proving.inputs.content]);
  return { files: files.map(({ path }) => path), failed, key: await digestOf(named) };
}
