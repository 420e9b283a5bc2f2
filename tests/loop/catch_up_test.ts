import assert from "node:assert/strict";
import { Task } from "../../src/task/task.ts";
import { callsAt, EXCEPT_CI, landAt, readyTask } from "../support/landing.ts";
import { openTerminal } from "../support/terminal.ts";
import { APPROVES, BUILDS, FIXES, makeWorld, plans, prints } from "../support/world.ts";

/** Shell text with which a teammate pushes, while a turn or a check runs. */
const pushes = (edit = "echo x >>NEWS.md") =>
  `(rm -rf "$WORLD/mate"; git clone -q "$WORLD/remote.git" "$WORLD/mate"; cd "$WORLD/mate"; ${edit}; git add -A; git commit -qm Theirs) >/dev/null 2>&1; git -C "$WORLD/mate" rev-parse HEAD >"$WORLD/tip"; env -i PATH="$PATH" git -C "$WORLD/remote.git" fetch -q "$WORLD/mate" main:main`;
const building = (during, options) =>
  makeWorld(options).script({ plan: [plans()], initial: [`${BUILDS}; ${during}`], review: [APPROVES] });

Deno.test("a run takes up a moved target before its review, and the task lands with no sync", async () => {
  await using world = building(pushes(), { standing: 'ls >"$WORLD/suite"' });
  const { base, head } = (await world.run("--json")).ok().json;
  assert.equal(base, world.read("../tip").trim());
  assert.match(world.read("../suite"), /NEWS\.md/);
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);
  (await landAt(world, head)).ok();
});

Deno.test("a target that moves during every check is taken up once", async () => {
  await using world = building("true", { standing: 'sh "$WORLD/busy.sh"' });
  world.write("../busy.sh", pushes());
  const { stderr, json } = (await world.run("--json")).ok();
  assert.equal(stderr.match(/sync: rebased/g).length, 1);
  assert.notEqual(json.base, world.remoteHead);
});

Deno.test("a run goes on where it cannot or may not take the target up", async () => {
  const cases = [
    ['mv "$WORLD/remote.git" "$WORLD/gone.git"', []],
    [pushes(), ["--offline"]],
    [pushes(), ["--here"]],
    [pushes("echo '[stges]' >.oah/config.toml"), [], /has moved, and was not taken up/],
  ];
  for (const [during, flags, said = /review 1/] of cases) {
    await using world = building(during);
    const base = world.sh("git switch -qc work && git rev-parse HEAD");
    const { json, stderr } = (await world.run("--json", ...flags)).ok();
    assert.equal(json.base, base, stderr);
    assert.match(stderr, said);
  }
});

Deno.test("a rebase that the user has aborted is not tried again", async () => {
  await using world = building(pushes("echo 'echo Welcome' >src/hi.sh"));
  world.script({ correction: [prints("Tried."), prints("Tried.")] });
  const base = world.remoteHead;
  (await world.run()).refused("OAH_SYNC_CONFLICT");
  assert.equal((await world.oah("answer", "t", "abort", "--json")).ok().json.base, base);
  world.script({ correction: [FIXES], review: [APPROVES] });
  assert.equal((await world.oah("fix", "t", "greet nobody too", "--json")).ok().json.base, base);
});

Deno.test("a pushed branch is not rewritten unasked", async () => {
  await using world = await readyTask();
  const { head, base } = world.ready;
  world.sh(`git push -q origin ${head}:refs/heads/oah/t`);
  new Task(await world.session(), "t").record({ type: "pushed", head });
  world.pushAsTeammate({ "NEWS.md": "News\n" });
  world.script({ correction: [FIXES], review: [APPROVES] });
  assert.equal((await world.oah("fix", "t", "greet nobody too", "--json")).ok().json.base, base);
});

Deno.test("land offers the sync and asks about the new commit, but never with --confirm", async () => {
  await using world = await readyTask();
  const tip = world.pushAsTeammate({ "NEWS.md": "News\n" });
  await using confirmed = openTerminal(world, ["land", "--confirm", world.ready.head, ...EXCEPT_CI]);
  await confirmed.sees(/OAH_LAND_BASE_MOVED/);
  assert.equal(await confirmed.exit(), 1);

  await using declined = openTerminal(world, ["land", ...EXCEPT_CI]);
  await declined.sees(/origin\/main has moved\. Rebase t onto it/);
  await declined.type("n");
  await declined.sees(/OAH_LAND_BASE_MOVED/);
  assert.deepEqual([await declined.exit(), callsAt(world, "review"), world.remoteHead], [1, 1, tip]);

  world.script({ review: [APPROVES] });
  await using land = openTerminal(world, ["land", ...EXCEPT_CI]);
  await land.sees(/Rebase t onto it/);
  await land.type("y");
  await land.sees(/Land \w+ on origin\/main/);
  assert.equal(world.remoteHead, tip);
  await land.type("y");
  await land.sees(/Fast-forward your main/);
  await land.type("y");
  assert.equal(await land.exit(), 0, land.text);
  assert.deepEqual([world.sh("git rev-parse HEAD^"), world.sh("sh src/hi.sh Ada")], [tip, "Hello, Ada!"]);
});
