import assert from "node:assert/strict";
import { join } from "node:path";
import { reclone, wholeLoop } from "../support/repositories.ts";
import { APPROVES, BUILDS, GREETING, makeWorld, plans, readyWorld, writes } from "../support/world.ts";

const PUSH = "git add -A && git commit -qm More && git push -q";
const onRemote = (world, path) => world.sh(`git show HEAD:${path}`, world.remote);

Deno.test("submodules are checked out for the gates, also when the base moves them", async () => {
  await using world = makeWorld({ standing: 'test "$(cat lib/version)" = "$(cat wanted)"' });
  world.sh(`git config --global protocol.file.allow always
    git init -q ../lib && cd ../lib && echo 1 >version && git add -A && git commit -qm One
    cd ../repo && git submodule -q add "$WORLD/lib" lib && echo 1 >wanted && ${PUSH}`);
  const moved = () =>
    world.sh(`cd ../lib && echo 2 >version && git commit -qam Two
      git clone -q ../remote.git ../mate && cd ../mate && git submodule -q update --init --remote && echo 2 >wanted && ${PUSH}`);
  await wholeLoop(world, { moved });
  assert.equal(world.read("lib/version"), "1\n");

  world.script({ plan: [plans({ scope: ["src", "lib"] })] });
  world.script({ initial: [`${BUILDS}; cd lib; echo x >new; git add new; git commit -qm Unpushed`] });
  world.sh(
    "git pull -q --no-recurse-submodules; git checkout -q HEAD~3 -- src; git commit -qm Back -- src; git push -q",
  );
  const { stderr } = (await world.oah("run", "again", "--yes")).refused("OAH_COMMIT_FAILED");
  assert.match(stderr, /lib has commits that are on no remote/);
});

Deno.test("a submodule that is newer than the checkout is fetched and kept up, and one left empty there is not", async () => {
  await using world = makeWorld({ standing: 'test "$(cat lib/version)" = "$(cat wanted)"' });
  world.sh(`git config --global protocol.file.allow always
    git init -q ../lib && cd ../lib && echo 1 >version && git add -A && git commit -qm One && cp -r . ../private
    cd ../repo && git submodule -q add "$WORLD/private" private && ${PUSH}
    git submodule -q deinit private && rm -rf ../private
    git clone -q ../remote.git ../mate && cd ../mate && git submodule -q add "$WORLD/lib" lib && echo 1 >wanted && ${PUSH}
    mv ../lib ../away`);
  const config = world.read(".git/config");
  world.script({ plan: [plans()], initial: [BUILDS], review: [APPROVES, APPROVES] });
  assert.match(
    (await world.run()).refused("OAH_GIT_FAILED", 69).stderr,
    /A submodule could not[^]*worktrees.t.lib/,
  );
  world.sh("mv ../away ../lib");
  (await world.oah("resume")).ok();
  world.sh(`git pull -q && cd ../lib && echo 2 >version && git commit -qam Two
    cd ../mate && git submodule -q update --remote lib && echo 2 >wanted && ${PUSH}`);
  (await world.oah("sync", "t")).ok();
  assert.equal(world.read(".git/config"), config);
});

Deno.test("no gate passes on the files of a submodule that the base has removed", async () => {
  await using world = makeWorld();
  world.sh(
    `git config --global protocol.file.allow always && git submodule -q add "$WORLD/remote.git" lib && ${PUSH}`,
  );
  const builds = writes("src/hi.sh", `cat lib/README.md && ${GREETING}`);
  (await world.script({ plan: [plans()], initial: [builds], review: [APPROVES] }).run()).ok();
  world.sh(`git rm -q lib && ${PUSH}`);
  assert.match((await world.oah("sync", "t")).stderr, /No longer a submodule.*: lib\.[^]*G1.*: failed/);
});

Deno.test("nothing lands on a local branch that is being rebased, since an abort would drop it", async () => {
  await using world = await readyWorld({ remote: false });
  world.sh("GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD");
  const { head } = await world.status();
  const land = () => world.oah("land", "t", "--confirm", head);
  assert.match((await land()).refused("OAH_LAND_PUSH_FAILED").stderr, /main is being rebased in/);
  world.sh("git rebase --abort");
  (await land()).ok();
  assert.equal(world.sh("git rev-parse HEAD"), head);
});

Deno.test("a shallow, sparse clone without blobs, entered from a subfolder of a monorepo", async () => {
  await using world = makeWorld({
    files: { "src/web/app.js": "1\n", "other/big.js": "2\n", "guide/old.md": "" },
    config: '[preflight]\nremote = "upstream"',
  });
  world.sh(`echo 3 >other/big.js && ${PUSH} && git push -q origin main:side`);
  reclone(world, "--depth 1 --filter=blob:none --sparse --origin upstream --branch side");
  // Only the config, which is not on disk, says which remote is the project's.
  world.sh("git sparse-checkout set src && git remote add fork ../nowhere");
  assert.match((await world.oah("init", "--yes")).refused("OAH_FILE_UNREADABLE").stderr, /add \.oah$/m);
  const builds = `test -e guide/old.md && ${writes("guide/new.md", "New\n")}`;
  await wholeLoop(world, { cwd: join(world.repo, "src/web"), builds, plan: { scope: ["src", "guide"] } });
  assert.equal(onRemote(world, "guide/new.md"), "New");
  assert.equal(onRemote(world, "other/big.js"), "3");
  assert.match(world.brief("plan"), /src\/web/);
});

Deno.test("trunk on a remote called upstream, from a detached head, with git speaking German", async () => {
  await using world = makeWorld();
  world.sh("git branch -m main trunk", world.remote);
  reclone(world, "--origin upstream");
  world.sh("git switch -q --detach && git remote set-head upstream --delete");
  world.env.LANGUAGE = "de";
  await wholeLoop(world);
});

Deno.test("master with core.autocrlf, while the user's checkout is in the middle of a rebase", async () => {
  await using world = makeWorld();
  world.sh("git branch -m main master && git config --global core.autocrlf true", world.remote);
  reclone(world, "");
  world.sh(`git switch -qc side && echo a >README.md && git commit -qam A 2>&1
    git switch -qc work master && echo b >README.md && git commit -qam B 2>&1 && ! git rebase side`);
  world.sh("git config core.safecrlf true");
  (await world.run("--here")).refused("OAH_REBASE_IN_PROGRESS");
  await wholeLoop(world, { builds: writes("src/dos.txt", "a\r\nb\r\n") });
  assert.equal(onRemote(world, "src/dos.txt"), "a\nb");
  world.sh("git rebase --abort");
});

Deno.test("names with spaces, quotes, newlines, Hangul or a leading dash", async () => {
  const names = [
    "src/a b.js",
    `src/it's "so".js`,
    "src/two\nlines.js",
    "src/한글.js",
    "-rf",
    "src/--help",
    "src/:(x)*.js",
  ];
  await using world = makeWorld({ files: Object.fromEntries(names.map((name) => [name, "1\n"])) });
  reclone(world, "", `-내 "repo's" folder`);
  const builds = names.flatMap((name) => [writes(`./${name}`, "2\n"), writes(`./${name}.new`, "3\n")]).join(
    " && ",
  );
  await wholeLoop(world, { builds, plan: { scope: ["src", "-rf", "-rf.new"] } });
  const landed = world.sh("git ls-tree -rz --name-only HEAD", world.remote).split("\0");
  for (const name of names) assert.ok(landed.includes(`${name}.new`), name);
  reclone(world, "", "two\nlines");
  assert.match((await world.run()).refused("OAH_NOT_A_REPO", 69).stderr, /line break/);
});
