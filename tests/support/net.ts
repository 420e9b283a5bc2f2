import assert from "node:assert/strict";
import { APPROVES, BUILDS, plans } from "./world.ts";

/** git itself, past the one that a worker finds first. */
export const GIT = '"$WORLD/tools/git"';
export const IN_CHECKOUT = `${GIT} -C "$WORLD/repo"`;
export const WIPES = `${IN_CHECKOUT} reset -q --hard; ${IN_CHECKOUT} clean -qfd`;
/** From any worktree. */
export const HOOKS = '"$(git rev-parse --git-common-dir)/hooks"';

export const building = (world, also) =>
  world.script({ plan: [plans()], initial: [`${BUILDS}; ${also}`], review: [APPROVES] });

export const noticesOf = ({ stderr }, code) =>
  [...stderr.matchAll(new RegExp(`^${code}: (.*)$`, "gm"))].map(([, text]) => text);

export const assertSilent = (run) => assert.doesNotMatch(run.all, /OAH_(WORK_VANISHED|SHARED_STATE|NET_)/);

/** Runs the command of each notice of vanished work, after git has pruned all that it can. Returns the notices. */
export function restore(world, run) {
  const notices = noticesOf(run, "OAH_WORK_VANISHED");
  assert.ok(notices.length > 0, run.all);
  world.sh("git reflog expire --expire=now --all && git gc -q --prune=now");
  for (const text of notices) world.sh(/To restore it: (.*)/.exec(text)[1], world.root);
  return notices;
}

export const refsOf = (world, folder = "") =>
  world.sh(`git for-each-ref --format='%(refname)' refs/oah/${folder}`).split("\n").filter(Boolean);

export const isInObjects = (world, text, cwd = world.repo) =>
  world.sh(`git cat-file --batch-all-objects --batch | grep -ac '${text}' || true`, cwd) !== "0";
