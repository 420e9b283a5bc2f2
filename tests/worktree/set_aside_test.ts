import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { clean, whyKept } from "../support/cleaning.ts";
import { holdsAt, reached, release } from "../support/crash.ts";
import { assertNotInGit, keptVersions, versionInTree } from "../support/kept.ts";
import { does, step, teamWorld } from "../support/team.ts";
import {
  APPROVES,
  BUILDS,
  exists,
  finding,
  FIXES,
  makeWorld,
  PLAN,
  plans,
  prints,
  readyWorld,
  reviews,
  writes,
} from "../support/world.ts";

const PACKET = ".oah/tasks/t/PACKET.md";
const IGNORES = { ".gitignore": ".env\nnode_modules/\ndist/\nprivate/\n*.local\n" };
const INSTALLS =
  "mkdir -p node_modules/dep && echo dep >node_modules/dep/a.js && echo dep >node_modules/dep/b.js";
/** A project with a copied file, installed packages and a check that builds. */
const PROJECT = {
  files: { ...IGNORES, ".env": "PORT=1\n" },
  config: `[worktree]\ncopy = [".env"]\nsetup = ['${INSTALLS}']`,
  standing: "mkdir -p dist && date >dist/out",
};
const shelfOf = (worktree) => join(dirname(dirname(worktree)), "set-aside/t");
const filesIn = (world, folder) => world.sh("grep -rl '' . | sort", folder).split("\n");

Deno.test("a worker's ignored files are kept when its worktree goes, until the user asks for just that", async () => {
  await using world = makeWorld(PROJECT).script({
    plan: [plans()],
    initial: [`${BUILDS}; ${writes("private/a", "first")}; ${writes("private/b", "only once")}`],
    review: [APPROVES],
  });
  (await world.run()).ok();
  const shelf = shelfOf((await world.status()).worktree);
  const all = ["./1/private/a", "./1/private/b"];
  (await world.land()).ok();
  assert.match(whyKept(await clean(world, "--log-days", "0"), shelf), /oah clean --set-aside/);
  assert.equal((await clean(world, "--set-aside", "--dry-run")).removed[0].path, shelf);
  assert.deepEqual(filesIn(world, shelf), all);
  await clean(world, "--set-aside");
  assert.ok(!exists(shelf));
});

Deno.test("a worktree goes in silence with what set-up, checks and copying put there", async () => {
  await using world = await readyWorld(PROJECT);
  const { worktree } = await world.status();
  (await world.landAndKeep()).ok();
  world.write(".env", "PORT=2\n");
  assert.doesNotMatch((await world.oah("clean")).ok().all, /set.aside/i);
  assert.deepEqual([worktree, shelfOf(worktree)].filter(exists), []);
});

Deno.test("a report that every check leaves is kept only until oah knows it for the check's", async () => {
  const plan = plans({ gates: [{ ...PLAN.gates[0], check: "echo $$ >report.xml; sh src/hi.sh Ada" }] });
  await using world = makeWorld().script({
    plan: [plan, plan],
    initial: [BUILDS, BUILDS],
    review: [reviews(finding()), APPROVES, APPROVES],
    correction: [FIXES],
  });
  assert.equal(keptVersions(world, (await world.run()).ok(), "report.xml").length, 1);
  (await world.oah("answer", "t", "discard")).ok();
  assert.doesNotMatch((await world.oah("run", "greet", "--task", "u", "--yes")).ok().all, /SET_ASIDE/);
});

Deno.test("clean keeps what a person left in ignored places, also when told to delete what was kept before", async () => {
  await using world = await readyWorld(PROJECT);
  const { worktree } = await world.status();
  (await world.landAndKeep()).ok();
  world.sh(
    `mkdir dist; echo notes >dist/notes; echo patch >node_modules/dep/b.js; mkdir -p private/deep; echo idea >private/deep/idea
    echo old >"$WORLD/old.local"; touch -d 2001-01-01 "$WORLD/old.local"
    mv "$WORLD/old.local" .`,
    worktree,
  );
  const cleaned = (await world.oah("clean", "--set-aside")).ok();
  assert.ok(!exists(worktree));
  assert.deepEqual(keptVersions(world, cleaned, "private/deep/idea"), ["idea\n"]);
  assert.deepEqual(
    filesIn(world, `${shelfOf(worktree)}/1`),
    ["./dist/notes", "./node_modules/dep/b.js", "./old.local", "./private/deep/idea"],
  );
});

