// Reading the user's work. Their files, index and refs stay as they are.
import { basename } from "pathe";
import { parseConfig } from "../../platform/config.ts";
import { copyPathspecs } from "../../platform/copied_secrets.ts";
import { type Git, splitNul } from "../../platform/git.ts";
import { isPaperwork, RULE_PATHS } from "../../platform/paths.ts";
import { type Snapshot, takeSnapshot } from "../../platform/snapshot.ts";
import { among } from "../../platform/text.ts";
import { treeWith } from "../../platform/trees.ts";
import type { Origin } from "../../task/events.ts";
import { changedByInit } from "../../worktree/init_files.ts";

/** Such a file is often not ignored yet. Its samples are meant to be committed. */
export const isEnvFile = (path: string): boolean =>
  /^\.env(rc)?($|\.)|\.env$/i.test(basename(path)) &&
  !/(^|\.)(example|sample|template|dist)($|\.)/i.test(basename(path));

/** Leaves out the untracked files that hold local settings, and what `init` wrote, which goes in by its own way. */
export async function readCheckout(
  git: Git,
  { rules, settings }: Pick<Origin, "rules" | "settings">,
): Promise<Pick<Snapshot, "head" | "branch" | "tree" | "dirty"> & { leftOut: string[] }> {
  const { copy } = parseConfig(settings).worktree;
  const listing = ["ls-files", "-z", "--others", "--exclude-standard", "--", ...copyPathspecs(copy)];
  const isCopied = among(copy.length > 0 ? splitNul(await git.run(listing)) : []);
  const local: string[] = [];
  const snapshot = await takeSnapshot(git, (path) => {
    const isLocal = isCopied(path) || isEnvFile(path);
    if (isLocal) local.push(path);
    return isLocal;
  });
  const { head, branch, repositories } = snapshot;
  const inits = rules.fromCheckout ? await changedByInit(git, snapshot) : [];
  const tree = inits.length > 0 ? await treeWith(git, snapshot.tree, head, inits) : snapshot.tree;
  const dirty = await git.pathsBetween(head, tree);
  return { head, branch, tree, dirty, leftOut: [...local, ...repositories] };
}

/** A task's packet and gates, and the rules that go in with a first task. They are nobody's work. */
export const isOahsOwn = ({ rules }: Pick<Origin, "rules">, path: string): boolean =>
  isPaperwork(path) || (rules.fromCheckout && RULE_PATHS.includes(path));
