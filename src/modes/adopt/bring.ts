// Putting the user's work into the task's worktree.
import type { Facts } from "../../loop/facts.ts";
import { updateSubmodules } from "../../platform/submodules.ts";
import { among } from "../../platform/text.ts";
import { treeWith } from "../../platform/trees.ts";
import { UNKNOWN } from "../../task/authors.ts";
import { contentOf } from "../../task/content.ts";
import type { Task } from "../../task/task.ts";
import { beginCommand, reportUndone } from "../../worktree/commands.ts";
import { addedPaths, clearTheWay } from "../../worktree/overwrite.ts";
import { holdAside } from "../../worktree/set_aside.ts";
import { isOahsOwn } from "./checkout.ts";
import { describeSize } from "./view.ts";

/** The work's files, with what the worktree has gained meanwhile: the plan, `init`'s files and edits by hand. */
async function filesToHave(task: Task, { state, snapshot }: Facts): Promise<string> {
  const { git } = task;
  const { from, head, tree } = state.adoption!.work;
  const [changed, unlikeBase, unlikeHead] = await Promise.all([
    git.pathsBetween(from, tree),
    git.pathsBetween(state.base, snapshot.tree),
    // A worktree that was made again has the user's commits already.
    git.pathsBetween(head, snapshot.tree),
  ]);
  const [isChanged, isUnlikeHead] = [among(changed), among(unlikeHead)];
  const stays = (path: string) => isOahsOwn(state, path) || !isChanged(path);
  const gained = unlikeBase.filter((path) => isOahsOwn(state, path) || isUnlikeHead(path));
  const replaced = gained.filter((path) => !stays(path));
  if (state.started && replaced.length > 0) {
    await holdAside(task, snapshot.head, snapshot.tree);
    reportUndone(task, replaced, "in the task's worktree before your work came in", snapshot.tree);
  }
  return await treeWith(git, tree, snapshot.tree, gained.filter(stays));
}

/**
 * The task's branch moves to the user's own commits, and their edits stay uncommitted, as a builder's would.
 * After a crash the files are put back and nothing is on record, so the step is simply taken anew.
 */
export async function bringWork(task: Task, facts: Facts): Promise<void> {
  const { git } = task;
  const { adoption, base, rules, kept, checkout } = facts.state;
  const { work } = adoption!;
  const tree = await filesToHave(task, facts);
  await clearTheWay(task, await addedPaths(git, facts.snapshot.tree, tree));
  beginCommand(task, "join", facts.snapshot);
  await git.run(["read-tree", "--reset", "-u", tree]);
  await git.run(["reset", "--quiet", "--soft", work.head]);
  await updateSubmodules(git, checkout);
  const content = await contentOf(git, await task.snapshot());
  task.record(
    // A person or their own agent may have written it, and oah cannot tell which.
    { type: "adopted", author: work.edits > 0 ? UNKNOWN : null, content, commits: [] },
    { type: "command-ended", content },
    { type: "work-brought" },
    // Until the rebase, the change is measured from where the branch began. The target's rules still judge it.
    ...base === work.from ? [] : [{ type: "based", base: work.from, rules, kept, content } as const],
  );
  task.session.report({ kind: "did", ok: true, text: `adopted ${describeSize(work)}` });
}
