import { assess, type Assessment, type LandOptions } from "../../land/assess.ts";
import {
  checkLines,
  landAndTell,
  landedEarlier,
  landedMeanwhile,
  landingData,
  landingPlace,
  type MayCatchUp,
} from "../../land/result.ts";
import { mayYetReport, pushFor, pushForLanding, waitForCi } from "../../land/wait.ts";
import { withControl } from "../../loop/control.ts";
import { summaryLines } from "../../loop/summary.ts";
import { type Refusal, refuse } from "../../platform/errors.ts";
import { shortSha } from "../../platform/text.ts";
import { Task } from "../../task/task.ts";
import type { Handler, Result, Terminal } from "../result.ts";
import { type TaskFlag, taskName, taskOrElse } from "../tasks.ts";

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

/** Where only GitHub stands in the way: pushes, waits for CI, or takes the reason for going without it. */
async function seeToCi(
  terminal: Terminal,
  task: Task,
  flags: LandFlags,
  first: Assessment,
): Promise<Assessment> {
  const mayAsk = terminal.interactive && !flags.check;
  let now = first;
  if (!now.blocker || flags.offline) return now;
  const push = flags.push || mayAsk ? await pushFor(task, now) : null;
  const pushes = push &&
    (flags.push ||
      (push.isExpected && await (await prompts()).askYes(task.session.signal, push.question, true)));
  if (pushes) {
    await pushForLanding(task, push, now.head);
    now = await assess(task, flags);
  }
  const waits = pushes ? push.awaitsCi || flags.wait : flags.wait || flags.push;
  if (mayYetReport(now) && (waits || (now.remote.ci?.state === "pending" && (mayAsk || pushes)))) {
    await waitForCi(task, now, (flags.timeoutSeconds ?? CI_WAIT_SECONDS) * 1000);
    now = await assess(task, flags);
  }
  if (!mayAsk || !now.lacksOnlyCi) return now;
  terminal.show([`CI cannot be verified: ${now.remote.ci!.why}.`]);
  const why = await (await prompts()).askText(
    task.session.signal,
    "Why may this land without CI? (Esc: do not land)",
  );
  return why ? await assess(task, { ...flags, acceptUnverifiedCi: why }) : now;
}

const offerCatchUp = (terminal: Terminal, task: Task): MayCatchUp => async ({ branch }) =>
  terminal.interactive &&
  (await prompts()).askYes(task.session.signal, `Fast-forward your ${branch} to it?`, true);

export async function checkAndLand(terminal: Terminal, task: Task, flags: LandFlags): Promise<Result> {
  const first = await assess(task, flags);
  terminal.show([...summaryLines(first.facts), ""]);
  let now = await seeToCi(terminal, task, flags, first);
  const merged = await landedMeanwhile(task, now, offerCatchUp(terminal, task));
  if (merged) return merged;
  terminal.show([...checkLines(now), ""]);
  const refused = (refusal: Refusal): Result => ({ data: landingData(now), refusal });
  const where = `${shortSha(now.head)} ${landingPlace(task, now)}`;
  const confirmation = `oah land ${task.name} --confirm ${now.head}${
    flags.method ? ` --method ${flags.method}` : ""
  }`;
  if (now.blocker) return refused(now.blocker);
  if (flags.check) {
    const code = now.exception === null ? "OAH_LAND_READY" : "OAH_LAND_READY_WITH_CI_EXCEPTION";
    return {
      data: landingData(now),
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
    now = await assess(task, { method: now.remote.merge?.method });
  }
  return await landAndTell(task, now, confirmed, offerCatchUp(terminal, task));
}

export const landTask: Handler<LandFlags> = async (terminal, flags, args) => {
  if (flags.check && (flags.merge || flags.confirm !== undefined)) {
    refuse("OAH_USAGE", "--check lands nothing, so it takes no --merge or --confirm.");
  }
  const name = taskName(flags, args);
  const task = await taskOrElse(terminal, name, async (session) => {
    if (!flags.check || flags.offline) return null;
    return (await import("../../land/ci_check/teammate.ts")).checkTeammatesTask(
      session,
      name,
      flags.acceptUnverifiedCi,
    );
  });
  if (!(task instanceof Task)) return task;
  const landed = (task: Task) => landedEarlier(task, offerCatchUp(terminal, task), flags.confirm);
  return await landed(task) ??
    await withControl(
      task,
      "land",
      async (task) => await landed(task) ?? await checkAndLand(terminal, task, flags),
    );
};
