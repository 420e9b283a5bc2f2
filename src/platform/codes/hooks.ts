import { entry } from "./entry.ts";

// deno-fmt-ignore
export const hooks = {
  OAH_WRITE_OUTSIDE_LEASE: entry(1, "An agent tried to write a file that its worktree's lease does not cover.", "Stay within the lease, or widen it: oah renew TASK --scope PATH"),
  OAH_WRITE_PROTECTED: entry(1, "An agent with a lease tried to write one of oah's or git's own files.", "Leave that file to the user, who can change it by hand."),
  OAH_USE_HASHLINE: entry(1, "An agent that has oah's tools tried to write a source file whole, or to edit it otherwise where hashline is required.", "Use hashline_read and hashline_edit, or change [edit] hashline."),
  OAH_PATCH_STALE: entry(1, "A patch expects lines that the file does not have, and the lesson failed-edit is enforced.", "Read the file again, and make the patch from what is there now."),
  OAH_INTERACTIVE: entry(1, "An agent tried to start a program that waits for a person at a terminal.", "Use the program's batch form, as the message says."),
  OAH_USER_MUST_CONFIRM: entry(1, "Codex tried to run a command that is the user's, and its hooks cannot ask.", "Run the command in your own terminal."),
  OAH_HOOK_FAILED: entry(0, "A hook could not do its work, and let the call through.", "oah hooks status"),
  OAH_HOOK_UNCHECKED: entry(1, "A hook could not check a write or command while a task is open, and denied it.", "Do it in smaller, plainer steps. For the cause: oah hooks status"),
  OAH_HOOK_FOREIGN: entry(1, "One of git's hooks is not a shell script, or it is shared with other repositories.", "oah hooks install --force"),
  OAH_COMMIT_LINKS: entry(1, "The commit would leave links in the wiki that lead nowhere, and [wiki] new_broken_links is block.", "Mend the links, and commit again."),
  OAH_PUSH_LEASED: entry(1, "This worktree holds a lease, so its work is not finished.", "oah finish TASK, then: oah land TASK"),
  OAH_PUSH_PRIVATE: entry(1, "A push holds refs that keep uncommitted work, as `git push --mirror` does.", "git push --all, then: git push --tags"),
  OAH_PUSH_SECRET: entry(1, "The commits to be pushed hold a possible secret.", "Take it out of the history, and push again."),
};
