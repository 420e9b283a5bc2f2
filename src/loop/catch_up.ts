// A review on an old base would have to be paid for again, so a run first takes up a target that has moved.
import { checked, insist } from "../platform/errors.ts";
import { targetName, targetRef } from "../platform/remote.ts";
import type { Task } from "../task/task.ts";
import { fetchTip } from "../worktree/target.ts";
import type { Facts } from "./facts.ts";

/** Where the remote cannot be asked, what this clone last saw of it. */
async function knownTip(task: Task): Promise<string | null> {
  const fetched = task.session.offline ? null : (await checked(() => fetchTip(task))).value;
  task.session.signal.throwIfAborted();
  return fetched ?? await task.git.commitOf(targetRef(task.state.target));
}

/** Starts the rebase, which the loop completes. Returns whether it did, and so whether the facts are out of date. */
export async function catchUp(task: Task, { snapshot }: Facts): Promise<boolean> {
  const { own, pushed, openCall, base, catchingUp } = task.state;
  // Others may have built on a pushed branch. An open call is an answer that came before a crash, and is paid for.
  if (!own || pushed || openCall || catchingUp) return false;
  const tip = await knownTip(task);
  if (!tip || tip === base) return false;
  // A target that was rewritten, or that has the work already, is for the user to look at.
  if (!await task.git.contains(tip, base) || await task.git.contains(tip, snapshot.head)) return false;
  const { startRebase } = await import("../worktree/base.ts");
  const { problem } = await checked(() => startRebase(task, tip));
  task.session.signal.throwIfAborted();
  if (task.state.syncing) insist(problem);
  if (problem) {
    const text = `sync: ${targetName(task.state.target)} has moved, and was not taken up. ${problem.message}`;
    task.session.report({ kind: "did", ok: false, text });
  }
  return task.state.catchingUp !== undefined;
}
