import type { Facts } from "../../loop/facts.ts";
import { targetName } from "../../platform/remote.ts";
import { shellWord } from "../../platform/shell_words.ts";
import { capped, count, shortSha } from "../../platform/text.ts";
import type { TaskState } from "../../task/state.ts";
import { placeOf, type Work } from "./state.ts";

export function describeSize(work: Work): string {
  const parts = [
    work.commitCount > 0 && count(work.commitCount, "commit"),
    work.edits > 0 && `uncommitted edits to ${count(work.edits, "file")}`,
  ];
  return `${parts.filter(Boolean).join(" and ")} from ${placeOf(work)} at ${shortSha(work.head)}`;
}

const listed = (paths: string[]): string => capped(paths, 4).join(", ");

function workLines(work: Work): string[] {
  return [describeSize(work), ...work.leftOut.length > 0 ? [`Left out: ${listed(work.leftOut)}.`] : []];
}

export function planLines({ adoption, base, target }: TaskState): string[] {
  const { work, isBrought } = adoption!;
  return isBrought ? workLines(work) : [
    ...workLines(work),
    "No builder is called. Corrections go to a copy, so your branch and files stay as they are.",
    ...base === work.from
      ? []
      : [`The work is behind ${targetName(target)}, so the copy is rebased onto it.`],
  ];
}

/** What was left out of the task stays in the checkout. */
function stashCommand({ leftOut }: Work): string {
  const paths = leftOut.length > 0 ? ["--", ":/", ...leftOut.map((path) => `:/!${path}`)] : [];
  return ["git", "stash", "--include-untracked", ...paths].map((word) => shellWord(word)).join(" ");
}

export function summaryLines({ state: { adoption, target }, changedSince = [] }: Facts): string[] {
  const { work } = adoption!;
  // Without a remote, landing itself moves that branch.
  const blocked = target.remote ? "you pull what has landed" : "you land";
  return [
    ...workLines(work),
    ...changedSince.length > 0 ? [`Not in this task: your later changes to ${listed(changedSince)}.`] : [],
    ...work.branch === target.branch && work.edits > 0
      ? [`Your own copy of those edits is in git's way. Before ${blocked}: ${stashCommand(work)}`]
      : [],
  ];
}
