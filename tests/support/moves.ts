// Worlds with a task at each stage, and ways to move them.
import assert from "node:assert/strict";
import { join } from "node:path";
import { APPROVES, BUILDS, makeWorld, manualWorld, plans, readyWorld } from "./world.ts";

/** Each has a task `t`, and `finish` takes it to ready from wherever `world.repo` is by then. */
export const STAGES = {
  async planned(options) {
    const world = makeWorld(options).script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
    await world.oah("run", "greet", "--task", "t");
    return Object.assign(world, { finish: () => world.oah("answer", "t", "yes") });
  },
  /** Built, and not yet committed. */
  async building(options) {
    const world = makeWorld(options)
      .script({ plan: [plans()], initial: [`${BUILDS}; echo x >stray.txt`], review: [APPROVES] });
    (await world.run()).refused("OAH_SCOPE_EXCEEDED");
    return Object.assign(world, { finish: () => world.oah("answer", "t", "undo") });
  },
  async ready(options) {
    const world = await readyWorld(options);
    return Object.assign(world, { finish: () => world.oah("resume", "t") });
  },
  async manual(options) {
    const world = (await manualWorld(options)).script({ initial: [BUILDS], review: [APPROVES] });
    (await world.oah("gates", "check", "--approve")).refused("OAH_GATES_UNMET");
    return Object.assign(world, { finish: () => world.oah("resume", "t") });
  },
};

export const worktreeOf = async (world) => (await world.status()).worktree;

/** `how` is `mv` or `cp -r`. The world goes on in the new place, and the old one is returned. */
export function relocate(world, how, name) {
  const [from, to] = [world.repo, join(world.root, name)];
  world.sh(`mkdir -p "$(dirname '${to}')" && ${how} '${from}' '${to}'`, world.root);
  world.repo = to;
  return from;
}

/** Everything below the folders, with git's and oah's records. */
export function contentsOf(...folders) {
  return folders.flatMap((folder) =>
    [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory, isFile }) => {
      const path = `${folder}/${name}`;
      if (isDirectory) return [path, ...contentsOf(path)];
      return `${path} ${Deno.lstatSync(path).mtime.getTime()} ${
        isFile && Deno.readFileSync(path).toBase64()
      }`;
    })
  ).sort();
}

/** Finishes and lands `t`, with no engine call beyond the usual ones. */
export async function assertLands(world, branch = "main") {
  assert.match((await world.finish()).ok().all, /OAH_READY/);
  assert.deepEqual(world.calls.filter((stage) => stage !== "plan"), ["initial", "review"]);
  const { head } = await world.status();
  (await world.land()).ok();
  assert.equal(world.sh(`git rev-parse ${branch}`, world.sh("git remote") ? world.remote : world.repo), head);
}
