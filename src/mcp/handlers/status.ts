import { chooseTask, NEEDS } from "../../app/choose_task.ts";
import { awaitOutcome } from "../../app/outcome.ts";
import { gatesResult, statusResult } from "../../app/status.ts";
import { insist } from "../../platform/errors.ts";
import { masker } from "../../platform/secrets.ts";
import { count, shortSha } from "../../platform/text.ts";
import { type FileDiff, MAX_LINE_LENGTH } from "../../report/diff.ts";
import { findTask, type Task } from "../../task/task.ts";
import { pageOf } from "../calls/pages.ts";
import type { ToolHandler } from "../calls/tool.ts";

/** With the time that it takes to read the task, this stays under the minute that clients allow a call. */
const WAIT_SECONDS = 45;

function fileLines({ path, renamedFrom, traits, added, removed, lines, cut, withheld }: FileDiff): string[] {
  const about = [...traits, ...(renamedFrom ? [`from ${renamedFrom}`] : []), `+${added} -${removed}`];
  const body = withheld
    ? [`[not shown: ${withheld}]`]
    : [...lines, ...(cut ? [`[${count(cut, "more line")}]`] : [])];
  return [`=== ${path} (${about.join(", ")})`, ...body];
}

async function diffLines(task: Task): Promise<string[]> {
  const { gather } = await import("../../report/gather.ts");
  const { value: diff, problem } = (await gather(task, true)).diff;
  insist(problem);
  const { base, tree, files } = diff!;
  const mask = masker(task.session.env);
  // Masked first, so that a key on the edge of a cut line is still recognised.
  const shorten = (line: string) =>
    line.length > MAX_LINE_LENGTH ? `${mask(line).slice(0, MAX_LINE_LENGTH)}[…]` : line;
  return [
    `${task.name} changes ${count(files.length, "file")}: git diff ${shortSha(base)} ${shortSha(tree)}`,
    ...files.flatMap(fileLines).map(shorten),
  ];
}

export const status: ToolHandler<{ task?: string; diff?: number }> = async (call, { task, diff }) =>
  diff === undefined
    ? await statusResult(call, task)
    : { lines: pageOf(await diffLines(await chooseTask(call.user, call, task, NEEDS.diff)), diff, "diff") };

export const wait: ToolHandler<{ task?: string }> = async (call, { task }) =>
  await awaitOutcome(await chooseTask(call.user, call, task, NEEDS.wait), WAIT_SECONDS);

export const gates: ToolHandler<{ task?: string }> = async (call, { task: name }) => {
  const task = findTask(call, name);
  const result = await gatesResult(task);
  // A gate that is not met yet is no reason to step in.
  return task.isRunning
    ? { ...result, next: `oah wait ${task.name}  # it is still being worked on` }
    : result;
};
