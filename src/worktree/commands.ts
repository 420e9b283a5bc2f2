import { dirname } from "pathe";
import { oah } from "../platform/advice.ts";
import { insist, messageOf, type Refusal } from "../platform/errors.ts";
import { DRAFT_SUFFIX, remove } from "../platform/files.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import { formerSubmodules } from "../platform/submodules.ts";
import { capped, shortSha } from "../platform/text.ts";
import { contentOf, survey } from "../task/content.ts";
import type { Before, OpenCommand, TaskEvent } from "../task/events.ts";
import { setRecordApart, versionOf } from "../task/record_state.ts";
import type { Task } from "../task/task.ts";
import { splitOffInitFiles } from "./init_commit.ts";
import { clearLeftovers } from "./leftovers.ts";
import { putBack } from "./overwrite.ts";
import { settleRewrites } from "./rewritten.ts";
import { setAside } from "./set_aside.ts";

const MAX_KNOWN_CHANGES = 100;

// Checks, set-up, commit hooks and planners are other people's commands, and may change the worktree. Each is
// recorded before it starts, so that after a crash its traces are not taken for somebody's work.

export function beginCommand(
  task: Task,
  what: OpenCommand["what"],
  { head, tree, untracked, repositories }: Snapshot,
  more: Pick<OpenCommand, "onto" | "wording"> = {},
): void {
  if (what === "check" && task.state.own) {
    const former = formerSubmodules(task.state.worktree, repositories);
    setAside(task, former, "No longer a submodule, so no gate may rest on it");
  }
  task.record({ type: "command-started", command: { what, before: { head, tree, untracked }, ...more } });
}

/** The user may have been at the files too, so they are told where the version that is undone can be had. */
export function reportUndone(task: Task, paths: string[], during: string, tree: string): void {
  if (paths.length === 0) return;
  task.notice(
    "OAH_REWRITE_UNDONE",
    `${capped(paths, 4).join(", ")} changed ${during}, and was put back. ` +
      `That version is in the git tree ${shortSha(tree)}.`,
  );
}

/** Sorts what a check did into leftovers and rewrites, and in oah's own worktree undoes both. */
async function tidyAfterCheck(
  task: Task,
  before: Before,
): Promise<{ after: Snapshot; rewritten: string[] }> {
  const { own } = task.state;
  const { after, created } = await task.snapshotAfter(before);
  const rewritten = await task.git.pathsBetween(before.tree, after.tree);
  if (own) clearLeftovers(task, created);
  const undoes = own && rewritten.length > 0;
  if (undoes) {
    reportUndone(task, rewritten, "while a check ran", after.tree);
    await putBack(task, after.tree, before.tree, rewritten);
  }
  task.record({ type: "check-ended", leftovers: created });
  return { after: undoes ? await task.snapshot() : after, rewritten };
}

/** The store may still have room in its log when the disk has none, so it is no witness. */
export function diskProblem({ name, session, state }: Task): Refusal | null {
  for (const folder of [session.stateDir, ...(state.own ? [dirname(state.worktree)] : [])]) {
    const probe = `${folder}/${Deno.pid}${DRAFT_SUFFIX}`;
    try {
      Deno.writeFileSync(probe, new Uint8Array(16 << 10));
    } catch (error) {
      return {
        code: "OAH_IO_FAILED",
        message: messageOf(error),
        next: oah`resume ${name}`.after("Free some space, then:"),
      };
    } finally {
      remove(probe);
    }
  }
  return null;
}

/** A check that ran on a full disk gives no verdict on the work, and nobody is paid to repair that. */
export async function endCheck(task: Task, before: Before): ReturnType<typeof tidyAfterCheck> {
  const problem = diskProblem(task);
  const ended = await tidyAfterCheck(task, before);
  insist(problem);
  return ended;
}

/** What set-up leaves is not the task's work, even where the project forgot to ignore it. */
export async function endSetup(
  task: Task,
  before: Before,
  done: { copied: string[]; ms: number; ok: boolean },
): Promise<void> {
  const left = await task.snapshotAfter(before);
  const { after, created, rewrites } = left.after.tree === before.tree && !left.after.rewritten
    ? { ...left, rewrites: undefined }
    : await settleRewrites(task, before, left.after);
  const content = await contentOf(task.git, after);
  task.record({
    type: "set-up",
    tree: done.ok ? after.tree : null,
    content,
    installed: [...done.copied, ...created],
    ms: done.ms,
    rewrites,
  });
  if (!rewrites) return;
  const text = `setup rewrote ${capped(rewrites.paths, 4).join(", ")}, which is no part of the change`;
  task.session.report({ kind: "did", ok: true, text });
}

/** The task's page is still oah's own once a commit hook has reformatted it. */
export async function recordAfterHooks(task: Task, after: Snapshot): Promise<TaskEvent[]> {
  const { git, state } = task;
  const { base, record, openCommand } = state;
  if (!record.path || !openCommand) return [];
  const page = (await git.changes(base, after.tree)).find(({ path }) => path === record.path);
  if (!page || versionOf(record, page.blob) !== null) return [];
  const { recordBlob } = setRecordApart(state, await git.changes(base, openCommand.before.tree));
  const digest = versionOf(record, recordBlob);
  return digest === null ? [] : [{ type: "recorded", ...page, digest, key: record.key! }];
}

/** A hook may have rewritten files. That content is new, so the gates will run on it. */
export async function endCommit(task: Task): Promise<string> {
  const kept = await splitOffInitFiles(task);
  const after = await task.snapshot();
  const { base } = task.state;
  const [seen, reformatted, changes] = await Promise.all([
    survey(task.git, after),
    recordAfterHooks(task, after),
    task.git.changes(base, after.head),
  ]);
  const diff = changes.length <= MAX_KNOWN_CHANGES ? { base, changes } : undefined;
  const clean = after.dirty.length === 0 ? seen : null;
  task.record(
    { type: "committed", head: after.head, content: seen.content, clean, diff },
    ...reformatted,
    ...kept,
  );
  return after.head;
}

/** Takes back what a command that will be run again had done so far. */
async function undoCommand(task: Task, { what, before }: OpenCommand, now: Snapshot): Promise<void> {
  if (task.state.own) {
    const paths = await task.git.pathsBetween(before.tree, now.tree);
    reportUndone(task, paths, `after the start of a ${what} that was cut off`, now.tree);
    await putBack(task, now.tree, before.tree, paths);
  }
  task.record({ type: "command-ended", content: task.state.content });
}

/** Puts back the tracked files that changed since a set-up began, which then counts as not run. */
export async function undoSetup(task: Task, before: Before, isCutOff = false): Promise<void> {
  const { after } = await task.snapshotAfter(before);
  const paths = await task.git.pathsBetween(before.tree, after.tree);
  // Somebody may have edited a file since, and that must not pass for set-up's in silence.
  if (isCutOff) reportUndone(task, paths, "after the start of a set-up that was cut off", after.tree);
  await putBack(task, after.tree, before.tree, paths);
  await endSetup(task, before, { copied: [], ms: 0, ok: false });
}

/** Closes a command that a crash left open. */
export async function endBrokenCommand(task: Task, command: OpenCommand): Promise<void> {
  const { what, before } = command;
  if (what === "setup") return await undoSetup(task, before, true);
  // The user may have been at the files since, so everything is saved in git before anything is removed.
  const now = await task.snapshot();
  if (what === "commit" && now.head !== before.head) return void await endCommit(task);
  await (what === "check" ? tidyAfterCheck(task, before) : undoCommand(task, command, now));
}
