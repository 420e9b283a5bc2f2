import { refuse } from "../platform/errors.ts";
import { adoptWork, UNKNOWN } from "../task/authors.ts";
import { isProtected } from "../task/scope.ts";
import type { Task } from "../task/task.ts";
import { type Facts, observeWork } from "./facts.ts";
import { commit } from "./perform.ts";
import * as rules from "./rules.ts";

/** A person or their own agent may have been at work, and oah cannot tell which. */
export async function adoptUnseen(task: Task, facts: Facts): Promise<void> {
  if (facts.content !== facts.state.content) await adoptWork(task, facts.snapshot, facts.content, UNKNOWN);
}

/** Commits what oah itself wrote or saw written. Edits made by hand are left for their author to commit. */
export async function commitKnownWork(task: Task, facts: Facts): Promise<Facts> {
  const { snapshot, state } = facts;
  const isKnown = facts.content === state.content ||
    snapshot.dirty.every((path) =>
      isProtected(path) || path === state.record.path || Object.hasOwn(state.kept, path)
    );
  if (!rules.needsCommit(facts) || !isKnown || rules.scopeRule(facts)) return facts;
  await adoptUnseen(task, facts);
  await commit(task, facts);
  const failure = task.state.commitFailure;
  if (failure) {
    refuse("OAH_COMMIT_FAILED", `git did not make the commit in ${state.worktree}:`, {
      details: failure.output,
    });
  }
  return await observeWork(task);
}
