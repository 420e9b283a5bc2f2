// A set-up's hooks are taken out of what all worktrees share. The commits in its own worktree still run them.
import { exists, listFolder, readText, remove, writeText } from "../../platform/files.ts";
import { posixWord } from "../../platform/shell_words.ts";
import { gitFolder } from "../../platform/snapshot.ts";
import type { Task } from "../../task/task.ts";
import { type GitHookFile, writeHook } from "./shared_hooks.ts";

/** It goes with the worktree. */
const folderOf = (worktree: string): string => `${gitFolder(worktree)}/oah-hooks`;

export const keepHooksPath = (worktree: string, path: string): void =>
  writeText(`${folderOf(worktree)}/path`, path);

export const keepHook = (worktree: string, name: string, hook: GitHookFile): void =>
  writeHook(`${folderOf(worktree)}/installed/${name}`, hook);

/** The options with which git runs the hooks of this worktree's set-up. Where the user has the same hook, theirs runs. */
export async function hookOptions({ state, session, git }: Task): Promise<string[]> {
  const folder = folderOf(state.worktree);
  if (!exists(folder)) return [];
  const path = readText(`${folder}/path`);
  if (path) return ["-c", `core.hooksPath=${path}`];
  if (await git.ask(["config", "core.hooksPath"]) !== null) return [];
  remove(`${folder}/all`);
  // A hook may look for files beside itself, so each is started where it lies.
  for (const from of [`${folder}/installed`, `${session.commonDir}/hooks`]) {
    for (const { name } of listFolder(from)) {
      const hook = posixWord(`${from}/${name}`);
      writeText(`${folder}/all/${name}`, `#!/bin/sh\n[ -x ${hook} ] || exit 0\nexec ${hook} "$@"\n`, 0o755);
    }
  }
  return ["-c", `core.hooksPath=${folder}/all`];
}
