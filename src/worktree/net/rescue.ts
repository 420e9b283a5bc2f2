// Keeps work that vanished under a ref of its own, and tells the user how to get it back.
import { exists } from "../../platform/files.ts";
import type { Git } from "../../platform/git.ts";
import { datedName, OWN_REFS, setRefs } from "../../platform/own_refs.ts";
import { commandLine, inTurn } from "../../platform/shell_words.ts";
import { capped, count } from "../../platform/text.ts";
import type { Task } from "../../task/task.ts";
import { type Copy, treeOf } from "./copy.ts";
import { pathsIn, type Vanished } from "./vanished.ts";

const MAX_NAMED = 20;

/** Each ref holds only what vanished, so the command changes no other file. */
function restoring(task: Task, copy: Copy, staged: string | null, files: string | null): string {
  const { root, keptIn, gitDir, branch, head } = copy;
  const git = ["git", "-C", root, ...keptIn ? [`--git-dir=${keptIn}`, "--work-tree=."] : []];
  const isSparse = exists(`${gitDir}/info/sparse-checkout`);
  const restore = [...git, "restore", "--overlay", ...isSparse ? ["--ignore-skip-worktree-bits"] : []];
  const remake = keptIn
    ? ["mkdir", "-p", root]
    : ["git", "-C", task.session.root, "worktree", "add", "--force", root, branch ?? head ?? "HEAD"];
  const commands = [
    !exists(keptIn ? root : `${root}/.git`) && remake,
    staged && [...restore, `--source=${staged}`, "--staged", "."],
    files && [...restore, `--source=${files}`, "."],
  ];
  return inTurn(...commands.flatMap((words) => words ? commandLine(words) : []));
}

export async function rescue(
  task: Task,
  git: Git,
  folder: string,
  during: string,
  copy: Copy,
  gone: Vanished,
) {
  const ref = `${OWN_REFS.lost}/${task.name.toLowerCase()}/${datedName()}`;
  const [files, staged] = await Promise.all([
    treeOf(git, folder, gone.files),
    treeOf(git, folder, gone.staged),
  ]);
  const [filesRef, stagedRef] = [files && ref, staged && `${ref}-staged`];
  await setRefs(
    git,
    [[filesRef, files], [stagedRef, staged]].filter((pair): pair is [string, string] => !!pair[0]),
  );
  const listed = (paths: string[]) => capped(paths, MAX_NAMED).join(", ");
  task.notice(
    "OAH_WORK_VANISHED",
    [
      `During ${during}, uncommitted work vanished from ${copy.root}: ${listed(pathsIn(gone))}.`,
      gone.uncopied.length > 0 && `Too large or unreadable, and so without a copy: ${listed(gone.uncopied)}.`,
      copy.leftOut > 0 && `There were too many files, and ${count(copy.leftOut, "other")} had no copy.`,
      (files || staged) && `To restore it: ${restoring(task, copy, stagedRef, filesRef)}`,
    ].filter(Boolean).join(" "),
  );
}
