import type { Refusal } from "../platform/errors.ts";
import { budgetProblem } from "../task/budget.ts";
import type { Failure } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import type { Call } from "./call.ts";

export const SIGN_IN: Record<string, string> = { claude: "claude auth login", codex: "codex login" };

/** Trying again at once cannot help with these. */
export const needsTheUser = ({ kind }: Failure): boolean =>
  ["auth", "billing", "model", "floor"].includes(kind);

export function callRefusal(
  task: Task,
  { engine, label, folder }: Call,
  { kind, message }: Failure,
): Refusal {
  const resume = `oah resume ${task.name}`;
  const refusal = {
    message: `${label} could not run: ${message}`,
    details: [`Its stderr.log, events and brief are in ${folder}`],
  };
  if (kind === "auth") {
    return { ...refusal, code: "OAH_ENGINE_AUTH", next: `Sign in (${SIGN_IN[engine]}), then: ${resume}` };
  }
  if (kind === "billing") {
    return { ...refusal, code: "OAH_ENGINE_BILLING", next: `Add credit for ${engine}, then: ${resume}` };
  }
  if (kind === "limit" || kind === "overload") {
    return { ...refusal, code: "OAH_ENGINE_LIMIT", next: `Later: ${resume}` };
  }
  if (kind === "floor") {
    const next = `Pin a model by its full id, which does not fall back (see: oah models), then: ${resume}`;
    return {
      ...refusal,
      code: "OAH_MODEL_BELOW_FLOOR",
      message: `${label} does not count: ${message}.`,
      next,
    };
  }
  if (kind === "budget") {
    return budgetProblem(task.state, task.settings) ?? { ...refusal, code: "OAH_BUDGET_EXHAUSTED" };
  }
  const code = kind === "timeout" || kind === "idle" ? "OAH_ENGINE_TIMEOUT" : "OAH_ENGINE_FAILED";
  return { ...refusal, code, next: resume };
}
