// A test that the base lacks fails there with "no such file", whatever it asserts. So the check is run on the old
// files with the task's tests put in, and then, as a control, with the fix too.
import type { Gate } from "../../gates/ledger.ts";
import { rerunGates } from "../../gates/rerun.ts";
import type { Evidence } from "../../gates/status.ts";
import type { Facts } from "../../loop/facts.ts";
import type { Progress } from "../../platform/context.ts";
import { checked, insist } from "../../platform/errors.ts";
import { isWithin, TASKS_FOLDER } from "../../platform/paths.ts";
import { privateCommit, treeWith } from "../../platform/trees.ts";
import { namedBy, TEST_PATH } from "../../review/brief.ts";
import { contentAt } from "../../task/content.ts";
import type { Task } from "../../task/task.ts";
import { gapGate, trialSubject } from "./next.ts";
import type { Trial } from "./state.ts";

type Run = Pick<Evidence, "outcome" | "why" | "output" | "isInconclusive">;

/** How shells, interpreters and test runners say that there was nothing to run. */
const NOTHING_RAN = new RegExp(
  [
    "no such file|ENOENT|cannot open|can't open|(command|module|file or directory|: ?) not found",
    "(cannot|could not|can't) find (module|package|symbol|')|no module named|cannot import name",
    "does not provide an export|unresolved import|undefined: \\w|missing script|task not found|no rule to make",
    "no tests? (files |modules |target )?(found|ran|to run|named|were|matching)|collected 0 items|ran 0 tests",
  ].join("|"),
  "i",
);
/** cargo prints this for each target that has none, beside the one whose test failed. */
const NO_TESTS = /running 0 tests|\b0 passed\b/;
const SOME_FAILED = /\b[1-9]\d* failed\b/;

export function verdictOn(
  { outcome, output, isInconclusive }: Run,
): Trial["verdict"] {
  if (outcome === "passed") return "passes";
  const isDoubtful = outcome !== "failed" || isInconclusive ||
    NOTHING_RAN.test(output) || (NO_TESTS.test(output) && !SOME_FAILED.test(output));
  return isDoubtful ? "doubtful" : "shown";
}

/** A file that the check names is the program under test if it was there before, and else the test itself. */
async function testsAmong(
  task: Task,
  { changes, state }: Facts,
  gate: Gate,
  from: string,
): Promise<string[]> {
  const named = namedBy(gate);
  const tests: string[] = [];
  for (const { path } of changes) {
    if (isWithin(TASKS_FOLDER, path) || state.gap!.fix.includes(path)) continue;
    if (TEST_PATH.test(path) || (named.includes(path) && await task.git.show(from, path) === null)) {
      tests.push(path);
    }
  }
  return tests;
}

async function runOn(task: Task, gate: Gate, tree: string, when: string): Promise<Run> {
  const { session, git, state: { base, rules, settings, checkout } } = task;
  const head = await privateCommit(git, `${tree}^{tree}`, base, when);
  const report = (progress: Progress) =>
    session.report("text" in progress ? { ...progress, text: `${when}, ${progress.text}` } : progress);
  const subject = { base, head, rules: { ...rules, config: settings }, content: await contentAt(git, head) };
  const { value, problem } = await checked(() =>
    rerunGates({ ...session, root: checkout, report }, subject, [gate])
  );
  session.signal.throwIfAborted();
  if (problem?.code === "OAH_SETUP_FAILED") {
    return {
      outcome: "unrunnable",
      why: "[worktree] setup failed",
      output: problem.details?.join("\n") ?? "",
    };
  }
  insist(problem);
  return value!.get(gate)!;
}

export async function tryWithoutFix(task: Task, facts: Facts): Promise<void> {
  const { git } = task;
  const { snapshot, state: { base, start, gap } } = facts;
  const { gate } = gapGate(facts)!;
  // The regression may lie in the user's own commits that the task started from.
  const from = await git.contains(start, base) && await git.contains(snapshot.head, start) ? start : base;
  const tests = await testsAmong(task, facts, gate, from);
  const tree = await treeWith(git, from, snapshot.tree, tests);
  const [subject, tried] = [trialSubject(facts), `${tree} ${gate.checkDigest}`];
  const earlier = gap!.trial;
  if (earlier?.tried === tried && earlier.verdict !== "broken") {
    return task.record({ type: "gap-tried", trial: { ...earlier, subject } });
  }
  const before = await runOn(task, gate, tree, "without the fix");
  const control = before.outcome === "passed"
    ? before
    : await runOn(task, gate, snapshot.tree, "with the fix");
  const isBroken = control.outcome !== "passed";
  const { why, output } = isBroken ? control : before;
  const verdict = isBroken ? "broken" : verdictOn(before);
  task.record({ type: "gap-tried", trial: { subject, tried, verdict, why, output, tests } });
}
