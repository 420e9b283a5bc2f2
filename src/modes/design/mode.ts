// `oah design`, and any request that is too vague to build: a conversation comes before the plan.
import type { Mode } from "../../loop/mode.ts";
import { entry } from "../../platform/codes/entry.ts";
import type { FieldTable } from "../../platform/event_fields.ts";
import { type DesignEvent, type DesignState, updateDesign } from "./state.ts";

declare module "../../platform/codes.ts" {
  interface ModeCodes {
    design: keyof typeof codes;
  }
}
declare module "../../task/events.ts" {
  interface ModeEvents {
    design: DesignEvent;
  }
}
declare module "../../task/state.ts" {
  interface TaskState {
    design?: DesignState;
  }
}

// deno-fmt-ignore
const codes = {
  OAH_DESIGN_QUESTION: entry(1, "The design conversation has a question for you.", 'oah answer take, or: oah answer say "your answer"'),
  OAH_INTENT_AMBIGUOUS: entry(1, "The request is still too ambiguous to build.", 'oah answer say "what you mean", or: oah answer override'),
  OAH_DESIGNED: entry(0, "The packet and the decision record are written, and no code is.", "oah answer yes"),
};

const fields = {
  "design-scored": ["plan", "questions", { score: ["clarity", "ambiguity", "weak"] }],
  "design-answered": ["number", "question", { reply: ["kind"] }],
  "design-clarified": ["text"],
  "design-reopened": ["numbers"],
  "design-overridden": ["reason"],
} as const satisfies FieldTable<DesignEvent>;

export const design: Mode = {
  title: "Design",
  codes,
  fields,
  fold: updateDesign,
  // Any plan may turn out to be unclear.
  isOn: ({ design, request, draft }) => design !== undefined || (request !== null && !draft),
  load: () => import("./behaviour.ts"),
};
