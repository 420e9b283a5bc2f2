// `oah land`: the checks, the one question, and the landing.
import { assess, type Assessment, type LandOptions } from "../land/assess.ts";
import { localBranchBehind } from "../land/checkout.ts";
import {
  checkLines,
  landAndTell,
  landedEarlier,
  landedMeanwhile,
  landingData,
  landingPlace,
  type MayCatchUp,
} from "../land/result.ts";
import { mayYetReport, pushFor, pushForLanding, waitForCi } from "../land/wait.ts";
import { summaryLines } from "../loop/summary.ts";
import { oah } from "../platform/advice.ts";
import { checked, insist, type Refusal } from "../platform/errors.ts";
import { targetName } from "../platform/remote.ts";
import type { Result } from "../platform/result.ts";
import { shortSha } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { retireLanded } from "./clean/landed.ts";
import { type Hold, inSteps } from "./drive.ts";
import { offerToKeep } from "./keep_tests.ts";
import { insistUnchanged, type Question, type User } from "./user.ts";

const CI_WAIT_SECONDS = 3600;

export interface LandFlags extends LandOptions {
  check?: boolean;
  /** The commit's id, in place of a yes. */
  confirm?: string;
  push?: boolean;
  wait?: boolean;
  timeoutSeconds?: number;
  /** For a door that has more to say than the first reason why it cannot land. */
  explain?(now: Assessment): Result;
}

/** Where only GitHub stands in the way: pushes, waits for CI, or takes the reason for going without it. */
async function seeToCi(
  user: User,
  task: Task,
  hold: Hold,
  flags: LandFlags,
  first: Assessment,
): Promise<Assessment> {
  const mayAsk = user.reach !== "none" && !flags.check;
  if (!first.blocker || flags.offline || (flags.proposedReason && first.lacksOnlyCi)) return first;
  let now = first;
  const push = flags.push || mayAsk ? await pushFor(task, now) : null;
  const question = push && {
    text: push.question,
    inFull: [`${task.name} is at ${now.head}.`, push.question],
    isExpected: true,
    command: oah`land ${task.name}`,
  };
  const pushes = push && (flags.push || (push.isExpected && await user.confirm(question!)));
  if (pushes) {
    now = await hold(async (held) => (await pushForLanding(held, push, now.head), assess(held, flags)));
  }
  const waits = pushes ? push.awaitsCi || flags.wait : flags.wait || flags.push;
  if (mayYetReport(now) && (waits || (now.remote.ci?.state === "pending" && (mayAsk || pushes)))) {
    const timeoutMs = (flags.timeoutSeconds ?? CI_WAIT_SECONDS) * 1000;
    now = await hold(async (held) => (await waitForCi(held, now, timeoutMs), assess(held, flags)));
  }
  if (!mayAsk || user.reach !== "terminal" || !now.lacksOnlyCi) return now;
  const { why: cause, results } = now.remote.ci!;
  const once = results?.length
    ? []
    : ['If the project has no CI that oah can read, say so once: oah policy no-ci "why"'];
  user.show([`CI cannot be verified: ${cause}.`, ...once]);
  const why = await user.words("Why may this land without CI? (Esc: do not land)");
  return why ? await hold((held) => assess(held, { ...flags, acceptUnverifiedCi: why })) : now;
}

/** `why` is a reason for going without CI, which is recorded only after the yes. */
const isBlocked = ({ blocker, lacksOnlyCi }: Assessment, why?: string) => blocker && !(why && lacksOnlyCi);

const offerOfDiff = ({ name }: Task): string => `To read the change first: ${oah`diff ${name}`}`;

async function landingQuestion(task: Task, now: Assessment, why?: string): Promise<Question | null> {
  if (isBlocked(now, why)) return null;
  const behind = await localBranchBehind(task, now.head);
  return {
    text: `Land ${shortSha(now.head)} ${landingPlace(task, now)}?`,
    inFull: [
      ...summaryLines(now.facts),
      offerOfDiff(task),
      ...checkLines({ lines: now.lines.filter(({ state, check }) => state !== "passed" || check === "CI") }),
      ...(now.blocker ? [`It lands without CI, and your reason goes on record: ${why}`] : []),
      ...(behind?.clean ? [`Your ${behind.branch} is then fast-forwarded to it.`] : []),
      `Land ${now.head} ${landingPlace(task, now)}?`,
    ],
    command: oah`land ${task.name}`,
    async diff() {
      const { patchOf, readingLines } = await import("./diff.ts");
      return readingLines(await patchOf(task, now.head));
    },
  };
}

