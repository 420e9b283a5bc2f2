// Running a gate on another commit than the task's, as the probes do.
import { cleanKey, evidenceKey, type GateInputs } from "../gates/inputs.ts";
import { failuresOf, without } from "../gates/known.ts";
import type { Gate } from "../gates/ledger.ts";
import { timeLimitOf } from "../gates/run.ts";
import type { Evidence } from "../gates/status.ts";
import { checked, insist } from "../platform/errors.ts";
import { among } from "../platform/text.ts";
import { contentAt } from "../task/content.ts";
import type { Task } from "../task/task.ts";
import { type SplitChange, splitChange } from "./change.ts";
import { causeOfFailure } from "../gates/failure_cause.ts";
import type { CleanRoom } from "./room.ts";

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

export type Passed = Proving["gates"][number];

/** On other code a check may hang. It gets ample time, by what it took on the commit. */
const LEAST_MS = 60_000;
const SLOWER = 10;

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

const hasVerdict = ({ outcome }: Evidence) => outcome === "passed" || outcome === "failed";

/** Whatever the gate says that its inputs are, a probe is about the whole tree. */
async function keyAt({ task, inputs }: Proving, gate: Gate, commit: string): Promise<string> {
  const whole = { ...gate, check: { ...gate.check!, inputs: [] } };
  return cleanKey(await evidenceKey(task, whole, { ...inputs, content: await contentAt(task.git, commit) }));
}

/** What the gate last showed on the old code, if it has run there. */
export async function recordedBefore(proving: Proving, gate: Gate): Promise<Evidence | null> {
  const key = await keyAt(proving, gate, proving.from);
  return proving.task.session.store.newest<Evidence>("evidence", key, 2).find(hasVerdict) ?? null;
}

/** Runs a gate on a commit, unless that is on record. A failure is believed only when it comes twice. */
export async function ask(
  proving: Proving,
  { gate, evidence }: Passed,
  commit: string,
  where: string,
): Promise<Answer> {
  const { task, room } = proving;
  const { store, report } = task.session;
  const key = await keyAt(proving, gate, commit);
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
