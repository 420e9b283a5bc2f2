// The task's branch on the remote, which other people may push to as well.
import { advise, oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import type { Git } from "../platform/git.ts";
import { listedCommit, QUIET_FETCH } from "../platform/remote.ts";
import { operands, shellWord } from "../platform/shell_words.ts";
import { count, lastLines, linesOf, shortSha, unique } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { worktreeEnv } from "../worktree/environment.ts";
import { addedPaths, clearTheWay, pathsAddedBy } from "../worktree/overwrite.ts";
import { liftRewrites } from "../worktree/rewritten.ts";
import { fetchTip, pushingGit } from "../worktree/target.ts";
import { pastHeads, remoteBranchOf } from "./pulls.ts";
import { pushIf } from "./push.ts";

const remoteOf = (task: Task): string => task.state.target.remote!;
const timeoutOf = (task: Task) => ({ timeoutMs: task.settings.preflight.fetch_timeout * 1000 });

/** Empty where the remote has no such branch. */
async function remoteTip(task: Task, git: Git): Promise<string> {
  const ref = `refs/heads/${remoteBranchOf(task)}`;
  const listed = await git.attempt(["ls-remote", "--", remoteOf(task), ref], timeoutOf(task));
  if (!listed.ok) {
    refuse("OAH_REMOTE_UNREACHABLE", `${remoteOf(task)} could not be asked for ${remoteBranchOf(task)}.`, {
      details: lastLines(listed.stderr, 6),
    });
  }
  return listedCommit(listed.stdout, ref) ?? "";
}

/** Fetches the commits of one of the remote's refs, and moves no ref here. Says whether `commit` is then here. */
export async function fetchCommit(task: Task, git: Git, ref: string, commit: string): Promise<boolean> {
  if (await git.commitOf(commit)) return true;
  await git.attempt([...QUIET_FETCH, "--refmap=", "--", remoteOf(task), ref], timeoutOf(task));
  return await git.commitOf(commit) !== null;
}

/** Whether the task loses nothing if `head` takes the place of `commit`. */
export async function supersedes(task: Task, head: string, commit: string): Promise<boolean> {
  return pastHeads(task.state).includes(commit) || await task.git.contains(head, commit);
}

/** Returns the commit that a push of `head` would replace, and refuses if that is somebody else's. */
export async function checkRemoteBranch(task: Task, head: string): Promise<string> {
  const there = await remoteTip(task, await pushingGit(task, remoteOf(task)));
  if (!there || await supersedes(task, head, there)) return there;
  const { name, worktree, pushed, pull } = task.state;
  refuse(
    "OAH_LAND_PUSH_FAILED",
    `${remoteOf(task)}/${remoteBranchOf(task)} holds commits that this task does not have.`,
    {
      next: pushed || pull?.open
        ? oah`resume ${name}`.after("Take them up:")
        : `Look at them, then bring them into ${worktree} or delete that branch.`,
    },
  );
}

/** Publishes the task's branch. It replaces nothing but the task's own earlier commits. */
export async function pushBranch(task: Task, head: string): Promise<void> {
  const branch = remoteBranchOf(task);
  const there = await checkRemoteBranch(task, head);
  const git = await pushingGit(task, remoteOf(task));
  const result = there === head ? null : await pushIf(git, remoteOf(task), branch, head, there);
  if (result && !result.ok) {
    refuse("OAH_LAND_PUSH_FAILED", `${branch} could not be pushed.`, {
      details: lastLines(result.stderr, 8),
    });
  }
  task.record({ type: "pushed", head });
}

function refuseByHand(task: Task, tip: string, why: string, details: string[] = []): never {
  const [remote, branch] = [remoteOf(task), remoteBranchOf(task)];
  const git = `git -C ${shellWord(task.state.worktree)}`;
  refuse("OAH_PR_DIVERGED", `${remote}/${branch} is at ${shortSha(tip)}, ${why}.`, {
    details,
    next: advise(
      `To keep both: ${git} merge ${shortSha(tip)}`,
      `To keep only what is there: ${git} reset --keep ${shortSha(tip)}`,
      oah`resume ${task.name}`.after("Then:"),
      `To drop what is there, and close its pull request: git push --delete ${operands(remote, branch)}`,
    ),
  });
}

async function containedIn(git: Git, commit: string, candidates: string[]): Promise<string[]> {
  const answers = await Promise.all(candidates.map((candidate) => git.contains(commit, candidate)));
  return candidates.filter((_, index) => answers[index]);
}

/** Merges where the task still has the commits that they were made on, and copies them where it was rebased since. */
async function takeUp(
  task: Task,
  head: string,
  tip: string,
  shared: string[],
  target: string,
): Promise<number> {
  const { git } = task;
  const theirs = [
    "--cherry-pick",
    "--right-only",
    "--no-merges",
    `${head}...${tip}`,
    "--not",
    target,
    ...shared,
  ];
  const commits = linesOf(await git.run(["rev-list", "--reverse", "--topo-order", ...theirs])).filter(
    Boolean,
  );
  const subject = `Merge the commits pushed to ${remoteBranchOf(task)}`;
  const args = (await containedIn(git, head, shared)).length === shared.length
    ? ["merge", "--quiet", "--ff", "--no-edit", "--no-autostash", "--no-overwrite-ignore", "-m", subject, tip]
    : commits.length > 0 && ["cherry-pick", "--keep-redundant-commits", ...commits];
  const added = await Promise.all([
    addedPaths(git, head, tip),
    pathsAddedBy(git, [tip, "--not", head, target]),
  ]);
  await clearTheWay(task, added.flat());
  if (args) await liftRewrites(task);
  const result = args && await git.attempt(args, { env: worktreeEnv(task) });
  if (args && result && !result.ok) {
    await git.attempt([args[0]!, "--abort"]);
    const details = lastLines(`${result.stderr}\n${result.stdout}`.replace(/^hint:.*/gm, ""), 6);
    refuseByHand(task, tip, "and git could not join that with the task's own work", details);
  }
  return commits.length;
}

/** Brings in what others pushed to the task's branch. The run loop then takes it for work done by hand. */
export async function bringPushedCommits(task: Task): Promise<void> {
  const { git, state: { pushed, branch } } = task;
  const fetching = await pushingGit(task, remoteOf(task));
  const tip = await remoteTip(task, fetching);
  const heads = unique(pastHeads(task.state));
  if (!tip || heads.includes(tip)) return;
  const snapshot = await task.snapshot();
  // The next resume finds them again, once the work in hand is committed.
  if (snapshot.dirty.length > 0 || snapshot.branch !== branch) return;
  // GitHub's "Update branch" brings the target's commits along, and those are not the task's.
  const target = await fetchTip(task);
  if (!await fetchCommit(task, fetching, `refs/heads/${remoteBranchOf(task)}`, tip)) {
    refuse("OAH_REMOTE_UNREACHABLE", `${remoteOf(task)}/${remoteBranchOf(task)} could not be fetched.`);
  }
  if (!await git.contains(snapshot.head, tip)) {
    const shared = await containedIn(git, tip, heads);
    if (pushed ? !shared.includes(pushed) : shared.length === 0) {
      refuseByHand(task, tip, "which does not build on what was pushed before");
    }
    const taken = await takeUp(task, snapshot.head, tip, shared, target);
    const what = taken > 0 ? count(taken, "commit") : "a merge";
    task.session.report({
      kind: "did",
      ok: true,
      text: `took up ${what} from ${remoteOf(task)}/${remoteBranchOf(task)}`,
    });
  }
  task.record({ type: "pushed", head: tip });
}