async function checkAndLand(
  user: User,
  task: Task,
  hold: Hold,
  flags: LandFlags,
  mayCatchUp: MayCatchUp,
): Promise<Result> {
  const { proposedReason, method } = flags;
  // Taking the task also settles a landing that was cut off, or made on GitHub.
  const landed = (held: Task) => landedEarlier(held, mayCatchUp, flags.confirm);
  const first = await hold(async (held) => await landed(held) ?? await assess(held, flags));
  if (!("facts" in first)) return first;
  user.show([...summaryLines(first.facts), ""]);
  const now = await seeToCi(user, task, hold, flags, first);
  const merged = now.remote.isMerged && await hold((held) => landedMeanwhile(held, now, mayCatchUp));
  if (merged) return merged;
  user.show([...checkLines(now), ""]);
  const refused = (refusal: Refusal): Result => ({ data: landingData(now), refusal });
  if (isBlocked(now, proposedReason)) return flags.explain?.(now) ?? refused(now.blocker!);

  const where = `${shortSha(now.head)} ${landingPlace(task, now)}`;
  const next = oah`land ${task.name} --confirm ${now.head} ${method && ["--method", method]}`;
  if (flags.check) {
    const code = now.exception === null ? "OAH_LAND_READY" : "OAH_LAND_READY_WITH_CI_EXCEPTION";
    return { data: landingData(now), success: { code, message: `${task.name} can land as ${where}.` }, next };
  }
  if (flags.confirm !== undefined) {
    return await hold((held) => landAndTell(held, now, flags.confirm!, mayCatchUp));
  }
  if (user.reach === "none") {
    return refused({
      code: "OAH_LAND_CONFIRM_REQUIRED",
      message: `Landing ${where} needs your yes.`,
      details: [offerOfDiff(task)],
      next,
    });
  }
  const question = (await landingQuestion(task, now, proposedReason))!;
  if (!await user.confirm(question)) {
    return refused({ code: "OAH_LAND_CANCELLED", message: "Nothing landed." });
  }

  // Anything may have changed while the question stood.
  return await hold(async (held) => {
    const meanwhile = await landed(held);
    if (meanwhile) return meanwhile;
    const look = { method: now.remote.merge?.method, proposedReason };
    const again = await assess(held, look);
    if (user.reach !== "dialog") return await landAndTell(held, again, now.head, mayCatchUp);
    insistUnchanged(question, await landingQuestion(held, again, proposedReason));
    const excepted = again.blocker
      ? await assess(held, { ...look, acceptUnverifiedCi: proposedReason })
      : again;
    // The dialog has named the fast-forward.
    return await landAndTell(held, excepted, now.head, () => true);
  });
}

/** Null if the user does not want it. `--confirm` names a commit, which a sync would replace. */
async function offerSync(user: User, task: Task, flags: LandFlags): Promise<Result | null> {
  if (user.reach !== "terminal" || flags.check || flags.confirm !== undefined) return null;
  const { target, own, pushed } = task.state;
  const what = !own ? "your own branch" : pushed ? `the pushed branch of ${task.name}` : task.name;
  const text = `${targetName(target)} has moved. Rebase ${what} onto it, and check and review again?`;
  if (!await user.confirm({ text, isExpected: own })) return null;
  return await (await import("./run.ts")).syncTask(user, task, {});
}

async function landOrSync(user: User, task: Task, flags: LandFlags): Promise<Result> {
  const mayCatchUp: MayCatchUp = ({ branch }) =>
    user.reach === "terminal" &&
    user.confirm({ text: `Fast-forward your ${branch} to it?`, isExpected: true });
  const earlier = await landedEarlier(task, mayCatchUp, flags.confirm);
  if (earlier) return earlier;
  const { value, problem } = await checked(() =>
    inSteps(user, task, "land", (hold) => checkAndLand(user, task, hold, flags, mayCatchUp))
  );
  const synced = (problem ?? value.refusal)?.code === "OAH_LAND_BASE_MOVED" &&
    await offerSync(user, task, flags);
  // The new commit gets every check, and a question of its own.
  if (synced) return synced.success?.code === "OAH_READY" ? await landOrSync(user, task, flags) : synced;
  insist(problem);
  const result = value!;
  if (task.state.ending?.how !== "landed" || result.refusal) return result;
  return { ...result, lines: [...result.lines ?? [], ...await offerToKeep(user, task)] };
}

export async function landTask(user: User, task: Task, flags: LandFlags): Promise<Result> {
  const result = await landOrSync(user, task, flags);
  if (task.state.ending?.how !== "landed") return result;
  const why = (await retireLanded(task.session)).get(task.name);
  if (!why) return result;
  return { ...result, lines: [...result.lines ?? [], `${task.state.worktree} stays for now, since ${why}.`] };
}