Deno.test("clean keeps what was saved during a check, what a check added to, and a worker's files in folders like a tool's", async () => {
  const ignores = `${IGNORES[".gitignore"]}target/\n.cache/\n.venv/\n`;
  await using world = makeWorld({ files: { ".gitignore": ignores, "crate/Cargo.toml": "" } });
  const check =
    `case $PWD in */t) mkdir -p dist; date >dist/out; echo ran >>notes.local; echo ran >>dist/notes; ${
      holdsAt("check")
    };; esac; sh src/hi.sh Ada`;
  const made = ["src/target/aim.js", "src/.cache/n.md"];
  const installed = ["crate/target/debug/app", ".venv/pyvenv.cfg", ".venv/lib/a.py", "node_modules/a/a.js"];
  const building = [BUILDS, ...[...made, ...installed].map((path) => writes(path, "worker's"))].join("; ");
  world.script({
    plan: [plans({ gates: [{ ...PLAN.gates[0], check }] })],
    initial: [building],
    review: [APPROVES],
  });
  await world.oah("run", "greet", "--task", "t");
  const { worktree } = await world.status();
  for (const path of ["notes.local", "dist/notes"]) world.write(`${worktree}/${path}`, "mine\n");
  const run = world.oah("answer", "t", "yes");
  await reached(world, "check");
  world.write(`${worktree}/saved.local`, "mine\n");
  release(world, "check");
  (await run).ok();
  assert.match(keptVersions(world, (await world.land()).ok(), "notes.local")[0], /^mine\nran/);
  assert.deepEqual(
    filesIn(world, `${shelfOf(worktree)}/1`),
    ["dist/notes", "notes.local", "saved.local", ...made].map((path) => `./${path}`).sort(),
  );
});

Deno.test("a sync keeps ignored files that the new base or a replayed commit would write over", async () => {
  await using world = await readyWorld({ files: IGNORES });
  const { worktree } = await world.status();
  world.sh(
    `echo draft >src/b.local; git add -f src/b.local; git commit -qm Add; git rm -q src/b.local; git commit -qm Remove
    echo secret-a >a.local; echo secret-b >src/b.local; mkdir private; echo secret-c >private/c; echo stays >z.local`,
    worktree,
  );
  world.pushAsTeammate({ ".gitignore": "z.local\n", "a.local": "theirs\n", "private": "a file now\n" });
  const synced = (await world.script({ review: [APPROVES] }).oah("sync")).ok();
  assert.deepEqual(
    ["a.local", "src/b.local", "private/c"].flatMap((path) => keptVersions(world, synced, path)),
    ["secret-a\n", "secret-b\n", "secret-c\n"],
  );
  assert.equal(world.sh("cat a.local z.local", worktree), "theirs\nstays");
  assertNotInGit(world, "secret-");
});

Deno.test("a sync before any work keeps an ignored file, and aborting a rebase keeps a half-made resolution", async () => {
  await using world = makeWorld({ files: IGNORES }).script({
    plan: [plans()],
    initial: [BUILDS],
    review: [APPROVES],
  });
  await world.oah("run", "greet", "--task", "t");
  const { worktree } = await world.status();
  world.write(`${worktree}/a.local`, "mine\n");
  world.pushAsTeammate({ ".gitignore": "", "a.local": "theirs\n" });
  assert.deepEqual(keptVersions(world, await world.oah("sync"), "a.local"), ["mine\n"]);
  (await world.oah("answer", "yes")).ok();

  world.pushAsTeammate({ "src/hi.sh": "echo Welcome\n" });
  world.script({ correction: [prints("No."), prints("No.")] });
  (await world.oah("sync")).refused("OAH_SYNC_CONFLICT");
  world.sh("echo '# half done' >>src/hi.sh", worktree);
  assert.match(versionInTree(world, await world.oah("answer", "abort"), "src/hi.sh"), /half done/);
});

