import assert from "node:assert/strict";
import { killAt } from "../../support/crash.ts";
import { clarity, WHO } from "../../support/design.ts";
import { CLAUDE, connect, linesToShow } from "../../support/mcp_client.ts";
import {
  APPROVES,
  BUILDS,
  exists,
  finding,
  FIXES,
  GREETING,
  makeWorld,
  plans,
  reviews,
  writes,
} from "../../support/world.ts";

const COMMITS =
  `git switch -qc mine; ${BUILDS}; git commit -qam 'Name them' --author 'Ada <ada@example.invalid>'`;
const ADOPT = ["adopt", "--task", "t", "--yes"];
const approving = (options = {}, plan = {}) =>
  makeWorld(options).script({ plan: [plans(plan)], review: [APPROVES] });
const checkoutOf = (world) =>
  world.sh(
    "git status --porcelain=v2 --branch -uall --no-ahead-behind; git diff; git diff --cached; git stash list",
  );
const filesOf = (world) => world.sh("git ls-tree -r --name-only oah/t").split("\n");

Deno.test("commits are proven, reviewed and landed as they are, in two calls and with no words made up", async () => {
  await using world = approving();
  world.sh(COMMITS);
  const [before, head] = [checkoutOf(world), world.sh("git rev-parse HEAD")];
  const { all } = (await world.oah("adopt", "--yes")).ok();

  assert.deepEqual(world.calls, ["plan", "review"]);
  assert.match(all, /Adopts +1 commit from mine at/);
  assert.match(all, /proven +AC1/);
  assert.doesNotMatch(all, /Left out|Not in this task|rebased/);
  assert.match(
    world.brief("plan"),
    /# The request\s+The change is already written.*has not said what it is for/,
  );
  assert.match(world.brief("plan"), /^- Name them$[^]*^\+echo "Hello, \$1!"$/m);
  assert.equal(world.envOf("plan").CLAUDE_CODE_DISABLE_ATTACHMENTS, "1");
  assert.equal((await world.status("mine")).independent, "unknown");

  (await world.land("mine")).ok();
  assert.equal(world.sh("git rev-parse main", world.remote), head);
  assert.equal(checkoutOf(world), before);
  (await world.oah("adopt")).refused("OAH_ADOPT_NOTHING");
});

