import { oah } from "../platform/advice.ts";
import { parseConfig } from "../platform/config.ts";
import { checked, insist, refuse } from "../platform/errors.ts";
import { remove } from "../platform/files.ts";
import { CONFIG_FILE, isPaperwork } from "../platform/paths.ts";
import { targetName, targetRef } from "../platform/remote.ts";
import { readStatus, type Snapshot, stageAll } from "../platform/snapshot.ts";
import { initNewSubmodules, updateSubmodules } from "../platform/submodules.ts";
import { among, capped, lastLines, shortSha, unique } from "../platform/text.ts";
import { commitsIn } from "../task/authors.ts";
import { contentAt, contentOf } from "../task/content.ts";
import type { Before } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import { beginCommand, reportUndone } from "./commands.ts";
import { worktreeEnv } from "./environment.ts";
import { gitWithHooks } from "./hooked_git.ts";
import { initCommitsIn } from "./init_commit.ts";
import { carryOverConflicts, rulesAt } from "./init_files.ts";
import { keep } from "./origin.ts";
import { addedPaths, clearTheWay, overwrite, pathsAddedBy } from "./overwrite.ts";
import { isRebasing, rebaseFolders } from "./pending.ts";
import { liftRewrites } from "./rewritten.ts";
import { holdAside, setAside } from "./set_aside.ts";
import { bringScopeIn, carryRules } from "./worktree.ts";

/** A user's own settings must not stash for them, move their other branches along, or trim a message. */
const REBASE = [
  "-c",
  "commit.cleanup=verbatim",
  "-c",
  "rebase.autoStash=false",
  "-c",
  "rebase.updateRefs=false",
  "-c",
  "rebase.autoSquash=false",
  "rebase",
];
/** After a conflict git has a message edited, with comments of its own in it. This gives it the one that the commit had. */
const SAME_MESSAGE = "git log -1 --no-show-signature --pretty=format:%B REBASE_HEAD -- >";

async function snapshotAfterMove(task: Task): Promise<Snapshot> {
  const { own, start, checkout } = task.state;
  if (!own) await initNewSubmodules(task.git, start);
  await updateSubmodules(task.git, own ? checkout : task.git.cwd);
  return await task.snapshot();
}

/** On a base whose rules cannot be read, a task could do nothing more, not even move on to one that mends them. */
async function insistOnRules(
  task: Task,
  base: string,
  then = oah`sync ${task.name}`,
  how = "then:",
): Promise<void> {
  const { problem } = await checked(async () =>
    parseConfig((await rulesAt(task.git, base)).config, `${shortSha(base)}:${CONFIG_FILE}`)
  );
  insist(
    problem && { ...problem, next: then.after(`Correct that on ${targetName(task.state.target)}, ${how}`) },
  );
}

/** Records a new base, whose rules now judge the task. What the user had kept stays kept. */
async function moveBase(task: Task, base: string, snapshot: Snapshot, content: string): Promise<void> {
  const { kept, touched, rules: earlier } = task.state;
  const [loaded, changes] = await Promise.all([
    rulesAt(task.git, base),
    task.git.changes(base, snapshot.tree),
  ]);
  const rules = loaded.config === null && earlier.fromCheckout ? earlier : loaded;
  const isTouched = among(touched);
  const rebased = task.state.syncing
    ? keep(changes.filter(({ path }) => Object.hasOwn(kept, path) && !isTouched(path)), snapshot.tree)
    : kept;
  task.record({ type: "based", base, rules, kept: rebased, content, head: snapshot.head });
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
  await insistOnRules(
    task,
    shared,
    oah`resume ${task.name}`,
    `then: fetch and rebase again in ${worktree}, and`,
  );
  await moveBase(
    task,
    shared,
    snapshot,
    shared === snapshot.head ? await contentAt(task.git, shared) : content,
  );
}

/** Moves oah's own worktree to a newer base before any work is in it. */
export async function restartAt(task: Task, base: string): Promise<void> {
  await insistOnRules(task, base);
  const before = await task.snapshot();
  const added = await addedPaths(task.git, before.head, base);
  // A task counts as untouched whatever was done to its paperwork.
  const edited = [...before.staged, ...before.unstaged, ...before.untracked.filter(among(added))];
  setAside(task, unique(edited.filter(isPaperwork)), "Edited, and in the way of the new base", "copy");
  await clearTheWay(task, added);
  beginCommand(task, "restart", before, { onto: base });
  await task.git.run(["reset", "--quiet", "--hard", base]);
  const snapshot = await snapshotAfterMove(task);
  await moveBase(task, base, snapshot, await contentOf(task.git, snapshot));
  await carryRules(task);
}