Deno.test("undo keeps the changes, an ignored file in their place, and an edited packet", async () => {
  await using world = makeWorld({ files: { ...IGNORES, "conf": "tracked\n" } }).script({
    plan: [plans()],
    initial: [`${BUILDS}; echo stray >README.md; git rm -q conf; echo conf >>.gitignore`],
    review: [APPROVES],
  });
  (await world.run()).refused("OAH_SCOPE_EXCEEDED");
  const { worktree } = await world.status();
  world.write(`${worktree}/conf`, "secret-conf\n");
  const undone = (await world.oah("answer", "undo")).ok();
  assert.deepEqual(keptVersions(world, undone, "conf"), ["secret-conf\n"]);
  assertNotInGit(world, "secret-conf");

  world.sh(`sed -i 's/names the person/is my own wording/' ${PACKET}`, worktree);
  const restored = (await world.oah("answer", "undo")).ok();
  assert.match(keptVersions(world, restored, PACKET)[0], /my own wording/);

  (await world.land()).ok();
  await clean(world, "--log-days", "0");
  assert.equal(versionInTree(world, undone, "README.md"), "stray");
  await clean(world, "--set-aside");
  assert.equal(world.sh("git for-each-ref refs/oah/set-aside"), "");
});

Deno.test("a landing copies an ignored file that the user's next pull will replace", async () => {
  await using world = makeWorld({ files: IGNORES }).script({
    plan: [plans()],
    initial: [`${BUILDS}; echo theirs >src/a.local; git add -f src/a.local`],
    review: [APPROVES],
  });
  world.write("src/a.local", "mine\n");
  (await world.run()).ok();
  const landed = (await world.land()).ok();
  assert.equal(world.read("src/a.local"), "mine\n");
  world.sh("git pull -q --ff-only");
  assert.deepEqual([world.read("src/a.local"), ...keptVersions(world, landed, "src/a.local")], [
    "theirs\n",
    "mine\n",
  ]);
});

Deno.test("a copied file that was corrected while a check ran is still somebody's", async () => {
  await using world = makeWorld({ ...PROJECT, standing: holdsAt("check") });
  const run = world.script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] }).run();
  await reached(world, "check");
  const { worktree } = await world.status();
  world.write(`${worktree}/.env`, "PORT=7\n");
  release(world, "check");
  (await run).ok();
  (await world.land()).ok();
  assert.match(whyKept(await clean(world), worktree), /\.env/);
});

Deno.test("a step's worktree leaves behind what its worker wrote among build output", async () => {
  const steps = [
    step("a", { turns: [`${does("a")}; echo PORT=9 >.env; echo notes >dist/notes`] }),
    step("b"),
  ];
  const config = `[worktree]\ncopy = [".env"]\nsetup = ['${INSTALLS}; mkdir -p dist; date >dist/out']`;
  await using world = teamWorld(steps, { files: PROJECT.files, config }).script({ review: [APPROVES] });
  const run = (await world.run("--team", "2")).ok();
  assert.deepEqual(keptVersions(world, run, ".env"), ["PORT=9\n"]);
  assert.deepEqual(filesIn(world, shelfOf((await world.status()).worktree)), ["./1/.env", "./1/dist/notes"]);
});

Deno.test("a worktree that could not be prepared is made anew, without what a person put there", async () => {
  await using world = makeWorld().script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  world.sh("git config filter.broken.smudge false && git config filter.broken.clean cat");
  world.sh("git config filter.broken.required true");
  const attributes = world.write(".git/info/attributes", "src/hi.sh filter=broken\n");
  (await world.run()).refused("OAH_GIT_FAILED", 69);
  const { worktree } = await world.status();
  world.sh(`echo mine >notes; echo edited >README.md; rm ${attributes}`, worktree);
  const resumed = (await world.oah("resume")).ok();
  assert.deepEqual(keptVersions(world, resumed, "notes"), ["mine\n"]);
  assert.deepEqual(filesIn(world, shelfOf(worktree)), ["./1/README.md", "./1/notes"]);
});

Deno.test("init and uninstall keep the edits that they replace, and speak of nothing else", async () => {
  await using world = makeWorld({ config: null });
  const init = async (...flags) => (await world.oah("init", "--yes", ...flags)).ok();
  assert.doesNotMatch((await init()).all + (await init("--force")).all, /SET_ASIDE/);
  world.sh("echo '# my setting' >>.oah/config.toml");
  assert.match(keptVersions(world, await init("--force"), ".oah/config.toml")[0], /# my setting/);
  world.sh("sed -i 's/^\\*.pem$/&\\nmy-entry/' .gitignore");
  const removed = (await world.oah("uninstall", "--yes")).ok();
  assert.match(keptVersions(world, removed, ".gitignore")[0], /my-entry/);
  assert.equal(removed.all.match(/OAH_SET_ASIDE/g).length, 1);
});
