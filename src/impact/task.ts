import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import type { Session } from "../platform/repository.ts";
import { findTask } from "../task/task.ts";
import { impactHere, impactOfChange } from "./impact.ts";
import type { Impact } from "./query.ts";

/** What depends on a task's work, and on `files`, in its worktree; once it has ended, in its last commit. */
export async function impactOfTask(session: Session, name: string, files: string[]): Promise<Impact> {
  const { state, git } = findTask(session, name);
  const { base, worktree, scope, ending } = state;
  if (!ending && exists(`${worktree}/.git`)) {
    const there = worktree === session.root ? session : { ...session, git, root: worktree, cwd: worktree };
    return await impactHere(there, { files, since: base, scope, task: state.name });
  }
  const tree = ending?.how === "landed" ? ending.head : state.finishedAt;
  if (!tree || files.length > 0) {
    refuse("OAH_IMPACT_UNKNOWN", `${state.name} has no worktree to look in.`, { next: oah`impact FILE` });
  }
  return await impactOfChange(session, { task: state.name, base, tree });
}
