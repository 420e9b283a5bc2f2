// Browser flows that the base's policy asks for. Their runs are stored by content, as a gate's are.
import type { Mode } from "../../loop/mode.ts";
import { entry } from "../../platform/codes/entry.ts";
import type { FieldTable } from "../../platform/event_fields.ts";
import type { Browser } from "./facts.ts";
import type { BrowserRun } from "./verify.ts";

declare module "../../platform/codes.ts" {
  interface ModeCodes {
    browser: keyof typeof codes;
  }
}
declare module "../../loop/facts.ts" {
  interface Facts {
    /** Only where the base's policy asks this change for browser flows. */
    browser?: Browser;
  }
}

// deno-fmt-ignore
const codes = {
  OAH_EVIDENCE_VERIFIED: entry(0, "The browser flows passed on exactly these files.", "Nothing."),
  OAH_EVIDENCE_MISSING: entry(1, "A flow was not tested, or lacks its entry point, account, an assertion or an artifact.", "oah evidence record"),
  OAH_EVIDENCE_STALE: entry(1, "The evidence or the report is of other content.", "Have oah run the tests: oah evidence record -- COMMAND"),
  OAH_EVIDENCE_FAILED: entry(1, "A browser test failed or was skipped.", "Correct it, then: oah evidence record"),
  OAH_EVIDENCE_ALTERED: entry(1, "An artifact has changed since it was recorded, or is gone.", "oah evidence record"),
  OAH_EVIDENCE_INVALID: entry(1, "The report, or an artifact that it names, cannot be used.", "Correct it, or have oah run the tests: oah evidence record -- COMMAND"),
  OAH_EVIDENCE_UNRUNNABLE: entry(1, "The browser tests timed out, started no browser, or wrote no report.", "See to the cause, then: oah evidence record"),
};

const fields = {
  "browser-run": ["outcome", "details", "output", "command", "flows", "tree"],
} as const satisfies FieldTable<BrowserRun>;

export const browser: Mode = {
  title: "Browser evidence",
  codes,
  fields,
  isOn: ({ rules }) => rules.policy !== null,
  load: () => import("./behaviour.ts"),
};
