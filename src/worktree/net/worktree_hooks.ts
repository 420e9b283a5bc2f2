// A set-up's hooks are taken out of what all worktrees share. The commits in its own worktree still run them.
import { dirname, isAbsolute, resolve } from "pathe";
import {
  exists,
  listFolder,
  lstat,
  makeFolder,
  readText,
  remove,
  removeAndPrune,
  stat,
  writeText,
} from "../../platform/files.ts";
import { joinNul, splitNul } from "../../platform/git.ts";
import { posixWord } from "../../platform/shell_words.ts";
import { gitFolder } from "../../platform/snapshot.ts";
import type { Task } from "../../task/task.ts";
import { type GitHookFile, writeHook } from "./shared_hooks.ts";

const WORDS_A_MESSAGE = "prepare-commit-msg";

/** It goes with the worktree. */
const folderOf = (worktree: string): string => `${gitFolder(worktree)}/oah-hooks`;

export const keepHooksPath = (worktree: string, path: string): void =>
  writeText(`${folderOf(worktree)}/path`, path);

export const keepHook = (worktree: string, name: string, hook: GitHookFile): void =>
  writeHook(`${folderOf(worktree)}/installed/${name}`, hook);

/**
 * A relative `core.hooksPath` may name what only the user's checkout has. Hook managers such as husky make ignored files
 * there at install time, which find the tracked hooks by their own place. So those are copied.
 */
async function lendHooks({ state: { checkout, worktree }, git }: Task, path: string): Promise<string[]> {
  const theirs = resolve(checkout, path);
  if (isAbsolute(path) || checkout === worktree || !exists(theirs)) return [];
  const listing = await git.at(checkout).ask(
    ["--literal-pathspecs", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", path],
  );
  const missing = splitNul(listing ?? "").filter((file) =>
    stat(`${checkout}/${file}`)?.isFile && !lstat(`${worktree}/${file}`)
  );
  for (const file of missing) {
    makeFolder(dirname(`${worktree}/${file}`));
    Deno.copyFileSync(`${checkout}/${file}`, `${worktree}/${file}`);
  }
  if (missing.length > 0) {
    const { stdout } = await git.attempt(["check-ignore", "-z", "--stdin"], { input: joinNul(missing) });
    for (const file of new Set(missing).difference(new Set(splitNul(stdout)))) removeAndPrune(worktree, file);
  }
  return exists(resolve(worktree, path)) ? [] : ["-c", `core.hooksPath=${theirs}`];
}

/** Has git run the hooks of `sources` from one folder. A hook may look for files beside itself, so each starts where it lies. */
function relay(folder: string, sources: string[], leftOut?: string): string[] {
  remove(folder);
  for (const from of sources) {
    for (const { name } of listFolder(from).filter(({ name }) => name !== leftOut)) {
      const hook = posixWord(`${from}/${name}`);
      writeText(`${folder}/${name}`, `#!/bin/sh\n[ -x ${hook} ] || exit 0\nexec ${hook} "$@"\n`, 0o755);
    }
  }
  return ["-c", `core.hooksPath=${folder}`];
}

/** The options with which git runs the user's hooks here, and those of this worktree's set-up that the user lacks. */
export async function hookOptions(task: Task): Promise<string[]> {
  const { state, session, git } = task;
  const folder = folderOf(state.worktree);
  const path = readText(`${folder}/path`);
  if (path) return ["-c", `core.hooksPath=${path}`];
  const named = await git.ask(["config", "--type=path", "core.hooksPath"]);
  if (named !== null) return named ? await lendHooks(task, named) : [];
  if (!exists(folder)) return [];
  return relay(`${folder}/all`, [`${folder}/installed`, `${session.commonDir}/hooks`]);
}

/** Like `hookOptions`, for commits whose messages are finished. git would run the hook that words one on each again. */
export async function replayOptions(task: Task): Promise<string[]> {
  const { state: { worktree }, git } = task;
  const options = await hookOptions(task);
  const hooks = resolve(worktree, await git.run([...options, "rev-parse", "--git-path", "hooks"]));
  return exists(`${hooks}/${WORDS_A_MESSAGE}`)
    ? relay(`${gitFolder(worktree)}/oah-replay-hooks`, [hooks], WORDS_A_MESSAGE)
    : options;
}
