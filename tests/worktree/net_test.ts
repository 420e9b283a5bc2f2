// The net under uncommitted work. These worlds have no write barrier, so a worker's damage is real.
import assert from "node:assert/strict";
import { join } from "node:path";
import { clean, whyKept } from "../support/cleaning.ts";
import { holdsAt, killWhenHeld, reached, release } from "../support/crash.ts";
import {
  assertSilent,
  building,
  GIT,
  IN_CHECKOUT,
  isInObjects,
  noticesOf,
  refsOf,
  restore,
  WIPES,
} from "../support/net.ts";
import { does, step, teamWorld } from "../support/team.ts";
import { RUN } from "../support/unattended.ts";
import { APPROVES, BUILDS, exists, makeWorld, PLAN, plans, until, writes } from "../support/world.ts";

const lines = (word) => Array.from({ length: 20 }, (_, n) => `${word} ${n}\n`).join("");
const tracked = (...names) => Object.fromEntries(names.map((name) => [name, lines(name)]));
const stateOf = (world, cwd = world.repo) =>
  world.sh(
    "git status --porcelain; git diff; git diff --cached; git ls-files -oz --exclude-standard | tr '\\0' '\\n'",
    cwd,
  );

Deno.test("every kind of uncommitted work comes back as it was, and no ignored file or copy gets out", async () => {
  await using world = makeWorld({ files: { ...tracked("a", "b", "c", "d"), ".gitignore": ".env\n" } });
  world.sh(`echo edit >>a; echo staged >>b; git add b; echo one >>c; git add c; echo two >>c
    echo only-staged >>d; git add d; git show HEAD:d >d; echo new >added; git add added
    mkdir -p 'my notes/deep'; echo private-idea >'my notes/deep/-n*.txt'; ln -s a link; echo 'echo x' >tool; chmod +x tool
    echo first-secret >.env; echo keys >>.gitignore; echo second-secret >keys`);
  const before = stateOf(world);
  // The reset takes the rule for `keys` away, and leaves that file untracked.
  const run = (await building(world, `${IN_CHECKOUT} clean -qfd; ${IN_CHECKOUT} reset -q --hard`).run()).ok();
  assert.ok(!isInObjects(world, "first-secret") && !isInObjects(world, "second-secret"));
  const [notice, ...more] = restore(world, run);
  assert.deepEqual(more, []);
  assert.match(
    notice,
    /: \.gitignore, a, added, b, c, d, link, my notes\/deep\/-n\*\.txt, tool\. To restore/,
  );
  assert.ok(run.stdout.includes("uncommitted work vanished"), "the summary repeats it");
  assert.equal(stateOf(world), before);
  assert.equal(world.sh("cat my*/deep/*; readlink link; ./tool"), "private-idea\na\nx");

  (await world.land()).ok();
  assert.ok(!isInObjects(world, "private-idea", world.remote));
  assert.equal(world.sh("git for-each-ref refs/oah/lost refs/oah/copies refs/oah/held", world.remote), "");
  assert.deepEqual(refsOf(world, "copies"), []);
});

Deno.test("nothing is said while the user works on, and their index is left alone", async () => {
  const names = ["edited", "committed", "stashed", "renamed", "rewritten", "popped", "branched"];
  await using world = makeWorld({ files: tracked(...names) });
  world.sh(`git switch -qc mine; git commit -q --allow-empty -m Mine; git branch done main
    echo old >>popped; git stash -q
    for name in edited committed stashed renamed rewritten branched; do echo mine >>$name; done
    echo x >.edited.swp; echo draft >draft; echo moved >moved; echo note >note`);
  world.script({ plan: [`${holdsAt("plan")}; ${plans()}`], initial: [`${BUILDS}; ${holdsAt("build")}`] });
  world.script({ review: [APPROVES] });
  const index = () => Deno.statSync(join(world.repo, ".git/index")).ino;
  const running = world.spawn(...RUN);
  await reached(world, "plan");
  world.sh(`echo more >>edited; rm .edited.swp; git stash pop -q
    echo more >>committed; git commit -q --amend -m Amended committed
    echo more >>stashed; echo more >>draft; git stash push -qu stashed draft
    git mv renamed renamed2; mkdir sub; mv moved sub/other; echo 'and much more' >>sub/other
    (cat rewritten; echo more) >rewritten2; rm rewritten
    git branch -qd done; git config user.name Ada; git remote add fork /nowhere`);
  release(world, "plan");
  await reached(world, "build");
  world.sh(`git switch -qc side; echo more >>branched; git add -A; git commit -qm Side; git switch -q main
    git branch -m mine renamed-branch; echo last >last`);
  const written = index();
  release(world, "build");
  assertSilent((await running.done).ok());
  assert.equal(index(), written);
  assert.equal(world.sh("git config user.name; git remote"), "Ada\nfork\norigin");
  assert.deepEqual([refsOf(world, "lost"), refsOf(world, "copies")], [[], []]);
  const [earlier] = refsOf(world, "earlier");
  assert.equal(
    world.sh(`git show ${earlier}:edited | tail -1`),
    "mine",
    "an overwritten version is still there",
  );
});

