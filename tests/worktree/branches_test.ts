import assert from "node:assert/strict";
import { ENTER, ESCAPE, openTerminal } from "../support/terminal.ts";
import { makeWorld, readyWorld } from "../support/world.ts";
import { assertReady, assertStop, headOf, land, nextOf, SMOOTH } from "../support/first_day.ts";

function onFeatureBranch(options = {}) {
  const world = makeWorld(options).script(SMOOTH);
  world.sh(`git switch -qc feature && echo a >a.txt && git add . && git commit -qm One
    echo b >b.txt && git add . && git commit -qm Two`);
  return world;
}
const filesOn = (world, branch) => world.sh(`git ls-tree --name-only ${branch}`, world.remote).split("\n");

Deno.test("a task starts from the freshly fetched default branch, and the confirmation says what is left out", async () => {
  await using world = onFeatureBranch();
  const tip = world.pushAsTeammate({ "theirs.txt": "x\n" });
  world.sh("echo draft >>README.md");
  const { stderr } = assertStop(
    await world.oah("run", "greet", "--task", "t"),
    "OAH_INTENT_NOT_ACCEPTED",
    "yes discard",
  );
  assert.match(stderr, new RegExp(`Base +origin/main at ${tip.slice(0, 7)}`));
  assert.match(stderr, /Left out: 2 commits on feature\..*--base.*--here/);
  assert.match(stderr, /Left out: your uncommitted edits to README\.md/);

  assertReady(await world.oah("answer", "yes"));
  world.sh(nextOf((await land(world)).ok()));
  assert.deepEqual(filesOn(world, "main"), [".oah", "README.md", "src", "theirs.txt"]);
  assert.equal(world.sh("git rev-parse main"), world.remoteHead, "the printed command moves the local main");
  assert.equal(world.sh("git branch --show-current && git status --porcelain"), "feature\n M README.md");
});

Deno.test("--base with a local branch builds on its commits, has them reviewed, and lands them too", async () => {
  await using world = onFeatureBranch();
  world.write(`${world.turns}/review.1.sh`, `cp "$OAH_DIFF" "$WORLD/diff"\n${SMOOTH.review[0]}\n`);
  (await world.run("--base", "faeture")).refused("OAH_BASE_INVALID");
  const feature = world.sh("git rev-parse feature");
  const run = assertReady(await world.run("--base", "feature"));
  assert.match(run.stderr, /Going in too.*2 commits not yet on origin\/main/);
  assert.doesNotMatch(run.stderr, /Left out/);
  assert.match(world.read(`${world.root}/diff`), /a\.txt[^]*b\.txt[^]*src\/hi\.sh/);
  (await land(world)).ok();
  assert.deepEqual([world.sh("git rev-parse main^", world.remote), world.sh("git rev-parse feature")], [
    feature,
    feature,
  ]);
});

Deno.test("--base origin/release starts from that branch and lands on it alone", async () => {
  await using world = makeWorld().script(SMOOTH);
  // The checkout has never fetched it.
  world.sh("git branch release main", world.remote);
  const main = world.pushAsTeammate({ "next.txt": "x\n" });
  assert.match(assertReady(await world.run("--base", "origin/release")).stderr, /Base +origin\/release at/);
  assert.match((await land(world)).ok().stdout, /landed as \w+ on origin\/release/);
  assert.deepEqual([world.sh("git rev-parse release", world.remote), world.remoteHead], [
    headOf(world),
    main,
  ]);
  assert.deepEqual(filesOn(world, "release"), [".oah", "README.md", "src"]);
});

Deno.test("--here works on the current branch, leaves none of the suite's files there, and lands", async () => {
  await using world = onFeatureBranch({ standing: "echo 1 >coverage.out" });
  world.sh("echo draft >>README.md");
  assert.match((await world.run("--here")).refused("OAH_CHECKOUT_DIRTY").stderr, /README\.md/);
  world.sh("git restore README.md");

  assertReady(await world.run("--here"));
  assert.equal(world.sh("git branch --format='%(refname:short)'"), "feature\nmain");
  assert.equal(world.sh("git status --porcelain && sh src/hi.sh Ada"), "Hello, Ada!");
  (await land(world, "t", world.sh("git rev-parse HEAD"))).ok();
  assert.equal(world.remoteHead, world.sh("git rev-parse feature"));
  assert.deepEqual(filesOn(world, "main"), [".oah", "README.md", "a.txt", "b.txt", "src"]);
});

Deno.test("on a terminal, no reason means no landing, and a declined fast-forward prints the command", async () => {
  await using world = await readyWorld();
  const before = world.remoteHead;
  await using escaped = openTerminal(world, ["land"]);
  await escaped.sees(/Why may this land without CI/);
  await escaped.type(ESCAPE);
  assert.equal(await escaped.exit(), 1, escaped.text);
  assert.match(escaped.text, /OAH_LAND_CI_UNVERIFIED[^]*Next: oah land t/);
  assert.equal(world.remoteHead, before);

  await using screen = openTerminal(world, ["land"]);
  await screen.sees(/Why may this land without CI/);
  await screen.type("none yet", ENTER);
  await screen.sees(/Land \w+ on origin\/main/);
  await screen.type("y");
  await screen.sees(/Fast-forward your main/);
  await screen.type("n");
  assert.equal(await screen.exit(), 0, screen.text);
  assert.match(screen.text, /Next: git pull --ff-only$/m);
  assert.deepEqual([world.remoteHead, world.sh("git rev-parse main")], [headOf(world), before]);
});

Deno.test("a default branch with commits and edits of its own is not offered a fast-forward, but a command that works", async () => {
  await using world = await readyWorld();
  world.sh("echo a >a.txt && git add . && git commit -qm Mine && echo draft >>README.md");
  await using screen = openTerminal(world, [
    "land",
    "--confirm",
    headOf(world),
    "--accept-unverified-ci",
    "none",
  ]);
  await screen.sees(/Next: .*\n|Fast-forward your/);
  assert.doesNotMatch(screen.text, /Fast-forward your/);
  assert.equal(await screen.exit(), 0, screen.text);
  world.sh(nextOf({ all: screen.text }));
  assert.equal(
    world.sh("git rev-parse HEAD^ && git status --porcelain"),
    `${world.remoteHead}\n M README.md`,
  );
});
