// `--team`: the plan has steps, and several workers build them at once.
import type { Mode } from "../../loop/mode.ts";
import { entry } from "../../platform/codes/entry.ts";
import type { FieldTable } from "../../platform/event_fields.ts";
import { oneOf, type ValuesOf, whole } from "../../platform/flags.ts";
import { LAUNCHERS, type TeamEvent, type TeamState, updateTeam } from "./state.ts";

declare module "../../platform/codes.ts" {
  interface ModeCodes {
    team: keyof typeof codes;
  }
}
declare module "../../task/events.ts" {
  interface ModeEvents {
    team: TeamEvent;
  }
}
declare module "../../task/state.ts" {
  interface TaskState {
    team?: TeamState;
  }
}

// deno-fmt-ignore
const codes = {
  OAH_STEP_FAILED: entry(1, "A step's worker failed twice, its set-up failed, or it changed a submodule. The other steps went on.", "oah answer TASK retry"),
  OAH_STEP_SCOPE_EXCEEDED: entry(1, "A step changed files outside its own scope, so none of it has gone in.", "oah answer TASK widen, or undo"),
  OAH_STEP_CONFLICT: entry(1, "Two corrections left a step's conflict unresolved.", "Resolve it in the step's worktree, then: oah answer TASK retry"),
  OAH_STEP_CONFLICTED: entry(0, "A step conflicted with work that was already in, and went to a correction.", "Read those files before you land."),
  OAH_STEP_WORKTREE_KEPT: entry(0, "A step's worktree was edited after the step had gone in.", "Take from it what you need, then: git worktree remove --force PATH"),
  OAH_LAUNCHER_MISSING: entry(69, "tmux, or Orca's CLI, is not on PATH.", "Install it, or leave out --launcher. Orca's CLI is switched on in its settings."),
  OAH_LAUNCHER_FAILED: entry(0, "A pane did not open. The workers ran all the same.", "oah watch TASK --step ID"),
};

const fields = {
  "teamed": ["size", "launcher"],
  "step-started": ["step", "start"],
  "step-snagged": ["step", { snag: ["kind", "details"] }],
  "step-freed": ["step"],
  "step-skipped": ["step", "reason"],
  "step-merging": ["step", "work", "onto"],
  "step-merged": ["step", { conflict: ["paths", "tree"] }],
  "step-resolved": ["step"],
  "step-joined": ["step", "tree", "paths", "reply"],
  "steps-held": ["tree"],
} as const satisfies FieldTable<TeamEvent>;

const flags = {
  team: whole("n", "Plan the work as steps, and run up to this many workers at a time"),
  launcher: oneOf([...LAUNCHERS], "With --team: where each worker is shown (default process)"),
};

export type TeamFlags = Partial<ValuesOf<typeof flags>>;

export const team: Mode = {
  title: "Teams",
  codes,
  fields,
  flags: {
    run: flags,
    resume: {
      ...flags,
      team: whole("n", "For a team, or a design that is to get one: how many workers at a time"),
    },
  },
  fold: updateTeam,
  isOn: ({ team }) => team !== undefined,
  load: () => import("./behaviour.ts"),
};
