import { entry } from "./entry.ts";

// deno-fmt-ignore
export const notices = {
  OAH_READY: entry(0, "The task is proven and reviewed.", "oah land"),
  OAH_CHECK_OK: entry(0, "An `oah check` assertion holds.", "Nothing."),
  OAH_REVIEW_CONVERGED: entry(0, "The review found nothing serious.", "oah resume, or: oah finish"),
  OAH_LAND_READY: entry(0, "Every landing check holds.", "oah land"),
  OAH_LAND_READY_WITH_CI_EXCEPTION: entry(0, "The same, with CI unverified on your word.", "oah land"),
  OAH_LAND_LANDED: entry(0, "The commit is on the target branch.", "git pull"),
  OAH_LAND_LANDED_WITH_CI_EXCEPTION: entry(0, "The same, with CI unverified on your word.", "git pull"),
  OAH_BACKGROUND: entry(0, "The work goes on in the background.", "oah watch, oah wait or oah cancel"),
  OAH_BILLING_VARIABLE: entry(0, "An inherited variable may decide who is billed for engine calls.", "Unset it if you meant to use your signed-in plan."),
  OAH_NOTIFY_FAILED: entry(0, "`[notify] command` failed.", "Correct it in .oah/config.toml."),
  OAH_WAITING: entry(0, "The run waits for another task on the same paths.", "Land or release that task."),
  OAH_GATES_REPLANNED: entry(0, "A drafted check was green on the base, so the planner was asked again.", "Read the new checks."),
  OAH_GATE_FLAKY: entry(0, "A standing gate failed, then passed on the same files.", "oah gates check --rerun"),
  OAH_REWRITE_UNDONE: entry(0, "Tracked files changed during a check, and were put back.", "If that was your edit: git restore --source=TREE -- PATH"),
  OAH_SET_ASIDE: entry(0, "Files that no commit holds were kept in the folder named, until `oah clean --set-aside`.", "If one belongs to the task, move it back, `git add -f` it, then: oah resume"),
  OAH_EDITS_CHANGED: entry(0, "A worker changed a file that held uncommitted edits of yours.", "To see your version: git diff TREE -- PATH"),
  OAH_SYNC_DROPPED: entry(0, "A commit is missing after a rebase.", "Unless the target has its change, run the command in the notice."),
  OAH_CHANGES_UNDONE: entry(0, "Changes were undone at your request.", "To get them back: git restore --source=TREE -- PATH"),
  OAH_SHARED_STATE_CHANGED: entry(0, "A stash entry, a branch, or git's config or hooks changed during a call, a check or a commit.", "Unless you did it, do what the notice says."),
  OAH_STAGE_OVERRIDDEN: entry(0, "A stage ran on another engine than the configured one.", "Nothing."),
  OAH_ENGINE_REPLACED: entry(0, "An engine was at its usage limit, and another one took over its stage.", "Nothing."),
  OAH_WORKTREE_REMADE: entry(0, "The worktree was deleted, and made again from its branch.", "Nothing."),
  OAH_SYNC_CONFLICTED: entry(0, "A rebase had conflicts, which went to a correction.", "Read those files before you land."),
};
