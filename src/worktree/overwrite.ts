// git writes over ignored files without a word, in a rebase, a reset or a merge. Whatever lets it do so starts here.
import { dirname } from "pathe";
import { lstat, removeAndPrune } from "../platform/files.ts";
import { type Git, splitNul } from "../platform/git.ts";
import { restorePaths } from "../platform/snapshot.ts";
import { among, unique } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { handiworkAmong, listIgnored } from "./handiwork.ts";
import { holdAside, setAside } from "./set_aside.ts";

/** Short enough for a command line on Windows. */
const PATHS_AT_ONCE = 200;

/** What is on disk at `path`, or the file or link that stands where one of its folders should be. */
function occupantOf(root: string, path: string): string[] {
  const above: string[] = [];
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) above.unshift(folder);
  const blocker = above.find((folder) => lstat(`${root}/${folder}`)?.isDirectory === false);
  return blocker ? [blocker] : lstat(`${root}/${path}`) ? [path] : [];
}

/** The ignored files that git would replace to write `paths`. */
export async function ignoredInTheWay(git: Git, paths: string[]): Promise<string[]> {
  const occupants = unique(paths.flatMap((path) => occupantOf(git.cwd, path)));
  const found: string[][] = [];
  for (let at = 0; at < occupants.length; at += PATHS_AT_ONCE) {
    found.push(await listIgnored(git, ...occupants.slice(at, at + PATHS_AT_ONCE)));
  }
  return unique(found.flat());
}

/** The paths that `to` has and `from` lacks. Only there can a checkout of `from` have an ignored file. */
export async function addedPaths(git: Git, from: string, to: string): Promise<string[]> {
  return splitNul(
    await git.run(["diff-tree", "-r", "-z", "--no-renames", "--name-only", "--diff-filter=A", from, to]),
  );
}

/** The paths that any of these commits adds. Replaying them writes each, even if a later one takes it out again. */
export async function pathsAddedBy(git: Git, commits: string[]): Promise<string[]> {
  const input = await git.run(["rev-list", "--no-merges", ...commits]);
  const flags = ["-r", "-z", "--no-renames", "--name-only", "--no-commit-id", "--diff-filter=A"];
  return input ? splitNul(await git.run(["diff-tree", "--stdin", ...flags], { input: `${input}\n` })) : [];
}

/** Sets aside what no snapshot holds and git would replace to write `paths`. */
export async function clearTheWay(task: Task, paths: string[]): Promise<void> {
  const inTheWay = await ignoredInTheWay(task.git, paths);
  const { worktree, installed } = task.state;
  const made = await handiworkAmong(task, unique([...inTheWay, ...installed.filter(among(paths))]));
  const isIgnored = among(inTheWay);
  setAside(task, made.filter(isIgnored), "Ignored, and in the way of a file that git tracks");
  setAside(task, made.filter((path) => !isIgnored(path)), "Edited since set-up made it", "copy");
  // `restorePaths` would add them to git's objects, and they may hold keys.
  for (const path of inTheWay) removeAndPrune(worktree, path);
}

/** Writes `paths` as they are in `tree`. For paths whose present content is committed, or will be put back. */
export async function overwrite(task: Task, tree: string, paths: string[]): Promise<void> {
  await clearTheWay(task, paths);
  await restorePaths(task.git, tree, paths);
}

/** The same for undoing somebody's changes, which stay in the tree `now`. */
export async function putBack(task: Task, now: string, tree: string, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  task.forgetLook();
  await holdAside(task, now);
  await overwrite(task, tree, paths);
}
