import { normalize } from "pathe";
import type { Git } from "./git.ts";
import { linesOf } from "./text.ts";
import { ownerOf, samePlace } from "./worktree_links.ts";

/** A worktree as git knows it. git wrote the path down with all links resolved, when it made the worktree. */
export interface Registered {
  path: string;
  branch: string | undefined;
  locked: boolean;
}

/** A copy of a repository has the records of its original's worktrees. Those are left out. */
export async function listWorktrees(git: Git): Promise<Registered[]> {
  const entries = (await git.run(["worktree", "list", "--porcelain"])).split("\n\n").map(linesOf);
  const all = entries.filter(([first]) => first).map((lines) => ({
    path: normalize(lines[0]!.slice("worktree ".length)),
    branch: lines.find((line) => line.startsWith("branch "))?.slice("branch refs/heads/".length),
    locked: lines.some((line) => /^locked\b/.test(line)),
  }));
  const main = all[0]?.path ?? "";
  const commonDir = ownerOf(main) ?? main;
  return all.filter(({ path }) => samePlace(ownerOf(path) ?? commonDir, commonDir));
}
