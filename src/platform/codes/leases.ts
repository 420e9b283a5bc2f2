import { entry } from "./entry.ts";

// deno-fmt-ignore
export const leases = {
  OAH_LEASE_CONFLICT: entry(1, "Another task or agent holds the paths.", "Wait for the holder, or end its claim: oah release TASK --force"),
  OAH_LEASE_EXPIRED: entry(1, "The lease is STALE.", "oah start TASK"),
  OAH_LEASE_NOT_FOUND: entry(1, "The task holds no lease.", "oah start TASK"),
  OAH_LEASE_NOT_YOURS: entry(1, "The lease belongs to another agent or worktree.", "Run the command from the holder's worktree, or name the holder with --agent."),
  OAH_WORKER_LEASE_REFUSED: entry(1, "A worker tried to change a lease.", "Stay within the scope, and say what else you need."),
  OAH_SCOPE_EMPTY: entry(1, "No paths were named.", "Add --scope PATH."),
  OAH_SCOPE_INVALID: entry(1, "A scope path is a pattern, or lies outside the repository.", "Name folders and files from the top of the repository, or `repo` for all of it."),
  OAH_SCOPE_EXCEEDED: entry(1, "Files outside the scope changed.", "oah answer widen, or: oah answer undo"),
  OAH_PROTECTED_CHANGED: entry(1, "The config, policy, standing gates or another task's files changed.", "oah answer undo, or: oah answer keep"),
  OAH_PREFLIGHT_ABORT: entry(2, "It is not safe to start here.", "See to each `abort` line, then: oah preflight"),
};
