import { entry } from "./entry.ts";

// deno-fmt-ignore
export const receipts = {
  OAH_TAKEN_OVER: entry(0, "Reviews, waivers or attestations were taken from a teammate's receipt.", "Nothing, if you trust whoever can push to the remote."),
  OAH_TAKEOVER_REFUSED: entry(1, "A branch or folder of yours is in the way of a teammate's task.", "Move it, then: oah resume TASK"),
  OAH_CI_PASSED: entry(0, "The commit meets the rules of its base.", "Nothing."),
  OAH_CI_EVENT_INVALID: entry(2, "The job's event names no change to judge.", "oah ci check --base SHA --head SHA"),
  OAH_CI_HISTORY_MISSING: entry(69, "The checkout lacks the base, the head or the commits between them, and they could not be fetched.", "Give actions/checkout `fetch-depth: 0`, or: git fetch --unshallow"),
  OAH_CI_TOO_MANY_TASKS: entry(1, "One change adds more than 200 tasks.", "Land it in parts."),
  OAH_RECEIPT_MISSING: entry(1, "The change brings a task, but this very commit has no receipt.", "oah resume TASK, then: oah pr TASK"),
  OAH_RECEIPT_NOT_PUBLISHED: entry(1, "The remote did not take the receipt into refs/notes/oah.", "See to what git reports, then: oah pr"),
  OAH_RECEIPT_TOO_LARGE: entry(1, "The receipt, or the note on its commit, is past a limit.", "Split the task, or make a new commit, then: oah pr"),
};
