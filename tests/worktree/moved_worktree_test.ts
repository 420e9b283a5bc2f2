import assert from "node:assert/strict";
import { join } from "node:path";
import { eventsOf, fire } from "../support/hooks.ts";
import { assertLands, STAGES, worktreeOf } from "../support/moves.ts";
import { APPROVES, BUILDS, exists, makeWorld, plans } from "../support/world.ts";

const nextOf = ({ stderr }) => /^Next: (.*)/m.exec(stderr)[1];

Deno.test("uncommitted work follows its worktree through every kind of move", async () => {
  await using world = await STAGES.building();
  const [first, at] = [await worktreeOf(world), (path) => join(world.root, path)];

  world.env.XDG_DATA_HOME = at("data");
  world.sh(
    'mv "$HOME/.local/share" "$XDG_DATA_HOME" && mv "$HOME"/oah-work/* "$XDG_DATA_HOME/oah" && git worktree prune',
  );
  const inData = await worktreeOf(world);
  assert.equal(inData, first.replace("home/oah-work", "data/oah"));
  assert.equal(world.sh("git status --short src", inData), "M src/hi.sh");

  world.sh(`mkdir -p ../a/b && git worktree move '${inData}' ../a/b/by-git`);
  const { write } = eventsOf("claude", at("a/b/by-git"));
  assert.match((await fire(world, write("README.md"))).text, /OAH_WRITE_OUTSIDE_LEASE/);

  world.sh("mv ../a/b/by-git ../a/b/renamed");
  assert.equal(await worktreeOf(world), at("a/b/renamed"));

  world.sh("mkdir -p ../far/away && mv ../a/b/renamed ../far/away/it");
  assert.match((await world.status()).doing, /deleted or moved/);
  (await world.oah("gates", "check", "t")).refused("OAH_WORKTREE_MISSING");
  (await world.oah("status", { cwd: at("far/away/it/src") })).ok();
  assert.equal(await worktreeOf(world), at("far/away/it"));

  await assertLands(world);
  assert.deepEqual(world.sh("ls ../far"), "away", "oah's other folders stay in the data folder");
});

Deno.test("a planned task is answered after its work folder and its branch were deleted", async () => {
  await using world = await STAGES.planned();
  world.sh('rm -rf "$HOME/oah-work" && git worktree prune && git branch -qD oah/t');
  (await world.oah("status")).ok();
  assert.equal(world.sh("git branch --list 'oah/*'"), "", "a look brings nothing back");
  await assertLands(world);
});

Deno.test("a worktree that the user made on the task's branch is never taken for oah's own", async () => {
  await using world = await STAGES.ready();
  const worktree = await worktreeOf(world);
  world.sh(`git worktree remove '${worktree}' && git worktree add -q ../t oah/t`);
  assert.match((await world.finish()).refused("OAH_WORKTREE_MISSING").stderr, /is checked out in/);
  world.sh(`git -C ../t switch -q --detach && mkdir '${worktree}' && echo mine >'${worktree}/notes'`);
  assert.match((await world.finish()).refused("OAH_WORKTREE_MISSING").stderr, /no longer a git worktree/);
  world.sh(`mv '${worktree}' ../notes`);
  await assertLands(world);
});

Deno.test("a task's branch is followed through renames, and made again at its last commit", async () => {
  await using world = await STAGES.ready();
  const { worktree, head } = await world.status();
  const assertReadyOn = async (branch) => {
    const status = await world.status();
    assert.deepEqual([status.state, status.branch, status.head], ["ready", branch, head]);
  };
  world.sh("git update-ref -d refs/heads/oah/t");
  await assertReadyOn("oah/t");
  world.sh("git switch -q --detach && git branch -qD oah/t", worktree);
  await assertReadyOn("oah/t");
  world.sh("git branch -m oah/t one && git branch -m one greeting && git pack-refs --all");
  await assertReadyOn("greeting");
  world.sh("git switch -qc other && git branch -qD greeting", worktree);
  await assertReadyOn("other");
  world.sh(`git worktree remove '${worktree}' && git branch -qD other && git gc -q --prune=now`);
  await assertLands(world);
  assert.equal(world.remoteHead, head);
});