/** Goes through with a restart that was cut off. */
export async function restartAgain(task: Task, base: string, before: Before): Promise<void> {
  const { head, tree, untracked } = await task.snapshot();
  const pathsFrom = (from: string) => task.git.pathsBetween(from, tree);
  const [changed, unlikeBase] = await Promise.all([pathsFrom(before.tree), pathsFrom(base)]);
  const staying = new Set(untracked).difference(new Set(await addedPaths(task.git, head, base)));
  const edited = changed.filter(among(unlikeBase)).filter((path) => !staying.has(path));
  if (edited.length > 0) await holdAside(task, head, tree);
  reportUndone(task, edited, "during a sync that was cut off", tree);
  await restartAt(task, base);
}

/** Whichever way a rebase goes, it may write what the new base adds, and what any of the task's commits does. */
async function clearForRebase(task: Task): Promise<void> {
  const { git, state: { base, syncing } } = task;
  const { head, onto } = syncing!;
  const added = await Promise.all([
    addedPaths(git, head, onto),
    addedPaths(git, onto, head),
    pathsAddedBy(git, [`${base}..${head}`]),
  ]);
  await clearTheWay(task, unique(added.flat()));
}

/** Before a rebase is taken back: keeps what was done in the worktree since it stopped at `conflict`. */
async function keepResolution(task: Task, { head, tree }: Snapshot, during: string): Promise<void> {
  const { conflict, head: start } = task.state.syncing!;
  const paths = await task.git.pathsBetween(conflict?.tree ?? start, tree);
  if (paths.length > 0) await holdAside(task, head, tree);
  reportUndone(task, paths, during, tree);
  await clearForRebase(task);
}

/** No worker is paid for a conflict in the commit of `init`'s files. */
async function settleInitConflicts(task: Task, paths: string[]): Promise<boolean> {
  const { git, state: { base, checkout, syncing } } = task;
  const [inits, stoppedAt] = await Promise.all([
    initCommitsIn(task, base, syncing!.head),
    git.commitOf("REBASE_HEAD"),
  ]);
  return inits.some(({ sha }) => sha === stoppedAt) && await carryOverConflicts(git, checkout, paths);
}

/** Runs one rebase command, and records where it ends up. A conflict that was resolved before is not new. */
async function rebase(task: Task, ...args: string[]): Promise<void> {
  const { git, state } = task;
  await clearForRebase(task);
  const result = await gitWithHooks(task, "the rebase", [...REBASE, ...args], {
    env: { GIT_EDITOR: SAME_MESSAGE },
  });
  task.session.signal.throwIfAborted();
  const snapshot = await snapshotAfterMove(task);
  const resolved = snapshot.conflicted.length > 0 && state.syncing!.resolutions[snapshot.tree];
  if (resolved) {
    await stageAll(git, snapshot);
    await overwrite(task, resolved, await git.pathsBetween(snapshot.tree, resolved));
    await rebase(task, "--continue");
  } else if (snapshot.conflicted.length > 0 && await settleInitConflicts(task, snapshot.conflicted)) {
    await stageAll(git, snapshot);
    await rebase(task, "--continue");
  } else if (snapshot.conflicted.length > 0) {
    task.record({ type: "sync-conflicted", paths: snapshot.conflicted, tree: snapshot.tree });
    task.notice(
      "OAH_SYNC_CONFLICTED",
      `The rebase had conflicts in ${capped(snapshot.conflicted, 6).join(", ")}.`,
    );
  } else {
    if (!isRebasing(state.worktree)) await recordRebase(task, snapshot);
    if (result.ok) return;
    refuse("OAH_GIT_FAILED", `The rebase onto ${targetName(state.target)} failed in ${state.worktree}.`, {
      // After a signature fails, git's hints, in any language, are longer than its cause.
      details: lastLines(result.stderr.replace(/^hint:.*/gm, ""), 20),
      next: oah`sync ${task.name}`.after("Correct the cause, then:"),
    });
  }
}

/** Where the target has been set up meanwhile, the task's own commit of `init`'s files is left behind. */
async function rebaseFromStart(task: Task): Promise<void> {
  const { base, syncing } = task.state;
  const { head, onto } = syncing!;
  const setUp = (await initCommitsIn(task, base, head)).find(({ parent }) => parent === base);
  const isSpare = setUp && await task.git.show(onto, CONFIG_FILE) !== null;
  await rebase(task, "--quiet", "--onto", onto, isSpare ? setUp.sha : base);
}

