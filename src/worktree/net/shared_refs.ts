// The stash, the branches and the tags, which all worktrees share.
import type { Git } from "../../platform/git.ts";
import { listRefs } from "../../platform/own_refs.ts";
import { shellWord } from "../../platform/shell_words.ts";
import { linesOf } from "../../platform/text.ts";
import type { GitRun } from "./trace.ts";

export interface SharedRefs {
  stash: [commit: string, message: string][];
  /** Tags too. */
  branches: [name: string, commit: string][];
}

/** These can take commits from a ref that their words name. */
const BY_NAME = /^(branch|checkout|fetch|push|reflog|switch|tag|update-ref|worktree)$/;
/** These can take commits from the branch that is checked out. */
const AT_HEAD = /^(commit|filter-branch|pull|rebase|reset|update-ref)$/;

export async function readSharedRefs(git: Git): Promise<SharedRefs> {
  const refs = await listRefs(git, "refs/heads", "refs/stash", "refs/tags");
  const stash = refs.delete("refs/stash") ? await git.ask(["stash", "list", "--format=%H %gs"]) : null;
  return {
    stash: linesOf(stash ?? "").filter(Boolean)
      .map((line) => [line.slice(0, line.indexOf(" ")), line.slice(line.indexOf(" ") + 1)]),
    branches: [...refs],
  };
}

/**
 * What `runs` took away since `before`, each with the command that restores it. `runs` are those in this repository,
 * and `worktree` is the task's own. The user's own amend, rebase or `stash pop` is in none of them.
 */
export async function refsLostSince(
  git: Git,
  before: SharedRefs,
  runs: GitRun[],
  worktree: string | null,
): Promise<string[]> {
  const named = new Set(
    runs.filter(({ verb }) => BY_NAME.test(verb)).flatMap(({ words }) => words)
      .map((word) => word.replace(/^.*:/s, "").replace(/^refs\/(heads|tags)\//, "").replace(/@\{.*/s, "")),
  );
  const movedHead = runs.some((run) => AT_HEAD.test(run.verb) && run.worktree !== worktree);
  const usedStash = named.has("refs/stash") ||
    runs.some(({ verb, words }) => verb === "stash" && !words.includes("list") && !words.includes("show"));
  // Other tasks move their own branches at any time.
  const atRisk = before.branches.filter(([ref]) =>
    !ref.startsWith("refs/heads/oah/") && (movedHead || named.has(ref.replace(/^refs\/\w+\//, "")))
  );
  if (!usedStash && atRisk.length === 0) return [];

  const after = await readSharedRefs(git);
  const kept = new Set(after.stash.map(([commit]) => commit));
  const losses = before.stash.filter(([commit]) => usedStash && !kept.has(commit)).map(([commit, message]) =>
    `A stash entry is gone. To restore it: git stash store -m ${shellWord(message)} ${commit}`
  );
  const tips = new Map(after.branches);
  for (const [ref, commit] of atRisk) {
    const now = tips.get(ref);
    if (now && await git.contains(now, commit)) continue;
    const name = ref.replace("refs/heads/", "branch ").replace("refs/tags/", "tag ");
    losses.push(
      `The ${name} ${now ? "lost commits" : "is gone"}. To restore it: git update-ref ${
        shellWord(ref)
      } ${commit}`,
    );
  }
  return losses;
}
