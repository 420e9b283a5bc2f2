// Dropping a task asks nothing of its worktree, config or remote: whatever is wrong with those may be the reason.
import { shareEndings } from "../leases/holding.ts";
import { isLive, notHolder } from "../leases/lease.ts";
import { abandon, ifPossible } from "../loop/abandon.ts";
import { lockTask, recordEnd, refuseWorker } from "../loop/control.ts";
import { refuseIfEnded } from "../loop/facts.ts";
import { clearOrphans, recoverOpenWork, settleLanding } from "../loop/recovery.ts";
import { oah } from "../platform/advice.ts";
import { insist, refuse } from "../platform/errors.ts";
import { exists, listFolder } from "../platform/files.ts";
import type { Result } from "../platform/result.ts";
import { shellWord } from "../platform/shell_words.ts";
import type { Task } from "../task/task.ts";
import { recoverNet } from "../worktree/net/net.ts";
import { isRebasing } from "../worktree/pending.ts";
import { cancel } from "./cancel.ts";
import { isOnlyLease, releaseLease } from "./leases.ts";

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
    await recoverNet(task);
    await ifPossible(task, "close its last step", () => recoverOpenWork(task));
    await ifPossible(task, "see whether it has landed", () => settleLanding(task, false));
    if (!task.state.ending) await abandon(task, reason);
    recordEnd(task, null);
  }
  await shareEndings(task);
  task.session.store.flush();
  if (task.state.ending?.how !== "abandoned") {
    refuse("OAH_TASK_CLOSED", `${task.name} has landed meanwhile.`, { next: oah`status ${task.name}` });
  }
  return {
    data: { task: task.name, state: "abandoned" },
    lines: [[`${task.name} is abandoned.`, ...await whatStays(task)].join(" ")],
  };
}

/** `oah release`: gives up the lease, or with `abandon` the whole task. */
export async function releaseTask(
  task: Task,
  flags: { agent?: string; reason?: string; force?: boolean; abandon?: boolean },
): Promise<Result> {
  if (flags.abandon && !(task.state.lease && isOnlyLease(task))) {
    const { state, session } = task;
    // Another agent's work is not dropped by mistake.
    if (!flags.force && isLive(state.lease, Date.now())) {
      const problem = notHolder(state, session.root, flags.agent);
      insist(problem && { ...problem, next: oah`release ${task.name} --abandon --force` });
    }
    return await dropTask(task, flags.reason);
  }
  await releaseLease(task, flags);
  return { data: { task: task.name }, lines: [`Released the lease of ${task.name}.`] };
}
