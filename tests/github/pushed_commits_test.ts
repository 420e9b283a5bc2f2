// Commits that someone else pushes to a task's branch on the remote.
import assert from "node:assert/strict";
import { edits, readyTask } from "../support/landing.ts";
import { APPROVES } from "../support/world.ts";

const push = (world) => world.oah("land", "t", "--push", "--check", "--json");

async function pushedTask() {
  const world = await readyTask();
  (await push(world)).refused("OAH_LAND_CI_UNVERIFIED");
  return world;
}

function asTeammate(world, script) {
  const clone = Deno.makeTempDirSync({ dir: world.root });
  return world.sh(`git clone -qb oah/t '${world.remote}' . && ${script} && git rev-parse HEAD`, clone);
}

const SUGGESTS = "echo a >src/note.txt && git add -A && git commit -qm Suggest";

Deno.test("an updated branch moves the base, and the target's files are not taken for the task's", async () => {
  await using world = await pushedTask();
  const main = world.pushAsTeammate({ "README.md": "# Hello\n" });
  const tip = asTeammate(world, "git merge -q --no-edit origin/main && git push -q");
  world.script({ review: [APPROVES] });
  const { head, base, rounds } = (await world.oah("resume", "--json")).ok().json;
  assert.deepEqual([head, base, rounds.at(-1).head], [tip, main, tip]);
});

Deno.test("a commit on what the task has since rebased is copied, reviewed, and only then replaced", async () => {
  await using world = await pushedTask();
  world.pushAsTeammate({ "README.md": "# Hello\n" });
  world.script({ review: [APPROVES, APPROVES] });
  (await world.oah("sync")).ok();
  asTeammate(world, `${SUGGESTS} && git push -q`);
  (await push(world)).refused("OAH_LAND_PUSH_FAILED");
  const { head, rounds } = (await world.oah("resume", "--json")).ok().json;
  assert.ok(rounds.at(-1).authors.includes("human"));
  (await push(world)).refused("OAH_LAND_CI_UNVERIFIED");
  assert.equal(world.sh("git rev-parse oah/t && git show oah/t:src/note.txt", world.remote), `${head}\na`);
});

Deno.test("a conflict or a force-push stops resume with the task untouched, and its command leads on", async () => {
  await using world = await pushedTask();
  world.script({ correction: [edits("ours")], review: [APPROVES, APPROVES] });
  const { head, worktree } = (await world.oah("fix", "t", "say more", "--json")).ok().json;
  const stops = async (cause) => {
    const { json } = (await world.oah("resume", "--json")).refused("OAH_PR_DIVERGED");
    assert.match(json.message, cause);
    assert.equal(world.sh("git rev-parse HEAD && git status --porcelain", worktree), head);
    return json.next;
  };
  asTeammate(world, "echo '# theirs' >>src/hi.sh && git commit -qam Theirs && git push -q");
  await stops(/could not join/);
  const tip = asTeammate(world, `git reset -q --soft origin/main && ${SUGGESTS} && git push -qf`);
  world.sh(/git -C .* reset --keep \w+/.exec(await stops(/does not build on/))[0]);
  (await world.oah("resume")).ok();
  assert.equal(world.sh("git rev-parse HEAD", worktree), tip);
});

Deno.test("a landing that needs a pull request is not made by a push where there can be none", async () => {
  await using world = await readyTask();
  const before = world.remoteHead;
  (await world.land("t", "--method", "squash")).refused("OAH_PR_UNAVAILABLE", 69);
  (await world.oah("pr", "--yes")).refused("OAH_PR_UNAVAILABLE", 69);
  assert.equal(world.sh("git for-each-ref --format='%(objectname)'", world.remote), before);
});
