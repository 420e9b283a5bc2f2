// `oah diff`: a task's whole change, as a patch that is safe to print.
import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { plainJson } from "../platform/result.ts";
import { masker } from "../platform/secrets.ts";
import { count, shortSha } from "../platform/text.ts";
import { type Diff, type FileDiff, readDiff } from "../report/diff.ts";
import { withoutPrivateKeys } from "../report/diff_section.ts";
import { workOf } from "../report/work.ts";
import type { Task } from "../task/task.ts";

export interface Patch extends Diff {
  /** Says what is compared. */
  heading: string;
  isCommitted: boolean;
  /** Some line differs from the file's own, so the patch would not apply as it is. */
  isAltered: boolean;
}

/** A control character is spelt out and never dropped, since it is part of what lands. CRLF stays. */
const spelled = (line: string): string =>
  line.endsWith("\r") ? `${plainJson(line.slice(0, -1))}\r` : plainJson(line);

export const gitDiffOf = ({ base, tree }: Diff): string => `git diff ${shortSha(base)} ${shortSha(tree)}`;

/** What `tree` changes from the task's base. */
export async function patchOf(task: Task, tree: string, isCommitted = true): Promise<Patch> {
  const diff = await readDiff(task.session.git, task.state.base, tree, { isWhole: true });
  const mask = masker(task.session.env);
  let isAltered = false;
  const files = diff.files.map((file): FileDiff => {
    const lines = withoutPrivateKeys(file.lines).map((line) => spelled(mask(line)));
    isAltered ||= file.isRecoded ||
      lines.some((line, index) => line !== file.lines[index] || line.includes("\ufffd"));
    return { ...file, lines: file.withheld ? [...lines, "Binary files differ"] : lines };
  });
  const heading = `${task.name} changes ${count(files.length, "file")}${
    isCommitted ? "" : ", with work that is not committed"
  }: ${gitDiffOf(diff)}`;
  return { ...diff, files, heading, isCommitted, isAltered };
}

/** The task's work as it is now, in any state. It takes no lock and records nothing. */
export async function taskPatch(task: Task): Promise<Patch> {
  const { ending, prepared, worktree, syncing } = task.state;
  // In the middle of a rebase, the files hold the target's new commits and only some of the task's.
  if (syncing) return await patchOf(task, syncing.head);
  const snapshot = !ending && prepared && exists(`${worktree}/.git`) ? await task.snapshot() : null;
  const { head, tree } = await workOf(task, snapshot);
  if (!tree) {
    refuse("OAH_NO_CHANGES", `${task.name} has no commit or worktree to show.`, {
      next: oah`status ${task.name}`,
    });
  }
  return await patchOf(task, tree, tree === head);
}

export const patchLines = ({ files }: Patch): string[] => files.flatMap(({ lines }) => lines);

/** For a reader, where `patchLines` may go to a program. */
export const readingLines = (patch: Patch): string[] => [patch.heading, "", ...patchLines(patch)];