export async function startRebase(task: Task, onto: string): Promise<void> {
  await insistOnRules(task, onto);
  await bringScopeIn(task);
  await liftRewrites(task);
  const { branch, head } = await readStatus(task.git);
  task.record({ type: "sync-started", onto, from: branch ?? head!, head: head! });
  await rebaseFromStart(task);
}

/**
 * Goes back to the branch, which git moves only once a rebase is complete. What a git that was cut off left
 * cannot be trusted: `--continue` may skip the commit that it was at, and `--abort` may not be able to read it.
 */
async function rewindRebase(task: Task, snapshot: Snapshot): Promise<void> {
  const { own, worktree, syncing } = task.state;
  reportUndone(task, snapshot.dirty, "during a rebase that was cut off", snapshot.tree);
  if (snapshot.dirty.length > 0) await holdAside(task, snapshot.tree);
  await clearForRebase(task);
  // The checkout removes only what is in the index.
  if (own) await stageAll(task.git, snapshot);
  await task.git.run(["checkout", "--quiet", "--force", syncing!.from, "--"], { env: worktreeEnv(task) });
  rebaseFolders(worktree).forEach(remove);
}

export async function continueRebase(task: Task, snapshot: Snapshot): Promise<void> {
  if (task.state.syncing!.startedAt !== null) return await rewindRebase(task, snapshot);
  task.record({ type: "sync-continued", tree: snapshot.tree });
  await stageAll(task.git, snapshot);
  await rebase(task, "--continue");
}

export async function abortRebase(task: Task): Promise<void> {
  await keepResolution(task, await task.snapshot(), "during the rebase that you aborted");
  await task.git.run(["rebase", "--abort"]);
  await recordRebase(task, await snapshotAfterMove(task));
}

/** A worker that went on with the rebase itself may have skipped a commit, so the branch is put back as it was. */
export async function refuseIfRebaseMoved(task: Task, stoppedAt: string): Promise<void> {
  const { worktree, syncing } = task.state;
  const snapshot = await task.snapshot();
  if (isRebasing(worktree) && snapshot.head === stoppedAt) return;
  await keepResolution(task, snapshot, "while a worker moved the rebase on");
  if (isRebasing(worktree)) await task.git.run(["rebase", "--abort"]);
  await task.git.run(["reset", "--quiet", "--keep", syncing!.head]);
  await recordRebase(task, await snapshotAfterMove(task));
  refuse(
    "OAH_SYNC_CONFLICT",
    "The worker moved the rebase on by itself, which can drop commits. The branch is as it was before.",
    {
      next: oah`sync ${task.name}`,
    },
  );
}

/** For a sync with no rebase under way: one that was cut off starts again, and any other has ended. */
export async function settleRebase(task: Task, snapshot: Snapshot): Promise<void> {
  const { onto, startedAt } = task.state.syncing!;
  const isCutOff = startedAt !== null && !await task.git.contains(snapshot.head, onto);
  await (isCutOff ? rebaseFromStart(task) : recordRebase(task, await snapshotAfterMove(task)));
}

/** Records how a rebase ended, whoever ended it. */
async function recordRebase(task: Task, snapshot: Snapshot): Promise<void> {
  const { onto, head } = task.state.syncing!;
  const content = await contentOf(task.git, snapshot);
  if (!await task.git.contains(snapshot.head, onto)) {
    task.record({ type: "sync-dropped", content });
    return task.session.report({
      kind: "did",
      ok: false,
      text: "sync: the rebase was aborted, so the task is still on its old base",
    });
  }
  const [had, has] = await Promise.all([
    commitsIn(task, [`${task.state.base}..${head}`]),
    commitsIn(task, [`${onto}..${snapshot.head}`]),
  ]);
  for (
    const { sha, key } of had.filter(({ key, isSetUp }) =>
      !isSetUp && !has.some((commit) => commit.key === key)
    )
  ) {
    task.notice(
      "OAH_SYNC_DROPPED",
      `The rebase left out "${
        key.replace(/^\d+ /, "")
      }". Unless the target has that change already: git cherry-pick ${shortSha(sha)}`,
    );
  }
  await moveBase(task, onto, snapshot, content);
  task.session.report({
    kind: "did",
    ok: true,
    text: `sync: rebased onto ${targetName(task.state.target)} at ${shortSha(onto)}`,
  });
}