Deno.test("a planner, a set-up, a check, a commit hook, a reviewer and a failed call are all above the net", async () => {
  // Each takes one file, and only the first time.
  const takes = (name) => `rm -f "$WORLD/repo/${name}.txt"`;
  await using world = makeWorld({
    config: `[worktree]\nsetup = ['${takes("setup")}']`,
    standing: takes("check"),
  });
  world.write(".git/hooks/pre-commit", `#!/bin/sh\n${takes("hook")}\n`, 0o755);
  const names = ["setup", "plan", "check", "failure", "hook", "review"];
  for (const name of names) world.write(`${name}.txt`, `${name}\n`);
  world.script({
    plan: [`${takes("plan")}; ${plans()}`],
    initial: [`${takes("failure")}; exit 3`, BUILDS],
    review: [`${takes("review")}; ${APPROVES}`],
  });
  const failed = await world.run();
  assert.notEqual(failed.code, 0);
  const notices = restore(world, { stderr: failed.stderr + (await world.oah("resume")).ok().stderr });
  assert.deepEqual(notices.map((text) => /(\w+)\.txt\. To/.exec(text)[1]), names);
  for (const name of names) assert.equal(world.read(`${name}.txt`), `${name}\n`);
});

Deno.test("work is told of after an interrupt, and after a crash in the middle of a call", async () => {
  await using world = makeWorld();
  world.write(".git/hooks/commit-msg", "#!/bin/sh\n", 0o755);
  world.script({
    plan: [plans()],
    initial: [
      `${WIPES}; ${holdsAt("first")}`,
      `${WIPES}; rm "$WORLD/repo/.git/hooks/commit-msg"; ${holdsAt("second")}`,
      BUILDS,
    ],
    review: [APPROVES],
  });
  world.write("notes", "mine\n");
  const running = world.spawn(...RUN);
  await reached(world, "first");
  running.kill("SIGINT");
  restore(world, await running.done);
  assert.equal(world.read("notes"), "mine\n");

  await killWhenHeld(world, ["resume"], "second");
  world.sh("git gc -q --prune=now");
  restore(world, (await world.oah("resume")).ok());
  assert.equal(world.read("notes"), "mine\n");
  assert.ok(exists(join(world.repo, ".git/hooks/commit-msg")));
  assert.deepEqual(refsOf(world, "copies"), []);
});

Deno.test("after a crash, work is also told of when the task is cancelled or dropped, and clean keeps its copy", async () => {
  await using world = makeWorld();
  world.script({ plan: [plans()], initial: ["first", "second"].map((name) => `${WIPES}; ${holdsAt(name)}`) });
  world.write("notes", "mine\n");
  await killWhenHeld(world, RUN, "first");
  assert.doesNotMatch((await world.oah("status", "t")).all, /Nothing .* lost/);
  assert.match(whyKept(await clean(world, "--set-aside"), "refs/oah/copies/t"), /oah resume t/);
  restore(world, await world.oah("cancel", "t"));
  assert.equal(world.read("notes"), "mine\n");

  await killWhenHeld(world, ["resume"], "second");
  const dropped = (await world.oah("release", "t", "--abandon")).ok();
  assert.match(whyKept(await clean(world, "--log-days", "0"), "refs/oah/lost/t"), /vanished/);
  restore(world, dropped);
  assert.equal(world.read("notes"), "mine\n");
  assert.deepEqual(refsOf(world, "copies"), []);
});

Deno.test("a file that gets an older commit's content, or a worker's, has vanished, and one that is edited has not", async () => {
  await using world = makeWorld({ files: tracked("a", "b", "edited") });
  world.sh(
    `echo two | tee -a a b; git commit -qam Two; git push -q; echo mine | tee -a a b edited src/hi.sh`,
  );
  const damage = `git show HEAD~:a >"$WORLD/repo/a"; cp src/hi.sh "$WORLD/repo/src"
    ${IN_CHECKOUT} checkout -q HEAD~ -- b; echo more >>"$WORLD/repo/edited"`;
  const notices = restore(world, (await building(world, damage).run()).ok());
  assert.doesNotMatch(notices.join(), /edited/);
  assert.equal(world.sh("tail -qn1 a b src/hi.sh edited"), "mine\nmine\nmine\nmore");
});

