// Landing through a pull request, whether oah merges it or someone else did.
import { oah } from "../platform/advice.ts";
import { sleep } from "../platform/context.ts";
import { checked, refuse } from "../platform/errors.ts";
import { targetName } from "../platform/remote.ts";
import { shortSha } from "../platform/text.ts";
import type { Ending, LandingLine, TaskEvent } from "../task/events.ts";
import type { Merge } from "../task/pull_state.ts";
import type { Task } from "../task/task.ts";
import { fetchTip } from "../worktree/target.ts";
import type { MergeMethod } from "./branch_rules.ts";
import { request } from "./client.ts";
import { notePull, type Pull, readPull, repositoryOf, requireRepository } from "./pulls.ts";
import { refuseMoved } from "./push.ts";
import { fetchCommit } from "./task_branch.ts";

/** GitHub's git servers and its API may each learn of a merge a moment late. */
const SETTLE_PAUSES_MS = [0, 500, 1500, 3000];

async function flagOf({ session: { git }, state }: Task, pull: Pull, commit: string): Promise<string | null> {
  const reviewed = state.finishedAt;
  if (pull.head !== reviewed) {
    return `It was merged at ${shortSha(pull.head)}, ${
      reviewed ? `not at the reviewed ${shortSha(reviewed)}` : "while the task was not ready"
    }.`;
  }
  const trees = await Promise.all([reviewed, commit].map((each) => git.run(["rev-parse", `${each}^{tree}`])));
  return trees[0] === trees[1]
    ? null
    : `The merge's files are not the reviewed ones; see: git diff ${shortSha(reviewed)} ${shortSha(commit)}`;
}

/** Null unless the target has what the merge made. */
async function endingOf(task: Task, pull: Pull): Promise<(Ending & { merge: Merge }) | null> {
  const { git } = task.session;
  const { number, url, head } = pull;
  const commit = pull.mergeCommit ?? head;
  const { value: tip } = await checked(() => fetchTip(task));
  if (!tip || !await git.contains(tip, commit)) return null;
  // The branch may be gone, but GitHub keeps the head. `oah clean` needs it, to see what of the worktree landed.
  await fetchCommit(task, git, `refs/pull/${number}/head`, head);
  const { landing } = task.state;
  const unchecked: LandingLine[] = [
    {
      check: "pull request",
      state: "skipped",
      note: `#${number} was merged on GitHub, without oah's landing checks`,
    },
  ];
  const checks = landing?.head === head ? landing.checks : unchecked;
  return {
    how: "landed",
    head,
    checks,
    merge: { number, url, commit, flag: await flagOf(task, pull, commit) },
  };
}

/**
 * Records what became of the task's pull request; a merged one closes the task. Without an answer it records nothing.
 * `hold` takes the task, for a caller that does not have it.
 */
export async function settlePull(task: Task, hold?: () => Disposable | null): Promise<void> {
  const repository = await repositoryOf(task);
  const read = repository && await readPull(task, repository);
  if (read?.kind !== "read") return;
  const pull = read.value;
  const ending = pull?.state === "merged" ? await endingOf(task, pull) : undefined;
  using held = hold?.();
  if (ending === null || held === null || task.state.ending) return;
  notePull(task, pull);
  const release: TaskEvent[] = task.state.lease ? [{ type: "lease", lease: null, reason: "landed" }] : [];
  if (!ending) return;
  task.record(...release, { type: "closed", ending });
  const text =
    `pull request #${ending.merge.number} is merged, so ${task.name} has landed and takes no more changes`;
  task.session.report({ kind: "did", ok: true, text });
}

/** Merges the pull request if its head is `head` and the target is `tip`, and closes the task with what came of it. */
export async function mergePull(
  task: Task,
  { number }: Pull,
  method: MergeMethod,
  tip: string,
  head: string,
): Promise<void> {
  const repository = await requireRepository(task);
  // GitHub takes a condition on the head alone, so the base is looked at last, and the result is compared after.
  if (await fetchTip(task) !== tip) refuseMoved(task);
  task.record({ type: "pull-merging" });
  const body = { sha: head, merge_method: method };
  const answer = await request(task.session, repository, "PUT", `pulls/${number}/merge`, body);
  const refusal = answer.kind === "error" && answer.status !== null && answer.status < 500 ? answer : null;
  // An error can also come after GitHub has merged, so it is asked either way.
  for (const pause of SETTLE_PAUSES_MS.slice(0, refusal ? 1 : undefined)) {
    await sleep(pause, task.session.signal);
    await settlePull(task);
    if (task.state.ending) return;
  }
  if (!refusal) {
    refuse(
      "OAH_LAND_OUTCOME_UNCERTAIN",
      `oah asked GitHub to merge #${number}, and cannot see the result on ${targetName(task.state.target)}.`,
      { details: answer.kind === "answer" ? [] : [answer.why], next: oah`land ${task.name}` },
    );
  }
  if (await fetchTip(task) !== tip) refuseMoved(task);
  refuse("OAH_LAND_MERGE_REFUSED", `GitHub did not merge #${number}: ${refusal.why}.`, {
    next: oah`land ${task.name}`.after("See to that, then:"),
  });
}
