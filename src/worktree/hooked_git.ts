import type { GitOptions, GitResult } from "../platform/git.ts";
import type { Task } from "../task/task.ts";
import { worktreeEnv } from "./environment.ts";
import { withNet } from "./net/net.ts";
import { hookOptions, replayOptions } from "./net/worktree_hooks.ts";
import { refusePlainText } from "./plain_text.ts";

/** A git command in the task's worktree that runs the project's hooks, as a commit or a rebase does. */
export async function gitWithHooks(
  task: Task,
  label: string,
  args: string[],
  { env, ...options }: GitOptions = {},
): Promise<GitResult> {
  const [hooks] = await Promise.all([
    args.includes("rebase") ? replayOptions(task) : hookOptions(task),
    args[0] === "commit" && refusePlainText(task),
  ]);
  return await withNet(
    task,
    { kind: "commit", label, edits: true },
    (traced) =>
      task.git.under(worktreeEnv(task)).attempt([...hooks, ...args], {
        ...options,
        env: { ...env, ...traced },
      }),
  );
}
