import type { Snapshot } from "../platform/snapshot.ts";
import { contentOf } from "../task/content.ts";
import type { TaskEvent } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import { beginCommand } from "./commands.ts";
import { putBack } from "./overwrite.ts";

/**
 * Puts `paths` of oah's own worktree back as they are in `tree`, and records that together with `consequences`.
 * After a crash the files are as in `now` again and nothing is recorded, so the step is simply taken anew.
 */
export async function rollBack(
  task: Task,
  now: Snapshot,
  { tree, paths }: { tree: string; paths: string[] },
  ...consequences: TaskEvent[]
): Promise<void> {
  beginCommand(task, "rollback", now);
  await putBack(task, now.tree, tree, paths);
  const content = await contentOf(task.git, await task.snapshot());
  task.record(
    { type: "undone", paths, from: now.tree, content },
    { type: "command-ended", content },
    ...consequences,
  );
}
