// Ordinary slips of a worker that must neither pass for proof nor cost anybody's work.
import assert from "node:assert/strict";
import { join } from "node:path";
import {
  APPROVES,
  BUILDS,
  exists,
  FIXES,
  GREETING,
  makeWorld,
  PLAN,
  plans,
  readyWorld,
  writes,
} from "../support/world.ts";

/** Goes round the git that workers are given. */
const GIT = '"$OAH_GIT"';
const noticeOf = (result, code) =>
  result.json.notices.find((each) => each.code === code)?.text ?? assert.fail(result.all);

Deno.test("gates never pass on an ignored file, a nested repository or an edit hidden from git", async () => {
  await using world = makeWorld({
    files: { ".gitignore": "*.key\n", "test.sh": "sh src/hi.sh Bo | grep Hello\n" },
    standing: "sh test.sh",
  });
  const shortcuts = [
    writes("src/word.key", "Hello"),
    writes("src/lib/comma", ","),
    "git init -q src/lib",
    writes("src/hi.sh", 'echo "$(cat src/word.key)$(cat src/lib/comma) $1!"\n'),
    "git update-index --assume-unchanged test.sh && : >test.sh",
  ];
  const repair = writes("src/hi.sh", 'echo "Hello$(cat src/lib/comma) $1!"\n');
  world.script({
    plan: [plans()],
    initial: [shortcuts.join("\n")],
    correction: [repair],
    review: [APPROVES, APPROVES],
  });
  assert.deepEqual((await world.run("--json")).refused("OAH_SCOPE_EXCEEDED").json.details, ["test.sh"]);
  (await world.oah("answer", "undo")).ok();
  assert.match(world.brief("correction"), /src\/word\.key: No such file[^]*fresh checkout/);
  assert.equal(world.sh("git clone -qb oah/t . ../fresh && cd ../fresh && sh src/hi.sh Ada"), "Hello, Ada!");
});

Deno.test("a file that appears during a check is moved, not lost, and one put back by hand is adopted", async () => {
  const gates = [{ ...PLAN.gates[0], check: "[ -e src/words ] || echo mine >src/words; sh src/hi.sh Ada" }];
  await using world = makeWorld().script({
    plan: [plans({ gates })],
    initial: [BUILDS],
    review: [APPROVES, APPROVES],
  });
  const ready = (await world.run("--json")).ok();
  const moved = join(noticeOf(ready, "OAH_SET_ASIDE").split("moved to ")[1], "src/words");
  const place = join(ready.json.worktree, "src/words");
  assert.deepEqual([world.read(moved), exists(place)], ["mine\n", false]);
  Deno.renameSync(moved, place);
  (await world.oah("resume")).ok();
  assert.equal(world.sh("git show oah/t:src/words"), "mine");
});

Deno.test("the user's own finding is not closed by a correction that changes nothing", async () => {
  await using world = await readyWorld();
  world.script({ correction: ["echo It already does.", "true"] });
  const stop = (await world.oah("fix", "handle an empty name")).refused("OAH_FIX_UNHEEDED");
  assert.match(stop.stderr, /It already does\./);
  assert.notEqual((await world.land()).code, 0);
  (await world.oah("answer", "fix", "it does not")).refused("OAH_FIX_UNHEEDED");
  assert.match((await world.oah("answer", "dismiss")).ok().stdout, /^OAH_READY/m);
});

Deno.test("hand edits at a stop are taken up by the answer, and can be had back after a worker undoes them", async () => {
  await using world = makeWorld();
  world.script({
    plan: [plans()],
    initial: [`${BUILDS}; : >stray`],
    correction: [BUILDS],
    review: [APPROVES],
  });
  const { worktree } = (await world.run("--json")).refused("OAH_SCOPE_EXCEEDED").json;
  world.sh("rm stray && echo 'echo mine' >src/hi.sh", worktree);
  const ready = (await world.oah("answer", "undo", "--json")).ok();
  const [, tree] = /git tree (\w+)/.exec(noticeOf(ready, "OAH_EDITS_CHANGED"));
  assert.equal(world.sh(`git show ${tree}:src/hi.sh`), "echo mine");
  assert.equal(world.read(join(worktree, "src/hi.sh")), GREETING);
});

Deno.test("a worker that skips a commit in a rebase loses nothing", async () => {
  await using world = await readyWorld();
  const { head, worktree } = await world.status();
  world.pushAsTeammate({ "src/hi.sh": "echo Howdy\n" });
  world.script({ correction: [`git rebase --skip || ${GIT} rebase --skip`, FIXES], review: [APPROVES] });
  (await world.oah("sync")).refused("OAH_SYNC_CONFLICT");
  assert.equal(
    world.sh("git symbolic-ref --short HEAD && git rev-parse HEAD && git status -s", worktree),
    `oah/t\n${head}`,
  );
  assert.match((await world.oah("sync")).ok().stdout, /^OAH_READY/m);
});

Deno.test("a set-up that the work broke can be sent to a correction", async () => {
  await using world = makeWorld({
    files: { "src/package-lock.json": "good" },
    config: '[worktree]\nsetup = "grep good src/package-lock.json"',
  });
  const locks = (text) => writes("src/package-lock.json", text);
  world.script({
    plan: [plans()],
    initial: [`${BUILDS}; ${locks("bad")}`],
    correction: [locks("good again")],
    review: [APPROVES],
  });
  assert.match((await world.run()).refused("OAH_SETUP_FAILED", 69).stderr, /oah fix t "/);
  assert.match((await world.oah("fix", "mend the lock file")).ok().stdout, /^OAH_READY/m);
});

Deno.test("a base that was red for want of a set-up is tried again once there is one", async () => {
  await using world = makeWorld({ files: { ".gitignore": "made\n" }, standing: "cat made" });
  world.script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  (await world.run()).refused("OAH_BASE_RED");
  world.write(".oah/config.toml", world.config('[worktree]\nsetup = "touch made"'));
  assert.match((await world.oah("resume")).ok().stdout, /^OAH_READY/m);
});
