import { type Git, splitNul } from "../platform/git.ts";
import { shellWord } from "../platform/shell_words.ts";
import { linesOf } from "../platform/text.ts";

/** What all worktrees of a repository share, and a worker could damage. */
export interface SharedState {
  stash: [commit: string, message: string][];
  /** Tags too. */
  branches: [name: string, commit: string][];
  config: string[];
}

function pairs(listing: string | null): [string, string][] {
  return linesOf(listing ?? "").filter(Boolean).map((
    line,
  ) => [line.slice(0, line.indexOf(" ")), line.slice(line.indexOf(" ") + 1)]);
}

export async function readSharedState(git: Git): Promise<SharedState> {
  const [refs, config] = await Promise.all([
    git.run(["for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/stash", "refs/tags"])
      .then(pairs),
    git.ask(["config", "--local", "--list", "-z"]),
  ]);
  const hasStash = refs.some(([name]) => name === "refs/stash");
  return {
    stash: hasStash ? pairs(await git.ask(["stash", "list", "--format=%H %gs"])) : [],
    // Other tasks move their own branches at any time.
    branches: refs.filter(([name]) => /^refs\/(tags\/|heads\/(?!oah\/))/.test(name)),
    config: splitNul(config ?? ""),
  };
}

/**
 * What went missing since `before`, each with the command that restores it. Nothing is restored unasked,
 * because the user may have done it themselves while the call ran.
 */
export async function lossesSince(git: Git, before: SharedState): Promise<string[]> {
  const after = await readSharedState(git);
  const losses = before.stash.filter(([commit]) => !after.stash.some(([kept]) => kept === commit))
    .map(([commit, message]) =>
      `A stash entry is gone. To restore it: git stash store -m ${shellWord(message)} ${commit}`
    );
  const tips = new Map(after.branches);
  for (const [ref, commit] of before.branches) {
    const now = tips.get(ref);
    if (now && await git.contains(now, commit)) continue;
    const what = `The ${ref.replace("refs/heads/", "branch ").replace("refs/tags/", "tag ")} ${
      now ? "lost commits" : "is gone"
    }.`;
    losses.push(`${what} To restore it: git update-ref ${shellWord(ref)} ${commit}`);
  }
  const keyOf = (entry: string) => entry.split("\n")[0]!;
  const differing = (from: string[], to: string[]) =>
    from.filter((entry) => !entry.startsWith("branch.") && !to.includes(entry));
  const lost = differing(before.config, after.config);
  for (const entry of lost) {
    const [key, value] = [shellWord(keyOf(entry)), shellWord(entry.slice(keyOf(entry).length + 1))];
    losses.push(`The git setting ${key} changed. To restore it: git config ${key} ${value}`);
  }
  for (
    const key of differing(after.config, before.config).map(keyOf).filter((key) =>
      !lost.map(keyOf).includes(key)
    )
  ) {
    losses.push(
      `The git setting ${shellWord(key)} is new. To remove it: git config --unset ${shellWord(key)}`,
    );
  }
  return losses;
}
