import { dirname } from "pathe";
import { refuseWorker } from "../loop/control.ts";
import { laneOf, type StepState } from "../modes/team/state.ts";
import { workLeftIn, worktreeOf } from "../modes/team/worktrees.ts";
import { checked } from "../platform/errors.ts";
import { exists, lstat } from "../platform/files.ts";
import { aboveCorner, nestOf } from "../platform/layout.ts";
import { isWithin } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import type { Result } from "../platform/result.ts";
import { realPath } from "../platform/site.ts";
import { Lane } from "../task/lane.ts";
import { openTaskNames, Task } from "../task/task.ts";
import { cornersOf } from "../worktree/corner.ts";
import { deleteRemainsInTurn, foldersWithRemains } from "../worktree/remains.ts";
import { discardWorktree } from "../worktree/remove_worktree.ts";
import { followTargetOffline } from "../worktree/target.ts";
import { endedTaskNames } from "./archive.ts";
import { noticeMerges } from "./merged.ts";
import { cleanAside, listAside } from "./clean/aside.ts";
import {
  cleanEvidence,
  cleanLogs,
  cleanRemains,
  cleanReports,
  cleanScratch,
  cleanSpares,
} from "./clean/files.ts";
import { cleanRefs } from "./clean/refs.ts";
import { HELD, linkOnTheWay, Sweep } from "./clean/sweep.ts";
import { cleanWorktrees } from "./clean/worktrees.ts";

async function whyKept(lane: Lane, { id, end }: StepState): Promise<string | null> {
  const { worktree } = lane.state;
  if (end?.how !== "joined") return `the work of step ${id} has not gone in`;
  if (lane.isRunning) return HELD;
  if (isWithin(realPath(worktree), realPath(lane.session.cwd))) return "it is the current folder";
  const link = linkOnTheWay(aboveCorner(worktree), worktree);
  if (link) return link;
  const { value, problem } = await checked(() => workLeftIn(lane, end.tree));
  return problem ? `it could not be examined: ${problem.message}` : value;
}

/** A team removes the worktree of each step that joins. These are the ones that it could not, or had to keep. */
async function cleanSteps(sweep: Sweep, tasks: Task[]): Promise<void> {
  for (const task of tasks) {
    for (const step of task.state.team?.steps ?? []) {
      const path = worktreeOf(task.state, step);
      if (step.start === null || !lstat(path)) continue;
      const lane = await Lane.open(task, laneOf(step));
      await sweep.settle(
        { kind: "worktree", task: task.name, path },
        await whyKept(lane, step),
        () => discardWorktree(lane),
      );
    }
  }
}

/** Removes what oah made and nobody needs any more. The store stays, so every task can still be reported. */
export async function clean(
  session: Session,
  options: { dryRun: boolean; logDays: number; setAside: boolean },
): Promise<Sweep> {
  refuseWorker(session);
  const sweep = new Sweep(options.dryRun, session.signal);
  const tasks = [...endedTaskNames(session), ...openTaskNames(session)].map((name) =>
    new Task(session, name)
  );
  await noticeMerges(
    tasks.filter(({ state }) => state.target.remote && (state.pushed ?? state.pull ?? state.finishedAt)),
  );
  // First, so that nothing goes which the user has not been told of.
  if (options.setAside) await cleanAside(sweep, session, tasks);
  for (const task of tasks) {
    const { own, ending, worktree } = task.state;
    if (own && ending?.how === "landed" && exists(worktree)) await followTargetOffline(task);
  }
  await cleanSteps(sweep, tasks);
  await cleanWorktrees(sweep, session, tasks);
  await cleanLogs(sweep, session, tasks, options.logDays);
  await cleanEvidence(sweep, session, tasks, options.logDays);
  const corners = await cornersOf(session);
  for (const corner of corners) {
    await cleanScratch(sweep, session, corner);
    await cleanSpares(sweep, session, corner);
  }
  await cleanRemains(sweep, [
    ...corners.flatMap(foldersWithRemains),
    ...tasks.filter(({ state }) => state.own).map(({ state }) => dirname(nestOf(state.worktree))),
  ]);
  await cleanReports(sweep, session, tasks);
  await cleanRefs(sweep, session, tasks, options.logDays, options.setAside);
  await listAside(sweep, session, tasks);
  return sweep;
}

export async function finishDeleting(session: Session): Promise<Result> {
  refuseWorker(session);
  await deleteRemainsInTurn(session, await cornersOf(session));
  return {};
}
