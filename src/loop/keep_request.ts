// A worker may not undo a change that the user asked for, whatever a check or a reviewer wants.
import { isPaperwork } from "../platform/paths.ts";
import { isTestPath } from "../proof/test_files.ts";
import { contentOf } from "../task/content.ts";
import type { Task } from "../task/task.ts";
import { putBack } from "../worktree/overwrite.ts";

/** Short enough for a command line on Windows. */
const MAX_PATHS = 200;

/** Takes back a call that began at the tree `given`, if it has brought the code back to `beforeRequest`. */
export async function keepRequest(task: Task, given: string, beforeRequest: string): Promise<void> {
  const { git } = task;
  const pathsFrom = async (from: string, to: string) =>
    (await git.changes(from, to)).map(({ path }) => path).filter((path) => !isPaperwork(path));
  const asked = await pathsFrom(beforeRequest, given);
  const code = asked.filter((path) => !isTestPath(path));
  const paths = (code.length > 0 ? code : asked).slice(0, MAX_PATHS);
  const hasRequest = async (tree: string) => {
    const diff = [
      "diff-tree",
      "-r",
      "-p",
      "-w",
      "--ignore-blank-lines",
      "--no-ext-diff",
      beforeRequest,
      tree,
    ];
    return /^(@@|Binary|new file|deleted file)/m.test(
      await git.run(["--literal-pathspecs", ...diff, "--", ...paths]),
    );
  };
  if (paths.length === 0 || !await hasRequest(given)) return;
  const { tree } = await task.snapshot();
  if (await hasRequest(tree)) return;
  const changed = await pathsFrom(given, tree);
  await putBack(task, tree, given, changed);
  const content = await contentOf(git, await task.snapshot());
  task.record({ type: "undone", paths: changed, from: tree, content }, { type: "request-undone" });
}
