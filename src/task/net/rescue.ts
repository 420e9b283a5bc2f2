// Keeps work that vanished under a ref of its own, and tells the user how to get it back.
import { exists } from "../../platform/files.ts";
import type { Git } from "../../platform/git.ts";
import { datedName, OWN_REFS, setRefs } from "../../platform/own_refs.ts";
import { commandLine, inTurn } from "../../platform/shell_words.ts";
import { capped, count } from "../../platform/text.ts";
import type { Task } from "../task.ts";
import { type Copy, treeOf } from "./copy.ts";
import { pathsIn, type Vanished } from "./vanished.ts";

const MAX_NAMED = 20;

export const lostFolder = (task: string): string => `${OWN_REFS.lost}/${task.toLowerCase()}`;

/** Each ref holds only what vanished, so the command changes no other file. */
function restoring(
  task: Task,
  { root, branch, head }: Copy,
  staged: string | null,
  files: string | null,
): string {
  const restore = (
    ref: string,
    ...where: string[]
  ) => [
    "git",
    "-C",
    root,
    "restore",
    "--overlay",
    "--ignore-skip-worktree-bits",
    `--source=${ref}`,
    ...where,
    ".",
  ];
  const remake = [
    "git",
    "-C",
    task.session.root,
    "worktree",
    "add",
    "--force",
    root,
    branch ?? head ?? "HEAD",
  ];
  return inTurn(
    ...[
      !exists(`${root}/.git`) && remake,
      staged && restore(staged, "--staged"),
      files && restore(files),
    ].flatMap((words) => words ? commandLine(words) : []),
  );
}

export async function rescue(
  task: Task,
  git: Git,
  folder: string,
  during: string,
  copy: Copy,
  gone: Vanished,
) {
  const ref = `${lostFolder(task.name)}/${datedName()}`;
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
