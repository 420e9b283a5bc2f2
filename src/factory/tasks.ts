// The task for an issue: this clone's, the one that another machine has published, or a new one.
import { dropTask } from "../app/drop.ts";
import { openRun } from "../app/open.ts";
import { takeOver } from "../app/takeover.ts";
import { findPublished } from "../github/published.ts";
import { pastHeads } from "../github/pulls.ts";
import { exists } from "../platform/files.ts";
import { nestOf } from "../platform/layout.ts";
import type { TaskEvent } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import type { FactoryPass, IssueView } from "./look.ts";
import { requestFor } from "./replies.ts";

/** Whether another machine has built the issue and pushed it since this clone began. */
async function isOvertaken({ session, name, state }: Task): Promise<boolean> {
  const published = state.pushed ? null : await findPublished(session, { name });
  return published !== null && !pastHeads(state).includes(published.head);
}

/** An attempt that was given up is kept under another name, since the published one needs its branch and folder. */
async function setAside({ session, state: { branch, worktree } }: Task): Promise<void> {
  const { git } = session;
  const suffix = `-set-aside-${Date.now()}`;
  if (exists(worktree)) {
    const kept = nestOf(worktree) + suffix;
    await git.run(["worktree", "move", worktree, kept]);
    session.report({
      kind: "did",
      ok: true,
      text: `this clone's own attempt is kept in ${kept}`,
    });
  }
  if (await git.commitOf(`refs/heads/${branch}`)) await git.run(["branch", "-m", branch!, branch + suffix]);
}

export async function taskFor(
  { github: { session }, limits }: FactoryPass,
  { task, issue, talk }: IssueView,
): Promise<Task> {
  if (task.exists && !task.state.ending && await isOvertaken(task)) {
    await dropTask(task);
  }
  if (task.exists && task.state.ending?.how === "abandoned") await setAside(task);
  const start: TaskEvent[] = [{ type: "issue-taken", number: issue.number }, { type: "budgeted", limits }];
  if ((!task.exists || task.state.ending) && !await takeOver(session, task.name)) {
    await openRun(session, { request: requestFor(issue, talk), task: task.name, yes: true });
    start.push({ type: "issue-heard", how: "told", replies: talk.replies.map(({ id }) => id) });
  }
  if (!task.state.fromGitHub?.issue) task.record(...start);
  return task;
}
