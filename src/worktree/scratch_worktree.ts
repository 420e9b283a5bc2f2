// The worktree in a scratch folder, where gates run on a commit that no task has checked out.
import { exists, removeCheckout } from "../platform/files.ts";
import type { Git } from "../platform/git.ts";

export const worktreeIn = (folder: string): string => `${folder}/worktrees/ci`;

/** Removes git's record of it too. Twice forced, since a kill during `git worktree add` leaves it locked. */
export async function removeWorktreeIn(git: Git, folder: string): Promise<void> {
  if (!exists(`${folder}/worktrees`)) return;
  const worktree = worktreeIn(Deno.realPathSync(folder));
  await removeCheckout(worktree);
  await git.attempt(["worktree", "remove", "--force", "--force", worktree]);
}
