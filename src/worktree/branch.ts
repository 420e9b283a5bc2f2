// A task's own branch, after somebody has renamed or deleted it.
import { refuse } from "../platform/errors.ts";
import { stat } from "../platform/files.ts";
import { renamedTo } from "../platform/remote.ts";
import { realPath } from "../platform/site.ts";
import { readStatus } from "../platform/snapshot.ts";
import { linesOf, shortSha } from "../platform/text.ts";
import { folderOf, isCheckoutOf, recordsIn, samePlace } from "../platform/worktree_links.ts";
import type { Task } from "../task/task.ts";
import { isRebasing } from "./pending.ts";
import { recordMove, surelyHasRef } from "./places.ts";

export async function hasBranch({ session: { commonDir, git }, state }: Task): Promise<boolean> {
  const ref = `refs/heads/${state.branch}`;
  return surelyHasRef(commonDir, ref) || await git.commitOf(ref) !== null;
}

/** A branch's log goes with it, but the worktree's own log stays, and knows of commits that were made by hand. */
function lastCheckedOut({ session, state }: Task): string | undefined {
  const record = recordsIn(session.commonDir).find((each) => {
    const folder = folderOf(each);
    return folder && samePlace(folder, realPath(state.worktree));
  });
  if (!record || !stat(`${record}/logs/HEAD`)?.isFile) return undefined;
  const commits = linesOf(Deno.readTextFileSync(`${record}/logs/HEAD`)).map((line) => line.split(" ")[1]);
  return commits.findLast((commit) => commit !== undefined && /[^0]/.test(commit));
}

/** The commit that a deleted branch was at, or null if git has lost it too. */
export async function lostTip(task: Task): Promise<string | null> {
  const { session: { git }, state: { base, lastHead, syncing } } = task;
  if (syncing) return await git.commitOf(syncing.head);
  const known = await git.contains(base, lastHead) ? base : lastHead;
  const seen = lastCheckedOut(task);
  if (seen && await git.contains(seen, known) && await git.contains(seen, base)) return seen;
  return await git.contains(known, base) ? known : null;
}

export async function restoreBranch(task: Task, tip: string | null): Promise<void> {
  const { name, branch } = task.state;
  if (!tip) {
    refuse("OAH_BRANCH_DELETED", `The branch ${branch} was deleted, and oah cannot find its last commit.`);
  }
  await task.session.git.run(["update-ref", "-m", `oah: ${name}`, `refs/heads/${branch}`, tip, ""]);
  task.notice("OAH_MOVE_FOLLOWED", `The branch ${branch} was deleted, and made again at ${shortSha(tip)}.`);
}

/** Follows a rename. A deleted branch is made again only under a worktree of oah's own, which cannot work without. */
export async function followBranch(task: Task): Promise<void> {
  const { session: { git, commonDir }, state: { own, prepared, branch, worktree, target } } = task;
  if (branch === null || !prepared || await hasBranch(task)) return;
  const follow = (name: string) => {
    recordMove(task, { branch: name });
    task.notice("OAH_MOVE_FOLLOWED", `The branch ${branch} was renamed to ${name}, and the task follows.`);
  };
  const renamed = await renamedTo(git, branch, task.state.preparedAt);
  if (renamed) return follow(renamed);
  if (!own || !isCheckoutOf(commonDir, worktree)) return;
  const [now, tip] = await Promise.all([readStatus(task.git), lostTip(task)]);
  const isAtTip = tip !== null && now.head === tip && !isRebasing(worktree);
  if (isAtTip && now.branch !== null && now.branch !== target.branch) return follow(now.branch);
  await restoreBranch(task, tip);
  if (isAtTip && now.branch === null) await task.git.run(["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
}
