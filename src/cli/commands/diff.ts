import { lastLanded } from "../../app/archive.ts";
import { chooseTask, NEEDS } from "../../app/choose_task.ts";
import { gitDiffOf, type Patch, patchLines, readingLines, taskPatch } from "../../app/diff.ts";
import { openSession } from "../../platform/repository.ts";
import { pageDiff } from "../terminal/pager.ts";
import type { Handler } from "../terminal/result.ts";
import { type TaskFlag, taskName } from "../terminal/tasks.ts";

const patchData = ({ base, tree, isCommitted, isAltered, files }: Patch) => ({
  base,
  tree,
  committed: isCommitted,
  altered: isAltered,
  files: files.map(({ path, renamedFrom, traits, added, removed, withheld, lines }) => ({
    path,
    renamed_from: renamedFrom,
    traits,
    added,
    removed,
    binary: withheld !== null,
    patch: `${lines.join("\n")}\n`,
  })),
});

export const diff: Handler<TaskFlag & { json?: boolean }> = async (terminal, flags, args) => {
  const session = await openSession(terminal);
  const name = taskName(flags, args);
  const task = lastLanded(session, name) ?? await chooseTask(terminal.user, session, name, NEEDS.diff);
  const patch = await taskPatch(task);
  if (flags.json) return { data: { task: task.name, ...patchData(patch) } };
  const say = (text: string) => terminal.report({ kind: "did", ok: true, text });
  if (patch.files.length === 0) say(`${task.name} has changed no file`);
  else if (Deno.stdout.isTerminal()) await pageDiff(terminal, readingLines(patch));
  else {
    if (patch.isAltered) {
      say(`secrets or unprintable characters were replaced; the exact patch: ${gitDiffOf(patch)}`);
    }
    return { lines: patchLines(patch), verbatim: true };
  }
  return {};
};
