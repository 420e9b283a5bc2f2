import { oah } from "../platform/advice.ts";
import type { Refusal } from "../platform/errors.ts";
import { CONFIG_FILE } from "../platform/paths.ts";
import { budgetProblem } from "../task/budget.ts";
import type { Failure } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import type { Call } from "./call.ts";

export const SIGN_IN: Record<string, string> = { claude: "claude auth login", codex: "codex login" };

/** Trying again at once cannot help with these. */
export const needsTheUser = ({ kind }: Failure): boolean =>
  ["auth", "denied", "billing", "model", "floor", "request"].includes(kind);

export function callRefusal(
  task: Task,
  { engine, label, folder }: Call,
  { kind, message, isBare }: Failure,
): Refusal {
  const resume = oah`resume ${task.name}`;
  const refusal = {
    message: `${label} could not run: ${message}`,
    details: [`Its stderr.log, events and brief are in ${folder}`],
  };
  if (isBare) {
    const cause = "Take --bare or CLAUDE_CODE_SIMPLE out of the engine's command or Claude Code's settings";
    return {
      ...refusal,
      code: "OAH_ENGINE_AUTH",
      next: resume.after(`${cause}, or set ANTHROPIC_API_KEY, then:`),
    };
  }
  if (kind === "auth") {
    return { ...refusal, code: "OAH_ENGINE_AUTH", next: resume.after(`Sign in (${SIGN_IN[engine]}), then:`) };
  }
  if (kind === "denied") {
    const next = resume.after(`Put right what ${engine} says of the account or the network, then:`);
    return { ...refusal, code: "OAH_ENGINE_DENIED", next };
  }
  if (kind === "billing") {
    const next = resume.after(`Add credit or raise the limit for ${engine}, as it says, then:`);
    return { ...refusal, code: "OAH_ENGINE_BILLING", next };
  }
  if (kind === "model") {
    const next = resume.after(
      `Name a model that your account has in ${CONFIG_FILE} (see: oah models), then:`,
    );
    return { ...refusal, code: "OAH_ENGINE_FAILED", next };
  }
  if (kind === "request") {
    return {
      ...refusal,
      code: "OAH_ENGINE_REFUSED",
      details: ["The same request will probably fail again.", ...refusal.details],
      next: resume.after(
        `Start a smaller or reworded task, or name another model or engine in ${CONFIG_FILE}, then:`,
      ),
    };
  }
  if (kind === "limit" || kind === "overload") {
    return { ...refusal, code: "OAH_ENGINE_LIMIT", next: resume.after("Later:") };
  }
  if (kind === "floor") {
    const next = resume.after(
      "Pin a model by its full id, which does not fall back (see: oah models), then:",
    );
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
