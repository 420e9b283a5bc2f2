// A landed task's worktree goes by itself, and its files serve the next one.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { Task } from "../../src/task/task.ts";
import { addWorktree } from "../../src/worktree/records.ts";
import { retireWorktree } from "../../src/worktree/remove_worktree.ts";
import { MANY_FILES } from "../../src/platform/snapshot.ts";
import { fillWorktree } from "../../src/worktree/spares.ts";
import { clean } from "../support/cleaning.ts";
import { step, teamWorld } from "../support/team.ts";
import { APPROVES, exists, makeWorld, plans, put, readyWorld, until, writes } from "../support/world.ts";

const MANY = Object.fromEntries(
  Array.from({ length: MANY_FILES }, (_, n) => [`lib/${n % 20}/${n}.txt`, `${n}\n`]),
);
const IGNORES = { ".gitignore": ".env\nnode_modules\n*.local\n" };

const cornerOf = (world) => world.sh("echo ~/oah-work/*");
const namesIn = (folder) =>
  exists(folder) ? [...Deno.readDirSync(folder)].map(({ name }) => name).sort() : [];
/** Tells a file that was taken over from one that was written anew. */
function identityOf(folder) {
  const { ino, mtime } = Deno.lstatSync(join(folder, "lib/19/19.txt"));
  return `${ino} ${Number(mtime)}`;
}

/** Each path with its mode and content. */
function contentOf(folder, above = "") {
  return namesIn(join(folder, above)).filter((name) => above || name !== ".git").flatMap((name) => {
    const path = join(above, name);
    const { mode, isDirectory, isFile } = Deno.lstatSync(join(folder, path));
    const text = isFile ? Deno.readTextFileSync(join(folder, path)) : "";
    return [`${path} ${mode} ${text}`, ...isDirectory ? contentOf(folder, path) : []];
  });
}

/** Brings a task that adds one file to OAH_READY, and returns its worktree. */
async function ready(world, name) {
  const gates = [{ title: "It is there", check: `cat src/${name}`, expect: "made", covers: ["AC1"] }];
  world.script({
    plan: [plans({ gates, scope: [`src/${name}`] })],
    initial: [writes(`src/${name}`, "made\n")],
    review: [APPROVES],
  });
  (await world.oah("run", `make ${name}`, "--task", name, "--yes")).ok();
  return (await world.status(name)).worktree;
}

Deno.test("landing removes the worktree, keeps what was made by hand, and the task can still be read", async () => {
  await using world = await readyWorld({ files: IGNORES });
  const { worktree } = await world.status();
  put(join(worktree, "notes.local"), "mine");
  assert.match((await world.land()).ok().stderr, /OAH_SET_ASIDE: .*notes\.local/);
  assert.deepEqual(namesIn(dirname(worktree)), []);
  assert.ok(!world.sh("git worktree list").includes(worktree));
  assert.equal(world.read(join(cornerOf(world), "set-aside/t/1/notes.local")), "mine");
  assert.match((await world.oah("diff", "t")).ok().stdout, /^\+echo "Hello, \$1!"/m);
  for (const command of ["report", "status", "log", "land"]) (await world.oah(command, "t")).ok();
});

Deno.test("a worktree stays while it has work or somebody stands in it, and a later command takes it", async () => {
  await using world = await readyWorld();
  const { head, worktree } = await world.status();
  const land = async (cwd = world.repo) =>
    (await world.oah("land", "t", "--confirm", head, "--accept-unverified-ci", "local", { cwd })).ok().stdout;
  assert.match(await land(join(worktree, "src")), /stays for now, since it is the current folder/);

  world.sh("echo mine >idea", worktree);
  assert.match(await land(), /stays for now, since it has uncommitted work: idea/);
  world.sh("rm idea", worktree);
  {
    await using _shell = new Deno.Command("/bin/sleep", { args: ["60"], cwd: join(worktree, "src") }).spawn();
    assert.match(await land(), /stays for now, since a shell or another program stands in it/);
  }
  assert.ok(exists(join(worktree, "README.md")));
  await ready(world, "u");
  assert.deepEqual(namesIn(dirname(worktree)), ["u"]);
});

