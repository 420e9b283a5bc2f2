import type { Platform } from "../platform/context.ts";
import { type Lookup, ownCommand } from "../platform/programs.ts";
import type { Task } from "../task/task.ts";
import type { Kit } from "./adapter.ts";
import { HOOK_EVENTS, hookCommand, workerHookGroup } from "./hooks.ts";
import { catalogueWithoutPatch, withheldFrom } from "./withholding.ts";

/** oah runs a worker's gates itself, once it has stopped. */
const WORKER_EVENTS = HOOK_EVENTS.filter((event) => event !== "Stop");

/** Codex hands a server little more than HOME and PATH, unless told. */
const SERVER_VARIABLES = [
  ...["OAH_WORKER", "OAH_TASK", "OAH_STAGE", "OAH_STEP", "OAH_RUN_ID", "OAH_STARTED_FOR", "OAH_OUTBOX"],
  ...[
    "OAH_GIT",
    "OAH_GIT_COMMON_DIR",
    "OAH_STATE_DIR",
    "OAH_DATA_DIR",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "DENO_DIR",
  ],
];

/** This very oah. Run from its sources it has no launcher, and the one on PATH must do. */
export function ownProgram(lookup: Lookup): string {
  return ownCommand(lookup) ?? "oah";
}

/** On Windows the engines use different shells, which agree on no quoting. oah is on a worker's PATH. */
export const workerHookCommand = (program: string, platform: Platform): string =>
  `${hookCommand(platform === "windows" ? "oah" : program)} worker`;

/** oah's hooks and tools for one call, with nothing installed. */
export function kitFor(task: Task): Kit {
  const program = ownProgram(task.session);
  const command = workerHookCommand(program, task.session.platform);
  return {
    server: { command: program, args: ["mcp", "--tools", "edit,code,memory"] },
    variables: SERVER_VARIABLES,
    hooks: WORKER_EVENTS.map((event) => [event, workerHookGroup(event, command)]),
    withheld: withheldFrom(task),
    catalogueWithoutPatch: () => catalogueWithoutPatch(task),
  };
}

/** A reviewer's commands are judged as a worker's are. What it writes in its copy is its own matter. */
export function reviewersKit(task: Task): Kit {
  const kit = kitFor(task);
  const guard = kit.hooks.find(([event]) => event === "PreToolUse")![1];
  return {
    ...kit,
    server: null,
    hooks: [["PreToolUse", { ...guard, matcher: "^(Bash|PowerShell)$" }]],
    withheld: new Set(),
  };
}
