// A worker may not undo a change that the user asked for, whatever a check or a reviewer wants.
import { without } from "../gates/known.ts";
import { isPaperwork } from "../platform/paths.ts";
import { linesOf } from "../platform/text.ts";
import { textsOf } from "../proof/change.ts";
import { squeezed } from "../proof/source/hunks.ts";
import { isTestPath } from "../proof/test_files.ts";
import { contentOf } from "../task/content.ts";
import type { Task } from "../task/task.ts";
import { putBack } from "../worktree/overwrite.ts";

const MAX_FILES = 200;
const LAST_COMMENT = /(?<=\S)[ \t]{1,80}(?:#|\/\/)[^"'`]{0,200}$/;
const COMMENT = /^(?:#|\/\/|\/\*|\*|--|<!--)/;

/**
 * Whether the step from `given` to `now` has undone that from `before` to `after`: its lines are gone, those that it
 * took out are back, and no code has come in their place.
 */
export function undoes(...texts: [before: string, after: string, given: string, now: string]): boolean {
  const codeIn = (line: string) => squeezed(line.replace(LAST_COMMENT, ""));
  const [before, after, given, now] = texts.map((text) => linesOf(text).map(codeIn).filter(Boolean));
  const [added, removed] = [without(after!, before!), without(before!, after!)];
  const isUndoneIn = (lines: string[]) =>
    without(added, without(lines, before!)).length === added.length &&
    without(removed, without(lines, after!)).length === 0;
  const fresh = without(without(now!, given!), removed);
  // A comment stands in only for a comment.
  const isReplaced = fresh.some((line) => !COMMENT.test(line) || added.every((each) => COMMENT.test(each)));
  return isUndoneIn(now!) && !isUndoneIn(given!) && !isReplaced;
}

/** Takes back the call that began at the tree `given`, if it has undone a requested change in any file. */
export async function keepRequests(task: Task, given: string): Promise<void> {
  const { git } = task;
  const { askedEdits } = task.state.conversation;
  if (askedEdits.length === 0) return;
  const pathsFrom = async (from: string, to: string) =>
    (await git.changes(from, to)).map(({ path }) => path).filter((path) => !isPaperwork(path));
  const { tree } = await task.snapshot();
  const changed = await pathsFrom(given, tree);
  for (const { from, to } of askedEdits) {
    const asked = await pathsFrom(from, to!);
    // A test that came with the code is the worker's own way to show it.
    const code = asked.filter((path) => !isTestPath(path));
    const paths = (code.length > 0 ? code : asked).filter((path) => changed.includes(path)).slice(
      0,
      MAX_FILES,
    );
    const texts = await textsOf(
      git,
      paths.flatMap((path) => [from, to, given, tree].map((each) => `${each}:${path}`)),
    );
    const text = (at: number) => texts[at] ?? "";
    if (!paths.some((_, n) => undoes(text(4 * n), text(4 * n + 1), text(4 * n + 2), text(4 * n + 3)))) {
      continue;
    }
    await putBack(task, tree, given, changed);
    const content = await contentOf(git, await task.snapshot());
    return task.record({ type: "undone", paths: changed, from: tree, content }, { type: "request-undone" });
  }
}
