import { entry } from "./entry.ts";

// deno-fmt-ignore
export const evidence = {
  OAH_EVIDENCE_VERIFIED: entry(0, "The browser flows passed on exactly these files.", "Nothing."),
  OAH_EVIDENCE_MISSING: entry(1, "A flow was not tested, or lacks its entry point, account, an assertion or an artifact.", "oah evidence record"),
  OAH_EVIDENCE_STALE: entry(1, "The evidence or the report is of other content.", "Have oah run the tests: oah evidence record -- COMMAND"),
  OAH_EVIDENCE_FAILED: entry(1, "A browser test failed or was skipped.", "Correct it, then: oah evidence record"),
  OAH_EVIDENCE_ALTERED: entry(1, "An artifact has changed since it was recorded, or is gone.", "oah evidence record"),
  OAH_EVIDENCE_INVALID: entry(1, "The report, or an artifact that it names, cannot be used.", "Correct it, or have oah run the tests: oah evidence record -- COMMAND"),
  OAH_EVIDENCE_UNRUNNABLE: entry(1, "The browser tests timed out, started no browser, or wrote no report.", "See to the cause, then: oah evidence record"),
};
