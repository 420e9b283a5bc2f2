import { refuse } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { type Git, type GitResult, splitNul } from "../platform/git.ts";
import { targetName, targetRef } from "../platform/remote.ts";
import { gitFolder, type Snapshot, stageAll } from "../platform/snapshot.ts";
import { capped, lastLines, shortSha } from "../platform/text.ts";
import { contentAt, contentOf } from "./content.ts";
import { worktreeEnv } from "./environment.ts";
import { rulesAt } from "./init_files.ts";
import { keep } from "./origin.ts";
import type { Task } from "./task.ts";
import { carryRules } from "./worktree.ts";

/** A user's own settings must not stash for them, or move their other branches along. */
const REBASE = [
  "-c",
  "rebase.autoStash=false",
  "-c",
  "rebase.updateRefs=false",
  "-c",
  "rebase.autoSquash=false",
  "rebase",
];

export function isRebasing(worktree: string): boolean {
  const folder = gitFolder(worktree);
  return exists(`${folder}/rebase-merge`) || exists(`${folder}/rebase-apply`);
}

/** Records a new base, whose rules now judge the task. What the user had kept stays kept. */
async function moveBase(task: Task, base: string, snapshot: Snapshot, content: string): Promise<void> {
  const { kept, rules: earlier } = task.state;
  const [loaded, changes] = await Promise.all([
    rulesAt(task.git, base),
    task.git.changes(base, snapshot.tree),
  ]);
  const rules = loaded.config === null && earlier.fromCheckout ? earlier : loaded;
  const rebased = task.state.syncing
    ? keep(changes.filter(({ path }) => Object.hasOwn(kept, path)), snapshot.tree)
    : kept;
  task.record({ type: "based", base, rules, kept: rebased, content });
}

/** Notices that someone pulled, merged or rebased by hand. */
export async function followBase(task: Task): Promise<void> {
  const { base, target, syncing, worktree, content } = task.state;
  if (syncing || isRebasing(worktree)) return;
  const shared = await task.git.ask(["merge-base", "HEAD", targetRef(target)]);
  if (!shared || shared === base || !await task.git.contains(shared, base)) return;
  const snapshot = await task.snapshot();
  // Work on the target branch itself, or work that has arrived there, is still this task's.
  const hasArrived = task.state.finishedAt !== null && await task.git.contains(shared, task.state.finishedAt);
  if (hasArrived || (!target.remote && snapshot.branch === target.branch)) return;
  await moveBase(
    task,
    shared,
    snapshot,
    shared === snapshot.head ? await contentAt(task.git, shared) : content,
  );
}

/** Moves oah's own worktree to a newer base before any work is in it. */
export async function restartAt(task: Task, base: string): Promise<void> {
  await task.git.run(["reset", "--quiet", "--hard", base]);
  const snapshot = await task.snapshot();
  await moveBase(task, base, snapshot, await contentOf(task.git, snapshot));
  await carryRules(task);
}

async function afterRebaseCommand(task: Task, result: GitResult): Promise<void> {
  const snapshot = await task.snapshot();
  if (snapshot.conflicted.length > 0) {
    task.record({ type: "sync-conflicted", paths: snapshot.conflicted, tree: snapshot.tree });
    task.notice(
      "OAH_SYNC_CONFLICTED",
      `The rebase had conflicts in ${capped(snapshot.conflicted, 6).join(", ")}.`,
    );
  } else if (!result.ok) {
    if (!isRebasing(task.state.worktree)) await settleRebase(task, snapshot);
    refuse(
      "OAH_GIT_FAILED",
      `The rebase onto ${targetName(task.state.target)} failed in ${task.state.worktree}.`,
      {
        details: lastLines(result.stderr, 8),
        next: `Correct the cause, then: oah sync ${task.name}`,
      },
    );
  }
}

function rebase(task: Task, ...args: string[]): Promise<GitResult> {
  return task.git.attempt([...REBASE, ...args], { env: { ...worktreeEnv(task), GIT_EDITOR: "true" } });
}

export async function startRebase(task: Task, onto: string): Promise<void> {
  task.record({ type: "sync-started", onto });
  await afterRebaseCommand(task, await rebase(task, "--quiet", "--onto", onto, task.state.base));
}

export async function continueRebase(task: Task, snapshot: Snapshot): Promise<void> {
  await stageAll(task.git, snapshot);
  await afterRebaseCommand(task, await rebase(task, "--continue"));
}

export async function abortRebase(task: Task): Promise<void> {
  await task.git.run(["rebase", "--abort"]);
  await settleRebase(task, await task.snapshot());
}

/** Records how a rebase ended, whoever ended it. */
export async function settleRebase(task: Task, snapshot: Snapshot): Promise<void> {
  const { onto } = task.state.syncing!;
  const content = await contentOf(task.git, snapshot);
  if (!await task.git.contains(snapshot.head, onto)) return task.record({ type: "sync-dropped", content });
  await moveBase(task, onto, snapshot, content);
  task.session.report({
    kind: "did",
    ok: true,
    text: `sync: rebased onto ${targetName(task.state.target)} at ${shortSha(onto)}`,
  });
}

/** Conflicted files that still hold markers, or that nobody has touched: leaving one as it is would pick a side. */
export async function unresolvedFiles(
  git: Git,
  conflict: { paths: string[]; tree: string },
  snapshot: Snapshot,
): Promise<string[]> {
  const [marked, changes] = await Promise.all([
    git.ask(["--literal-pathspecs", "grep", "-z", "-l", "-E", "^(<{7}|>{7}) ", "--", ...conflict.paths]),
    git.changes(conflict.tree, snapshot.tree),
  ]);
  const hasMarkers = new Set(splitNul(marked ?? ""));
  const isUntouched = (path: string) =>
    snapshot.conflicted.includes(path) && !changes.some((change) => change.path === path);
  return conflict.paths.filter((path) => hasMarkers.has(path) || isUntouched(path));
}
