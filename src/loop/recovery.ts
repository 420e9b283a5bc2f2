import { closeBrokenCall } from "../engines/worker.ts";
import { checked, insist } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { endOrphan } from "../platform/process_tree.ts";
import type { ControlState } from "../task/control_state.ts";
import { busyLanes, lanesBusySince } from "../task/lanes.ts";
import { endAllIn, endOrphans } from "../task/process_marks.ts";
import type { Task } from "../task/task.ts";
import { restartAgain } from "../worktree/base.ts";
import { endBrokenCommand, undoSetup } from "../worktree/commands.ts";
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

/** Only what the open steps started: an earlier set-up or check may have started a server that the user shares. */
async function endOpenWork(task: Task, otherwiseSince?: number | null): Promise<number[]> {
  const { settingUp, openCall, openCommand } = task.state;
  // A planner's command is its call, and a set-up may have ended beside that.
  const since = (settingUp ?? (openCommand?.what === "plan" ? null : openCommand))?.startedAt ??
    otherwiseSince;
  return [
    ...since ? await endOrphans(task, since) : [],
    ...openCall ? await endOrphans(task, openCall.startedAt, openCall) : [],
  ];
}

/** Ends what a dead oah left running, and clears the locks that a git which died with it left. */
export async function clearOrphans(
  task: Task,
  child: ControlState["child"],
  patient: boolean,
): Promise<void> {
  const { session: { platform, report }, state: { control, syncing } } = task;
  const ended: number[] = [];
  for (const each of [...child ? [child] : [], ...Object.values(control.chores)]) {
    const patienceMs = patient && each.what === "git" ? GIT_PATIENCE_MS : 0;
    if (await endOrphan(each, platform, patienceMs)) ended.push(each.pid);
  }
  ended.push(...await endOpenWork(task, syncing?.startedAt));
  for (const place of ["room", "copy"] as const) ended.push(...await endAllIn(task, place, 0));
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
  if (task.state.settingUp) await undoSetup(task, task.state.settingUp.before, true);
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
    const { child, chores } = task.state.control;
    const gits = [child, ...Object.values(chores)].filter((each) => each?.what === "git");
    ending = Promise.all([
      ...gits.map((git) => endOrphan(git!, platform, STOP_PATIENCE_MS)),
      endOpenWork(task, lanesBusySince(task.state)),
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
