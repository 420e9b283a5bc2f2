// `oah gap add`: a regression gets a check that fails without the fix, and that stays as a standing gate.
import type { Mode } from "../../loop/mode.ts";
import { entry } from "../../platform/codes/entry.ts";
import type { FieldTable } from "../../platform/event_fields.ts";
import { type GapEvent, type GapState, updateGap } from "./state.ts";

declare module "../../platform/codes.ts" {
  interface ModeCodes {
    gap: keyof typeof codes;
  }
}
declare module "../../task/events.ts" {
  interface ModeEvents {
    gap: GapEvent;
  }
}
declare module "../../task/state.ts" {
  interface TaskState {
    gap?: GapState;
  }
}

// deno-fmt-ignore
const codes = {
  OAH_GAP_NOT_REPRODUCED: entry(1, "A gap's check passes on the base, or there is none.", 'oah answer TASK amend --check "COMMAND"'),
  OAH_GAP_UNPROVEN: entry(1, "A gap's check has not been seen to fail without the fix. It cannot be waived.", "oah resume"),
};

const fields = {
  "gap-opened": ["text", "wanted"],
  "gap-enshrined": ["content", { enshrined: ["gate", "entry", "blob", "alone"] }],
} as const satisfies FieldTable<GapEvent>;

export const gap: Mode = {
  title: "Gaps",
  codes,
  fields,
  indexed: ["gap-opened"],
  fold: updateGap,
  isOn: ({ gap }) => gap !== undefined,
  load: () => import("./behaviour.ts"),
};
