import { closeBrokenCall } from "../engines/worker.ts";
import { checked, insist } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { endOrphan } from "../platform/process_tree.ts";
import type { ControlState } from "../task/control_state.ts";
import { busyLanes, lanesBusySince } from "../task/lanes.ts";
import { endOrphans } from "../task/process_marks.ts";
import type { Task } from "../task/task.ts";
import { restartAgain } from "../worktree/base.ts";
import { endBrokenCommand } from "../worktree/commands.ts";
import { clearOwnLocks, clearSharedLocks } from "../worktree/git_locks.ts";
import { fetchTip } from "../worktree/target.ts";

/** A git command that outlived oah is left to finish, so that its commit or push is not made a second time. */
const GIT_PATIENCE_MS = 30_000;
/** Without hooks, a git command is over well within this. */
const STOP_PATIENCE_MS = 150;

/** The task's lanes in which something is open. Most tasks have none, and do not load their code. */
async function lanesAtWork(task: Task): Promise<Task[]> {
  const ids = busyLanes(task.state);
  return ids.length === 0 ? [] : await (await import("./lanes.ts")).openLanes(task, ids);
}

/** Ends what a dead oah left running, and clears the locks that a git which died with it left. */
export async function clearOrphans(
  task: Task,
  child: ControlState["child"],
  patient: boolean,
): Promise<void> {
  const { session: { platform, report }, state: { openCall, openCommand, syncing } } = task;
  const patienceMs = patient && child?.what === "git" ? GIT_PATIENCE_MS : 0;
  const ended = child && await endOrphan(child, platform, patienceMs) ? [child.pid] : [];
  // Only those of the step that was cut off: an earlier set-up or check may have started a server that the user shares.
  const since = (openCall && !openCall.returned ? openCall : openCommand ?? syncing)?.startedAt;
  if (since) ended.push(...await endOrphans(task, since));
  else if (openCall) ended.push(...await endOrphans(task, openCall.startedAt, openCall));
  for (const pid of new Set(ended)) {
    report({ kind: "did", ok: true, text: `ended process ${pid}, which the last run left behind` });
  }
  const lanes = await lanesAtWork(task);
  await Promise.all(lanes.map((lane) => clearOrphans(lane, lane.state.control.child, patient)));
  await Promise.all([clearOwnLocks(task), clearSharedLocks(task)]);
}

/** Brings the record up to what really happened to a call or a command that was cut off. */
export async function recoverOpenWork(task: Task): Promise<void> {
  await Promise.all((await lanesAtWork(task)).map(recoverOpenWork));
  if (!task.state.prepared || !exists(`${task.state.worktree}/.git`)) return;
  await closeBrokenCall(task);
  const command = task.state.openCommand;
  if (command?.onto) await restartAgain(task, command.onto, command.before);
  else if (command) await endBrokenCommand(task, command);
}

/**
 * A pull request may have been merged on GitHub, and a confirmed landing that was cut off may have arrived. That is
 * recorded; nothing is pushed here. `always` also looks for a pull request that oah has not heard of.
 */
export async function settleLanding(task: Task, always: boolean): Promise<void> {
  const { landing, pushed, pull, target } = task.state;
  if (target.remote && (always || pushed || pull)) {
    await (await import("../github/pull_merge.ts")).settlePull(task);
  }
  // Only GitHub can say what a merge made.
  if (!landing || pull?.merging || task.state.ending) return;
  const { git } = task.session;
  const { value: tip } = await checked(() => fetchTip(task));
  if (tip && await git.contains(tip, landing.head)) {
    task.record({ type: "closed", ending: { how: "landed", ...landing } });
  }
}

/** Brings in the commits that others pushed to the task's branch. Without the remote, the work goes on as it is. */
export async function followPushedBranch(task: Task): Promise<void> {
  const { pushed, pull, syncing, openCall } = task.state;
  if ((!pushed && !pull?.open) || syncing || openCall) return;
  const { bringPushedCommits } = await import("../github/task_branch.ts");
  const { problem } = await checked(() => bringPushedCommits(task));
  if (task.state.pushed !== pushed) {
    await (await import("../receipts/pushed_work.ts")).takeUpReceipt(task, pushed ?? task.state.base);
  }
  if (problem?.code !== "OAH_REMOTE_UNREACHABLE") return insist(problem);
  task.session.report({ kind: "did", ok: false, text: problem.message });
}

/** On a stop, ends what does not follow the session's signal: git in a slow hook, and the present step's orphans. */
export function endOnStop(task: Task): AsyncDisposable {
  const { signal, platform } = task.session;
  let ending: Promise<unknown> | undefined;
  const end = () => {
    const { control: { child }, openCall, openCommand } = task.state;
    const since = lanesBusySince(task.state) ?? (openCommand ?? openCall)?.startedAt;
    ending = Promise.all([
      child?.what === "git" && endOrphan(child, platform, STOP_PATIENCE_MS),
      since && endOrphans(task, since),
    ]);
  };
  signal.addEventListener("abort", end);
  return {
    async [Symbol.asyncDispose]() {
      signal.removeEventListener("abort", end);
      await ending;
    },
  };
}
