import { checked } from "../platform/errors.ts";
import { shortSha } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { answerStop, currentStop } from "../workflow/answer.ts";
import { gatesOf } from "../workflow/rules.ts";
import { type Rested, runTask } from "../workflow/run.ts";
import { statusFrom } from "../workflow/status.ts";
import type { Stop } from "../workflow/stop.ts";
import { summaryData, summaryLines } from "../workflow/summary.ts";
import type { TurnOptions } from "../workflow/turn.ts";
import type { Result, Terminal } from "./result.ts";
import { stopResult } from "./tasks.ts";

function resultOf(task: Task, { facts, step }: Rested): Result {
  const status = statusFrom(task, facts, step);
  if (step.kind === "stop") return stopResult(task.name, step.stop, status);
  if (!facts.snapshot) return { data: status, lines: [`${task.name} is ${status.state}.`] };
  return {
    data: { ...status, ...summaryData(facts) },
    lines: ["", ...summaryLines(facts), ""],
    success: {
      code: "OAH_READY",
      message: `${task.name} is proven and reviewed at ${shortSha(facts.snapshot.head)}.`,
    },
    next: status.next,
  };
}

/** Puts a stop to the user. Returns false if they leave it for later. */
async function settle(terminal: Terminal, task: Task, { facts }: Rested, stop: Stop): Promise<boolean> {
  terminal.present(stop);
  const gate = facts.snapshot ? gatesOf(facts).find(({ gate }) => gate.ref === stop.gate)?.gate : undefined;
  const answer = await (await import("./prompts.ts")).askStop(stop, gate);
  if (!answer) return false;
  // The files may have changed while the question stood. An answer counts only for what was shown.
  const now = await currentStop(task);
  if (JSON.stringify(now?.step) !== JSON.stringify({ kind: "stop", stop })) return true;
  const { problem } = await checked(() => answerStop(task, now, answer));
  if (problem) terminal.present(problem);
  return true;
}

/** Runs the task as far as it goes, asking along the way where there is a terminal. */
export async function drive(terminal: Terminal, task: Task, options: TurnOptions = {}): Promise<Result> {
  for (;;) {
    const rested = await runTask(task, options);
    const { step } = rested;
    if (step.kind !== "stop" || step.stop.choices.length === 0 || !terminal.interactive) {
      return resultOf(task, rested);
    }
    if (!await settle(terminal, task, rested, step.stop)) {
      return stopResult(task.name, {
        ...step.stop,
        message: `${task.name} waits for your answer.`,
        details: [],
      });
    }
  }
}
