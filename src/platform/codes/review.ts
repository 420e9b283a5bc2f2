import { entry } from "./entry.ts";

// deno-fmt-ignore
export const review = {
  OAH_REVIEW_CHANGES_REQUESTED: entry(1, "The review has P0 or P1 findings.", "oah fix"),
  OAH_REVIEW_NEEDS_DECISION: entry(1, "A serious finding repeats, is out of scope, changes the design or a stored format, or is a panel member's P0.", 'oah review --decision "your ruling"'),
  OAH_REVIEW_ROUNDS_EXHAUSTED: entry(1, "`[review] max_rounds` is used up.", "oah review --extra-round"),
  OAH_REVIEW_ATTEMPTS_EXHAUSTED: entry(1, "The review call kept failing.", "oah review --extra-attempt"),
  OAH_PANEL_SHORT: entry(1, "Too few members of a panel could run, which is neither approval nor rejection.", "oah review"),
  OAH_REVIEW_DIRTY_TREE: entry(1, "There are edits that are not committed.", "Commit them, or have oah do it: oah resume"),
  OAH_REVIEW_OUTPUT_INVALID: entry(1, "The reviewer's answer is empty or malformed.", "oah review"),
  OAH_REVIEW_CANARY_MISSING: entry(1, "The reviewer did not read the whole diff, or did not quote its tokens.", "oah review"),
  OAH_DIFF_TOO_LARGE: entry(1, "The diff is over 2 MiB, or 16 MiB for a command engine.", "Leave generated files out, or split the task."),
  OAH_FIX_UNHEEDED: entry(1, "A correction that you asked for changed nothing.", 'oah answer fix "what should change", or: oah answer dismiss'),
  OAH_FIX_NOT_REQUESTED: entry(1, "No finding is open.", 'oah fix "what should change"'),
};
