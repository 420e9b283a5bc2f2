import { dirname } from "pathe";
import { laneOf, type StepState } from "../../modes/team/state.ts";
import { removeStep, workLeftIn, worktreeOf } from "../../modes/team/worktrees.ts";
import { checked } from "../../platform/errors.ts";
import { lstat } from "../../platform/files.ts";
import { isWithin } from "../../platform/paths.ts";
import { realPath } from "../../platform/site.ts";
import { Lane } from "../../task/lane.ts";
import type { Task } from "../../task/task.ts";
import { HELD, linkOnTheWay, type Sweep } from "./sweep.ts";

async function whyKept(lane: Lane, { id, end }: StepState): Promise<string | null> {
  const { worktree } = lane.state;
  if (end?.how !== "joined") return `the work of step ${id} has not gone in`;
  if (lane.isRunning) return HELD;
  if (isWithin(realPath(worktree), realPath(lane.session.cwd))) return "it is the current folder";
  const link = linkOnTheWay(dirname(dirname(dirname(worktree))), worktree);
  if (link) return link;
  const { value, problem } = await checked(() => workLeftIn(lane, end.tree));
  return problem ? `it could not be examined: ${problem.message}` : value;
}

/** A team removes the worktree of each step that joins. These are the ones that it could not, or had to keep. */
export async function cleanSteps(sweep: Sweep, tasks: Task[]): Promise<void> {
  for (const task of tasks) {
    for (const step of task.state.team?.steps ?? []) {
      const path = worktreeOf(task.state, step);
      if (step.start === null || !lstat(path)) continue;
      const lane = await Lane.open(task, laneOf(step));
      await sweep.settle(
        { kind: "worktree", task: task.name, path },
        await whyKept(lane, step),
        () => removeStep(lane),
      );
    }
  }
}
