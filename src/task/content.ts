import { type Git, splitNul } from "../platform/git.ts";
import { TASKS_FOLDER } from "../platform/paths.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import { digestOf } from "../platform/text.ts";

/**
 * A digest of the project's files, task folders aside. It is made of git's own ids for the top-level
 * entries, so it costs the same for any size of project and does not change when the content is committed.
 */
export async function contentOf(
  git: Git,
  { tree, submoduleTrees }: Pick<Snapshot, "tree" | "submoduleTrees">,
) {
  const entries = splitNul(await git.remember(["ls-tree", "-z", tree, "--", ".", ".oah/"]));
  return await digestOf(entries.filter((entry) => !entry.endsWith(`\t${TASKS_FOLDER}`)), submoduleTrees);
}

export function contentAt(git: Git, commit: string): Promise<string> {
  return contentOf(git, { tree: commit, submoduleTrees: [] });
}
