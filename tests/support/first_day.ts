import assert from "node:assert/strict";
import { join } from "node:path";
import { APPROVES, BUILDS, exists, plans } from "./world.ts";

/** The turns of a task that goes straight through. */
export const SMOOTH = { plan: [plans()], initial: [BUILDS], review: [APPROVES] };

/** A plan whose one gate has this check. */
export const plansCheck = (check, expect = null, changes = {}) =>
  plans({ gates: [{ title: "It works", check, expect, covers: ["AC1"] }], ...changes });

/** Shell text that adds a line to a log outside the repository; `marks` reads the lines. */
export const mark = (log, text = "ran") => `echo ${text} >>"$WORLD/${log}"`;
export function marks(world, log) {
  const path = join(world.root, log);
  return exists(path) ? world.read(path).trim().split("\n") : [];
}

/** Shell text that waits until `world.sh("touch $WORLD/NAME")`. */
export const awaits = (name) => `until [ -e "$WORLD/${name}" ]; do sleep 0.1; done`;

export function assertReady(result) {
  assert.match(result.ok().stdout, /^OAH_READY: /m);
  return result;
}

/** Asserts a stop that offers exactly these answers and, outside a rebase, `revise`, each as a command to type. */
export function assertStop(result, code, choices) {
  result.refused(code);
  const offered = [...result.stderr.matchAll(/^(?:Next:)? +oah answer \S+ (\w+)/gm)].map(([, name]) => name);
  assert.deepEqual(
    offered.sort(),
    [...choices.split(" "), ...code === "OAH_SYNC_CONFLICT" ? [] : ["revise"]].sort(),
    result.all,
  );
  return result;
}

export const nextOf = (result) => /^Next: (.*)$/m.exec(result.all)?.[1];

/** The task's worktree and head, asked of git since that is cheaper than `oah status`. */
export const worktreeOf = (world, task = "t") =>
  world.sh(`git for-each-ref --format='%(worktreepath)' refs/heads/oah/${task}`);
export const headOf = (world, task = "t") => world.sh(`git rev-parse oah/${task}`);

export const land = (world, task = "t", head = headOf(world, task)) =>
  world.oah("land", task, "--confirm", head, "--accept-unverified-ci", "local remote");

/** The files that the task's branch changes, without its packet and ledger. */
export const changedBy = (world, task = "t") =>
  world.sh(`git diff --name-only main...oah/${task} -- . ':!.oah/tasks' ':!docs/wiki/task-records'`).split(
    "\n",
  ).filter(Boolean);

/** Runs `oah init --yes`, then does what a user of a command engine does: names it in the config. */
export async function init(world, { oneEngine = false } = {}) {
  const result = (await world.oah("init", "--yes")).ok();
  const written = world.read(".oah/config.toml");
  const engines = oneEngine ? world.config().replaceAll('= "critic"', '= "builder"') : world.config();
  world.write(".oah/config.toml", engines + written.slice(written.indexOf("[worktree]")));
  return result;
}

/** Keeps npm off the network, and quick. */
export function offlineNpm(world) {
  world.write(
    join(world.env.HOME, ".npmrc"),
    "offline=true\naudit=false\nfund=false\nupdate-notifier=false\nlogs-max=0\n",
  );
  return world;
}
