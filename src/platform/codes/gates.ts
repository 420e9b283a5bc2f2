import { entry } from "./entry.ts";

// deno-fmt-ignore
export const gates = {
  OAH_GATES_MISSING: entry(1, "The task has no GATES.md.", "oah gates new"),
  OAH_GATES_INVALID: entry(1, "A ledger does not parse.", "Correct that line, then: oah gates lint"),
  OAH_GATES_UNCOVERED: entry(1, "A success condition has no gate.", "Add `COVERS: AC1` under the gate that proves it, then: oah gates lint"),
  OAH_GATES_WEAK: entry(1, "`gates lint --strict` found a gate that proves little.", "Strengthen the check, then: oah gates lint --strict"),
  OAH_GATES_UNAPPROVED: entry(1, "A check is new or changed, or an agreed gate is gone.", "Read it, then: oah gates check --approve"),
  OAH_GATES_ALREADY_GREEN: entry(1, "A condition's gates pass before the work and run no tests, so they can prove nothing.", "oah answer amend, or where behaviour is only to be kept: oah answer yes"),
  OAH_BASE_RED: entry(1, "A standing gate fails before the work.", "oah answer fix, known, waive, retry or discard"),
  OAH_PROOF_HOLLOW: entry(1, "The gates pass, but a condition has none that notices the change.", 'oah answer fix "what to test", or amend or waive'),
  OAH_TESTS_CHANGED: entry(1, "The base's own tests fail on the change, and the plan did not say that they would.", 'oah answer fix "what must keep working", or keep'),
  OAH_GATES_UNMET: entry(1, "A gate fails. A run stops after three failures in a row.", "oah answer retry, amend or waive"),
  OAH_GATES_STALE: entry(1, "The present files have not been through the clean room.", "oah gates check"),
  OAH_GATES_TIMEOUT: entry(1, "A check did not end in time, which is no verdict.", "oah answer retry, amend or waive"),
  OAH_GATES_UNRUNNABLE: entry(1, "A check could not be started or judged.", "oah answer retry, amend or waive"),
  OAH_GATES_MANUAL: entry(1, "A gate without a check waits for your word.", 'oah gates attest GATE "what you saw"'),
  OAH_GATES_HANDOFF_REQUIRED: entry(1, "A gate is marked ABANDON.", 'oah gates waive GATE "why"'),
  OAH_GATE_NOT_FOUND: entry(1, "No gate has that id.", "oah gates status"),
  OAH_GATE_NOT_MANUAL: entry(1, "A gate with a check cannot be attested.", "oah gates check"),
  OAH_CHECK_FAILED: entry(1, "An `oah check` assertion does not hold.", "Correct the file, or the assertion."),
  OAH_UNLAZY_MISSING: entry(69, "The unlazy runner is chosen, but not installed.", "Clone it as the message says, or set OAH_UNLAZY_DIR."),
  OAH_UNLAZY_UNPINNED: entry(69, "unlazy is not at the commit that oah supports.", "Check out the commit that the message names."),
  OAH_NODE_MISSING: entry(69, "unlazy needs Node.", 'Install Node, or set [gates] runner = "builtin".'),
};
