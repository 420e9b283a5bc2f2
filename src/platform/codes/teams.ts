import { entry } from "./entry.ts";

// deno-fmt-ignore
export const teams = {
  OAH_STEP_FAILED: entry(1, "A step's worker failed twice, its set-up failed, or it changed a submodule. The other steps went on.", "oah answer TASK retry"),
  OAH_STEP_SCOPE_EXCEEDED: entry(1, "A step changed files outside its own scope, so none of it has gone in.", "oah answer TASK widen, or undo"),
  OAH_STEP_CONFLICT: entry(1, "Two corrections left a step's conflict unresolved.", "Resolve it in the step's worktree, then: oah answer TASK retry"),
  OAH_STEP_CONFLICTED: entry(0, "A step conflicted with work that was already in, and went to a correction.", "Read those files before you land."),
  OAH_STEP_WORKTREE_KEPT: entry(0, "A step's worktree was edited after the step had gone in.", "Take from it what you need, then: git worktree remove --force PATH"),
  OAH_LAUNCHER_MISSING: entry(69, "tmux, or Orca's CLI, is not on PATH.", "Install it, or leave out --launcher. Orca's CLI is switched on in its settings."),
  OAH_LAUNCHER_FAILED: entry(0, "A pane did not open. The workers ran all the same.", "oah watch TASK --step ID"),
};
