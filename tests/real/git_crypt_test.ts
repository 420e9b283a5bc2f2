import assert from "node:assert/strict";
import { join } from "node:path";
import { assertReady, SMOOTH } from "../support/first_day.ts";
import { reclone, wholeLoop } from "../support/repositories.ts";
import { step, teamWorld } from "../support/team.ts";
import { APPROVES, BUILDS, makeWorld, writes } from "../support/world.ts";
import { onPath } from "./tools.ts";

const READS = { standing: "grep -q swordfish src/old.key" };

function withGitCrypt(world) {
  const program = onPath("git-crypt");
  assert.ok(program, "These tests need git-crypt on PATH.");
  Deno.symlinkSync(program, join(world.bin, "git-crypt"));
  world.sh(`git-crypt init && git-crypt export-key ../key
    echo '*.key filter=git-crypt diff=git-crypt' >.gitattributes && echo swordfish >src/old.key
    git add -A && git commit -qm Secret && git push -q`);
  return world;
}

const timesIn = (world, gitFolder, word) =>
  Number(world.sh(`git cat-file --batch-all-objects --batch | grep -ac ${word} || true`, gitFolder));

Deno.test("with the real git-crypt, gates see plain text, git holds none, and no key is copied", async () => {
  await using world = withGitCrypt(makeWorld(READS));
  reclone(world, "");
  world.sh("git-crypt unlock ../key");
  const keyCopies =
    `find "$HOME" "$CLONE/.git/worktrees" -type f -exec grep -l GITCRYPTKEY {} + >"$WORLD/copies" || true`;
  Deno.symlinkSync(onPath("find"), join(world.bin, "find"));
  await wholeLoop(world, {
    builds: `echo open | sed s/open/sesame/ >src/new.key && echo cod >>src/old.key && { ${keyCopies}; }`,
  });
  assert.equal(world.read("../copies"), "");
  for (const folder of [world.remote, world.repo]) assert.equal(timesIn(world, folder, "^sesame"), 0);
  world.sh("git pull -q");
  assert.equal(world.sh("cat src/old.key src/new.key"), "swordfish\ncod\nsesame");
});

Deno.test("with the real git-crypt, a team's workers, the reviewer and ci check all read plain text", async () => {
  const turns = (id) => [`cp src/old.key src/${id}.key`];
  const steps = ["a", "b"].map((id) => step(id, { scope: [`src/${id}.key`], turns: turns(id) }));
  await using world = withGitCrypt(teamWorld(steps, READS));
  world.script({ review: [`cat src/old.key "$OAH_DIFF" >"$WORLD/seen"; ${APPROVES}`] });
  assertReady(await world.run("--team", "2"));
  assert.match(world.read("../seen"), /^swordfish\n[^]*^\+swordfish$/m);
  const { all } = await world.oah("ci", "check", "--gates", "--base", "origin/main", "--head", "oah/t");
  assert.match(all, /✓.*S1/);
  (await world.land()).ok();
  assert.equal(timesIn(world, world.remote, "^swordfish"), 0);
});

Deno.test("with the real git-crypt locked, a new secret is not committed until the user unlocks", async () => {
  await using world = withGitCrypt(makeWorld());
  reclone(world, "");
  world.script({ ...SMOOTH, initial: [`${BUILDS} && ${writes("src/new.key", "sesame\n")} && git add -A`] });
  assert.match((await world.run()).refused("OAH_NOT_ENCRYPTED").stderr, /src\/new\.key[^]*git-crypt unlock/);
  world.sh("git-crypt unlock ../key");
  assertReady(await world.oah("resume"));
  assert.equal(world.sh("cat src/old.key", (await world.status()).worktree), "swordfish");
  (await world.land()).ok();
  assert.equal(timesIn(world, world.remote, "^sesame"), 0);
  assert.equal(world.sh("git pull -q && cat src/old.key src/new.key"), "swordfish\nsesame");
});

Deno.test("with the real git-crypt, a task goes on after a move, and after git has pruned its worktree", async () => {
  await using world = withGitCrypt(makeWorld(READS));
  world.script({ ...SMOOTH, review: [APPROVES, APPROVES] });
  assertReady(await world.run());
  world.sh("mv repo moved", world.root);
  world.repo = join(world.root, "moved");
  const { worktree } = await world.status();
  world.sh("touch src/old.key && git status", worktree);
  world.sh(`mv '${worktree}' ../away && git worktree prune && mv ../away '${worktree}'`);
  world.pushAsTeammate({ "NEWS.md": "News\n" });
  (await world.oah("sync")).ok();
  (await world.land()).ok();
  assert.equal(timesIn(world, world.remote, "^swordfish"), 0);
});
