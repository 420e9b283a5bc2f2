import { entry } from "./entry.ts";

// deno-fmt-ignore
export const workers = {
  OAH_WORKER_BLOCKED: entry(1, "A worker says that it cannot go on, changed nothing twice in a row, or undid what you asked for.", 'oah answer TASK revise "what should change in the plan"'),
  OAH_PLAN_REVISED: entry(1, "The planner has changed the plan to follow your words.", "Read what changed, then: oah answer TASK yes"),
  OAH_NO_BARRIER: entry(0, "This machine has no sandbox that keeps a worker's writes inside its worktree. It is said once.", "oah doctor"),
  OAH_WORKER_HOOKS_OFF: entry(0, "The engine's settings turn all hooks off, so a worker's mistakes are found only after its call. It is said once.", "Turn hooks on in the engine's settings."),
  OAH_TOOL_DENIED: entry(0, "Claude Code denied its worker a tool, since nobody was there to ask.", "If the work needed it, allow it in Claude Code's settings."),
};