Deno.test("the next task takes over a large checkout without packages or copies, and is set up anew", async () => {
  const setup = "mkdir node_modules && case $PWD in */worktrees/*) cd node_modules && " +
    'python3 -c "[open(str(n), \\"w\\") for n in range(1500)]";; esac';
  await using world = makeWorld({
    files: { ...MANY, ...IGNORES, ".env": "KEY=1\n" },
    config: `[worktree]\ncopy = [".env"]\nsetup = '${setup}'`,
  });
  const first = await ready(world, "a");
  const [identity, corner] = [identityOf(first), cornerOf(world)];
  (await world.land("a")).ok();
  const spare = join(corner, "checkouts/0/tree");
  assert.deepEqual(
    [".env", ".git", "node_modules", ".oah/tasks"].filter((path) => exists(join(spare, path))),
    [],
  );
  await until(() => namesIn(join(corner, "checkouts")).length === 1, "the deletion in the background");

  world.pushAsTeammate({ "lib/1/1.txt": "news\n" });
  const second = await ready(world, "b");
  assert.equal(identityOf(second), identity);
  assert.equal(world.sh("cat lib/1/1.txt src/a; ls .oah/tasks; git status --short", second), "news\nmade\nb");
  (await world.land("b")).ok();
  assert.ok((await clean(world, "--dry-run")).removed.some(({ path }) => path === dirname(spare)));
  await clean(world);
  assert.deepEqual(["checkouts", "worktrees"].flatMap((kind) => namesIn(join(corner, kind))), []);
});

Deno.test("tasks that were open together leave two spares, and tasks that start at once share none", async () => {
  await using world = makeWorld({ files: MANY });
  const names = ["a", "b", "c"];
  const identities = [];
  for (const name of names) identities.push(identityOf(await ready(world, name)));
  for (const name of names) {
    if (name !== "a") (await world.script({ review: [APPROVES] }).oah("sync", name)).ok();
    (await world.land(name)).ok();
  }
  const corner = cornerOf(world);
  await until(() => namesIn(join(corner, "worktrees")).length === 0, "the deletion in the background");
  assert.deepEqual(namesIn(join(corner, "checkouts")), ["0", "1"]);

  world.repeat("plan", plans());
  const runs = await Promise.all(["x", "y", "z"].map((name) => world.oah("run", "greet", "--task", name)));
  for (const run of runs) run.refused("OAH_INTENT_NOT_ACCEPTED");
  const folders = ["x", "y", "z"].map((name) => join(corner, "worktrees", name));
  assert.deepEqual(
    folders.map(identityOf).filter((each) => identities.includes(each)).sort(),
    identities.slice(0, 2).sort(),
  );
  for (const folder of folders) {
    assert.equal(world.sh("git status --short; ls src", folder), "a\nb\nc\nhi.sh");
  }
});

Deno.test("a team's step takes over the checkout of the step before it", async () => {
  const notes = (
    id,
  ) => [
    `ls -i lib/19/19.txt >"$WORLD/${id}"; date -r lib/19/19.txt +%s%N >>"$WORLD/${id}"; echo ${id} >src/${id}.txt`,
  ];
  const ids = ["one", "two", "three"];
  const steps = ids.map((id, at) => step(id, { after: ids.slice(0, at), turns: notes(id) }));
  await using world = teamWorld(steps, { files: MANY }).script({ review: [APPROVES] });
  (await world.run("--team", "2")).ok();
  assert.ok(new Set(ids.map((id) => world.read(`../${id}`))).size < ids.length);
});

