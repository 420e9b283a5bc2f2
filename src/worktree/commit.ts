import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import { masker } from "../platform/secrets.ts";
import { type Snapshot, stageAll } from "../platform/snapshot.ts";
import { unpushedSubmodules } from "../platform/submodules.ts";
import { lastLines, linesOf, shortSha } from "../platform/text.ts";
import { TASK_TRAILER } from "../task/authors.ts";
import { hasCommits } from "../task/commit_state.ts";
import { contentOf } from "../task/content.ts";
import type { TaskEvent } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import { beginCommand, endCommit, recordAfterHooks } from "./commands.ts";
import { messageOf, trailersOf, wordingOf } from "./commit_message.ts";
import { recentCommits, signsOff } from "./commit_style.ts";
import { gitWithHooks } from "./hooked_git.ts";
import { isOnlyHere } from "./init_commit.ts";

const DISK_FULL = /No space left on device|Dis[ck] quota exceeded|Out of diskspace/i;

/**
 * The trailers of `head`, if that is the commit which oah last made or rebased, and nobody else can have it. Null where
 * the next commit must go on top.
 */
async function amendable({ git, state }: Task, head: string) {
  const { open } = state.commit;
  if (open?.head !== head || !hasCommits(state, head)) return null;
  const [listing, isOwnBranch] = await Promise.all([
    git.run(["log", "-1", "--no-show-signature", "--format=%B%x01%(trailers:only,unfold)", head, "--"]),
    isOnlyHere(git, head),
  ]);
  const trailers = linesOf(listing.slice(listing.lastIndexOf("\x01") + 1)).filter(Boolean);
  // A rebase may have dropped oah's commit. And after a crash, the one on record may be a person's.
  const isOwn = listing.includes(open.subject) ||
    trailers.some((line) => line.startsWith(`${TASK_TRAILER}:`));
  return isOwn && isOwnBranch ? trailers : null;
}

/** Commits the work with the user's identity, hooks and signing. A refusal is recorded, not thrown. */
export async function commitWork(task: Task, snapshot: Snapshot): Promise<void> {
  const { git, session, state } = task;
  const fail = async (output: string[], ...also: TaskEvent[]) =>
    task.record({ type: "commit-failed", content: await contentOf(git, snapshot), output }, ...also);
  const problems = [
    ...snapshot.dirtySubmodules.map((path) => `The submodule ${path} has uncommitted changes of its own.`),
    // Everyone else would get a pointer to nothing.
    ...(await unpushedSubmodules(git)).filter((path) => snapshot.dirty.includes(path))
      .map((path) => `The submodule ${path} has commits that are on no remote. Push them first.`),
  ];
  if (problems.length > 0) return await fail(problems);
  const before = snapshot.head;
  const [earlier, signOff] = await Promise.all([
    amendable(task, before),
    recentCommits(git, state.base).then((recent) => signsOff(git, recent)),
  ]);
  const wording = await wordingOf(task, before, earlier && state.commit.open);
  beginCommand(task, "commit", snapshot, { wording });
  await stageAll(git, snapshot);
  const result = await gitWithHooks(task, "the commit", [
    "commit",
    "--quiet",
    "--cleanup=whitespace",
    "--file=-",
    ...earlier ? ["--amend", "--allow-empty"] : [],
    ...signOff ? ["--signoff"] : [],
  ], { input: masker(session.env)(messageOf(wording, trailersOf(state, before, earlier ?? []))) });
  session.signal.throwIfAborted();
  const nothingToCommit = !result.ok && !earlier && await git.ask(["diff", "--cached", "--quiet"]) !== null;
  if (!result.ok && !nothingToCommit) {
    const output = lastLines(`${result.stdout}\n${result.stderr}`, 30);
    // That is no verdict on the work, so there is nothing to ask the user: a resume commits again.
    if (DISK_FULL.test(result.stderr)) {
      refuse("OAH_IO_FAILED", `The disk is too full for a commit in ${state.worktree}.`, {
        details: output.slice(-4),
        next: oah`resume ${task.name}`.after("Free some space, then:"),
      });
    }
    // A formatter may rewrite files and then refuse. That is no person's edit.
    const after = await task.snapshot();
    const content = await contentOf(git, after);
    return await fail(output, { type: "command-ended", content }, ...await recordAfterHooks(task, after));
  }
  const head = await endCommit(task);
  if (result.ok) session.report({ kind: "did", ok: true, text: `commit: ${shortSha(head)}` });
}
