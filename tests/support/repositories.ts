// Repositories as people have them, and the whole loop to take each one through.
import assert from "node:assert/strict";
import { join } from "node:path";
import { APPROVES, BUILDS, exists, finding, FIXES, plans, reviews } from "./world.ts";

/** Replaces the world's checkout with a clone made with these flags. */
export function reclone(world, flags, folder = "clone") {
  world.sh("git config uploadpack.allowFilter true", world.remote);
  world.env.CLONE = join(world.root, folder);
  world.sh(`git clone -q ${flags} "file://${world.remote}" "$CLONE"`);
  world.repo = world.env.CLONE;
}

/**
 * Runs with one correction, syncs past a teammate's commit, reports, lands and cleans. `builds` and `plan` add to
 * the usual task, and `moved` replaces the teammate's files.
 */
export async function wholeLoop(world, { cwd = world.repo, builds = "true", plan = {}, moved } = {}) {
  world.script({
    plan: [plans(plan)],
    initial: [`${BUILDS} && ${builds}`],
    review: [reviews(finding()), APPROVES, APPROVES],
    correction: [FIXES],
  });
  const oah = async (...words) => (await world.oah(...words, { cwd })).ok();
  const checkout = () =>
    world.sh("git rev-parse HEAD; git status --porcelain --branch --no-ahead-behind | tail -n +2");
  const before = checkout();
  await oah("run", "greet by name", "--task", "t", "--yes");
  if (moved) moved();
  else world.pushAsTeammate({ "NEWS.md": "News\n" });
  await oah("sync", "t");
  assert.deepEqual(world.calls, ["plan", "initial", "review", "correction", "review", "review"]);
  const { head, worktree } = (await oah("status", "t", "--json")).json;
  await oah("report", "t");
  await oah("land", "t", "--confirm", head, "--accept-unverified-ci", "local remote");
  assert.equal(world.sh("git rev-parse HEAD", world.remote), head);
  assert.equal(checkout(), before, "the user's checkout is as it was");
  const { all } = await oah("clean");
  assert.ok(!exists(worktree), all);
}
