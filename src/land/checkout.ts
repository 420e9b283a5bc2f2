import { checkoutOf, fastForward, rebaseOf } from "../github/push.ts";
import { asideMessage, folderFor, putAside } from "../platform/aside.ts";
import { refuse } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import type { Git } from "../platform/git.ts";
import { targetName, targetRef } from "../platform/remote.ts";
import { inTurn, operands, shellWord } from "../platform/shell_words.ts";
import { readStatus } from "../platform/snapshot.ts";
import { among } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { editedBesideInit, findInitCopies, withdrawInitFiles } from "../worktree/init_files.ts";
import { addedPaths, ignoredInTheWay } from "../worktree/overwrite.ts";
import { asideFolder } from "../worktree/set_aside.ts";

/** How the user's own default branch stands after a landing on the remote. */
export interface Behind {
  branch: string;
  tip: string;
  /** Whether oah may offer to fast-forward it. */
  clean: boolean;
  command: string;
  /** Files whose landed version is to be staged in `checkout`. A fast-forward then leaves the user's edits in them alone. */
  toStage?: { checkout: string; paths: string[] };
}

/**
 * Whether a checkout has changes to tracked files, other than those of `init` that have just landed. A stash would conflict
 * where the user wrote next to oah's part, so those files are named too, if no other edit needs one.
 */
async function editsIn(git: Git, tip: string, head: string): Promise<{ dirty: boolean; beside: string[] }> {
  const status = await readStatus(git);
  const [copies, beside, arriving] = await Promise.all([
    findInitCopies(git, status, head),
    editedBesideInit(git, status, head),
    git.pathsBetween(tip, head),
  ]);
  const edited = [...status.staged, ...status.unstaged, ...status.conflicted].filter((path) =>
    !copies.some((copy) => copy.path === path && !copy.hasOwnEdits)
  );
  const needsStash = edited.filter(among(arriving)).some((path) => !beside.includes(path));
  return { dirty: edited.length + beside.length > 0, beside: needsStash ? [] : beside };
}

/** `merged` is the commit that a squash or a rebase made `head` from. */
export async function localBranchBehind(task: Task, head: string, merged = head): Promise<Behind | null> {
  const { git, root } = task.session;
  const { target } = task.state;
  const { remote, branch } = target;
  const tip = await git.commitOf(`refs/heads/${branch}`);
  if (!remote || !tip || await git.contains(tip, head)) return null;
  const [checkout, canForward, upstream] = await Promise.all([
    checkoutOf(git, branch),
    git.contains(head, tip),
    git.ask(["for-each-ref", "--format=%(upstream)", `refs/heads/${branch}`]),
  ]);
  if (!checkout && await rebaseOf(git, branch)) return null;
  const { dirty, beside } = checkout !== null && exists(checkout)
    ? await editsIn(git.at(checkout), tip, head)
    : { dirty: false, beside: [] };
  const toStage = canForward && beside.length > 0 ? { checkout: checkout!, paths: beside } : undefined;
  const there = ["git", ...(checkout && checkout !== root ? ["-C", shellWord(checkout)] : [])].join(" ");
  // Its own commits have all landed under other ids, so a rebase would only meet them again.
  if (!canForward && await git.contains(merged, tip)) {
    const move = checkout ? `${there} reset --keep` : `git branch --force ${operands(branch)}`;
    return { branch, tip, clean: false, command: `${move} ${shellWord(targetName(target))}` };
  }
  // `git pull` hands its operands to `git fetch` without the `--`.
  const pulled = branch.startsWith("-") ? `refs/heads/${branch}` : branch;
  const pull = [
    there,
    canForward ? "pull --ff-only" : "pull --rebase",
    // Without it, git refuses over edits to a landed file, and under pull.rebase over any edit.
    ...(toStage ? ["--no-rebase", "--no-autostash"] : dirty ? ["--autostash"] : []),
    ...(upstream === targetRef(target) ? [] : [operands(remote, pulled)]),
  ].join(" ");
  const command = checkout
    ? pull
    : canForward
    ? `git fetch ${operands(remote, `${branch}:${branch}`)}`
    : inTurn(`git switch ${operands(branch)}`, pull);
  return { branch, tip, clean: canForward && !dirty, command, toStage };
}

export async function catchUp(task: Task, { branch, tip }: Behind, head: string): Promise<void> {
  const details = await fastForward(task.session.git, branch, tip, head);
  if (details) {
    refuse("OAH_GIT_FAILED", `The task landed, but your ${branch} could not be fast-forwarded.`, { details });
  }
}

/** `git pull` would write over these without a word. They stay in place until it does. */
async function keepIgnored(task: Task, head: string): Promise<void> {
  const { git } = task.session;
  const { branch } = task.state.target;
  const checkout = await checkoutOf(git, branch);
  if (!checkout || !exists(checkout)) return;
  const paths = await ignoredInTheWay(git.at(checkout), await addedPaths(git, `refs/heads/${branch}`, head));
  if (paths.length === 0) return;
  const folder = folderFor(asideFolder(task), checkout, paths);
  putAside(folder, checkout, paths, "copy");
  const why = `A pull will replace ignored files in ${checkout}, so oah took a copy`;
  task.notice("OAH_SET_ASIDE", asideMessage(why, paths, folder));
}

/** Clears the way for the user's next pull, and returns the paths that it will bring back. */
export async function clearForPull(task: Task, head: string, behind: Behind | null): Promise<string[]> {
  const { own, rules, checkout } = task.state;
  await keepIgnored(task, head);
  if (behind?.toStage) {
    const { checkout, paths } = behind.toStage;
    await task.session.git.at(checkout).run([
      "--literal-pathspecs",
      "reset",
      "--quiet",
      head,
      "--",
      ...paths,
    ]);
  }
  if (!own || !rules.fromCheckout || !exists(checkout)) return [];
  return (await withdrawInitFiles(task.session.git.at(checkout), head)).paths;
}
