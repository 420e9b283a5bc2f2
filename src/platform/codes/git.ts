import { entry } from "./entry.ts";

// deno-fmt-ignore
export const git = {
  OAH_GIT_MISSING: entry(69, "git is not on PATH, or is too old.", "Install git 2.31 or later."),
  OAH_GIT_FAILED: entry(69, "A git command failed.", "See to what git reports, then run the command again."),
  OAH_GIT_IDENTITY: entry(69, "git has no name or address to commit with.", 'git config --global user.name "Your Name"; git config --global user.email you@example.com'),
  OAH_NOT_A_REPO: entry(69, "The folder is not in a git checkout.", "Change to your project's folder, or: git init"),
  OAH_NO_COMMITS: entry(69, "There is no commit to branch from.", 'Add --first-commit to `oah run`, or: git commit --allow-empty -m "Initial commit"'),
  OAH_REMOTE_UNKNOWN: entry(69, "oah cannot tell which remote or branch work lands on.", "Set remote and default_branch under [preflight] in .oah/config.toml."),
  OAH_REMOTE_EMPTY: entry(69, "The remote lacks the branch to land on.", "Push that branch once."),
  OAH_REMOTE_UNREACHABLE: entry(69, "The remote did not answer.", "Check that `git fetch` works, then run the command again. `oah run --offline` starts from the last fetched base."),
  OAH_BASE_INVALID: entry(1, "The base names no commit, or shares no history with the target.", "Name a branch or commit of this repository with --base."),
  OAH_CHECKOUT_DIRTY: entry(1, "The checkout has work that is in the way.", "Commit it, or leave out --here."),
  OAH_BRANCH_CHANGED: entry(1, "The worktree is not on the task's branch.", "Switch it back, then: oah resume"),
  OAH_BRANCH_DELETED: entry(1, "The task's branch was deleted.", "Make it again with `git branch`, then `oah resume`; or drop the task: oah release --abandon"),
  OAH_TARGET_RENAMED: entry(69, "The branch that work lands on was renamed.", "Correct default_branch under [preflight] in .oah/config.toml, if it is set. Then run the command again."),
  OAH_REPOSITORY_MOVED: entry(69, "The repository of this worktree was moved or deleted, or has pruned the worktree.", "In the repository's own checkout, run: oah status"),
  OAH_REPOSITORY_COPIED: entry(69, "This folder is a copy that would write to its original.", "Give this copy a store of its own with OAH_STATE_DIR, or work in the original."),
  OAH_MOVE_FOLLOWED: entry(0, "A repository, worktree or branch was moved, renamed, copied or deleted, and oah has mended that.", "Nothing."),
  OAH_REBASE_IN_PROGRESS: entry(1, "A rebase is under way in the worktree.", "Finish or abort it, then: oah resume"),
  OAH_COMMIT_FAILED: entry(1, "A hook or the signing program refused the commit.", "See to what git reports, then: oah resume"),
  OAH_NOT_ENCRYPTED: entry(1, "A file that .gitattributes has encrypted would be committed in plain text.", "Unlock the repository, or put the file's filter back. Then: oah resume"),
  OAH_SIBLING_LEADS_BACK: entry(0, "A sibling folder refers back to your checkout, and is too large to copy.", "Run the checks that use it yourself, once your checkout has the change."),
  OAH_SYNC_CONFLICT: entry(1, "Two corrections did not resolve a rebase conflict.", "Resolve it in the worktree, then: oah resume"),
};
