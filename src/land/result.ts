import { settlePull } from "../github/pull_merge.ts";
import { summaryData } from "../loop/summary.ts";
import { checked } from "../platform/errors.ts";
import { targetName } from "../platform/remote.ts";
import { refusalLines, type Result } from "../platform/result.ts";
import { shortSha } from "../platform/text.ts";
import type { Ending } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import { type Assessment, checkConfirmation, land } from "./assess.ts";
import { type Behind, catchUp, clearForPull, localBranchBehind } from "./checkout.ts";
import { lineData } from "./line.ts";

/** Whether the user wants their own branch fast-forwarded to what has landed. */
export type MayCatchUp = (behind: Behind) => Promise<boolean> | boolean;

type Landed = Extract<Ending, { how: "landed" }>;

export const checkLines = ({ lines }: Pick<Assessment, "lines">): string[] =>
  lines.map(({ check, state, note }) => `${state.padEnd(10)}  ${check.padEnd(15)}  ${note}`);

export function landingData({ facts, head, lines, remote: { ci, open, merge }, exception }: Assessment) {
  return {
    task: facts.state.name,
    head,
    base: facts.state.base,
    target: targetName(facts.state.target),
    checks: lines.map(lineData),
    ci: { state: lines.at(-1)!.state, results: ci?.results ?? [], exception },
    pull_request: open && { number: open.number, url: open.url, method: merge?.method ?? null },
    ...summaryData(facts),
  };
}

/** Returns what is left for the user to do about their own checkout. */
async function seeToCheckout(
  task: Task,
  landed: Landed,
  mayCatchUp: MayCatchUp,
): Promise<Pick<Result, "lines" | "next">> {
  const head = landed.merge?.commit ?? landed.head;
  const behind = await localBranchBehind(task, head, landed.head);
  const caughtUp = behind?.clean && await mayCatchUp(behind)
    ? await checked(() => catchUp(task, behind, head))
    : null;
  const cleared = await clearForPull(task, head, behind);
  const note = `${
    cleared.join(", ")
  } landed with the task, so oah took its uncommitted copies out of git's way.`;
  const lines = [
    ...(caughtUp?.problem ? refusalLines(caughtUp.problem) : []),
    ...(cleared.length > 0 ? [note] : []),
  ];
  return { lines, next: caughtUp && !caughtUp.problem ? null : behind?.command };
}

function successOf(
  { name, state }: Task,
  { head, checks, merge }: Landed,
  verb: string,
): NonNullable<Result["success"]> {
  const isExcepted = checks.at(-1)?.state === "unverified";
  const message = [
    `${name} ${verb} as ${shortSha(merge?.commit ?? head)} on ${targetName(state.target)}`,
    merge ? ` through pull request #${merge.number}` : "",
    isExcepted ? ", with CI unverified." : ".",
    merge?.flag ? ` ${merge.flag}` : "",
  ].join("");
  const plain = isExcepted ? "OAH_LAND_LANDED_WITH_CI_EXCEPTION" : "OAH_LAND_LANDED";
  return { code: merge?.flag ? "OAH_LAND_LANDED_DIFFERENTLY" : plain, message };
}

/** Landing again, as after a crash or a merge on GitHub, changes nothing and is no error. */
export async function landedEarlier(
  task: Task,
  mayCatchUp: MayCatchUp,
  confirm?: string,
): Promise<Result | null> {
  const { ending, finishedAt } = task.state;
  if (ending?.how !== "landed") return null;
  // Where GitHub merged another head, whoever confirms the reviewed one is told so.
  if (confirm !== undefined && confirm.toLowerCase() !== finishedAt) {
    checkConfirmation(task, confirm, ending.head);
  }
  return {
    data: { task: task.name, head: ending.head, merge: ending.merge ?? null },
    success: successOf(task, ending, "has already landed"),
    ...await seeToCheckout(task, ending, mayCatchUp),
  };
}

/** For a pull request that someone merged while oah was waiting or asking. */
export async function landedMeanwhile(
  task: Task,
  now: Assessment,
  mayCatchUp: MayCatchUp,
): Promise<Result | null> {
  if (now.remote.isMerged) await settlePull(task);
  return await landedEarlier(task, mayCatchUp);
}

export function landingPlace(task: Task, { remote: { merge } }: Assessment): string {
  const way = merge ? ` through pull request #${merge.pull.number} (${merge.method})` : "";
  return `on ${targetName(task.state.target)}${way}`;
}

export async function landAndTell(
  task: Task,
  now: Assessment,
  confirmed: string,
  mayCatchUp: MayCatchUp,
): Promise<Result> {
  const merged = await landedMeanwhile(task, now, mayCatchUp);
  if (merged) return merged;
  const { problem } = await checked(() => land(task, now, confirmed));
  if (problem) return { data: landingData(now), refusal: problem };
  const ending = task.state.ending as Landed;
  const data = { ...landingData(now), merge: ending.merge ?? null };
  const success = successOf(task, ending, "landed");
  if (ending.merge?.flag) return { data, refusal: { ...success, code: "OAH_LAND_TREE_MISMATCH" } };
  return { data, success, ...await seeToCheckout(task, ending, mayCatchUp) };
}
