// git's config and hooks, which all worktrees share. The installers here are stand-ins for lefthook and husky.
import assert from "node:assert/strict";
import { join } from "node:path";
import { holdsAt, killWhenHeld, reached, release } from "../support/crash.ts";
import { assertSilent, building, GIT, HOOKS, noticesOf } from "../support/net.ts";
import { RUN } from "../support/unattended.ts";
import { APPROVES, BUILDS, exists, makeWorld, PLAN, plans, writes } from "../support/world.ts";

const hook = (mark) => `#!/bin/sh\necho ${mark} >>"$WORLD/ran"\n`;
const SETS_UP = '[worktree]\nsetup = ["sh install.sh"]';
const sharedOf = (world) =>
  world.sh(
    "cat .git/config; cd .git/hooks; for name in *; do ls -l $name | cut -c1-10; echo $name; cat $name; done",
  );
const ranIn = (world) => world.read(join(world.root, "ran")).trim().split("\n");

Deno.test("an installer's hooks and settings are put back, and the task's own commit still runs them", async () => {
  const install =
    `cd ${HOOKS}; mv commit-msg commit-msg.old; cp "$OLDPWD/hook" commit-msg; cp commit-msg pre-commit
    chmod +x commit-msg pre-commit; cd "$OLDPWD"; git config merge.ours.driver true; git config --unset core.abbrev
    git config --add my.list three; git remote add upstream /nowhere`;
  await using world = makeWorld({
    config: SETS_UP,
    files: { "install.sh": install, "hook": hook("installed") },
  });
  world.write(".git/hooks/commit-msg", hook("mine"), 0o750);
  world.sh("git config core.abbrev 9; git config my.list one; git config --add my.list two");
  const before = sharedOf(world);
  const run = (await building(world, "true").run()).ok();
  assertSilent(run);
  assert.match(
    run.stderr,
    /put back what the set-up did to git's hooks: commit-msg, commit-msg\.old, pre-commit/,
  );
  assert.equal(sharedOf(world), before);
  assert.deepEqual(ranIn(world), ["installed", "mine"]);
});

Deno.test("a hooks path that set-up gave holds for the task's commits alone", async () => {
  const install = `mkdir -p .husky/_; echo '*' >.husky/_/.gitignore; cp hook .husky/_/pre-commit
    chmod +x .husky/_/pre-commit; git config core.hooksPath .husky/_`;
  await using world = makeWorld({
    config: SETS_UP,
    files: { "install.sh": install, "hook": hook("project") },
  });
  world.write(".git/hooks/pre-commit", hook("mine"), 0o755);
  assertSilent((await building(world, "true").run()).ok());
  world.sh("git commit -q --allow-empty -m Mine");
  assert.deepEqual(ranIn(world), ["project", "mine"]);
});

Deno.test("a check's settings go, and those that the user makes meanwhile stay", async () => {
  const suite = `git config user.email suite@example.invalid
    git init -q "$TMPDIR/own" && git -C "$TMPDIR/own" config user.name Suite; ${holdsAt("check")}`;
  await using world = makeWorld({ standing: "sh suite.sh", files: { "suite.sh": suite } });
  const running = building(world, "true").spawn(...RUN);
  await reached(world, "check");
  world.sh("git config user.name Ada; git config alias.st status; git remote add fork /nowhere");
  world.write(".git/hooks/post-merge", hook("mine"), 0o755);
  release(world, "check");
  const run = (await running.done).ok();
  assert.equal(
    world.sh("git config user.name; git config user.email; git config alias.st; git remote"),
    "Ada\ntester@example.invalid\nstatus\nfork\norigin",
  );
  assert.equal(world.sh("git log -1 --format=%ae oah/t"), "tester@example.invalid");
  assert.equal(world.read(".git/hooks/post-merge"), hook("mine"));
  assert.match(
    noticesOf(run, "OAH_SHARED_STATE_CHANGED").join("\n"),
    /^During gate standing:S1: New git hooks .*post-merge\.$/,
  );
});

Deno.test("a hook's git init leaves the checkout as it was, also after a crash", async () => {
  await using world = makeWorld();
  world.write(
    ".git/hooks/pre-commit",
    `#!/bin/sh\ncd "$TMPDIR" && git init -q --template=\n${holdsAt("hook")}\n`,
    0o755,
  );
  const before = sharedOf(world);
  await killWhenHeld(building(world, "true"), RUN, "hook", "group");
  assert.equal(world.sh("git config core.bare"), "true");
  (await world.oah("resume")).ok();
  assert.equal(sharedOf(world), before);

  world.sh("git config core.bare true");
  assert.match(
    (await world.oah("resume")).refused("OAH_NOT_A_REPO", 69).stderr,
    /git config core\.bare false/,
  );
});

Deno.test("hooks that a worker deletes, rewrites or disables come back, and so does a ruined config", async () => {
  await using world = makeWorld();
  for (const name of ["commit-msg", "pre-commit", "pre-rebase"]) {
    world.write(`.git/hooks/${name}`, hook(name), 0o755);
  }
  world.sh("ln -s ../../README.md .git/hooks/post-rewrite");
  const before = sharedOf(world);
  world.script({
    plan: [`rm -rf "$WORLD/repo/.git/hooks"; echo '[broken' >>"$WORLD/repo/.git/config"; ${plans()}`],
    initial: [`${BUILDS}; ${GIT} config core.bare true; cd "$WORLD/repo/.git/hooks"
      echo 'exit 0' >pre-commit; chmod -x commit-msg; rm pre-rebase; ln -sf /dev/null post-rewrite`],
    review: [APPROVES],
  });
  const notices = noticesOf((await world.run()).ok(), "OAH_SHARED_STATE_CHANGED");
  assert.equal(sharedOf(world), before);
  assert.deepEqual(ranIn(world), ["pre-commit", "commit-msg"]);
  assert.equal(notices.length, 4, notices.join("\n"));
  const [, kept] = /The other versions are in (.*)/.exec(notices[3]);
  assert.equal(world.read(join(kept, "pre-commit")), "exit 0\n");
});

Deno.test("two tasks whose set-ups overlap do not take each other's hooks for the user's", async () => {
  const install = `mkdir -p ${HOOKS}; echo "# $PWD" >${HOOKS}/post-merge; git config my.tool on
    case $PWD in */u) ${holdsAt("u")} ;; *) ${
    holdsAt("t")
  }; git config my.tool on; echo again >${HOOKS}/post-merge ;; esac`;
  await using world = makeWorld({ config: SETS_UP, files: { "install.sh": install } });
  const plansU = plans({ scope: ["docs"], gates: [{ ...PLAN.gates[0], check: "cat docs/u", expect: null }] });
  world.script({
    plan: [plansU, plans()],
    initial: [writes("docs/u", "u"), BUILDS],
    review: [APPROVES, APPROVES],
  });
  const config = world.read(".git/config");
  const first = world.spawn("run", "write docs", "--task", "u", "--yes");
  await reached(world, "u");
  const second = world.spawn(...RUN);
  await reached(world, "t");
  release(world, "u");
  assertSilent((await first.done).ok());
  release(world, "t");
  assertSilent((await second.done).ok());
  assert.equal(world.read(".git/config"), config);
  assert.ok(!exists(join(world.repo, ".git/hooks/post-merge")));
});
