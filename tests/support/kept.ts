// For tests of what oah keeps in place of deleting it.
import assert from "node:assert/strict";
import { exists } from "./world.ts";

/** The texts of `path` in the folders that a command's output names, in that order. */
export function keptVersions(world, { all }, path) {
  const folders = new Set([...all.matchAll(/moved to (\S+)/g)].map(([, folder]) => folder));
  return [...folders].map((folder) => `${folder}/${path}`).filter(exists).map((file) => world.read(file));
}

/** The text of `path` in the git tree that a command's output names, once git has dropped all that nothing holds. */
export function versionInTree(world, { all }, path) {
  const [, tree] = /git tree (\w+)/.exec(all) ?? assert.fail(`no tree is named in:\n${all}`);
  return world.sh(`git reflog expire --expire=now --all; git gc -q --prune=now; git show ${tree}:${path}`);
}

export function assertNotInGit(world, text) {
  assert.ok(!world.sh("git cat-file --batch-all-objects --batch").includes(text), `git holds "${text}"`);
}
