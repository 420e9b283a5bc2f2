import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { clean, keepsThenRemoves, makeOld, whyKept } from "../support/cleaning.ts";
import { exists, plans, readyWorld, until } from "../support/world.ts";

Deno.test("clean removes a landed worktree only when nothing would be lost, and never through a link", (t) =>
  keepsThenRemoves(t, /untracked|later commit|edited copy|further up/));

Deno.test("clean keeps a landed worktree for every kind of work or link", (t) => keepsThenRemoves(t, /./));

Deno.test("clean keeps what is not oah's, was abandoned or is in use, and clears what a crash left", async () => {
  await using world = await readyWorld();
  const { worktree } = await world.status();
  const [data, state] = [dirname(dirname(worktree)), join(world.repo, ".git/oah")];
  (await world.landAndKeep()).ok();
  // The user has deleted the landed worktree, and gone on with its branch.
  world.sh(
    `rm -rf ${worktree}; git update-ref refs/heads/oah/t $(git commit-tree -m More -p oah/t oah/t^{tree})`,
  );
  (await world.oah("start", "mine", "--scope", "README.md")).ok();
  const gates = [{ title: "It exists", check: "cat src/new", expect: "new", covers: ["AC1"] }];
  world.script({ plan: [plans({ gates })], initial: ['echo new >src/new; touch "$WORLD/built"; sleep 60'] });
  const run = world.spawn("run", "more", "--task", "u", "--yes");
  await until(() => exists(join(world.root, "built")), "the build");

  const stale = dirname(world.write(join(data, "reviews/stale/file"), "x"));
  makeOld(dirname(stale), 1);
  const fresh = dirname(world.write(join(data, "reviews/fresh/file"), "x"));
  const stranger = dirname(world.write(join(data, "worktrees/odd\x1b[2J/file"), "x"));
  const reports = ["t", "u"].map((name) => world.write(join(state, `reports/${name}.html`), "x"));
  world.sh(`mv ${state}/runs/t $WORLD/logs; ln -s $WORLD/logs ${state}/runs/t`);

  const busy = await clean(world, "--log-days", "0");
  assert.deepEqual(busy.removed.map(({ path }) => path), [
    worktree,
    stale,
    join(data, "clean-rooms/0"),
    reports[0],
    "refs/oah/held/t",
  ]);
  assert.match(whyKept(busy, "oah/t"), /commits that did not land/);
  assert.match(whyKept(busy, world.repo), /oah did not make it/);
  assert.match(whyKept(busy, stranger), /oah did not make it/);
  assert.match(whyKept(busy, fresh), /running task/);
  assert.match(whyKept(busy, reports[1]), /working on the task/);
  assert.match(whyKept(busy, join(state, "runs/t")), /it is a link/);
  assert.ok(
    !world.sh("git worktree list").includes(`${worktree} `),
    "git's record of the deleted one is gone",
  );

  run.kill("SIGINT");
  await run.done;
  (await world.oah("release", "u", "--abandon")).ok();
  const { stdout } = (await world.oah("clean", "--log-days", "0")).ok();
  assert.match(stdout, /^Kept:\n[^]*worktrees\/u\n +the task was abandoned/m);
  assert.ok(!stdout.includes("\x1b"));
  assert.deepEqual([stale, fresh, ...reports, join(state, "runs/u")].filter(exists), []);
  world.sh(`cat ${data}/worktrees/u/src/new ${data}/worktrees/odd*/file $WORLD/logs/001-plan/brief.md`);
  assert.equal(world.sh("git for-each-ref --format='%(refname:short)' refs/heads/oah"), "oah/t\noah/u");
});
