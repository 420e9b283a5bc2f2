import { exists } from "../../platform/files.ts";
import { unpushedSubmodules } from "../../platform/submodules.ts";
import { capped, unique } from "../../platform/text.ts";
import type { Task } from "../../task/task.ts";
import { filesToCopy } from "../../worktree/copies.ts";
import { handiworkAmong } from "../../worktree/handiwork.ts";
import { listUnseen } from "../../worktree/unseen.ts";

const listed = (what: string, paths: string[]): string | null =>
  paths.length > 0 ? `${what}: ${capped(paths, 3).join(", ")}` : null;

/** The files that `[worktree] copy` names, or named then, which somebody has changed in the worktree. */
async function changedCopies(task: Task): Promise<string[]> {
  const { worktree, checkout, installed } = task.state;
  const named = await filesToCopy(task, worktree);
  return handiworkAmong(
    task,
    unique([...named, ...installed.filter((path) => exists(`${checkout}/${path}`))]),
  );
}

/** What would be lost with a landed task's worktree, or null if nothing would. */
export async function workIn(task: Task, landed: string): Promise<string | null> {
  const { git, state: { branch } } = task;
  const [status, { overlooked }, copies] = await Promise.all([
    task.snapshot(),
    listUnseen(git),
    changedCopies(task),
  ]);
  if (status.branch !== branch) return `it is now on ${status.branch ?? "a detached head"}`;
  if (!await git.contains(landed, status.head)) return "it has commits that did not land";

  return listed("it has uncommitted work", status.dirty) ??
    listed("it holds another repository", status.repositories) ??
    listed("git was told to overlook edits to", overlooked) ??
    listed("its copy differs from your checkout's", copies) ??
    listed("its submodules have commits that exist nowhere else", await unpushedSubmodules(git));
}
