// Dropping a task asks nothing of its worktree, config or remote: whatever is wrong with those may be the reason.
import { shareEndings } from "../leases/holding.ts";
import { isUntouched } from "../leases/turn.ts";
import { letGo, lockTask, refuseWorker } from "../loop/control.ts";
import { refuseIfEnded } from "../loop/facts.ts";
import { clearOrphans, closeLooseEnds, settleLanding } from "../loop/recovery.ts";
import { messageOf, refuse } from "../platform/errors.ts";
import { exists, listFolder, lstat } from "../platform/files.ts";
import { isPaperwork, isWithin } from "../platform/paths.ts";
import type { Result } from "../platform/result.ts";
import { shellWord } from "../platform/shell_words.ts";
import { realPath } from "../platform/site.ts";
import { unpushedSubmodules } from "../platform/submodules.ts";
import { listWorktrees } from "../platform/worktrees.ts";
import type { Task } from "../task/task.ts";
import { isRebasing } from "../worktree/pending.ts";
import { emptyWorktree } from "../worktree/remove_worktree.ts";
import { listUnseen } from "../worktree/unseen.ts";
import { cancel } from "./cancel.ts";

/** For what is good to do, and no reason to keep a task. */
async function ifPossible(task: Task, what: string, act: () => Promise<unknown>): Promise<void> {
  try {
    await act();
  } catch (error) {
    task.session.signal.throwIfAborted();
    task.session.report({ kind: "did", ok: false, text: `could not ${what}: ${messageOf(error)}` });
  }
}

/** Removes oah's own worktree and branch if no work was begun in them. */
async function removeIfUnused(task: Task): Promise<void> {
  const { session: { git, cwd }, state: { own, worktree, branch, base, prepared } } = task;
  if (!own || !prepared || !lstat(worktree)?.isDirectory || !lstat(`${worktree}/.git`)?.isFile) return;
  const [registered, real] = [await listWorktrees(git), realPath(worktree)];
  const entry = registered.find(({ path }) => path === real);
  if (!entry || entry.locked || entry.branch !== branch || isWithin(real, realPath(cwd))) return;
  if (!await isUntouched(task)) return;
  const [{ dirty, staged, repositories }, { overlooked }, unpushed] = await Promise.all([
    task.snapshot(),
    listUnseen(task.git),
    unpushedSubmodules(task.git),
  ]);
  if (staged.length + overlooked.length + unpushed.length > 0) return;
  await emptyWorktree(task, [...dirty.filter(isPaperwork), ...repositories]);
  await git.run(["worktree", "remove", entry.path]);
  // It goes only from the base, so no commit goes with it.
  if (branch === `oah/${task.name}` && await git.commitOf(`refs/heads/${branch}`) === base) {
    // git refuses one that is checked out elsewhere, which then stays.
    await git.attempt(["branch", "--quiet", "-D", branch]);
  }
}

/** Closes a task that the caller holds, and that will not land. */
export async function abandon(task: Task, reason?: string): Promise<void> {
  task.record({ type: "lease", lease: null, reason: reason ? `abandoned: ${reason}` : "abandoned" }, {
    type: "closed",
    ending: { how: "abandoned" },
  });
  await ifPossible(task, "remove its worktree", () => removeIfUnused(task));
}

/** Where the work of an abandoned task is. */
async function whatStays({ session, state: { own, worktree, branch, lanes } }: Task): Promise<string[]> {
  const places = [worktree, ...[...lanes?.byId.values() ?? []].map((lane) => lane.own.worktree)];
  const folders = [...new Set(places)].filter((folder) => listFolder(folder).length > 0);
  const hasBranch = own && await session.git.commitOf(`refs/heads/${branch}`) !== null;
  return [
    ...folders.length > 0 ? [`Its work stays in ${folders.join(", ")}.`] : [],
    ...hasBranch ? [`Its branch ${branch} stays.`] : [],
    ...exists(`${worktree}/.git`) && isRebasing(worktree)
      ? [`A rebase is under way there. To undo it: git -C ${shellWord(worktree)} rebase --abort`]
      : [],
  ];
}

/** Abandons a task in whatever state it is. A process that is working on it is stopped first. */
export async function dropTask(task: Task, reason?: string): Promise<Result> {
  refuseWorker(task.session);
  refuseIfEnded(task);
  if (task.isRunning) await ifPossible(task, "stop its work", () => cancel(task));
  {
    using _lock = await lockTask(task);
    refuseIfEnded(task);
    const { holder, child } = task.state.control;
    const startedAt = Math.round(performance.timeOrigin);
    task.record({ type: "took-over", pid: Deno.pid, startedAt, command: "step" });
    if (holder) await ifPossible(task, "end what it left running", () => clearOrphans(task, child, true));
    await ifPossible(task, "close its last step", () => closeLooseEnds(task));
    await ifPossible(task, "see whether it has landed", () => settleLanding(task, false));
    if (!task.state.ending) await abandon(task, reason);
    letGo(task, null);
  }
  await shareEndings(task);
  task.session.store.flush();
  if (task.state.ending?.how !== "abandoned") {
    refuse("OAH_TASK_CLOSED", `${task.name} has landed meanwhile.`, { next: `oah status ${task.name}` });
  }
  return {
    data: { task: task.name, state: "abandoned" },
    lines: [[`${task.name} is abandoned.`, ...await whatStays(task)].join(" ")],
  };
}
