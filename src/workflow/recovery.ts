import { closeBrokenCall } from "../engines/worker.ts";
import { checked } from "../platform/errors.ts";
import { exists, remove } from "../platform/files.ts";
import { endOrphan } from "../platform/process_tree.ts";
import { fetchTarget } from "../platform/remote.ts";
import { gitFolder } from "../platform/snapshot.ts";
import { endBrokenCommand } from "../task/commands.ts";
import type { ControlState } from "../task/control_state.ts";
import type { Task } from "../task/task.ts";

/** A git command that outlived oah is left to finish, so that its commit or push is not made a second time. */
const GIT_PATIENCE_MS = 30_000;

/** Ends what a dead oah left running, and clears the git locks that only this task's own commands take. */
export async function clearOrphans(
  task: Task,
  child: ControlState["child"],
  patient: boolean,
): Promise<void> {
  const { session, state: { own, worktree, branch } } = task;
  if (
    child && await endOrphan(child, session.platform, patient && child.what === "git" ? GIT_PATIENCE_MS : 0)
  ) {
    session.report({
      kind: "did",
      ok: true,
      text: `ended process ${child.pid}, which the last run left behind`,
    });
  }
  if (!own) return;
  remove(`${session.commonDir}/refs/heads/${branch}.lock`);
  if (exists(`${worktree}/.git`)) {
    for (const name of ["index", "HEAD"]) remove(`${gitFolder(worktree)}/${name}.lock`);
  }
}

/** Brings the record up to what really happened to a call or a command that was cut off. */
export async function closeLooseEnds(task: Task): Promise<void> {
  if (!task.state.prepared || !exists(`${task.state.worktree}/.git`)) return;
  await closeBrokenCall(task);
  await endBrokenCommand(task);
}

/** A confirmed landing that was cut off may have arrived. If it has, that is recorded; nothing is pushed here. */
export async function settleLanding(task: Task): Promise<void> {
  const { landing, target } = task.state;
  if (!landing) return;
  const { git } = task.session;
  const { value: tip } = await checked(() => fetchTarget(git, target, task.settings.preflight.fetch_timeout));
  if (tip && await git.contains(tip, landing.head)) {
    task.record({ type: "closed", ending: { how: "landed", ...landing } });
  }
}
