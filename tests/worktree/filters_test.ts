import assert from "node:assert/strict";
import { assertReady, mark, marks, SMOOTH } from "../support/first_day.ts";
import { wholeLoop } from "../support/repositories.ts";
import { BUILDS, makeWorld, writes } from "../support/world.ts";

const ROT = "tr a-z n-za-m";
const READS = { standing: "grep -q secret src/old.key" };

/** A stand-in for a filter that encrypts: `command` must turn letters by 13. */
function withFilter(world, command) {
  world.env.COMMAND = command;
  world.sh(`for job in clean smudge; do git config filter.crypt.$job "$COMMAND"; done
    git config filter.crypt.required true; echo '*.key filter=crypt' >.gitattributes; echo secret >src/old.key
    git add -A && git commit -qm Secret && git push -q`);
  return world;
}

Deno.test("a filter whose script is in the git folder works in every worktree, and the reviewer reads plain text", async () => {
  await using world = makeWorld(READS);
  world.write(".git/vault/turn", ROT);
  withFilter(world, 'sh "$(git rev-parse --git-dir)/vault/turn"');
  world.script({
    ...SMOOTH,
    initial: [`${BUILDS}; echo another >src/new.key`],
    review: [
      `{ cat src/old.key "$OAH_DIFF"; git status --short; ls .git; } >"$WORLD/seen"; ${SMOOTH.review[0]}`,
    ],
  });
  assertReady(await world.run());
  assert.match(world.read("../seen"), /^secret\n[^]*^\+another$/m);
  assert.doesNotMatch(world.read("../seen"), /^ M|vault/m);
  (await world.land()).ok();
  assert.equal(world.sh("git show main:src/new.key", world.remote), "nabgure");
  assert.equal(world.sh("git cat-file --batch-all-objects --batch | grep -ac '^another$' || true"), "0");
});

Deno.test("a required filter may need what set-up installs", async () => {
  await using world = makeWorld({
    ...READS,
    files: { ".gitignore": "node_modules\n" },
    config: `[worktree]\nsetup = "mkdir -p node_modules && echo '${ROT}' >node_modules/turn"`,
  });
  world.write("node_modules/turn", ROT);
  await wholeLoop(withFilter(world, "sh node_modules/turn"), { builds: writes("src/new.key", "another\n") });
  assert.equal(world.sh("git show main:src/new.key", world.remote), "nabgure");
});

Deno.test("a change that takes a file's encryption away is not committed", async () => {
  await using world = withFilter(makeWorld(), ROT);
  world.script({
    ...SMOOTH,
    initial: [`${BUILDS}; echo '*.key -filter' >src/.gitattributes; echo more >>src/old.key`],
  });
  assert.match((await world.run()).refused("OAH_NOT_ENCRYPTED").stderr, /src\/old\.key[^]*\.gitattributes/);
  world.sh("git rm -qf src/.gitattributes", (await world.status()).worktree);
  assertReady(await world.oah("resume"));
  assert.equal(world.sh("git show oah/t:src/old.key"), "frperg\nzber");
});

Deno.test("a post-checkout hook that needs packages runs after set-up, and one that set-up needs runs before", async () => {
  for (
    const [hook, setup] of [["test -e made", "touch made"], [
      "touch made",
      "case $PWD in */worktrees/*) test -e made;; esac",
    ]]
  ) {
    await using world = makeWorld({
      files: { ".gitignore": "made\n" },
      config: `[worktree]\nsetup = "${setup}"`,
    });
    const isNew = 'case "$1 $3" in 0000000*" 1") ;; *) exit 1;; esac';
    world.write(
      ".git/hooks/post-checkout",
      `#!/bin/sh\n${isNew}; ${hook} && ${mark("hook", "$PWD")}\n`,
      0o755,
    );
    assert.doesNotMatch(assertReady(await world.script(SMOOTH).run()).all, /post-checkout/);
    assert.deepEqual(marks(world, "hook"), [(await world.status()).worktree]);
  }
});

Deno.test("a post-checkout hook that always fails is named, and hooks that only the checkout has still run", async () => {
  await using world = makeWorld().script(SMOOTH);
  world.write("mine/post-checkout", "#!/bin/sh\necho no such tool >&2; exit 1\n", 0o755);
  world.write("mine/commit-msg", `#!/bin/sh\n${mark("hook", "$PWD")}\n`, 0o755);
  world.sh("git config core.hooksPath mine");
  assert.match(assertReady(await world.run()).all, /post-checkout hook failed.*no such tool/);
  assert.deepEqual(marks(world, "hook"), [(await world.status()).worktree]);
  assert.ok(!world.sh("git ls-tree --name-only oah/t").includes("mine"));
});
