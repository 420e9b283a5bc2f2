import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { INIT_FILES, ledgerFile, packetFile } from "../platform/paths.ts";
import { masker } from "../platform/secrets.ts";
import { type Snapshot, stageAll } from "../platform/snapshot.ts";
import { unpushedSubmodules } from "../platform/submodules.ts";
import { lastLines, linesOf, shortSha } from "../platform/text.ts";
import { AUTHOR_TRAILER } from "../task/authors.ts";
import { contentOf } from "../task/content.ts";
import type { TaskEvent } from "../task/events.ts";
import { SHARPEN } from "../task/proof_state.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { beginCommand, endCommit, recordAfterHooks } from "./commands.ts";
import { gitWithHooks } from "./hooked_git.ts";

const DISK_FULL = /No space left on device|Dis[ck] quota exceeded|Out of diskspace/i;

/** Later commits keep the title's start, where a project's commit rules want their prefix. */
function commitMessage(state: TaskState, { head, dirty }: Snapshot): string {
  const { name, accepted, subject, reviews, record } = state;
  // Also after the task's commits were squashed back into the worktree.
  const isFirst = head === state.start || head === state.base;
  const last = reviews.rounds.at(-1);
  const note = dirty.includes(packetFile(name)) ? state.adjustments.commitNote : undefined;
  const suffix = isFirst ? "" : record.path !== null && dirty.includes(record.path) && !note &&
      dirty.every((path) => path === record.path || path === packetFile(name))
    ? " (wiki)"
    : note
    ? ` (${note})`
    : last?.outcome === "converged" || !last
    ? " (follow-up)"
    : ` (review ${last.round})`;
  const authors = isFirst ? state.authors : state.uncommittedAuthors;
  const trailers = [`Oah-Task: ${name}`, ...authors.map((author) => `${AUTHOR_TRAILER}: ${author}`)];
  return `${subject ?? inertSubject(accepted?.title ?? name) + suffix}\n\n${trailers.join("\n")}\n`;
}

const CLOSES_AN_ISSUE =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=:? +(?:(?:[\w.-]{1,99}\/[\w.-]{1,99})?#\d|GH-\d|https?:))/gi;
const SKIPS_CI = /\[(skip ci|ci skip|no ci|skip actions|actions skip)\]/gi;

/** An engine wrote it, and GitHub obeys some words in a commit's message. */
const inertSubject = (subject: string): string =>
  subject.replace(CLOSES_AN_ISSUE, "$& issue").replace(SKIPS_CI, "($1)");

/** A commit that failed in the clean room is mended in place, so that no broken one lands. Null for any other. */
async function amendedMessage({ git, state }: Task, { head }: Snapshot): Promise<string | null> {
  const { lastCommit, lastCall, reviews, uncommittedAuthors } = state;
  const purpose = lastCall?.purpose;
  const isMending = purpose?.kind === "repair" || (purpose?.kind === "free" && purpose.step === SHARPEN);
  const wasRead = [...reviews.rounds, reviews.pendingPanel?.first].some((round) => round?.head === head);
  if (!isMending || head !== lastCommit?.head || wasRead || uncommittedAuthors.length === 0) return null;
  const holders = await git.run([
    "for-each-ref",
    `--contains=${head}`,
    "refs/heads",
    "refs/remotes",
    "refs/tags",
  ]);
  if (linesOf(holders).length > 1) return null;
  const message = linesOf(
    (await git.run(["log", "-1", "--no-show-signature", "--format=%B", head])).trimEnd(),
  );
  const trailers = uncommittedAuthors.map((author) => `${AUTHOR_TRAILER}: ${author}`);
  return `${[...message, ...trailers.filter((line) => !message.includes(line))].join("\n")}\n`;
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
  const amended = await amendedMessage(task, snapshot);
  beginCommand(task, "commit", snapshot);
  const ours = [
    packetFile(task.name),
    ledgerFile(task.name),
    ...(state.rules.fromCheckout ? INIT_FILES : []),
  ];
  await stageAll(git, snapshot, ours.filter((path) => exists(`${state.worktree}/${path}`)));
  const result = await gitWithHooks(task, "the commit", [
    "commit",
    "--quiet",
    "--cleanup=whitespace",
    "--file=-",
    ...amended ? ["--amend", "--allow-empty"] : [],
  ], {
    input: masker(session.env)(amended ?? commitMessage(state, snapshot)),
  });
  session.signal.throwIfAborted();
  const nothingToCommit = !result.ok && await git.ask(["diff", "--cached", "--quiet"]) !== null;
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
