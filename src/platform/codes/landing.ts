import { entry } from "./entry.ts";

// deno-fmt-ignore
export const landing = {
  OAH_LAND_LEASE_OPEN: entry(1, "The task has not finished at this commit.", "oah resume, or: oah finish"),
  OAH_LAND_DIRTY_TREE: entry(1, "The worktree differs from the commit.", "oah resume"),
  OAH_LAND_REVIEW_REQUIRED: entry(1, "No review approves this very commit.", "oah resume"),
  OAH_LAND_GATES_UNMET: entry(1, "A gate is not met for this commit.", "oah resume"),
  OAH_LAND_CHECKS_REQUIRED: entry(1, "The policy wants docs changed with this code.", 'oah fix "update the docs"'),
  OAH_LAND_BASE_MOVED: entry(1, "The target branch has moved.", "oah sync"),
  OAH_LAND_SCAN_FAILED: entry(1, "A commit holds a possible secret, or the scan could not run.", "Remove it from the history, or repair the scanner, then: oah resume"),
  OAH_LAND_CI_FAILED: entry(1, "CI failed on this commit.", 'oah fix "what CI reports"'),
  OAH_LAND_CI_PENDING: entry(1, "CI is still running, or GitHub could not be read.", "oah land --wait"),
  OAH_LAND_CI_WAITING: entry(75, "CI was still running when the wait ended.", "oah land --wait"),
  OAH_LAND_CI_UNVERIFIED: entry(1, "There is no gh, result or GitHub remote; or a run was cancelled or awaits approval; or an advisory check failed.", 'Start the run, or: oah land --push, or: oah land --accept-unverified-ci "why", or once for the project: oah policy no-ci "why"'),
  OAH_LAND_CONFIRM_REQUIRED: entry(1, "Everything holds, but there is no terminal to ask on.", "oah land --confirm FULL_SHA"),
  OAH_LAND_CONFIRM_MISMATCH: entry(1, "The confirmed commit is not the one that would land.", "oah land --check"),
  OAH_LAND_CANCELLED: entry(1, "You did not say yes.", "oah land"),
  OAH_LAND_PUSH_FAILED: entry(1, "The remote, a hook or your checkout refused the commit.", "See to what git reports, then: oah land"),
  OAH_LAND_OUTCOME_UNCERTAIN: entry(1, "The push broke off, and the remote cannot be asked.", "When it can be reached: oah land. Nothing is pushed twice."),
};
