// Running a task for a user: as far as it goes, or for one step.
import type { TurnOptions } from "../leases/turn.ts";
import { answerStop, type Asked, currentStop } from "../loop/answer.ts";
import { awaitChores, endChores, stopChores } from "../loop/chores.ts";
import { withControl } from "../loop/control.ts";
import { type Position, type RunOptions, runTask } from "../loop/run.ts";
import { inspect } from "../loop/status.ts";
import { DISCARD, type Stop, stopData } from "../loop/stop.ts";
import { advise, oah } from "../platform/advice.ts";
import type { Tier } from "../platform/config.ts";
import { checked, insist, type Refusal } from "../platform/errors.ts";
import type { Result } from "../platform/result.ts";
import type { Command } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import { nameBillingVariables, sendToBackground } from "./background.ts";
import { retiringAfter } from "./clean/landed.ts";
import { notify } from "./notify.ts";
import { resultOf, stopResult } from "./outcome.ts";
import type { User } from "./user.ts";

export interface DriveOptions extends TurnOptions {
  background?: boolean;
  maxCalls?: number;
  maxMinutes?: number;
  maxUsd?: number;
  floor?: Tier;
}

/** These hold for the rest of the task. */
export function recordLimits(task: Task, options: DriveOptions): void {
  const { maxCalls: calls, maxMinutes: minutes, maxUsd: usd, floor } = options;
  if (calls ?? minutes ?? usd) task.record({ type: "budgeted", limits: { calls, minutes, usd } });
  if (floor) task.record({ type: "floored", floor });
}

/** The files may have changed while the question stood in a terminal. An answer counts only for what was shown. */
async function stillAsked(task: Task, { stop }: Asked): Promise<Asked | null> {
  const now = await currentStop(task);
  return now && JSON.stringify(stopData(now.stop)) === JSON.stringify(stopData(stop)) ? now : null;
}

/** Repeats `run` for as long as the user answers the stop that it ends at. The caller holds the task. */
export async function runAndAsk(
  user: User,
  task: Task,
  run: () => Promise<Position>,
): Promise<Position & { isLeft?: true }> {
  // `oah design` ends where the design does. Whoever comes back to a finished one is asked what to do with it.
  const wasDrafted = task.state.draft !== null;
  for (;;) {
    const { facts, next } = await run();
    if (next.kind !== "stop" || next.stop.choices.length === 0 || (next.stop.isResult && !wasDrafted)) {
      return { facts, next };
    }
    const asked = { facts, stop: next.stop };
    const isAnswered = await user.answer(task, asked, async (answer) => {
      await (answer.choice === DISCARD.name ? stopChores(task) : awaitChores(task, "set-up"));
      const now = user.reach === "terminal" ? await stillAsked(task, asked) : asked;
      if (now) await answerStop(task, now, answer);
    });
    if (!isAnswered) return { facts, next, isLeft: true };
  }
}
async function tell(task: Task, { success, refusal, next }: Result): Promise<void> {
  const news = refusal ?? success;
  if (news && !task.session.signal.aborted) {
    await notify(task, { ...news, next: next ?? refusal?.next ?? oah`status ${task.name}` });
  }
}

async function runAndTell(task: Task, options: RunOptions): Promise<Position> {
  const { calls } = task.state.spend;
  const { value, problem } = await checked(() => runTask(task, options));
  task.session.signal.throwIfAborted();
  // Whoever has just answered one question of several needs no call to the next.
  const isExpected = value?.next.kind === "stop" && value.next.stop.isOneOfSeveral &&
    task.state.spend.calls === calls;
  if (!isExpected) await tell(task, value ? resultOf(task, value) : { refusal: problem });
  insist(problem);
  return value!;
}

async function runToResult(user: User, task: Task, options: RunOptions): Promise<Result> {
  const { value, problem } = await checked(() => runAndAsk(user, task, () => runAndTell(task, options)));
  task.session.signal.throwIfAborted();
  if (!value) return { data: { task: task.name }, refusal: problem };
  if (!value.isLeft || user.reach !== "terminal" || value.next.kind !== "stop") return resultOf(task, value);
  // They have just read it.
  const { stop } = value.next;
  const left = stopResult(task.name, {
    ...stop,
    message: `${task.name} waits for your answer.`,
    details: [],
  });
  return stop.isOneOfSeveral ? { ...left, next: oah`resume ${task.name}` } : left;
}

/**
 * Takes the task, does `first`, and runs it as far as it goes, asking along the way.
 * With `background`, a user at a terminal still confirms the plan first.
 */
export async function drive(
  user: User,
  plain: Task,
  options: DriveOptions,
  first?: (task: Task) => unknown,
): Promise<Result> {
  const { background, noWait } = options;
  const running = withControl(plain, "run", async (task): Promise<Result> => {
    if (task.state.ending) return resultOf(task, await inspect(task, false));
    await first?.(task);
    recordLimits(task, options);
    const asksFirst = user.reach === "terminal" && !task.state.trusted && !task.state.accepted;
    if (background && !asksFirst) return {};
    nameBillingVariables(task);
    const result = await runToResult(user, task, { noWait, untilAgreed: background });
    // The process in the background takes them up.
    if (background) await endChores(task, 0);
    return result;
  });
  const result = await retiringAfter(plain, running);
  if (!background || result.refusal || result.success || plain.state.ending) return result;
  return await sendToBackground(plain, [
    "resume",
    plain.name,
    ...(noWait ? ["--no-wait"] : []),
    ...(plain.session.offline ? ["--offline"] : []),
  ]);
}

/** Does one step while holding the task, and ends with what the workflow would do next. */
export async function singleStep(
  task: Task,
  act: (task: Task) => Promise<Result>,
  command: Command = "step",
): Promise<Result> {
  const { value, problem } = await checked(() => retiringAfter(task, withControl(task, command, act)));
  const result = value ?? { refusal: problem };
  if (task.isRunning) return result;
  const { next: due, status } = await inspect(task, false);
  const data = { ...status, ...result.data };
  const refusal: Refusal | Stop | null | undefined = result.refusal;
  if (!refusal) {
    const waits = due.kind === "stop" ? [status.doing] : [];
    const next = due.kind === "stop" || due.kind === "ready"
      ? status.next
      : advise(status.next)?.noting(status.doing);
    return { ...result, data, lines: [...result.lines ?? [], ...waits], next: result.next ?? next };
  }
  // Choices are offered only where `oah answer` would take them.
  const isAsked = due.kind === "stop" && due.stop.code === refusal.code;
  return isAsked
    ? { ...result, ...stopResult(task.name, { ...refusal, choices: due.stop.choices }, data) }
    : { ...result, data };
}

export type Hold = <T>(act: (held: Task) => Promise<T>) => Promise<T>;

/**
 * For a command that asks between its steps. It holds the task throughout, unless it asks in a dialog:
 * then only for each step, so that the user can also answer in a terminal.
 */
export function inSteps(
  user: User,
  task: Task,
  command: Command,
  flow: (hold: Hold) => Promise<Result>,
): Promise<Result> {
  if (user.reach !== "dialog") return withControl(task, command, (held) => flow((act) => act(held)));
  return flow(async (act) => {
    const step = async (held: Task) => {
      const value = await act(held);
      return { value, refusal: (value as Result | undefined)?.refusal };
    };
    return (await withControl(task, command, step)).value;
  });
}
