// What the store names survives `git gc`, until `oah clean` lets it go.
import assert from "node:assert/strict";
import { join } from "node:path";
import { clean } from "../support/cleaning.ts";
import { query } from "../support/crash.ts";
import { building, GIT, refsOf, restore, WIPES } from "../support/net.ts";
import { step, teamWorld } from "../support/team.ts";
import {
  APPROVES,
  BUILDS,
  finding,
  FIXES,
  makeWorld,
  OAH,
  plans,
  readyWorld,
  reviews,
} from "../support/world.ts";

const PRUNES = `${GIT} reflog expire --expire=now --all && ${GIT} gc -q --prune=now`;

/** Every id in the store that git has an object for, found without oah's own rule. */
function namedIn(world) {
  const text = query(world, "SELECT data FROM events").map(({ data }) => data).join("\n");
  const ids = [...new Set(text.match(/\b[0-9a-f]{40}\b/g))].join(" ");
  return world.sh(`for id in ${ids}; do if git cat-file -e $id; then echo $id; fi; done`).split("\n");
}

Deno.test("a run goes through pruning in every call and check, and its refs stay few and out of the way", async () => {
  await using world = makeWorld({ standing: PRUNES }).script({
    plan: [`${PRUNES}; ${plans()}`],
    initial: [`${PRUNES}; ${BUILDS}`],
    review: [reviews(finding()), APPROVES],
    correction: [`${FIXES}; ${PRUNES}`],
  });
  (await world.run()).ok();
  const named = query(world, "SELECT data FROM events").flatMap(({ data }) =>
    [...data.matchAll(/"(?:tree|head|blob)":"(\w{40})"/g)].map(([, id]) => id)
  );
  assert.ok(new Set(named).size > 6);
  assert.equal(refsOf(world).length, 3, "one for the trees, and one for each round's commit");
  assert.equal(world.sh("git log --all --format=%s --not --branches --remotes"), "Greet by name");

  world.pushAsTeammate({ other: "theirs\n" });
  (await world.script({ review: [APPROVES] }).oah("sync")).ok();
  world.sh(`${PRUNES}; for id in ${named.join(" ")}; do git cat-file -e $id; done`);
  assert.equal(world.sh("git fsck --strict --no-dangling 2>&1; git pull -q; git push -q --all"), "");
  assert.equal(world.sh("git for-each-ref refs/oah/held", world.remote), "");
});

Deno.test("oah's pre-push hook keeps a mirror push from publishing them", async () => {
  await using world = await readyWorld();
  Deno.symlinkSync(OAH, join(world.bin, "oah"));
  (await world.oah("hooks", "install")).ok();
  assert.match(
    world.sh("git push --mirror 2>&1 || true"),
    /OAH_PUSH_PRIVATE[^]*refs\/oah\/held\/t\/trees/,
  );
  world.sh("git push -q --all");
  assert.equal(world.sh("git for-each-ref refs/oah/held", world.remote), "");
});

Deno.test("a team's private commits and trees are held", async () => {
  await using world = teamWorld([step("a"), step("b", { after: ["a"] })]).script({ review: [APPROVES] });
  (await world.run("--team", "2")).ok();
  const before = namedIn(world);
  world.sh(PRUNES);
  assert.deepEqual(namedIn(world), before);
});

Deno.test("an open task without refs, as an earlier version left it, gets them from another task's command", async () => {
  await using world = await readyWorld();
  world.sh(`for ref in ${refsOf(world).join(" ")}; do git update-ref -d $ref; done`);
  const before = namedIn(world);
  await world.oah("run", "something else", "--task", "u");
  world.sh(PRUNES);
  assert.deepEqual(namedIn(world).slice(0, before.length), before);
});

Deno.test("clean lets the refs of a task go once it has been over for long enough", async () => {
  await using world = makeWorld();
  world.write("notes", "mine\n");
  const run = (await building(world, WIPES).run()).ok();
  const refs = refsOf(world);
  assert.equal(refs.length, 3);
  await clean(world, "--log-days", "0");
  assert.deepEqual(refsOf(world), refs, "the task is open");
  (await world.land()).ok();
  const landed = refsOf(world);
  assert.ok((await clean(world)).kept.some(({ path }) => path === "refs/oah/lost/t"));
  await clean(world, "--log-days", "0", "--dry-run");
  assert.deepEqual(refsOf(world), landed);
  const released = async () =>
    (await clean(world, "--log-days", "0")).removed.filter(({ kind }) => kind === "refs").map(({ path }) =>
      path
    );
  assert.deepEqual(await released(), ["refs/oah/held/t"], "the only copy of the notes stays");
  restore(world, run);
  assert.deepEqual(await released(), ["refs/oah/lost/t"]);
  assert.deepEqual(refsOf(world).filter((ref) => ref !== "refs/oah/leases"), []);
  world.sh(PRUNES);
  (await world.oah("report", "t")).ok();
});
