import { entry } from "./entry.ts";

// deno-fmt-ignore
export const leases = {
  OAH_LEASE_CONFLICT: entry(1, "Another task or agent holds the paths.", "Wait for the holder, or end its claim: oah release TASK --force"),
  OAH_LEASE_EXPIRED: entry(1, "The lease is STALE.", "oah start TASK"),
  OAH_LEASE_NOT_FOUND: entry(1, "The task holds no lease.", "oah start TASK"),
  OAH_LEASE_NOT_YOURS: entry(1, "The lease belongs to another agent or worktree.", "Run the command from the holder's worktree, or name the holder with --agent."),
  OAH_LEASES_UNREACHABLE: entry(69, "Leases are shared, and the remote does not answer.", "Run this again when it does. `run`, `resume`, `start`, `renew` and `finish` also take --offline, which is recorded."),
  OAH_LEASES_PUSH_REFUSED: entry(69, "The remote answers, but does not take the shared leases.", "Get the right to push refs/oah/leases there, or add --offline, which is recorded."),
  OAH_LEASES_UNREADABLE: entry(1, "The remote's list of leases is damaged, too large, or of a newer oah.", "Tell your teammates, then start the list afresh: git push REMOTE --delete refs/oah/leases"),
  OAH_LEASES_FULL: entry(1, "The shared leases are too many, or name too many paths.", "Name folders in place of files, or wait until others have finished."),
  OAH_LEASE_OFFLINE: entry(0, "A task went on without asking for teammates' leases.", "Nothing: landing asks for them."),
  OAH_LEASE_LEFT_SHARED: entry(0, "A lease has ended here, and the remote could not be told.", "oah status --fetch"),
  OAH_WORKER_LEASE_REFUSED: entry(1, "A worker tried to change a lease.", "Stay within the scope, and say what else you need."),
  OAH_SCOPE_EMPTY: entry(1, "No paths were named.", "Add --scope PATH."),
  OAH_SCOPE_INVALID: entry(1, "A scope path is a pattern, or lies outside the repository.", "Name folders and files from the top of the repository, or `repo` for all of it."),
  OAH_SCOPE_EXCEEDED: entry(1, "Files outside the scope changed.", "oah answer widen, or: oah answer undo"),
  OAH_PROTECTED_CHANGED: entry(1, "The config, policy, standing gates or another task's files changed.", "oah answer undo, or: oah answer keep"),
  OAH_PREFLIGHT_ABORT: entry(2, "It is not safe to start here.", "See to each `abort` line, then: oah preflight"),
};
