import { type Behind, catchUp, clearForPull, localBranchBehind } from "../../land/checkout.ts";
import { pushForCi } from "../../land/merge.ts";
import { checked, type Refusal, refuse } from "../../platform/errors.ts";
import { targetName } from "../../platform/remote.ts";
import { shortSha } from "../../platform/text.ts";
import type { Task } from "../../task/task.ts";
import { withControl } from "../../workflow/control.ts";
import {
  assess,
  type Assessment,
  checkConfirmation,
  expectsCi,
  land,
  type LandOptions,
  waitForCi,
} from "../../workflow/landing.ts";
import { summaryData, summaryLines } from "../../workflow/summary.ts";
import type { Handler, Result, Terminal } from "../result.ts";
import { namedTask, type TaskFlag } from "../tasks.ts";

const CI_WAIT_SECONDS = 3600;

interface LandFlags extends TaskFlag, LandOptions {
  check?: boolean;
  merge?: boolean;
  confirm?: string;
  push?: boolean;
  wait?: boolean;
  timeoutSeconds?: number;
}

const prompts = () => import("../prompts.ts");

const checkLines = ({ lines }: Assessment): string[] =>
  lines.map(({ check, state, note }) => `${state.padEnd(10)}  ${check.padEnd(15)}  ${note}`);

function dataOf({ facts, head, lines, ci, exception }: Assessment) {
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

/** Where only CI stands in the way: pushes for it, waits for it, or takes the reason for going without. */
async function seeToCi(
  terminal: Terminal,
  task: Task,
  flags: LandFlags,
  first: Assessment,
): Promise<Assessment> {
  const mayAsk = terminal.interactive && !flags.check;
  const { remote } = task.state.target;
  let now = first;
  if (!now.onlyCiBlocks || flags.offline) return now;
  const offer = async () =>
    mayAsk && await expectsCi(task, now) &&
    (await prompts()).askYes(
      task.session.signal,
      `Push oah/${task.name} to ${remote}, so that CI runs on it?`,
      true,
    );
  const pushes = now.ci?.state === "unverified" && (flags.push || await offer());
  if (pushes) {
    await pushForCi(task, now.head);
    terminal.report({
      kind: "did",
      ok: true,
      text: `pushed ${shortSha(now.head)} to ${remote} as oah/${task.name}`,
    });
  }
  const isRunning = now.ci?.state === "pending" || task.state.pushed === now.head;
  if (pushes || (now.ci?.state === "pending" && mayAsk) || (isRunning && (flags.wait || flags.push))) {
    await waitForCi(task, now, (flags.timeoutSeconds ?? CI_WAIT_SECONDS) * 1000);
    now = await assess(task, flags);
  }
  if (!mayAsk || !now.onlyCiBlocks || now.ci?.state !== "unverified") return now;
  terminal.show([`CI cannot be verified: ${now.ci.why}.`]);
  const why = await (await prompts()).askText(
    task.session.signal,
    "Why may this land without CI? (Esc: do not land)",
  );
  return why ? await assess(task, { acceptUnverifiedCi: why }) : now;
}

/** Returns what is left for the user to do about their own checkout. */
async function seeToCheckout(
  terminal: Terminal,
  task: Task,
  head: string,
): Promise<Pick<Result, "lines" | "next">> {
  const behind = await localBranchBehind(task, head);
  const offer = async ({ branch }: Behind) =>
    terminal.interactive &&
    (await prompts()).askYes(task.session.signal, `Fast-forward your ${branch} to it?`, true);
  const caughtUp = behind?.clean && await offer(behind)
    ? await checked(() => catchUp(task, behind, head))
    : null;
  if (caughtUp?.problem) terminal.present(caughtUp.problem);
  const cleared = await clearForPull(task, head);
  const note = `${
    cleared.join(", ")
  } landed with the task, so oah took its uncommitted copies out of git's way.`;
  const lines = [
    ...(cleared.length > 0 ? [note] : []),
    ...(task.state.own ? ["`oah clean` removes the worktrees of landed tasks."] : []),
  ];
  return { lines, next: caughtUp && !caughtUp.problem ? null : behind?.command };
}

/** Landing again, as after a crash, changes nothing and is no error. */
async function landedEarlier(terminal: Terminal, task: Task, confirm?: string): Promise<Result | null> {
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
    ...await seeToCheckout(terminal, task, head),
  };
}

export async function checkAndLand(terminal: Terminal, task: Task, flags: LandFlags): Promise<Result> {
  const first = await assess(task, flags);
  terminal.show([...summaryLines(first.facts), ""]);
  let now = await seeToCi(terminal, task, flags, first);
  terminal.show([...checkLines(now), ""]);
  const refused = (refusal: Refusal): Result => ({ data: dataOf(now), refusal });
  const where = `${shortSha(now.head)} on ${targetName(task.state.target)}`;
  const confirmation = `oah land ${task.name} --confirm ${now.head}`;
  if (now.blocker) return refused(now.blocker);
  if (flags.check) {
    const code = now.exception === null ? "OAH_LAND_READY" : "OAH_LAND_READY_WITH_CI_EXCEPTION";
    return {
      data: dataOf(now),
      success: { code, message: `${task.name} can land as ${where}.` },
      next: confirmation,
    };
  }
  const confirmed = flags.confirm ?? now.head;
  if (flags.confirm === undefined) {
    if (!terminal.interactive) {
      return refused({
        code: "OAH_LAND_CONFIRM_REQUIRED",
        message: `Landing ${where} needs your yes.`,
        next: confirmation,
      });
    }
    if (!await (await prompts()).askYes(task.session.signal, `Land ${where}?`)) {
      return refused({ code: "OAH_LAND_CANCELLED", message: "Nothing landed." });
    }
    // Anything may have changed while the question stood.
    now = await assess(task);
  }
  const { problem } = await checked(() => land(task, now, confirmed));
  if (problem) return refused(problem);
  const code = now.exception === null ? "OAH_LAND_LANDED" : "OAH_LAND_LANDED_WITH_CI_EXCEPTION";
  const message = `${task.name} landed as ${where}${now.exception === null ? "" : ", with CI unverified"}.`;
  return { data: dataOf(now), success: { code, message }, ...await seeToCheckout(terminal, task, now.head) };
}

export const landTask: Handler<LandFlags> = async (terminal, flags, args) => {
  if (flags.check && (flags.merge || flags.confirm !== undefined)) {
    refuse("OAH_USAGE", "--check lands nothing, so it takes no --merge or --confirm.");
  }
  const task = await namedTask(terminal, flags, args);
  const landed = (task: Task) => landedEarlier(terminal, task, flags.confirm);
  return await landed(task) ??
    await withControl(
      task,
      "land",
      async (task) => await landed(task) ?? await checkAndLand(terminal, task, flags),
    );
};
