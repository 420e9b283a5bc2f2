import { stopResult } from "../app/outcome.ts";
import { withControl } from "../loop/control.ts";
import { inspect } from "../loop/status.ts";
import type { Stop } from "../loop/stop.ts";
import { checked, type Refusal } from "../platform/errors.ts";
import type { Command } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import type { Result } from "./result.ts";

/** Does one step while holding the task, and ends with what the workflow would do next. */
export async function singleStep(
  task: Task,
  act: (task: Task) => Promise<Result>,
  command: Command = "step",
): Promise<Result> {
  const { value, problem } = await checked(() => withControl(task, command, act));
  const result = value ?? { refusal: problem };
  if (task.isRunning) return result;
  const { step, status } = await inspect(task, false);
  const data = { ...status, ...result.data };
  const refusal: Refusal | Stop | null | undefined = result.refusal;
  if (!refusal) {
    const waits = step.kind === "stop" ? [status.doing] : [];
    const next = step.kind === "stop" || step.kind === "ready"
      ? status.next
      : status.next && `${status.next}  # ${status.doing}`;
    return { ...result, data, lines: [...result.lines ?? [], ...waits], next: result.next ?? next };
  }
  // Choices are offered only where `oah answer` would take them.
  const isAsked = step.kind === "stop" && step.stop.code === refusal.code;
  return isAsked
    ? { ...result, ...stopResult(task.name, { ...refusal, choices: step.stop.choices }, data) }
    : { ...result, data };
}
