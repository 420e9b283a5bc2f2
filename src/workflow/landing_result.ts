import { type Behind, catchUp, clearForPull, localBranchBehind } from "../land/checkout.ts";
import { pushForCi } from "../land/merge.ts";
import { checked } from "../platform/errors.ts";
import { targetName } from "../platform/remote.ts";
import { refusalLines, type Result } from "../platform/result.ts";
import { shortSha } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { type Assessment, checkConfirmation, land } from "./landing.ts";
import { summaryData } from "./summary.ts";

/** Whether the user wants their own branch fast-forwarded to what has landed. */
export type MayCatchUp = (behind: Behind) => Promise<boolean> | boolean;

export const checkLines = ({ lines }: Pick<Assessment, "lines">): string[] =>
  lines.map(({ check, state, note }) => `${state.padEnd(10)}  ${check.padEnd(15)}  ${note}`);

export function landingData({ facts, head, lines, ci, exception }: Assessment) {
  return {
    task: facts.state.name,
    head,
    base: facts.state.base,
    target: targetName(facts.state.target),
    checks: lines.map(({ check, state, note, blocker }) => ({
      name: check,
      state,
      note,
      code: blocker?.code ?? null,
    })),
    ci: { state: lines.at(-1)!.state, results: ci?.results ?? [], exception },
    ...summaryData(facts),
  };
}

export const pushOffer = ({ name, state }: Task): string =>
  `Push oah/${name} to ${state.target.remote}, so that CI runs on it?`;

export async function pushAndTell(task: Task, head: string): Promise<void> {
  // First, since the push starts the CI that reads it.
  await (await import("./receipts.ts")).offerReceipt(task);
  await pushForCi(task, head);
  const text = `pushed ${shortSha(head)} to ${task.state.target.remote} as oah/${task.name}`;
  task.session.report({ kind: "did", ok: true, text });
}

/** Returns what is left for the user to do about their own checkout. */
async function seeToCheckout(
  task: Task,
  head: string,
  mayCatchUp: MayCatchUp,
): Promise<Pick<Result, "lines" | "next">> {
  const behind = await localBranchBehind(task, head);
  const caughtUp = behind?.clean && await mayCatchUp(behind)
    ? await checked(() => catchUp(task, behind, head))
    : null;
  const cleared = await clearForPull(task, head);
  const note = `${
    cleared.join(", ")
  } landed with the task, so oah took its uncommitted copies out of git's way.`;
  const lines = [
    ...(caughtUp?.problem ? refusalLines(caughtUp.problem) : []),
    ...(cleared.length > 0 ? [note] : []),
    ...(task.state.own ? ["`oah clean` removes the worktrees of landed tasks."] : []),
  ];
  return { lines, next: caughtUp && !caughtUp.problem ? null : behind?.command };
}

/** Landing again, as after a crash, changes nothing and is no error. */
export async function landedEarlier(
  task: Task,
  mayCatchUp: MayCatchUp,
  confirm?: string,
): Promise<Result | null> {
  const { ending, target } = task.state;
  if (ending?.how !== "landed") return null;
  const { head, checks } = ending;
  if (confirm !== undefined) checkConfirmation(task, confirm, head);
  const code = checks.at(-1)?.state === "unverified"
    ? "OAH_LAND_LANDED_WITH_CI_EXCEPTION"
    : "OAH_LAND_LANDED";
  const message = `${task.name} has already landed as ${shortSha(head)} on ${targetName(target)}.`;
  return {
    data: { task: task.name, head },
    success: { code, message },
    ...await seeToCheckout(task, head, mayCatchUp),
  };
}

export async function landAndTell(
  task: Task,
  now: Assessment,
  confirmed: string,
  mayCatchUp: MayCatchUp,
): Promise<Result> {
  const { problem } = await checked(() => land(task, now, confirmed));
  if (problem) return { data: landingData(now), refusal: problem };
  const code = now.exception === null ? "OAH_LAND_LANDED" : "OAH_LAND_LANDED_WITH_CI_EXCEPTION";
  const message = `${task.name} landed as ${shortSha(now.head)} on ${targetName(task.state.target)}${
    now.exception === null ? "" : ", with CI unverified"
  }.`;
  return {
    data: landingData(now),
    success: { code, message },
    ...await seeToCheckout(task, now.head, mayCatchUp),
  };
}