Deno.test("in the user's checkout a renamed branch is followed, and a deleted one is named", async () => {
  await using world = makeWorld().script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  world.sh("git switch -qc work");
  (await world.run("--here")).ok();
  world.sh("git branch -m greeting");
  assert.equal((await world.status()).state, "ready");
  world.sh("git switch -q main && git branch -qD greeting");
  const next = nextOf((await world.oah("resume", "t")).refused("OAH_BRANCH_DELETED"));
  world.sh(next.replace("oah resume", `'${world.program}' resume`));
  (await world.land()).ok();
});

Deno.test("a task by hand follows its linked worktree, and can be dropped when that is deleted", async () => {
  await using world = makeWorld();
  world.sh("git worktree add -q ../mine");
  (await world.oah("start", "t", "--scope", "src", { cwd: join(world.root, "mine") })).ok();
  world.sh("git worktree move ../mine ../moved");
  (await world.oah("renew", "t", { cwd: join(world.root, "moved") })).ok();
  world.sh("git worktree remove ../moved");
  assert.match((await world.status()).doing, /OAH_WORKTREE_MISSING: .*moved was deleted or moved/);
  (await world.oah("release", "t", "--abandon", "--force")).ok();
});

const RENAMES = {
  "on the remote, unknown to the clone": "git -C ../remote.git branch -m main trunk2",
  "on the remote, and pruned": "git -C ../remote.git branch -m main trunk2 && git fetch -qp",
  "here and then on the remote": `git branch -m main trunk2 && git push -qu origin trunk2
    git -C ../remote.git symbolic-ref HEAD refs/heads/trunk2 && git push -q origin :main`,
  "here, while the old one lingers on the remote": `git branch -m main trunk2 && git push -qu origin trunk2
    git -C ../remote.git symbolic-ref HEAD refs/heads/trunk2`,
};
for (const [index, [how, rename]] of Object.entries(RENAMES).entries()) {
  Deno.test(`open and new tasks land on a default branch that was renamed ${how}`, async () => {
    await using world = await [STAGES.ready, STAGES.manual, STAGES.planned, STAGES.building][index]();
    world.sh(rename);
    await assertLands(world, "trunk2");
    world.script({ plan: [plans()] });
    await world.oah("run", "more", "--task", "next");
    assert.equal((await world.status("next")).target, "origin/trunk2");
    assert.equal(world.sh("git branch --list main --contains trunk2", world.remote), "");
  });
}

Deno.test("a new task finds the renamed default branch, and an older one is cleaned on it", async () => {
  await using world = await STAGES.ready();
  const worktree = await worktreeOf(world);
  (await world.land()).ok();
  world.sh("git -C ../remote.git branch -m main next");
  await world.script({ plan: [plans()] }).oah("run", "more", "--task", "u");
  assert.equal((await world.status("u")).target, "origin/next");
  world.sh("git fetch -qp");
  (await world.oah("clean")).ok();
  assert.ok(!exists(worktree));
});

Deno.test("without a remote, a task follows the renamed default branch", async () => {
  await using world = await STAGES.building({ remote: false });
  world.sh("git branch -m main line");
  assert.equal((await world.status()).target, "line");
  await assertLands(world, "line");
});

Deno.test("a target that the user named, on the command line or in the config, is not replaced", async () => {
  await using world = makeWorld({ config: '[preflight]\ndefault_branch = "main"' });
  world.script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  world.sh("git push -q origin main:release");
  (await world.run("--base", "origin/release")).ok();
  world.sh("git branch -D release && git branch -m main next", world.remote);
  assert.match(
    (await world.land()).refused("OAH_REMOTE_EMPTY", 69).stderr,
    /no branch release: it was deleted/,
  );
  assert.match((await world.oah("run", "more")).refused("OAH_TARGET_RENAMED", 69).stderr, /renamed to next/);
});
