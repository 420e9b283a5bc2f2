import { entry } from "./entry.ts";

// deno-fmt-ignore
export const hooks = {
  OAH_WRITE_OUTSIDE_LEASE: entry(1, "An agent tried to write a file that its worktree's lease does not cover.", "Stay within the lease, or widen it: oah renew TASK --scope PATH"),
  OAH_WRITE_PROTECTED: entry(1, "An agent with a lease tried to write one of oah's or git's own files.", "Leave that file to the user, who can change it by hand."),
};
