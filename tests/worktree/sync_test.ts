import assert from "node:assert/strict";
import { join } from "node:path";
import { assertBlocked, callsAt, landAt, readyTask } from "../support/landing.ts";
import { APPROVES, prints, readyWorld, writes } from "../support/world.ts";

const THEIRS = 'echo "Hello!"; echo "Welcome."\n';
const BOTH = 'echo "Hello, $1!"; echo "Welcome."\n';

Deno.test("sync rebases onto the moved branch, and the gates and the review run again before it can land", async () => {
  await using world = await readyTask({ standing: 'ls >>"$WORLD/suite"' });
  const old = world.ready;
  world.write("README.md", "My notes\n");
  // git reads such an address from the folder that it runs in.
  world.sh('git remote set-url origin "../$(basename "$(git remote get-url origin)")"');
  world.sh(`git branch mine ${old.head} && git config rebase.updateRefs true`);

  assert.equal((await world.oah("sync", "--json")).ok().json.head, old.head, "nothing new, nothing to do");
  assert.equal(callsAt(world, "review"), 1);

  const tip = world.pushAsTeammate({ "NEWS.md": "News\n" });
  world.script({ review: [`cp "$OAH_DIFF" "$WORLD/diff"; ${APPROVES}`] });
  const { code, head, base, rounds } = (await world.oah("sync", "--json")).ok().json;
  assert.deepEqual([code, base, world.sh(`git rev-parse ${head}^`)], ["OAH_READY", tip, tip]);
  assert.match(world.read("../suite"), /NEWS\.md/);
  assert.deepEqual(rounds.map((round) => [round.base, round.head]), [[old.base, old.head], [tip, head]]);
  assert.doesNotMatch(world.read("../diff"), /\+News/, "the teammate's work is not under review");
  assert.deepEqual([world.sh("git rev-parse mine"), world.read("README.md")], [old.head, "My notes\n"]);

  await assertBlocked(world, old.head, "OAH_LAND_CONFIRM_MISMATCH", []);
  (await landAt(world, head)).ok();
  assert.equal(world.remoteHead, head);
});

Deno.test("a conflict goes to a correction, whose result is checked, reviewed and credited to it", async () => {
  await using world = await readyTask();
  const tip = world.pushAsTeammate({ "src/hi.sh": THEIRS });
  world.script({
    // The first resolution keeps only the teammate's side, which the task's gate then catches.
    correction: [`cp src/hi.sh "$WORLD/conflict"; ${writes("src/hi.sh", `${THEIRS}# merged\n`)}`],
    review: [APPROVES],
  }).script({ correction: [writes("src/hi.sh", BOTH)] });

  const synced = (await world.oah("sync", "--json")).ok();
  assert.match(synced.stderr, /^OAH_SYNC_CONFLICTED: .*src\/hi\.sh/m);
  assert.match(world.brief("correction"), /conflicts:\s+- src\/hi\.sh/);
  assert.match(world.read("../conflict"), /^<{7} [^]*Welcome[^]*\$1[^]*^>{7} /m);
  assert.deepEqual(world.calls.slice(3), ["correction", "correction", "review"]);
  assert.deepEqual([synced.json.base, synced.json.independent], [tip, "no"]);

  assert.equal(world.sh("git show oah/t:src/hi.sh"), BOTH.trim());
});

Deno.test("no work is lost to a conflict: unresolved, it stops, and can be aborted or resolved by hand", async () => {
  await using world = await readyTask();
  const { head, worktree } = world.ready;
  const tip = world.pushAsTeammate({ "src/hi.sh": THEIRS });
  const pretends = [prints("Resolved."), "git add src/hi.sh"];
  world.script({ correction: [...pretends, ...pretends], review: [APPROVES] });

  assert.match((await world.oah("sync")).refused("OAH_SYNC_CONFLICT").stderr, /^ +src\/hi\.sh$/m);
  assert.equal(callsAt(world, "correction"), 2);
  assert.equal((await landAt(world, head)).code, 1);
  assert.equal(world.remoteHead, tip);

  await world.oah("answer", "t", "abort");
  assert.equal(world.sh("git rev-parse HEAD && git status --porcelain", worktree), head);
  await assertBlocked(world, head, "OAH_LAND_BASE_MOVED", ["fast-forward"]);

  (await world.oah("sync")).refused("OAH_SYNC_CONFLICT");
  world.write(join(worktree, "src/hi.sh"), BOTH);
  world.sh("git add src/hi.sh", worktree);
  (await world.oah("resume")).ok();
  assert.equal(callsAt(world, "review"), 2);
  (await world.land()).ok();
  assert.equal(world.sh("git show main:src/hi.sh", world.remote), BOTH.trim());
});

Deno.test("a task stays off a base whose rules cannot be read, and moves on once they are mended", async () => {
  await using world = (await readyWorld()).script({ review: [APPROVES] });
  world.pushAsTeammate({ ".oah/config.toml": "[stges]\n" });
  (await world.oah("sync", "t")).refused("OAH_CONFIG_UNKNOWN_KEY", 69);
  world.pushAsTeammate({ ".oah/config.toml": world.config(), ".oah/GATES.md": "#\0 \0G\0" });
  assert.match((await world.oah("sync", "t")).refused("OAH_FILE_UNREADABLE").stderr, /on origin\/main, then/);
  world.pushAsTeammate({ ".oah/GATES.md": "- [ ] S1 has no colon\n" });
  assert.match((await world.oah("sync", "t")).refused("OAH_GATES_INVALID").stderr, /on main, then: oah sync/);
  const { worktree, base } = await world.status();
  world.pushAsTeammate({ ".oah/config.toml": "[stges]\n" });
  const rebaseByHand = () => world.sh("git pull -q --rebase origin main", worktree);
  rebaseByHand();
  assert.match((await world.oah("resume")).refused("OAH_CONFIG_UNKNOWN_KEY", 69).stderr, /rebase again/);
  assert.equal((await world.oah("status", "t", "--json")).json.base, base);
  world.pushAsTeammate({ ".oah/config.toml": world.config(), ".oah/GATES.md": "# Gates\n" });
  rebaseByHand();
  (await world.oah("sync", "t")).ok();
});
