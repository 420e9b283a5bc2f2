import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { Task } from "../../src/task/task.ts";
import { discardWorktree } from "../../src/worktree/remove_worktree.ts";
import { clean } from "../support/cleaning.ts";
import { exists, OAH, put, readyWorld } from "../support/world.ts";

const namesIn = (folder) => [...Deno.readDirSync(folder)].map(({ name }) => name);

async function landed(setup) {
  const config = `[worktree]\nsetup = ${JSON.stringify(`case $PWD in */worktrees/*) ${setup};; esac`)}`;
  const world = await readyWorld({ files: { ".gitignore": "node_modules\n*.local\n" }, config });
  const { worktree } = await world.status();
  (await world.landAndKeep()).ok();
  return Object.assign(world, { worktree });
}

Deno.test("clean removes read-only folders, and follows no link out of them", async () => {
  await using world = await landed(
    'mkdir -p node_modules/a/b && touch node_modules/a/b/c && ln -s "$WORLD/repo/src" node_modules/a/out && ' +
      "chmod a-w node_modules/a/b/c node_modules/a/b node_modules/a",
  );
  // No folder is read-only for root. In a namespace of its own, the same user has no such right.
  if (Deno.uid() === 0) {
    const script = `#!/bin/sh\nexec /usr/bin/unshare --map-user=1000 --map-group=1000 "$@"\n`;
    world.sh(`! ${put(join(world.root, "as-user"), script, 0o755)} rm node_modules/a/b/c`, world.worktree);
    world.program = put(join(world.root, "oah"), `#!/bin/sh\nexec "$WORLD/as-user" '${OAH}' "$@"\n`, 0o755);
  }
  await clean(world);
  assert.deepEqual(namesIn(dirname(world.worktree)), []);
  assert.deepEqual(namesIn(join(world.repo, "src")), ["hi.sh"]);
});

Deno.test("a clean that is killed leaves no half of a worktree, and the next one finishes", async () => {
  await using world = await landed(
    `python3 -c 'import os; [os.makedirs(f"node_modules/{n % 50}/{n}") for n in range(10000)]'`,
  );
  const running = world.spawn("clean");
  while (exists(join(world.worktree, "README.md")) && !running.ended) {
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
  running.kill("SIGKILL");
  await running.done;
  assert.ok(!exists(world.worktree));
  assert.match(
    namesIn(dirname(world.worktree)).join(),
    /^\w+\.oah-removed$/,
    "it was cut off while deleting",
  );
  assert.deepEqual((await clean(world)).kept.map(({ kind }) => kind), ["logs"]);
  assert.deepEqual(namesIn(dirname(world.worktree)), []);
  assert.equal(world.sh("git branch --list 'oah/*'; git worktree list | wc -l"), "1");
});

Deno.test("a worktree that cannot be renamed stays whole, with its ignored files", async () => {
  await using world = await landed("true");
  put(join(world.worktree, "notes.local"), "mine");
  const session = await world.session();
  const real = Deno.renameSync;
  // A stand-in for Windows, which refuses while a file in the folder is open.
  Deno.renameSync = (from, to) => {
    if (from === world.worktree) throw new Deno.errors.PermissionDenied("in use (os error 32)");
    real(from, to);
  };
  try {
    await assert.rejects(discardWorktree(new Task(session, "t")), /in use/);
  } finally {
    Deno.renameSync = real;
    session.store.close();
  }
  assert.equal(world.sh("git status --short; cat notes.local", world.worktree), "mine");
  await clean(world);
  assert.ok(!exists(world.worktree));
});
