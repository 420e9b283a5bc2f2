// `oah adopt`: the user's own commits and edits take the place of the build.
import type { Mode } from "../../loop/mode.ts";
import { entry } from "../../platform/codes/entry.ts";
import type { FieldTable } from "../../platform/event_fields.ts";
import { type AdoptEvent, type Adoption, updateAdoption } from "./state.ts";

declare module "../../platform/codes.ts" {
  interface ModeCodes {
    adopt: keyof typeof codes;
  }
}
declare module "../../task/events.ts" {
  interface ModeEvents {
    adopt: AdoptEvent;
  }
}
declare module "../../task/state.ts" {
  interface TaskState {
    adoption?: Adoption;
  }
}
declare module "../../loop/facts.ts" {
  interface Facts {
    /** For adopted work that is ready: the files that the user has changed since, which the task lacks. */
    changedSince?: string[];
  }
}

// deno-fmt-ignore
const codes = {
  OAH_ADOPT_NOTHING: entry(1, "The checkout has no commit or edit that the default branch lacks.", 'Switch to the branch with the work, or: oah run "what you want"'),
  OAH_ADOPT_UNSETTLED: entry(1, "A merge, rebase or the like is under way in the checkout, or a file has conflicts, or a submodule has edits.", "Finish or abort that, then: oah adopt"),
  OAH_ADOPT_SECRET: entry(1, "The commits or edits hold a possible secret, so no engine was shown them.", "Take it out of the files and the commits, then: oah adopt"),
};

const fields = {
  "work-taken": [{ work: ["from", "head", "tree", "commitCount", "edits", "leftOut"] }],
} as const satisfies FieldTable<AdoptEvent>;

export const adopt: Mode = {
  title: "Adopted work",
  codes,
  fields,
  fold: updateAdoption,
  isOn: ({ adoption }) => adoption !== undefined,
  load: () => import("./behaviour.ts"),
};