Deno.test("a reset to fetched commits, a dropped stash, an emptied file and a submodule's work count as vanished", async () => {
  await using world = makeWorld({ files: tracked("a", "b") });
  world.sh(`git init -q ../lib; echo v1 >../lib/code; git -C ../lib add code; git -C ../lib commit -qm v1
    git config --global protocol.file.allow always; git submodule -q add "$WORLD/lib" lib; git commit -qm Lib; git push -q
    echo mine >>a; echo mine >>b; echo mine >emptied; echo mine >>lib/code; echo mine >lib/new`);
  const damage = `${holdsAt("build")}; ${IN_CHECKOUT} stash push -q b; ${IN_CHECKOUT} stash drop -q
    ${IN_CHECKOUT} fetch -q; ${IN_CHECKOUT} reset -q --hard origin/main; : >"$WORLD/repo/emptied"
    ${IN_CHECKOUT} submodule -q deinit -f lib`;
  const running = building(world, damage).spawn(...RUN);
  await reached(world, "build");
  world.pushAsTeammate({ a: "theirs\n" });
  release(world, "build");
  assert.equal(restore(world, await running.done).length, 2);
  assert.equal(world.sh("tail -qn1 a b emptied lib/code lib/new"), Array(5).fill("mine").join("\n"));
  assert.equal(world.sh("git diff --cached --name-only"), "");
});

Deno.test("a huge file is named but not copied, and many files do not crowd out a few", async () => {
  await using world = makeWorld();
  Deno.truncateSync(world.write("dump.bin", ""), 2 ** 31 - 1);
  world.write("notes", "mine\n");
  for (let n = 0; n < 10_050; n++) world.write(`out/${n % 20}/${n}`, "x");
  const [notice] = restore(world, (await building(world, WIPES).run()).ok());
  assert.match(
    notice.slice(-400),
    /without a copy: dump\.bin\. There were too many files, and 52 others had no copy\./,
  );
  assert.equal(world.read("notes"), "mine\n");
  assert.ok(Number(/size-pack: (\d+)/.exec(world.sh("git count-objects -v"))[1]) < 500);
});

Deno.test("another task's worktree is looked after, and its own worker may delete what it likes", async () => {
  await using world = makeWorld();
  const plansU = plans({ scope: ["docs"], gates: [{ ...PLAN.gates[0], check: "cat docs/u", expect: null }] });
  world.script({
    plan: [plansU, plans()],
    initial: [
      `${writes("docs/u", "u")}; echo x >docs/scratch; ${holdsAt("u")}; rm docs/scratch; ${
        holdsAt("tidied")
      }; exit 1`,
      `${holdsAt("t")}; exit 1`,
      `${GIT} -C "$(cat "$WORLD/u")" clean -qfd docs; exit 1`,
      'rm -rf "$(cat "$WORLD/u")"; exit 1',
    ],
  });
  const other = world.spawn("run", "write docs", "--task", "u", "--yes");
  await reached(world, "u");
  const { worktree } = await world.status("u");
  world.write(join(world.root, "u"), worktree);
  const running = world.spawn(...RUN);
  await reached(world, "t");
  release(world, "u");
  await reached(world, "tidied");
  release(world, "t");
  assertSilent(await running.done);

  const before = stateOf(world, worktree);
  restore(world, await world.oah("resume", "t"));
  assert.equal(stateOf(world, worktree), before, "while that task runs");
  release(world, "tidied");
  await other.done;
  restore(world, await world.oah("resume", "t"));
  assert.equal(stateOf(world, worktree), before, "after its folder was deleted");
});

Deno.test("a task in the user's own checkout, and a team's steps, are above the net", async () => {
  await using here = makeWorld();
  here.sh("git switch -qc work");
  here.script({
    plan: [`${holdsAt("plan")}; ${plans()}`],
    initial: [`git clean -qfd src; ${BUILDS}`],
    review: [APPROVES],
  });
  const running = here.spawn(...RUN, "--here");
  await reached(here, "plan");
  here.write("src/notes", "mine\n");
  release(here, "plan");
  restore(here, await running.done);
  assert.equal(here.read("src/notes"), "mine\n");

  await using team = teamWorld([step("a", { turns: [`${does("a")}; ${WIPES}`] }), step("b")]);
  team.script({ review: [APPROVES] }).write("notes", "mine\n");
  assert.equal(restore(team, (await team.run("--team", "2")).ok()).length, 1);
  assert.equal(team.read("notes"), "mine\n");
});

Deno.test("a worker in the user's own checkout may delete a file that it has just made", async () => {
  await using world = makeWorld();
  world.sh("git switch -qc work");
  const running = building(world, `echo x >src/trial; ${holdsAt("build")}; rm src/trial`).spawn(
    ...RUN,
    "--here",
  );
  await reached(world, "build");
  const copied = () => refsOf(world, "copies").map((ref) => world.sh(`git ls-tree -r ${ref} || true`)).join();
  await until(() => copied().includes("trial"), "the next look", 20_000);
  release(world, "build");
  assertSilent((await running.done).ok());
});

Deno.test("what the user writes during a call is copied within seconds", async () => {
  await using world = makeWorld();
  const running = building(world, `${holdsAt("build")}; ${WIPES}`).spawn(...RUN);
  await reached(world, "build");
  world.write("notes", "mine\n");
  await until(() => refsOf(world, "copies").length > 0, "the next look", 10_000);
  release(world, "build");
  const run = await running.done;
  assert.equal(noticesOf(run, "OAH_WORK_VANISHED").length, 1);
  restore(world, run);
  assert.equal(world.read("notes"), "mine\n");
});
