import { refuseWorker } from "../../loop/control.ts";
import { exists } from "../../platform/files.ts";
import type { Session } from "../../platform/repository.ts";
import { openTaskNames, Task } from "../../task/task.ts";
import { followTargetOffline } from "../../worktree/target.ts";
import { endedTaskNames } from "../archive.ts";
import { noticeMerges } from "../merged.ts";
import { cleanAside, listAside } from "./aside.ts";
import { cleanEvidence, cleanLogs, cleanReports, cleanScratch } from "./files.ts";
import { cleanRefs } from "./refs.ts";
import { cleanSteps } from "./steps.ts";
import { Sweep } from "./sweep.ts";
import { cleanWorktrees } from "./worktrees.ts";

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
  await cleanScratch(sweep, session);
  await cleanReports(sweep, session, tasks);
  await cleanRefs(sweep, session, tasks, options.logDays, options.setAside);
  await listAside(sweep, session, tasks);
  return sweep;
}
