// Running the commands that a reviewer gave to reproduce its findings.
import { workersRights } from "../engines/rights.ts";
import { lacksScript } from "../gates/commands.ts";
import { readResults } from "../gates/results.ts";
import { gistOf } from "../gates/results/gist.ts";
import { evidenceOf } from "../gates/run.ts";
import { builtinRunner } from "../gates/runner.ts";
import { checked } from "../platform/errors.ts";
import { shortened } from "../platform/section.ts";
import type { CleanRoom } from "../proof/room.ts";
import { learnFromRound } from "../review/round.ts";
import { unmended } from "../review/standing.ts";
import type { Trial } from "../task/events.ts";
import { MARK } from "../task/process_marks.ts";
import { type TrackedFinding, untried } from "../task/review_state.ts";
import type { Task } from "../task/task.ts";
import type { Facts } from "./facts.ts";
import { inRoom } from "./prove.ts";
import { subjectOf } from "./rules.ts";

type Result = Pick<Trial, "outcome" | "why" | "output">;

async function runOnce(task: Task, room: CleanRoom, { id, repro }: TrackedFinding): Promise<Result> {
  const { folder } = room;
  const { prefix, env } = await workersRights(task, folder, task.state.reviews.rounds.at(-1)!.engine);
  const check = {
    command: repro!.check,
    expect: repro!.expect || null,
    cwd: null,
    inputs: [],
    timeoutSeconds: null,
  };
  const totalMs = task.baseSettings.gates.check_timeout * 1000;
  const { value: verdict, rewritten } = await room.use(`the repro of ${id}`, (inRoom) => {
    const context = {
      ...task.session,
      cwd: folder,
      env: { ...env, CI: "true", PYTHONDONTWRITEBYTECODE: "1", [MARK]: inRoom[MARK]! },
    };
    return builtinRunner(context, check, totalMs, prefix);
  });
  task.record({ type: "room-used", label: `repro of ${id}`, ms: verdict.ms });
  const run = await evidenceOf(task, verdict, readResults(verdict.output, folder), rewritten);
  // A hang may be the fault. A script that only the reviewer's own copy had is none.
  const isFailure = run.outcome === "timeout" ||
    (run.outcome === "failed" && !run.isInconclusive && !lacksScript(check.command, run.output));
  return {
    outcome: run.outcome === "passed" ? "passed" : isFailure ? "failed" : "unrunnable",
    why: run.why,
    output: gistOf(run),
  };
}

async function resultOf(task: Task, room: CleanRoom, finding: TrackedFinding): Promise<Result> {
  const { value, problem } = await checked(async () => {
    const first = await runOnce(task, room, finding);
    // A failure is believed only when it comes twice.
    return first.outcome === "failed" && !finding.isReproduced ? await runOnce(task, room, finding) : first;
  });
  task.session.signal.throwIfAborted();
  return value ?? { outcome: "unrunnable", why: problem.message, output: "" };
}

function describe({ isReproduced }: TrackedFinding, { outcome, why }: Result): string {
  if (outcome === "unrunnable") return `has a repro that could not run (${why})`;
  if (outcome === "failed") return isReproduced ? "is still reproduced" : "is reproduced";
  return isReproduced ? "is mended: its repro passes" : "is not reproduced: its repro passes";
}

/** Runs the repros of a new round, or else those that must pass on the present work. */
export async function reproduce(task: Task, facts: Facts): Promise<void> {
  const { reviews } = task.state;
  const isNewRound = untried(reviews).length > 0;
  const due = isNewRound ? untried(reviews) : unmended(reviews, subjectOf(facts));
  const trials: Trial[] = [];
  await inRoom(task, facts, async ({ room, head }) => {
    await room.checkOut(head);
    for (const finding of due) {
      const { id, repro } = finding;
      task.session.report({
        kind: "doing",
        text: `repro of ${id}: ${shortened(repro!.check, 200)}`,
        spend: task.state.spend,
      });
      const result = await resultOf(task, room, finding);
      task.session.report({
        kind: "did",
        ok: result.outcome === "passed",
        text: `${id} ${describe(finding, result)}`,
      });
      trials.push({ finding: id, on: facts.content, ...result });
    }
  });
  task.record({ type: "reproduced", trials });
  if (isNewRound) await learnFromRound(task);
}
