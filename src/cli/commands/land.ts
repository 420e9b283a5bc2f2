import { type Refusal, refuse } from "../../platform/errors.ts";
import { targetName } from "../../platform/remote.ts";
import { shortSha } from "../../platform/text.ts";
import type { Task } from "../../task/task.ts";
import { withControl } from "../../workflow/control.ts";
import { assess, type Assessment, expectsCi, type LandOptions, waitForCi } from "../../workflow/landing.ts";
import {
  checkLines,
  landAndTell,
  landedEarlier,
  landingData,
  type MayCatchUp,
  pushAndTell,
  pushOffer,
} from "../../workflow/landing_result.ts";
import { summaryLines } from "../../workflow/summary.ts";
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

/** Where only CI stands in the way: pushes for it, waits for it, or takes the reason for going without. */
async function seeToCi(
  terminal: Terminal,
  task: Task,
  flags: LandFlags,
  first: Assessment,
): Promise<Assessment> {
  const mayAsk = terminal.interactive && !flags.check;
  let now = first;
  if (!now.onlyCiBlocks || flags.offline) return now;
  const offer = async () =>
    mayAsk && await expectsCi(task, now) &&
    (await prompts()).askYes(
      task.session.signal,
      pushOffer(task),
      true,
    );
  const pushes = now.ci?.state === "unverified" && (flags.push || await offer());
  if (pushes) await pushAndTell(task, now.head);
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

const offerCatchUp = (terminal: Terminal, task: Task): MayCatchUp => async ({ branch }) =>
  terminal.interactive &&
  (await prompts()).askYes(task.session.signal, `Fast-forward your ${branch} to it?`, true);

export async function checkAndLand(terminal: Terminal, task: Task, flags: LandFlags): Promise<Result> {
  const first = await assess(task, flags);
  terminal.show([...summaryLines(first.facts), ""]);
  let now = await seeToCi(terminal, task, flags, first);
  terminal.show([...checkLines(now), ""]);
  const refused = (refusal: Refusal): Result => ({ data: landingData(now), refusal });
  const where = `${shortSha(now.head)} on ${targetName(task.state.target)}`;
  const confirmation = `oah land ${task.name} --confirm ${now.head}`;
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
    now = await assess(task);
  }
  return await landAndTell(task, now, confirmed, offerCatchUp(terminal, task));
}

export const landTask: Handler<LandFlags> = async (terminal, flags, args) => {
  if (flags.check && (flags.merge || flags.confirm !== undefined)) {
    refuse("OAH_USAGE", "--check lands nothing, so it takes no --merge or --confirm.");
  }
  const task = await namedTask(terminal, flags, args);
  const landed = (task: Task) => landedEarlier(task, offerCatchUp(terminal, task), flags.confirm);
  return await landed(task) ??
    await withControl(
      task,
      "land",
      async (task) => await landed(task) ?? await checkAndLand(terminal, task, flags),
    );
};