/** What happens in the first worktree, or to the project after it, and whether its files can still be taken over. */
const MISDEEDS = [
  [
    "cp -p lib/2/2.txt ../was; echo 7 >lib/2/2.txt; touch -r ../was lib/2/2.txt; git config core.trustctime false",
    true,
  ],
  [
    "echo 9 >lib/2/2.txt; git update-index --assume-unchanged lib/2/2.txt; rm lib/3/3.txt; git update-index --skip-worktree lib/3/3.txt",
    true,
  ],
  [
    "sleep 1; chmod 600 lib/2/2.txt; chmod 700 lib/3; printf '4\\r\\n' >lib/4/4.txt; git add lib/4; mkdir empty; git init -q lib/5",
    true,
  ],
  [
    'rm -r lib/6; ln -s "$WORLD/repo/lib/6" lib/6; rm lib/7/7.txt; mkdir lib/7/7.txt module/x; echo x >module/.git',
    true,
  ],
  ["git sparse-checkout set lib/19; git config --worktree user.name Worker", true],
  [
    "echo '*.txt text eol=crlf' >$WORLD/repo/.gitattributes; git -C $WORLD/repo add .gitattributes; git -C $WORLD/repo commit -qm CRLF",
    false,
  ],
  ["echo '*.txt eol=lf' >$WORLD/repo/.git/info/attributes", false],
  ["git config core.autocrlf true", false],
  ["git -C $WORLD/repo sparse-checkout set lib/19", false],
];

Deno.test("a checkout that was taken over is the same as one that git writes anew", async (t) => {
  await using world = await readyWorld({ files: { ...MANY, ".gitattributes": "* text=auto\n" } });
  world.sh(
    "mkdir -p module .git/info; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module; git commit -qm Module",
  );
  const session = await world.session();
  using _store = { [Symbol.dispose]: () => session.store.close() };
  const corner = cornerOf(world);
  let made = 0;
  const fill = async () => {
    const worktree = `${corner}/worktrees/n${made++}`;
    const state = { ...new Task(session, "t").state, worktree };
    const task = Object.defineProperty(new Task(session, "t"), "state", { value: state });
    await addWorktree(session, session.git, worktree, ["--detach", "main"]);
    await fillWorktree(task);
    return [task, worktree];
  };
  const viewOf = (
    folder,
  ) => [contentOf(folder), world.sh("git ls-files -v; git status --short; git config user.name", folder)];
  let [task, worktree] = await fill();
  for (const [misdeed, isTaken] of MISDEEDS) {
    await t.step(misdeed, async () => {
      const identity = identityOf(worktree);
      world.sh(misdeed, worktree);
      await retireWorktree(task);
      [task, worktree] = await fill();
      assert.equal(identityOf(worktree) === identity, isTaken);
      world.sh("rm -rf ../fresh; git worktree add -qf --detach ../fresh main");
      assert.deepEqual(viewOf(worktree), viewOf(join(world.root, "fresh")));
      assert.equal(
        world.sh("git status --short"),
        "",
        "no link was followed",
      );
    });
  }
  await clean(world);
});

Deno.test("a kill while a spare is brought up loses nothing, and leaves nothing of the earlier task", async () => {
  await using world = makeWorld({ files: MANY });
  await ready(world, "a");
  (await world.land("a")).ok();
  const spy =
    `#!/bin/sh\ncase "$PWD $*" in */checkouts/*" checkout "*) kill -9 $PPID; exit 1;; esac\nexec "$WORLD/tools/git" "$@"\n`;
  put(join(world.bin, "git"), spy, 0o755);
  assert.equal((await world.oah("run", "greet", "--task", "t")).code, 137);
  Deno.removeSync(join(world.bin, "git"));
  const { all } = (await world.script({ plan: [plans()] }).oah("resume", "t")).refused(
    "OAH_INTENT_NOT_ACCEPTED",
  );
  assert.doesNotMatch(all, /OAH_SET_ASIDE/);
  assert.equal(world.sh("git status --short; cat src/a", (await world.status()).worktree), "made");
  await clean(world);
  assert.deepEqual(namesIn(join(cornerOf(world), "checkouts")), []);
});
