import type { Facts } from "../../loop/facts.ts";
import { OahError } from "../../platform/errors.ts";
import { budgetProblem } from "../../task/budget.ts";
import { Lane } from "../../task/lane.ts";
import type { Task } from "../../task/task.ts";
import { retireWorktree } from "../../worktree/remove_worktree.ts";
import { Joiner } from "./joining.ts";
import { panesFor } from "./launcher.ts";
import { onlyReads, scopeOf, startable } from "./next.ts";
import { laneOf, type StepState } from "./state.ts";
import { openStep, runStep, type TeamContext } from "./step.ts";
import { workLeftIn, worktreeOf } from "./worktrees.ts";

/** A run that was cut off may have left the worktree of a step that had joined, or git's record of it. */
async function clearLeftover(task: Task, step: StepState): Promise<void> {
  const worktree = worktreeOf(task.state, step);
  if (step.end?.how !== "joined") return;
  const lane = await Lane.open(task, laneOf(step));
  const why = await workLeftIn(lane, step.end.tree);
  if (why) task.notice("OAH_STEP_WORKTREE_KEPT", `${worktree} stays, since ${why}.`);
  else await retireWorktree(lane);
}

/** What the user must hear of first. A budget that is used up is a question of its own, which the next step asks. */
function worstOf(task: Task, errors: unknown[]): unknown[] {
  const isAsked = (error: unknown) =>
    error instanceof OahError && error.refusal.code === "OAH_BUDGET_EXHAUSTED" &&
    budgetProblem(task.state, task.settings) !== null;
  return errors.filter((error) => !isAsked(error)).slice(0, 1);
}

/**
 * Runs steps until none can move. A step that meets trouble rests while the others go on, and the trouble is thrown
 * once all have ended.
 */
export async function runSteps(task: Task, facts: Facts): Promise<void> {
  const team = task.state.team!;
  const { signal } = task.session;
  const joiner = new Joiner(task, facts.snapshot);
  if (team.held?.isLost) await joiner.restore(team.held.tree);
  for (const step of team.steps) {
    if (
      step.start === null && !step.end && !onlyReads(step) && scopeOf(step, task.state.scope).length === 0
    ) {
      task.record({ type: "step-skipped", step: step.id, reason: "the scope has none of its paths" });
    }
    await clearLeftover(task, step);
  }
  const width = Math.min(team.size, team.steps.filter(({ end }) => !end).length);
  const shared: TeamContext = { task, facts, joiner, width };
  await using panes = await panesFor(task);
  const running = new Map<string, Promise<void>>();
  const troubles = new Map<string, unknown>();
  const removals: Promise<unknown>[] = [];

  const work = async (step: StepState) => {
    const lane = await openStep(shared, step);
    panes.show(step.id);
    await runStep(shared, step, lane);
    // One that cannot be removed now, as while a file is held open, is left to `oah clean`.
    if (step.end) removals.push(retireWorktree(lane).catch(() => {}));
  };
  for (;;) {
    // Steps that have begun still join what they have. No new one is set up for a call that cannot be made.
    const isSpent = budgetProblem(task.state, task.settings) !== null;
    const due = signal.aborted ? [] : startable(team, [...running.keys()], [...troubles.keys()]);
    for (const step of due.filter(({ start }) => start !== null || !isSpent)) {
      const working = work(step).catch((error) => void troubles.set(step.id, error));
      running.set(step.id, working.finally(() => running.delete(step.id)));
    }
    if (running.size === 0) break;
    await Promise.race(running.values());
  }
  await Promise.all(removals);
  signal.throwIfAborted();
  for (const error of worstOf(task, [...troubles.values()])) throw error;
  if (team.steps.every(({ end }) => end)) task.record({ type: "team-done" });
}
