// In a copy of a repository, a task's uncommitted work lies in a worktree of the original, which is only ever read.
import { exists, lstat, remove } from "../platform/files.ts";
import { ANY_LINE_ENDS, joinNul, splitNul } from "../platform/git.ts";
import { copyIndex, gitFolder, restorePaths } from "../platform/snapshot.ts";
import { among } from "../platform/text.ts";
import { ownerOf } from "../platform/worktree_links.ts";
import { contentAt } from "../task/content.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";

/** The files in `folder` as a tree of this repository, read through the task's own worktree. */
async function treeOf({ git, state }: Task, folder: string): Promise<string> {
  const record = gitFolder(state.worktree);
  const index = `${record}/index.oah-original`;
  const env = { GIT_DIR: record, GIT_WORK_TREE: folder, GIT_INDEX_FILE: index, GIT_OPTIONAL_LOCKS: "0" };
  const there = git.at(folder);
  try {
    copyIndex(`${record}/index`, index);
    const listing = await there.run(["ls-files", "-z", "--modified", "--others", "--exclude-standard"], {
      env,
    });
    const isInstalled = among(state.installed);
    const paths = splitNul(listing).filter((path) =>
      !isInstalled(path) && !lstat(`${folder}/${path}`)?.isDirectory
    );
    const update = [...ANY_LINE_ENDS, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
    await there.run(update, { env, input: joinNul(paths) });
    return await there.run(["write-tree"], { env });
  } finally {
    remove(index);
  }
}

/** Brings the work into the task's new worktree, unless the original has gone on with it since the copy was made. */
export async function takeOriginalWork(
  task: Task,
  folder: string,
  { content, implemented }: Pick<TaskState, "content" | "implemented">,
): Promise<void> {
  const { git } = task;
  const tree = exists(`${folder}/.git`) ? await treeOf(task, folder) : null;
  if (tree && (ownerOf(folder) === null || await contentAt(git, tree) === content)) {
    const changes = await git.changes((await git.commitOf("HEAD"))!, tree);
    task.forgetLook();
    await restorePaths(git, tree, changes.map(({ path }) => path));
    await git.run(["reset", "--quiet"]);
    task.record({ type: "prepared", content, kept: {}, implemented });
  } else if (task.state.content !== content) {
    task.notice(
      "OAH_MOVE_FOLLOWED",
      `The original has gone on in ${folder}, so this copy starts from the task's last commit.`,
    );
  }
}
