import { removeAndPrune } from "../platform/files.ts";
import { restorePaths, type Snapshot } from "../platform/snapshot.ts";
import { capped, shortSha } from "../platform/text.ts";
import { contentOf } from "./content.ts";
import type { Before, OpenCommand } from "./events.ts";
import type { Task } from "./task.ts";

// Checks, set-up and commit hooks are other people's commands, and may change the worktree. Each is recorded
// before it starts, so that after a crash its traces are not taken for somebody's work.

export function beginCommand(
  task: Task,
  what: OpenCommand["what"],
  { head, tree, untracked }: Snapshot,
): void {
  task.record({ type: "command-started", command: { what, before: { head, tree, untracked } } });
}

/** Sorts what a check did into leftovers and rewrites, and in oah's own worktree undoes both. */
export async function endCheck(
  task: Task,
  before: Before,
): Promise<{ after: Snapshot; rewritten: string[] }> {
  const { own, worktree } = task.state;
  const { after, created } = await task.snapshotAfter(before);
  const rewritten = (await task.git.changes(before.tree, after.tree)).map(({ path }) => path);
  if (own) { for (const path of created) removeAndPrune(worktree, path); }
  const undoes = own && rewritten.length > 0;
  if (undoes) {
    await restorePaths(task.git, before.tree, rewritten);
    task.notice(
      "OAH_REWRITE_UNDONE",
      `${capped(rewritten, 4).join(", ")} changed while a check ran, and was put back. ` +
        `That version is in the git tree ${shortSha(after.tree)}.`,
    );
  }
  task.record({ type: "check-ended", leftovers: created });
  return { after: undoes ? await task.snapshot() : after, rewritten };
}

/** What set-up leaves is not the task's work, even where the project forgot to ignore it. */
export async function endSetup(
  task: Task,
  before: Before,
  done: { copied: string[]; ms: number; ok: boolean },
): Promise<void> {
  const { after, created } = await task.snapshotAfter(before);
  const content = await contentOf(task.git, after);
  task.record({
    type: "set-up",
    tree: done.ok ? after.tree : null,
    content,
    installed: [...done.copied, ...created],
    ms: done.ms,
  });
}

/** A hook may have rewritten files. That content is new, so the gates will run on it. */
export async function endCommit(task: Task): Promise<string> {
  const after = await task.snapshot();
  task.record({ type: "committed", head: after.head, content: await contentOf(task.git, after) });
  return after.head;
}

/** Closes a command that a crash left open. */
export async function endBrokenCommand(task: Task): Promise<void> {
  if (!task.state.openCommand) return;
  const { what, before } = task.state.openCommand;
  if (what === "setup") return await endSetup(task, before, { copied: [], ms: 0, ok: false });
  // The user may have been at the files since, so everything is saved in git before anything is removed.
  const now = await task.snapshot();
  if (what === "commit") {
    return now.head === before.head
      ? task.record({ type: "check-ended", leftovers: [] })
      : void await endCommit(task);
  }
  const created = now.untracked.filter((path) => !before.untracked.includes(path));
  await endCheck(task, before);
  if (created.length === 0) return;
  task.notice(
    "OAH_REWRITE_UNDONE",
    `${
      capped(created, 4).join(", ")
    } appeared during a check that was cut off, and counts as its leftover. ` +
      `It is in the git tree ${shortSha(now.tree)}.`,
  );
}
