import { isShared, teammateConflict } from "../leases/holding.ts";
import { takeTurn, type TurnOptions } from "../leases/turn.ts";
import { checked, insist, refuse } from "../platform/errors.ts";
import { unique } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { prepareWorktree } from "../worktree/worktree.ts";
import { type BareFacts, type Facts, observe } from "./facts.ts";
import { nextStep, type Step } from "./next_step.ts";
import { survivesFailure } from "./outage.ts";
import { perform } from "./perform.ts";

/** Far more steps than lie between any two engine calls. */
const MAX_STEPS_WITHOUT_A_CALL = 40;

export interface Rested {
  facts: Facts | BareFacts;
  step: Step;
}

export interface RunOptions extends TurnOptions {
  /** Return as soon as the plan is confirmed. */
  untilAgreed?: boolean;
}

/** Performs the task's next step until it is ready or needs the user. */
export async function runTask(task: Task, options: RunOptions = {}): Promise<Rested> {
  const next = `Look at ${task.state.worktree}, then: oah resume ${task.name}`;
  let sinceCall: string[] = [];
  // The lease may have been taken offline, or ended by a teammate since.
  if (task.state.lease && isShared(task.state)) await takeTurn(task, options);
  for (;;) {
    task.session.signal.throwIfAborted();
    const facts = await observe(task);
    const step = nextStep(facts);
    if (step.kind === "stop" || step.kind === "ready" || step.kind === "ended") return { facts, step };
    if (options.untilAgreed && task.state.accepted && task.state.ledger) return { facts, step };
    const { calls } = task.state.spend;
    if (sinceCall.push(step.kind) > MAX_STEPS_WITHOUT_A_CALL) {
      const steps = unique(sinceCall.slice(-10)).join(", ");
      refuse(
        "OAH_NO_PROGRESS",
        `The same steps keep coming back (${steps}): something changes the files each time.`,
        { next },
      );
    }
    if (step.kind === "finish") insist(await teammateConflict(task));
    // The user's hooks may take minutes.
    if (step.kind === "commit") {
      task.session.report({ kind: "doing", text: "commit", spend: task.state.spend });
    }
    const { problem } = await checked(() =>
      step.kind === "prepare" || !facts.snapshot ? prepareWorktree(task) : perform(task, facts, step, options)
    );
    const madeCall = task.state.spend.calls > calls;
    if (!madeCall || task.session.signal.aborted || !survivesFailure(task)) insist(problem);
    if (madeCall) sinceCall = [];
  }
}
