// The two probes that ask whether the checks notice a change: new tests on old code, and old tests on new code.
import { onlyReads, pathsNamedBy, runsTests } from "../gates/commands.ts";
import { cleanKey, evidenceKey, type GateInputs } from "../gates/inputs.ts";
import { failuresOf, without } from "../gates/known.ts";
import type { Gate } from "../gates/ledger.ts";
import { timeLimitOf } from "../gates/run.ts";
import type { Evidence } from "../gates/status.ts";
import { checked, insist } from "../platform/errors.ts";
import { once } from "../platform/memo.ts";
import { masker } from "../platform/secrets.ts";
import { among, digestOf } from "../platform/text.ts";
import { contentAt } from "../task/content.ts";
import type { NewTestsRun, OldTestsRun, Probes } from "../task/proof_state.ts";
import { covers } from "../task/scope.ts";
import { Task } from "../task/task.ts";
import { newCodeWithOldTests, oldCodeWithNewTests, type SplitChange, splitChange } from "./change.ts";
import { causeOfFailure } from "./failure_cause.ts";
import { CleanRoom } from "./room.ts";
import { lostTests } from "./source/test_names.ts";
import { isManifest, isTestPath } from "./test_files.ts";
import { describeRun } from "./verdict.ts";

/** A commit whose gates have passed in the clean room. */
export interface Proving {
  task: Task;
  room: CleanRoom;
  inputs: GateInputs;
  head: string;
  /** The commit that has the old code. */
  from: string;
  /** Those that passed, with what they showed. */
  gates: { gate: Gate; evidence: Evidence; mustFail: boolean }[];
  scope: string[];
  changesTests: string[];
  /** Files that look like tests, and are not. */
  fix: string[];
}

type Passed = Proving["gates"][number];

/** On other code a check may hang. It gets ample time, by what it took on the commit. */
const LEAST_MS = 60_000;
const SLOWER = 10;
const SHOWN_OUTPUT = 2000;

export const splitOf = ({ task, from, head, gates, fix }: Proving): Promise<SplitChange> =>
  splitChange(task.git, { from, head, gates: gates.map(({ gate }) => gate), fix });

/** The tests that fail in `run` and not on the commit. Null if it failed, and which did is not known. */
function newFailures(run: Evidence, onCommit: Evidence): string[] | null {
  const failures = failuresOf(run);
  return run.outcome === "passed" ? [] : failures && without(failures, failuresOf(onCommit) ?? []);
}

interface Answer {
  answer: "passes" | "fails" | "flaky" | "unrunnable";
  run: Evidence;
  failures: string[];
}

/** Runs a gate on a commit, unless that is on record. A failure is believed only when it comes twice. */
async function ask(
  proving: Proving,
  { gate, evidence }: Passed,
  commit: string,
  where: string,
): Promise<Answer> {
  const { task, room, inputs } = proving;
  const { store, report } = task.session;
  // Whatever the gate says that its inputs are, this is about the whole tree.
  const whole = { ...gate, check: { ...gate.check!, inputs: [] } };
  const key = cleanKey(
    await evidenceKey(task, whole, { ...inputs, content: await contentAt(task.git, commit) }),
  );
  const hasVerdict = ({ outcome }: Evidence) => outcome === "passed" || outcome === "failed";
  const passes = (run: Evidence) => newFailures(run, evidence)?.length === 0;
  const stored = store.newest<Evidence>("evidence", key, 2).filter(hasVerdict);
  const runs: Evidence[] = stored.every(passes) || !stored.some(passes) ? stored : [];
  const label = `gate ${gate.ref} ${where}`;
  while (runs.length < 2 && runs.every((run) => hasVerdict(run) && !passes(run))) {
    const { problem } = await checked(() => room.checkOut(commit));
    if (problem?.code === "OAH_SETUP_FAILED") {
      // Set-up may build the tests too.
      const output = problem.details?.join("\n") ?? "";
      const run = { ...evidence, why: "set-up failed", output, tests: undefined };
      return {
        answer: causeOfFailure(output, null) === "behaviour" ? "unrunnable" : "fails",
        run,
        failures: [],
      };
    }
    insist(problem);
    report({ kind: "doing", text: label, spend: task.state.spend });
    const run = await room.run(
      gate,
      Math.min(timeLimitOf(task, gate), Math.max(LEAST_MS, SLOWER * evidence.ms)),
    );
    store.append(run, { key });
    task.record({ type: "room-used", label, ms: run.ms });
    runs.push(run);
  }
  const [first, last] = [runs[0]!, runs.at(-1)!];
  const [before, failures] = [newFailures(first, evidence), newFailures(last, evidence)];
  const both = before && failures ? failures.filter(among(before)) : null;
  const answer = !hasVerdict(last)
    ? "unrunnable"
    : passes(first)
    ? "passes"
    : passes(last) || both?.length === 0
    ? "flaky"
    : "fails";
  return { answer, run: answer === "flaky" ? first : last, failures: both ?? [] };
}

