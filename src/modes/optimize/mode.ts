// `--optimize`: attempts are made one after another, and only those that improve a number are kept.
import type { Mode } from "../../loop/mode.ts";
import { entry } from "../../platform/codes/entry.ts";
import type { FieldTable } from "../../platform/event_fields.ts";
import { changesBudget, many, text, toggle, type ValuesOf, whole } from "../../platform/flags.ts";
import { type ExperimentsEvent, type ExperimentsState, updateExperiments } from "./state.ts";

declare module "../../platform/codes.ts" {
  interface ModeCodes {
    optimize: keyof typeof codes;
  }
}
declare module "../../task/events.ts" {
  interface ModeEvents {
    optimize: ExperimentsEvent;
  }
}
declare module "../../task/state.ts" {
  interface TaskState {
    experiments?: ExperimentsState;
  }
}

// deno-fmt-ignore
const codes = {
  OAH_OPTIMIZE_UNMEASURABLE: entry(1, "The measuring command failed, changed tracked files, or did not end with a line that holds one number.", "Make it exit 0 and print the number last, then: oah resume"),
  OAH_OPTIMIZE_UNMEASURED: entry(1, "An --optimize task finishes only at files that were measured against the base.", "oah resume"),
  OAH_OPTIMIZE_FROZEN: entry(1, "The measuring command names every file that may change.", "Put the measuring in a script of its own, commit that, and give it to --optimize."),
  OAH_OPTIMIZE_NO_GAIN: entry(1, "No attempt passed the gates with a gain beyond the noise.", "oah answer TASK more"),
  OAH_OPTIMIZE_GAIN_LOST: entry(1, "The finished files measure no better than the base, as after a correction that undid the gain.", 'oah answer TASK fix "what to bring back"'),
  OAH_OPTIMIZE_DIRECTION_CUT: entry(0, "The direction file is longer than a brief has room for.", "Shorten it; the next attempt reads it again."),
};

const fields = {
  "aimed": [{ aim: ["command", "better", "repeats", "tries", "direction", "protect"] }],
  "tries-set": ["tries"],
  "measured": ["ms"],
  "base-measured": ["values", "shape", { instrument: ["files", "folders"] }],
  "attempted": [{ attempt: ["idea", "fate", "why", { comparison: ["before", "after"] }] }],
  "experiments-ended": ["why"],
  "result-measured": ["subject", "isGain", { comparison: ["before", "after"] }],
} as const satisfies FieldTable<ExperimentsEvent>;

const flags = {
  optimize: text("command", "Run experiments on the number that this command prints last"),
  minimize: toggle("With --optimize: lower is better"),
  maximize: toggle("With --optimize: higher is better"),
  direction: text("path", "With --optimize: a file of directions, read anew for each attempt"),
  protect: many("path", "With --optimize: one more file or folder that no worker may change"),
  repeats: whole("n", "With --optimize: runs of each side of a comparison (default 5)"),
  tries: whole("n", "With --optimize: how many attempts in all (default 20)"),
};

export type OptimizeFlags = Partial<ValuesOf<typeof flags>>;

export const optimize: Mode = {
  title: "Experiments",
  codes,
  fields,
  flags: { run: flags, resume: { tries: changesBudget(flags.tries) } },
  fold: updateExperiments,
  isOn: ({ experiments }) => experiments !== undefined,
  load: () => import("./behaviour.ts"),
};
