import { engineSettings } from "../platform/config.ts";
import { insist } from "../platform/errors.ts";
import { exists, stat } from "../platform/files.ts";
import type { Change } from "../platform/git.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import { capped, count, linesOf, shortSha, unique } from "../platform/text.ts";
import { HUMAN, UNKNOWN } from "../task/authors.ts";
import { contentOf } from "../task/content.ts";
import type { Before, CallEnd, CallStart, TaskEvent } from "../task/events.ts";
import { isProtected } from "../task/scope.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { clearOwnLocks } from "../worktree/git_locks.ts";
import { unstageRewrites } from "../worktree/rewritten.ts";
import { setAside } from "../worktree/set_aside.ts";
import { exposeUnseen, listUnseen, ownFilesChanged } from "../worktree/unseen.ts";
import { type Call, callEngine, type CallRequest, finishCall, openCallAs } from "./call.ts";
import { callRefusal } from "./call_refusal.ts";
import { reportedUsage } from "./command.ts";
import { adapterFor } from "./engine.ts";
import { usageFileIn } from "./letters.ts";

/** Edits by hand are not committed until the gates pass, so this is the only word of where they can still be had. */
async function reportOverwritten(task: Task, before: Before, changes: Change[]): Promise<void> {
  const byHand = new Set((await task.git.changes(before.head, before.tree)).map(({ path }) => path));
  const paths = changes.map(({ path }) => path).filter((path) => byHand.has(path));
  if (paths.length === 0) return;
  task.notice(
    "OAH_EDITS_CHANGED",
    `A worker changed your uncommitted edits to ${
      capped(paths, 4).join(", ")
    } in the task's worktree. Your version is in the git tree ${shortSha(before.tree)}.`,
  );
}

/** Reads what a call really did to the worktree; the engine's own account of it is not used. */
async function editsOf(
  task: Task,
  { engine, before }: CallStart,
): Promise<{ events: TaskEvent[]; files: number; tree?: string }> {
  if (!before) return { events: [], files: 0 };
  // The worker is gone, and may have been ended in the middle of a git command.
  await clearOwnLocks(task);
  let after = await task.snapshot();
  const { own, branch, syncing, leftovers, scope, uncommittedAuthors } = task.state;
  if (own && !syncing && after.branch === branch && after.head !== before.head) {
    // oah makes the commits. The worker's own become uncommitted work again.
    await task.git.run(["reset", "--quiet", "--mixed", before.head]);
    after = await task.snapshot();
  }
  // The worker has run the checks too. A file that the scope names by itself is its work all the same.
  const litter = new Set(own ? leftovers : []).difference(new Set([...before.untracked, ...scope]));
  const swept = after.untracked.filter((path) => litter.has(path));
  setAside(task, swept, "Left behind by a check");
  const repositories = after.repositories.filter((path) => !before.repositories.includes(path));
  const wasStaged = await unstageRewrites(task, after);
  if (await exposeUnseen(task, before.unseen, repositories) || swept.length > 0 || wasStaged) {
    after = await task.snapshot();
  }
  const [changes, content] = await Promise.all([
    task.git.changes(before.tree, after.tree),
    contentOf(task.git, after),
  ]);
  if (uncommittedAuthors.at(-1) === HUMAN || uncommittedAuthors.at(-1) === UNKNOWN) {
    await reportOverwritten(task, before, changes);
  }
  const paths = unique([...changes.map(({ path }) => path), ...await ownFilesChanged(task, before.unseen)]);
  const touched = paths.filter(isProtected);
  const edited = paths.length > 0 || content !== task.state.content;
  return {
    events: edited ? [{ type: "edited", author: engine, content, touched }] : [],
    files: paths.length,
    tree: after.tree,
  };
}

async function finishWithEdits(task: Task, call: Call): Promise<void> {
  const { events, files, tree } = await editsOf(task, task.state.openCall!);
  if (call.end.thread && tree) call.end.thread = { ...call.end.thread, tree };
  finishCall(task, call, events, `${count(files, "file")} changed`);
}

/** One call that may edit the worktree. Its edits stay uncommitted, also when it fails. */
export async function runWorker(
  task: Task,
  snapshot: Snapshot,
  request: Omit<CallRequest, "access" | "before" | "tree">,
): Promise<Call> {
  const unseen = await listUnseen(task);
  const { head, tree, untracked, repositories } = snapshot;
  const call = await callEngine(task, {
    ...request,
    access: "write",
    tree,
    before: { head, tree, untracked, repositories, unseen },
  });
  await finishWithEdits(task, call);
  insist(call.end.failure && callRefusal(task, call, call.end.failure));
  return call;
}

/** How a call ended that oah did not see end: as its log's final event says, or else cut off. */
function endFromLog(task: Task, call: NonNullable<TaskState["openCall"]>): CallEnd {
  const folder = task.callFolder(call);
  const writtenAt = stat(`${folder}/events.jsonl`)?.mtime?.getTime() ?? 0;
  const ms = Math.max(0, writtenAt - call.startedAt);
  const schema = exists(`${folder}/schema.json`) ? { text: "", file: "" } : null;
  const usageFile = usageFileIn(folder);
  const reader = adapterFor(call.engine).reader({
    schema,
    settings: engineSettings(task.settings, call.engine),
    pricedAs: call.pricedAs,
    thread: task.state.threads?.get(call.engine),
    usageFile,
  });
  // A log from before the call belongs to an earlier task of the same name.
  const lines = ms > 0 ? linesOf(Deno.readTextFileSync(`${folder}/events.jsonl`)) : [];
  if (lines.some((line) => reader.line(line))) {
    return { ...reader.reply({ ended: "lingered", code: 0, ms }, ""), ms };
  }
  const failure = { kind: "interrupted", message: "oah was stopped during the call" } as const;
  // This very process saw the call run until now. After a crash, the log is the last sign of life.
  const ranMs = call.startedAt >= performance.timeOrigin ? Date.now() - call.startedAt : ms;
  return { failure, reply: "", model: null, ...reportedUsage(usageFile), ms: ranMs };
}

/**
 * Closes a call that an interrupt or a crash left open, and keeps what it had edited. A finished answer to a
 * question stays open instead, for the step that asked it.
 */
export async function closeBrokenCall(task: Task): Promise<void> {
  const { openCall } = task.state;
  if (!openCall) return;
  const end = openCall.returned ?? endFromLog(task, openCall);
  if (openCall.question === null || end.failure) {
    await finishWithEdits(task, openCallAs(task, end));
  } else if (!openCall.returned) task.record({ type: "call-returned", end });
}
