import { nameBillingVariables, sendToBackground } from "../app/background.ts";
import { notify } from "../app/notify.ts";
import { resultOf, stopResult } from "../app/outcome.ts";
import type { TurnOptions } from "../leases/turn.ts";
import { answerStop, currentStop } from "../loop/answer.ts";
import { withControl } from "../loop/control.ts";
import { gatesOf } from "../loop/rules.ts";
import { type Rested, type RunOptions, runTask } from "../loop/run.ts";
import { inspect } from "../loop/status.ts";
import { isPlainConfirmation, type Stop } from "../loop/stop.ts";
import type { Tier } from "../platform/config.ts";
import { checked } from "../platform/errors.ts";
import type { Task } from "../task/task.ts";
import type { Result, Terminal } from "./result.ts";

export interface DriveFlags extends TurnOptions {
  background?: boolean;
  maxCalls?: number;
  maxMinutes?: number;
  maxUsd?: number;
  floor?: Tier;
}

/** These hold for the rest of the task. */
export function recordLimits(task: Task, flags: DriveFlags): void {
  const { maxCalls: calls, maxMinutes: minutes, maxUsd: usd, floor } = flags;
  if (calls ?? minutes ?? usd) task.record({ type: "budgeted", limits: { calls, minutes, usd } });
  if (floor) task.record({ type: "floored", floor });
}

/** Puts a stop to the user. Returns false if they leave it for later. */
async function settle(terminal: Terminal, task: Task, { facts }: Rested, stop: Stop): Promise<boolean> {
  // For `oah watch` in another terminal.
  task.record({ type: "progress", ok: null, text: `needs your answer in its terminal: ${stop.code}` });
  if (stop.code === "OAH_DESIGN_QUESTION") {
    return await (await import("./conversation.ts")).converse(task, stop);
  }
  if (isPlainConfirmation(stop)) {
    terminal.report({ kind: "shown", title: "The plan:", lines: stop.details ?? [] });
  } else terminal.present(stop);
  const gate = facts.snapshot ? gatesOf(facts).find(({ gate }) => gate.ref === stop.gate)?.gate : undefined;
  const answer = await (await import("./prompts.ts")).askStop(stop, gate, task.session.signal);
  task.session.signal.throwIfAborted();
  if (!answer) return false;
  // The files may have changed while the question stood. An answer counts only for what was shown.
  const now = await currentStop(task);
  if (JSON.stringify(now?.step) !== JSON.stringify({ kind: "stop", stop })) return true;
  const { problem } = await checked(() => answerStop(task, now, answer));
  if (problem) terminal.present(problem);
  return true;
}

async function tell(task: Task, { success, refusal, next }: Result): Promise<void> {
  const news = refusal ?? success;
  if (news && !task.session.signal.aborted) {
    await notify(task, { ...news, next: next ?? refusal?.next ?? `oah status ${task.name}` });
  }
}

async function runAndAsk(terminal: Terminal, task: Task, options: RunOptions): Promise<Result> {
  // `oah design` ends where the design does. Whoever comes back to a finished one is asked what to do with it.
  const wasDrafted = task.state.draft !== null;
  for (;;) {
    const { calls } = task.state.spend;
    const { value: rested, problem } = await checked(() => runTask(task, options));
    task.session.signal.throwIfAborted();
    const result = rested ? resultOf(task, rested) : { data: { task: task.name }, refusal: problem };
    // Whoever has just answered one question of a batch needs no call to the next.
    if (result.refusal?.code !== "OAH_DESIGN_QUESTION" || task.state.spend.calls > calls) {
      await tell(task, result);
    }
    if (rested?.step.kind !== "stop" || rested.step.stop.choices.length === 0 || !terminal.interactive) {
      return result;
    }
    const { stop } = rested.step;
    if (stop.code === "OAH_DESIGNED" && !wasDrafted) return result;
    if (!await settle(terminal, task, rested, stop)) {
      const left = stopResult(task.name, {
        ...stop,
        message: `${task.name} waits for your answer.`,
        details: [],
      });
      return stop.code === "OAH_DESIGN_QUESTION" ? { ...left, next: `oah resume ${task.name}` } : left;
    }
  }
}

/**
 * Takes the task, does `first`, and runs it as far as it goes, asking along the way where there is a terminal.
 * With `--background`, a person who is there still confirms the plan first.
 */
export async function drive(
  terminal: Terminal,
  plain: Task,
  flags: DriveFlags,
  first?: (task: Task) => unknown,
): Promise<Result> {
  const { background, noWait } = flags;
  const result = await withControl(plain, "run", async (task): Promise<Result> => {
    if (task.state.ending) return resultOf(task, await inspect(task, false));
    await first?.(task);
    recordLimits(task, flags);
    const asksFirst = terminal.interactive && !task.state.trusted && !task.state.accepted;
    if (background && !asksFirst) return {};
    nameBillingVariables(task);
    return await runAndAsk(terminal, task, { noWait, untilAgreed: background });
  });
  if (!background || result.refusal || result.success?.code === "OAH_DESIGNED" || plain.state.ending) {
    return result;
  }
  return await sendToBackground(plain, [
    "resume",
    plain.name,
    ...(noWait ? ["--no-wait"] : []),
    ...(plain.session.offline ? ["--offline"] : []),
  ]);
}
