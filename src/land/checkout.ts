import { refuse } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { readStatus } from "../platform/snapshot.ts";
import { shellWord } from "../platform/text.ts";
import { INIT_FILES, withdrawInitFiles } from "../task/init_files.ts";
import type { Task } from "../task/task.ts";
import { checkoutOf, fastForward } from "./merge.ts";

/** How the user's own default branch stands after a landing on the remote. */
export interface Behind {
  branch: string;
  tip: string;
  /** Whether oah may offer to fast-forward it. */
  clean: boolean;
  command: string;
}

export async function localBranchBehind(task: Task, head: string): Promise<Behind | null> {
  const { git, root } = task.session;
  const { remote, branch } = task.state.target;
  const tip = await git.commitOf(`refs/heads/${branch}`);
  if (!remote || !tip || await git.contains(tip, head)) return null;
  const checkout = await checkoutOf(git, branch);
  const status = checkout && exists(checkout) ? await readStatus(git.at(checkout)) : null;
  const edits = [...status?.staged ?? [], ...status?.unstaged ?? []].filter((path) =>
    !INIT_FILES.includes(path)
  );
  const canForward = await git.contains(head, tip);
  const pull = `git ${checkout === root ? "" : `-C ${shellWord(checkout ?? "")} `}pull ${
    canForward ? "--ff-only" : "--rebase"
  }`;
  const command = checkout
    ? pull
    : canForward
    ? `git fetch ${shellWord(remote)} ${shellWord(`${branch}:${branch}`)}`
    : `git switch ${shellWord(branch)} && git pull --rebase`;
  return { branch, tip, clean: canForward && edits.length === 0, command };
}

export async function catchUp(task: Task, { branch, tip }: Behind, head: string): Promise<void> {
  const details = await fastForward(task.session.git, branch, tip, head);
  if (details) {
    refuse("OAH_GIT_FAILED", `The task landed, but your ${branch} could not be fast-forwarded.`, { details });
  }
}

/** Clears the way for the user's next pull, and returns the paths that it will bring back. */
export async function clearForPull(task: Task, head: string): Promise<string[]> {
  const { own, rules, checkout } = task.state;
  if (!own || !rules.fromCheckout || !exists(checkout)) return [];
  return (await withdrawInitFiles(task.session.git.at(checkout), head)).paths;
}