/** Where the accepted scope is tests alone, they are the change, and "without it" is the base as it was. */
function isAboutTests({ scope }: Proving, { files }: SplitChange): boolean {
  const isTests = (path: string) => isTestPath(path) || isTestPath(`${path}/`) || isManifest(path);
  return scope.every(isTests) &&
    files.every(({ isTest, mixed, after }) => isTest || mixed?.oldCode === after);
}

async function tryNewTests(proving: Proving, change: SplitChange): Promise<NewTestsRun[]> {
  const aboutTests = isAboutTests(proving, change);
  const oldCode = once(() => oldCodeWithNewTests(proving.task.git, change));
  const isNewCode = among(
    change.files.filter(({ isNew, isTest }) => isNew && !isTest).map(({ path }) => path),
  );
  const tried: NewTestsRun[] = [];
  for (const passed of proving.gates.filter(({ mustFail }) => mustFail)) {
    const { gate } = passed;
    // A gate that only reads a file may well be about a test.
    const commit = aboutTests || onlyReads(gate) ? change.from : await oldCode();
    const { answer, run } = await ask(proving, passed, commit, "without the change");
    // A check such as `test -f` does not say that a file is missing.
    const lacksFile = !run.tests && pathsNamedBy(gate).some(isNewCode);
    const isWeak = lacksFile || run.isInconclusive ||
      causeOfFailure(run.output, run.tests ?? null) !== "behaviour";
    const verdict = answer === "fails" && isWeak && !aboutTests
      ? "missing"
      : answer === "passes" && aboutTests
      ? "guards"
      : answer;
    tried.push({ gate: gate.digest, verdict, why: run.why, output: run.output.slice(-SHOWN_OUTPUT) });
    const ok = !["passes", "flaky", "unrunnable"].includes(verdict);
    proving.task.session.report({ kind: "did", ok, text: `gate ${gate.ref} ${describeRun(tried.at(-1)!)}` });
  }
  return tried;
}

/** The project's suite: the standing gates that run tests, or else whatever passed on the base. */
function suiteOf({ task, gates }: Proving): Passed[] {
  const old = gates.filter(({ gate }) =>
    !onlyReads(gate) && (gate.standing || task.state.onBase[gate.digest] === "passed")
  );
  const testing = old.filter(runsTests);
  const standing = testing.filter(({ gate }) => gate.standing);
  return standing.length > 0 ? standing : testing.length > 0 ? testing : old;
}

async function tryOldTests(proving: Proving, change: SplitChange): Promise<Probes["oldTests"]> {
  const { task, changesTests } = proving;
  const tests = change.files.filter(({ isTest, mixed }) => isTest || mixed);
  const unnamed = tests.filter(({ path }) => !covers(changesTests, path));
  // A test that the plan lets change may need the new files beside it.
  const files = unnamed.length < tests.length ? unnamed.filter(({ isNew }) => !isNew) : unnamed;
  const suite = files.length > 0 ? suiteOf(proving) : [];
  const failed: OldTestsRun[] = [];
  const commit = suite.length > 0 && await newCodeWithOldTests(task.git, change, files);
  for (const passed of suite) {
    const { answer, run, failures } = await ask(proving, passed, commit as string, "with the base's tests");
    const { ref, digest } = passed.gate;
    const hadNone = run.tests?.passed === 0 && run.tests.failed === 0 &&
      task.state.redAdopted.includes(digest);
    const ok = answer === "passes" || answer === "flaky" || hadNone;
    const couldRun = answer !== "unrunnable";
    if (!ok) failed.push({ ref, couldRun, why: run.why, output: run.output.slice(-SHOWN_OUTPUT), failures });
    const result = ok ? "passed" : `${couldRun ? "failed" : "could not run"}, ${run.why}`;
    task.session.report({ kind: "did", ok, text: `gate ${ref} with the base's tests: ${result}` });
  }
  const paths = files.map(({ path }) => path);
  const named = failed.map((
    { ref, failures },
  ) => [ref, failures.length > 0 ? failures : proving.inputs.content]);
  return { files: paths, failed, key: await digestOf(named) };
}

/** `withOldTests` is off where the user's word on those is not at hand. */
export async function probe(proving: Proving, withOldTests = true): Promise<Omit<Probes, "subject">> {
  const change = await splitOf(proving);
  const tests = change.files.filter(({ isTest, mixed }) => isTest || mixed);
  const { removed, skipped } = lostTests(tests);
  const clean = (names: string[]) => names.map(masker(proving.task.session.env));
  return {
    base: proving.task.state.base,
    content: proving.inputs.content,
    from: proving.from,
    tests: tests.map(({ path }) => path),
    newTests: await tryNewTests(proving, change),
    oldTests: await tryOldTests(proving, withOldTests ? change : { ...change, files: [] }),
    removed: clean(removed),
    skipped: clean(skipped),
  };
}