Deno.test("edits of every kind go in beside the commits, local files stay out, and a correction changes only the copy", async () => {
  await using world = makeWorld({
    files: { "old.txt": "old\n", ".gitignore": "*.log\n" },
    config: '[worktree]\ncopy = ["local.json"]',
  }).script({ plan: [plans()], review: [reviews(finding()), APPROVES], correction: [FIXES] });
  world.sh(`${COMMITS}; echo staged >>README.md; git add README.md; echo unstaged >>README.md; rm old.txt`);
  world.sh("echo new >'a: b.txt'; echo A=1 >.env; echo A= >.env.example; echo {} >local.json; echo x >x.log");
  world.sh("echo wanted >wanted.log; git add -f wanted.log");
  const before = checkoutOf(world);
  const { all } = (await world.oah(...ADOPT, "greet people by name")).ok();

  assert.match(all, /1 commit and uncommitted edits to 5 files from mine/);
  assert.match(all, /Left out: \.env, local\.json\./);
  assert.match(world.brief("plan"), /# The request\s+> greet people by name\s+The change is already written/);
  assert.deepEqual(
    filesOf(world).filter((path) => !/^(\.oah|docs)\//.test(path)),
    [".env.example", ".gitignore", "README.md", "a: b.txt", "src/hi.sh", "wanted.log"],
  );
  assert.equal(world.sh("git show oah/t:README.md"), "# Hi\nstaged\nunstaged");
  assert.match(world.sh("git show oah/t:src/hi.sh"), /world/);
  assert.equal(checkoutOf(world), before);
});

Deno.test("the work is taken at the command, survives git gc, and later edits are named", async () => {
  await using world = approving();
  world.sh(`git switch -q --detach; ${BUILDS}`);
  const asked = await world.oah("adopt", "--task", "t");
  assert.match(asked.all, /uncommitted edits to 1 file from your detached head[^]*No builder is called/);
  (await world.oah("adopt")).refused("OAH_TASK_EXISTS");
  world.sh("echo later >>src/hi.sh; git gc -q --prune=now");

  assert.match(
    (await world.oah("answer", "t", "yes")).ok().all,
    /Not in this task: your later changes to src\/hi\.sh/,
  );
  assert.equal(world.sh("git show oah/t:src/hi.sh"), GREETING.trim());
});

Deno.test("a branch that is behind is rebased before its one review, and keeps its authors", async () => {
  await using world = approving({ standing: "test -f theirs.txt" });
  world.sh(`${COMMITS}; echo more >>README.md`);
  const tip = world.pushAsTeammate({ "theirs.txt": "theirs\n" });
  const before = checkoutOf(world);
  assert.match((await world.oah(...ADOPT)).ok().all, /proven +AC1[^]*behind origin\/main/);

  assert.doesNotMatch(world.brief("plan"), /^- theirs\.txt/m);
  (await world.land()).ok();
  assert.equal(world.sh(`git log --format=%an ${tip}..main`, world.remote), "Tester\nAda");
  assert.equal(checkoutOf(world), before);
});

Deno.test("a merge of the default branch stays, and a commit's trailer names its engine", async () => {
  await using world = approving();
  world.sh(`${COMMITS}; git commit -q --amend -m 'Name them' -m 'Agent-Engine: critic'`);
  world.pushAsTeammate({ "theirs.txt": "theirs\n" });
  world.sh("git pull -q --no-rebase --no-edit origin main");
  assert.match((await world.oah(...ADOPT)).ok().all, /not independent: critic wrote/);
  assert.equal(world.sh("git rev-parse oah/t"), world.sh("git rev-parse mine"));
});

Deno.test("edits on main land by the way that the summary gives, with a remote and without", async () => {
  for (const remote of [true, false]) {
    await using world = approving({ remote });
    world.sh(`echo one >src/one.txt; git add src; git commit -qm One; ${BUILDS}; echo two >src/two.txt`);
    world.write(".env", "A=1\n");
    const { all } = (await world.oah(...ADOPT)).ok();
    assert.match(
      all,
      remote ? /1 commit and uncommitted[^]*Before you pull/ : /Adopted +uncommitted[^]*Before you land/,
    );
    world.sh(/: (git stash.*)/.exec(all)[1]);
    assert.equal(world.sh("git status --porcelain"), "?? .env");
    assert.doesNotMatch((await world.land()).ok().all, /Not in this task/);
    if (remote) world.sh("git pull -q --ff-only");
    assert.equal(world.sh("cat src/one.txt src/two.txt; sh src/hi.sh Ada"), "one\ntwo\nHello, Ada!");
  }
});

Deno.test("what cannot be adopted is refused before any call, and leaves no task", async () => {
  await using world = makeWorld();
  (await world.oah("adopt")).refused("OAH_ADOPT_NOTHING");
  world.sh(
    `git switch -qc other; echo other >src/hi.sh; git commit -qam Other; git switch -q main; ${COMMITS}`,
  );
  for (const operation of ["merge", "rebase", "cherry-pick"]) {
    world.sh(`! git ${operation} other`);
    assert.match(
      (await world.oah("adopt")).refused("OAH_ADOPT_UNSETTLED").all,
      new RegExp(`A ${operation} is under way`),
    );
    world.sh(`git ${operation} --abort`);
  }
  const env = { SERVICE_API_KEY: "q8Zr4Lw0Xv7Tn2Bk9Hd5" };
  world.write("src/key.txt", `${env.SERVICE_API_KEY}\n`);
  const { all } = (await world.oah("adopt", { env })).refused("OAH_ADOPT_SECRET");
  assert.match(all, /^\s*src\/key\.txt:1 /m);
  assert.ok(!all.includes(env.SERVICE_API_KEY));
  world.sh("git add -A; git commit -qm Key; git rm -q src/key.txt; git commit -qm 'No key'");
  (await world.oah("adopt", { env })).refused("OAH_ADOPT_SECRET");
  assert.deepEqual(world.calls, []);
  assert.deepEqual((await world.oah("status", "--json")).ok().json.tasks, []);
});

Deno.test("a change to the rules needs the user's word, also under --yes", async () => {
  await using world = approving({ standing: "true" });
  world.sh(`${COMMITS}; git rm -q .oah/GATES.md; git commit -qm 'No gates'`);
  (await world.oah(...ADOPT)).refused("OAH_PROTECTED_CHANGED");
  (await world.oah("answer", "t", "undo")).ok();
  assert.ok(filesOf(world).includes(".oah/GATES.md"));
});

Deno.test("a config that the base lacks goes in with the work, committed or not, and is no work itself", async () => {
  for (const keeps of ["true", "git add .oah; git commit -qm Config"]) {
    await using world = approving({ config: null });
    world.write(".oah/config.toml", world.config());
    world.sh(`git switch -qc mine; ${keeps}`);
    (await world.oah("adopt")).refused("OAH_ADOPT_NOTHING");
    world.sh(BUILDS);
    assert.match((await world.oah(...ADOPT)).ok().all, /edits to 1 file/);
    assert.ok(filesOf(world).includes(".oah/config.toml"));
  }
});

Deno.test("work that no test notices gets a test from a correction", async () => {
  const gates = [{ title: "The tests pass", check: "sh tests/test.sh", covers: ["AC1"] }];
  await using world = approving({ files: { "tests/test.sh": "true\n" } }, { scope: ["src", "tests"], gates })
    .script({ correction: [writes("tests/test.sh", "sh src/hi.sh Ada | grep Ada\n")], review: [APPROVES] });
  world.sh(COMMITS);
  assert.match((await world.oah(...ADOPT)).ok().all, /proven +AC1/);
  assert.deepEqual(world.calls, ["plan", "review", "correction", "review"]);
});

Deno.test("of a long diff the planner gets the short changes, and the names of the rest", async () => {
  await using world = makeWorld().script({ plan: [plans()] });
  world.write("data.txt", "a generated line\n".repeat(20_000));
  world.sh(BUILDS);
  assert.match((await world.oah("adopt")).all, /Scope +src, data\.txt/);
  const brief = world.brief("plan");
  assert.match(brief, /^- data\.txt \(\+20000 -0\)$[^]*too long to show whole[^]*^\+echo "Hello/m);
  assert.doesNotMatch(brief, /a generated line/);
});

Deno.test("a crash while the work comes in, or a lost worktree, costs no work and no call", async () => {
  for (
    const [type, isLost] of [["work-brought"], ["committed"], ["sync-started"], ["command-started", true]]
  ) {
    await using world = approving();
    world.sh(`${COMMITS}; echo new >src/new.txt`);
    world.pushAsTeammate({ "theirs.txt": "theirs\n" });
    await world.oah("adopt", "--task", "t");
    assert.ok((await killAt(world, ["answer", "t", "yes"], `NEW.type = '${type}'`)).killed, type);
    if (isLost) Deno.removeSync((await world.status()).worktree, { recursive: true });
    (await world.oah("resume", "t")).ok();
    assert.deepEqual(world.calls, ["plan", "review"], type);
    assert.equal(world.sh("git show oah/t:src/new.txt oah/t:theirs.txt"), "new\ntheirs", type);
    assert.equal(world.sh("git log --format=%an origin/main..oah/t"), "Tester\nAda", type);
  }
});

Deno.test("edits in the task's worktree before the yes do not take the work's place", async () => {
  await using world = approving();
  world.sh(COMMITS);
  await world.oah("adopt", "--task", "t");
  const { worktree } = await world.status();
  world.sh("echo by hand | tee src/hand.txt >src/hi.sh", worktree);
  await world.oah("resume", "t");
  assert.match((await world.oah("answer", "t", "yes")).ok().all, /OAH_REWRITE_UNDONE.*src\/hi\.sh/);
  assert.equal(world.sh("git show oah/t:src/hi.sh"), GREETING.trim());
  assert.ok(exists(`${worktree}/src/hand.txt`));
});

Deno.test("a conflict with the default branch goes to a worker, in the copy", async () => {
  await using world = approving().script({ correction: [FIXES] });
  world.sh(COMMITS);
  world.pushAsTeammate({ "src/hi.sh": 'echo "Hello, world!"\n' });
  const before = checkoutOf(world);
  assert.match((await world.oah(...ADOPT)).ok().all, /OAH_SYNC_CONFLICTED/);
  assert.deepEqual(world.calls, ["plan", "correction", "review"]);
  assert.equal(checkoutOf(world), before);
});

Deno.test("a red base is seen before the work comes in, and a sync to its fix keeps the work", async () => {
  await using world = approving({ standing: "test -f mended.txt" });
  world.sh(COMMITS);
  (await world.oah(...ADOPT)).refused("OAH_BASE_RED");
  world.pushAsTeammate({ "mended.txt": "yes\n" });
  assert.match((await world.oah("sync", "t")).ok().all, /proven +AC1/);
  assert.equal(world.sh("git log --format=%an origin/main..oah/t"), "Ada");
});

Deno.test("a planner that cannot tell the purpose asks, and then sees the diff again", async () => {
  await using world = makeWorld()
    .script({ plan: [plans({ clarity: clarity(0.4), questions: [WHO] }), plans({ clarity: clarity(0.9) })] });
  world.sh(`${COMMITS}; echo more >>README.md`);
  assert.ok((await world.oah("adopt", "--task", "t")).all.includes(WHO.question));
  assert.match((await world.oah("answer", "t", "take")).all, /Scope +src, README\.md/);
  assert.match(world.brief("plan", 2), /^\+echo "Hello, \$1!"$/m);
});

Deno.test("a lead adopts over MCP, and its yes counts only once the user gives it", async () => {
  await using world = approving();
  world.sh(COMMITS);
  const wish = { request: "greet by name", task: "t", adopt: true, yes: true };
  await using plain = await connect(world, { forms: false });
  assert.match(await plain.gets("OAH_USER_NOT_REACHED", "run", wish), /: oah adopt --task t --yes/);
  await plain.gets("OAH_USAGE", "run", { ...wish, base: "main" });

  await using claude = await connect(world, { info: CLAUDE });
  const shown = linesToShow(await claude.gets("OAH_CONFIRM_NEXT", "run", wish));
  assert.match(shown, /Adopts +the commits and edits/);
  await claude.gets("OAH_BACKGROUND", "confirm", { shown });
  assert.match((await world.oah("wait", "t")).ok().stdout, /^OAH_READY/m);
  assert.deepEqual(world.calls, ["plan", "review"]);
});
