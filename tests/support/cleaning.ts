// What the tests of `oah clean` share.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { APPROVES, BUILDS, exists, makeWorld, plans } from "./world.ts";

export const clean = async (world, ...words) => (await world.oah("clean", "--json", ...words)).ok().json;
const kinds = (items) => items.map(({ kind }) => kind);
export const whyKept = ({ kept }, path) => kept.find((item) => item.path === path)?.why ?? "(not listed)";

export function makeOld(folder, days) {
  const then = new Date(Date.now() - days * 86_400_000);
  for (const { name } of Deno.readDirSync(folder)) Deno.utimeSync(join(folder, name), then, then);
}

/** Lands a task, gives `oah clean` each reason to keep its worktree that `wanted` matches, then lets it go. */
export async function keepsThenRemoves(t, wanted) {
  // The pattern with a slash does not match a link, so git sees the one that set-up makes as untracked.
  const setup = 'ln -s "$WORLD/repo/node_modules" node_modules';
  await using world = makeWorld({
    files: {
      ".gitignore": ".env*\nnode_modules/\ndist/\n",
      ".env": "PORT=1\n",
      "node_modules/dep/index.js": "dep",
    },
    config: `[worktree]\ncopy = [".env*"]\nsetup = ['${setup}']`,
  });
  world.script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  (await world.run()).ok();
  const { worktree } = await world.status();
  const logs = join(world.repo, ".git/oah/runs/t");
  const inside = (script) => world.sh(script, worktree);

  const open = await clean(world, "--log-days", "0");
  assert.deepEqual(open.removed.map(({ kind }) => kind), ["scratch"], "only the clean room");
  assert.match(whyKept(open, worktree), /has not landed/);
  assert.match(whyKept(open, logs), /has not ended/);
  (await world.landAndKeep()).ok();

  const [folder, above] = [dirname(worktree), join(world.env.HOME, "oah-work")];
  const linked = (
    path,
  ) => [`mv ${path} $WORLD/away; ln -s $WORLD/away ${path}`, `rm ${path}; mv $WORLD/away ${path}`];
  for (
    const [what, why, change, undo] of [
      ["an edit", /uncommitted work: README.md/, "echo more >>README.md", "git restore README.md"],
      ["an untracked file", /uncommitted work: idea/, "echo mine >idea", "rm idea"],
      [
        "a later commit",
        /commits that did not land/,
        "git commit -qm More --allow-empty",
        "git reset -q HEAD~",
      ],
      ["another branch", /now on mine/, "git switch -qc mine", "git switch -q oah/t"],
      ["a repository inside", /another repository: inner/, "git init -q --template= inner", "rm -rf inner"],
      ["an edited copy", /differs from your checkout's: .env$/, "echo PORT=2 >.env", "echo PORT=1 >.env"],
      ["a new file of the copied kind", /differs .* .env.local/, "echo A=1 >.env.local", "rm .env.local"],
      [
        ...["an edit that git overlooks", /overlook edits to: README.md/],
        "git update-index --assume-unchanged README.md; echo more >>README.md",
        "git update-index --no-assume-unchanged README.md; git restore README.md",
      ],
      ["a lock", /locked/, "git worktree lock .", "git worktree unlock ."],
      [
        ...["a target that lost the commit", /origin\/main does not have the landed commit/],
        ...["git update-ref refs/remotes/origin/main HEAD~", "git update-ref refs/remotes/origin/main HEAD"],
      ],
      ["a link in its place", /it is a link/, ...linked(worktree)],
      ["a link in place of oah's folder", /worktrees is a link/, ...linked(folder)],
      ["a link further up", /a link now leads to it/, ...linked(above)],
    ].filter(([what]) => wanted.test(what))
  ) {
    await t.step(`it is kept for ${what}`, async () => {
      inside(change);
      const result = await clean(world);
      assert.deepEqual(result.removed, []);
      assert.match(whyKept(result, worktree), why);
      inside(`test -f src/hi.sh; git rev-parse oah/t; ${undo}`);
    });
  }
  assert.match(whyKept(await clean(world, { cwd: join(worktree, "src") }), worktree), /current folder/);
  (await world.oah("clean", { env: { OAH_WORKER: "1" } })).refused("OAH_WORKER_REFUSED");
  (await world.oah("clean", "--log-days", "soon")).refused("OAH_USAGE", 2);

  inside('mkdir dist; echo built >dist/out; ln -s "$WORLD/repo/src" dist/sources');
  makeOld(logs, 13);
  const dry = await clean(world, "--dry-run");
  assert.deepEqual(kinds(dry.removed), ["worktree", "branch"]);
  assert.match(whyKept(dry, logs), /newer than 14 days/);
  inside("test -f dist/out; git rev-parse oah/t");

  makeOld(logs, 15);
  const { stdout } = (await world.oah("clean")).ok();
  const aside = join(dirname(folder), "set-aside/t");
  const removed = `Removed:\n  worktree  ${worktree}\n  branch    oah/t\n  logs      ${logs}\n`;
  assert.ok(stdout.startsWith(`${removed}Kept:\n  set-aside  ${aside}\n`), stdout);
  assert.equal(world.sh("ls -A 1; cat 1/dist/out", aside), "dist\nbuilt", "only what was made by hand");
  assert.deepEqual([worktree, logs].filter(exists), []);
  assert.equal(world.sh("git branch --list 'oah/*'; git worktree list | wc -l"), "1");
  assert.equal(
    world.sh("cat node_modules/dep/index.js src/hi.sh"),
    'depecho "Hello!"',
    "links were not followed",
  );
  assert.deepEqual(kinds((await clean(world, "--set-aside")).removed), ["set-aside"]);
  assert.equal((await world.oah("clean")).ok().stdout, "Nothing to remove.\n");
}
