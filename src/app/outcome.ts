import { proofSummary } from "../loop/proof.ts";
import type { Position } from "../loop/run.ts";
import { inspect, lastFailure, statusFrom } from "../loop/status.ts";
import { answerCommand, choicesOf, recommendedAt, type Stop } from "../loop/stop.ts";
import { reviewLines, summaryData, summaryLines } from "../loop/summary.ts";
import { oah } from "../platform/advice.ts";
import type { Result } from "../platform/result.ts";
import { linesOf, shortSha } from "../platform/text.ts";
import { provenWord } from "../proof/verdict.ts";
import type { Task } from "../task/task.ts";
import { waitUntilIdle } from "./background.ts";
import { cancel } from "./cancel.ts";

export function stopResult(task: string, stop: Stop, data: object = {}): Result {
  const choices = stop.choices.map((choice) => (
    { name: choice.name, does: choice.does, needs: choice.needs, command: answerCommand(task, choice) }
  ));
  const { code, message, details = [] } = stop;
  return {
    data: { ...data, choices, recommended: recommendedAt(stop)?.name ?? null },
    ...stop.isResult ? { lines: ["", ...details, ""], success: { code, message } } : { refusal: stop },
    next: choicesOf(task, stop),
  };
}

export function resultOf(task: Task, { facts, next }: Position): Result {
  const status = statusFrom(task, facts, next);
  if (next.kind === "stop") return stopResult(task.name, next.stop, status);
  if (next.kind !== "ready" || !facts.snapshot) {
    return { data: status, lines: [`${task.name} is ${status.state}.`] };
  }
  return {
    data: { ...status, ...summaryData(facts) },
    lines: ["", ...summaryLines(facts), ""],
    success: {
      code: "OAH_READY",
      message: `${task.name} is ${provenWord(proofSummary(facts).conditions)} and reviewed at ${
        shortSha(facts.snapshot.head)
      }.`,
    },
    next: status.next,
  };
}

/** What the last run or call came to, as that command would have said it. */
export async function outcome(task: Task): Promise<Result> {
  const { facts, next, status } = await inspect(task, false);
  const { control, lastCall } = task.state;
  if (!control.holder && control.last?.command === "call") {
    const { refusal } = control.last;
    const lines = lastCall?.stage === "review" ? reviewLines(task.state) : linesOf(lastCall?.reply ?? "");
    return refusal
      ? { data: status, refusal }
      : { data: { ...status, ...lastCall }, lines, next: status.next };
  }
  const refusal = next.kind === "ready" ? null : lastFailure(task.state, next);
  if (refusal) return { data: status, refusal };
  if (next.kind !== "work") {
    return resultOf(task, { facts, next });
  }
  return {
    data: status,
    refusal: {
      code: "OAH_NOT_RUNNING",
      message: `${task.name} is not done, and nothing is working on it.`,
      next: status.next!,
    },
  };
}

export async function awaitOutcome(task: Task, seconds: number): Promise<Result> {
  if (await waitUntilIdle(task, seconds * 1000)) return await outcome(task);
  const { status } = await inspect(task, true);
  return {
    data: status,
    refusal: {
      code: "OAH_STILL_RUNNING",
      message: `${task.name}: ${status.doing}.`,
      next: oah`wait ${task.name}`,
    },
  };
}

export async function cancelResult(task: Task): Promise<Result> {
  const cancelled = await cancel(task);
  const line = cancelled
    ? `${task.name} is cancelled. Its work stays in ${task.state.worktree}`
    : `Nothing is working on ${task.name}.`;
  return {
    data: { task: task.name, cancelled },
    lines: [line],
    next: oah`${cancelled ? "resume" : "status"} ${task.name}`,
  };
}
