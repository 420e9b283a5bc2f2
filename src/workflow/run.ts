import { refuse } from "../platform/errors.ts";
import { unique } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { prepareWorktree } from "../task/worktree.ts";
import { perform } from "./actions.ts";
import { type BareFacts, type Facts, observe } from "./facts.ts";
import { nextStep, type Rest } from "./next_step.ts";
import type { TurnOptions } from "./turn.ts";

/** Far more steps than lie between any two engine calls. */
const MAX_STEPS_WITHOUT_A_CALL = 40;
/** Ends a run in which two gates, or a reviewer and a worker, keep undoing each other. */
const MAX_CALLS_PER_RUN = 60;

export interface Rested {
  facts: Facts | BareFacts;
  step: Rest;
}

/** Performs the task's next step until it is ready or needs the user. */
export async function runTask(task: Task, options: TurnOptions = {}): Promise<Rested> {
  const firstCall = task.state.spend.calls;
  const next = `Look at ${task.state.worktree}, then: oah resume ${task.name}`;
  let sinceCall: string[] = [];
  for (;;) {
    task.session.signal.throwIfAborted();
    const facts = await observe(task);
    const step = nextStep(facts);
    if (step.kind === "stop" || step.kind === "ready" || step.kind === "ended") return { facts, step };
    const { calls } = task.state.spend;
    if (calls - firstCall >= MAX_CALLS_PER_RUN) {
      refuse(
        "OAH_NO_PROGRESS",
        `${task.name} is not done after ${MAX_CALLS_PER_RUN} engine calls in a row.`,
        { next },
      );
    }
    if (sinceCall.push(step.kind) > MAX_STEPS_WITHOUT_A_CALL) {
      const steps = unique(sinceCall.slice(-10)).join(", ");
      refuse(
        "OAH_NO_PROGRESS",
        `The same steps keep coming back (${steps}): something changes the files each time.`,
        { next },
      );
    }
    if (step.kind === "prepare") await prepareWorktree(task);
    else if (facts.snapshot) await perform(task, facts, step, options);
    if (task.state.spend.calls > calls) sinceCall = [];
  }
}
