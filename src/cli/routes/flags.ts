import { amount, changesBudget, many, oneOf, text, toggle, usersOnly, whole } from "../../platform/flags.ts";
import { AXES } from "../../task/axes.ts";
import { taskName } from "./spec.ts";

const tiers = (brief: string) => oneOf(["low", "medium", "high", "max"], brief);

export const tier = tiers("The call's tier; never below its floor");
export const floor = tiers("The lowest tier for any of the task's calls");
export const axes = {
  kind: oneOf([...AXES.kind], "The kind of work"),
  intensity: oneOf([...AXES.intensity], "How much there is to do"),
  reasoning: oneOf([...AXES.reasoning], "How much there is to work out"),
  risk: oneOf([...AXES.risk], "What a mistake would cost; this can only raise the risk of its paths"),
};

// Arguments and flags that several commands share.

export const TASK = {
  "[task]": "Its name, or the start of it. Default: this worktree's task, or the only one that fits",
};
export const task = taskName("The task, in place of the argument");
export const agent = text("name", "Who holds the lease, where several agents share a worktree");
export const scope = many("path", "A folder or file that may change; `repo` for all");
export const ttlHours = amount("hours", "How long the lease lasts (default 4, at most 168)");
export const timeoutSeconds = amount("seconds", "End the engine call after this long");
export const noWait = toggle("Refuse, instead of waiting, while another task holds the paths");
export const offline = usersOnly(
  "work without asking for teammates' leases",
  toggle("Go on without asking the remote for teammates' leases; this is recorded"),
);
export const background = toggle("Go on without this terminal; see `oah watch` and `oah wait`");
const limits = {
  maxCalls: whole("n", "The task's limit on engine calls (default 60)"),
  maxMinutes: amount("n", "Its limit on working time (default 720)"),
  maxUsd: amount("n", "Its limit on the cost that engines report (default 50)"),
};
/** For a command that opens a task and runs it. */
export const starting = { background, ...limits, floor, noWait, offline };
/** For a command that runs a task which has its limits already. */
export const running = {
  ...starting,
  maxCalls: changesBudget(limits.maxCalls),
  maxMinutes: changesBudget(limits.maxMinutes),
  maxUsd: changesBudget(limits.maxUsd),
};
