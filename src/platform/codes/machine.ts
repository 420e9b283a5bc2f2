import { entry } from "./entry.ts";

// deno-fmt-ignore
export const machine = {
  OAH_USAGE: entry(2, "A command, flag or value is wrong.", "oah --help"),
  OAH_INIT_ANSWERS_REQUIRED: entry(2, "`init` has no terminal to ask on.", "oah init --yes"),
  OAH_INTERRUPTED: entry(130, "You stopped the command. The work so far is kept.", "oah resume"),
  OAH_CANCELLED: entry(1, "The run was cancelled. The work so far is kept.", "oah resume"),
  OAH_RUN_DIED: entry(1, "The process that worked on the task was killed, or the machine stopped.", "oah resume"),
  OAH_NOT_RUNNING: entry(1, "There is nothing to wait for.", "oah resume"),
  OAH_STILL_RUNNING: entry(75, "The run had not ended when the wait did.", "oah wait"),
  OAH_BACKGROUND_FAILED: entry(69, "The background process did not start.", "Run the command without --background to see why."),
  OAH_INTERNAL: entry(1, "oah itself is at fault.", "Run the command again with OAH_DEBUG=1, and report what it prints."),
  OAH_IO_FAILED: entry(69, "A file could not be read or written.", "Check free space and permissions, then run the command again. From an AI's sandbox, use oah's MCP tools."),
  OAH_FILE_UNREADABLE: entry(1, "A file is missing, is not UTF-8 text, or is over its size limit.", "Correct the file or its path, then run the command again."),
  OAH_HOME_MISSING: entry(69, "There is no home folder to keep worktrees in.", "Set HOME or OAH_DATA_DIR."),
  OAH_SHELL_MISSING: entry(69, "Checks run in `sh`, which on Windows comes with Git.", "Install Git for Windows."),
  OAH_CONFIG_INVALID: entry(69, "The config is not TOML, or a value is wrong.", "Correct that line, then run the command again."),
  OAH_CONFIG_UNKNOWN_KEY: entry(69, "The config has a key that oah does not know.", "Correct or remove that key, then run the command again."),
  OAH_POLICY_INVALID: entry(69, "The policy is not JSON, or a value is wrong.", "Correct .oah/policy.json on the default branch, then: oah sync"),
  OAH_STATE_LOCK_TIMEOUT: entry(69, "Another process held the store for over ten seconds.", "Run the command again."),
  OAH_STATE_CORRUPT: entry(69, "The store is damaged. oah has not changed it.", "Move the state.db files aside. Branches and worktrees keep the work; in a task's worktree, go on with oah intent accept TASK, then oah resume."),
  OAH_STATE_NEWER: entry(69, "A newer oah wrote the store.", "Upgrade oah."),
  OAH_WORK_VANISHED: entry(0, "Uncommitted work is gone from a checkout, and was neither committed nor stashed.", "Unless you meant that, run the command in the notice."),
  OAH_NET_FAILED: entry(0, "oah could not copy your uncommitted work, or put git's config or hooks back.", "See that `git status` works in your checkout. Until then, commit or stash your work."),
};
