import assert from "node:assert/strict";
import { Git } from "../../src/platform/git.ts";
import { restorePaths, takeSnapshot } from "../../src/platform/snapshot.ts";
import { contentOf } from "../../src/task/content.ts";
import { exists, makeWorld } from "../support/world.ts";

const ODD_NAMES = [
  "two  spaces ",
  "line\nbreak",
  'quote"s',
  "back\\slash",
  "-rf",
  "*",
  ":(top)x",
  "한글/é",
  "# ? 1",
];

/** Takes a snapshot, and asserts that this left the index and the git folder as they were. */
async function look(world) {
  const git = new Git(world.repo, world.env);
  const state =
    () => [Deno.readFileSync(`${world.repo}/.git/index`), [...Deno.readDirSync(`${world.repo}/.git`)]];
  const before = state();
  const snapshot = await takeSnapshot(git);
  assert.deepEqual(state(), before);
  const changed = (await git.changes(snapshot.head, snapshot.tree)).map(({ path }) => path).sort();
  return { ...snapshot, changed, content: await contentOf(git, snapshot) };
}

const repository = (files = {}) => makeWorld({ files, config: null, remote: false });

Deno.test("every kind of edit changes the content digest, and committing it does not", async () => {
  await using world = repository({ "a": "a", "b": "b", ".gitignore": "*.log\n" });
  const edits = [
    ["echo more >>a; git add a; echo again >>a", ["a"]],
    ["chmod +x a", ["a"]],
    ["git mv b c; mv README.md moved.md", ["README.md", "b", "c", "moved.md"]],
    ["rm a; mkdir a; echo inside >a/x; rm -r src; echo file >src", ["a", "a/x", "src", "src/hi.sh"]],
    ["mkdir .oah; echo >.oah/config.toml; echo >kept.log; git add -f kept.log", [
      ".oah/config.toml",
      "kept.log",
    ]],
  ];
  const seen = new Set([(await look(world)).content]);
  for (const [edit, paths] of edits) {
    world.sh(edit);
    const { content, changed } = await look(world);
    assert.deepEqual([changed, seen.has(content)], [paths, false], edit);
    seen.add(content);
    world.sh("git add -A && git commit -qm Edit");
    assert.equal((await look(world)).content, content, edit);
  }
});

Deno.test("a tracked folder may be replaced by a link", async () => {
  await using world = repository();
  world.sh("mv src lib; ln -s lib src");
  assert.deepEqual((await look(world)).changed, ["lib/hi.sh", "src", "src/hi.sh"]);
});

Deno.test("task folders, ignored files, times and what is only staged do not change the digest", async () => {
  await using world = repository({ ".gitignore": "*.log\n" });
  const before = await look(world);
  world.write(".oah/tasks/t/GATES.md", "gates");
  world.sh("echo >a.log; touch src/hi.sh; echo >gone; git add gone; rm gone; git rm -q --cached README.md");
  const after = await look(world);
  assert.deepEqual([after.content, after.staged], [before.content, ["README.md", "gone"]]);
});

Deno.test("an edit of the same size, in the same instant as the index was written, is seen", async () => {
  await using world = repository({ a: "old" });
  // Fixed times stand in for being quick: only the content tells the two versions apart.
  const backdate = (path) => Deno.utimeSync(`${world.repo}/${path}`, 1e9, 1e9);
  backdate("a");
  world.sh("git config core.trustctime false && git update-index --refresh");
  world.write("a", "new");
  for (const path of ["a", ".git/index"]) backdate(path);
  assert.equal(world.sh(`git show ${(await look(world)).tree}:a`), "new");
});

Deno.test("files with odd names are seen, and put back one by one", async () => {
  await using world = repository(Object.fromEntries(ODD_NAMES.map((name) => [name, "old"])));
  const clean = await look(world);
  const added = ODD_NAMES.map((name) => `${name}.new`);
  for (const name of [...ODD_NAMES, ...added, "README.md"]) world.write(name, "new");
  assert.deepEqual((await look(world)).changed, [...ODD_NAMES, ...added, "README.md"].sort());
  await restorePaths(new Git(world.repo, world.env), clean.tree, [...ODD_NAMES, ...added]);
  assert.deepEqual((await look(world)).dirty, ["README.md"]);
});

Deno.test("putting back removes a new link, wherever it points, and nothing behind it", async () => {
  await using world = repository();
  world.sh("ln -s nowhere dangling; ln -s src folder; ln -s README.md file");
  const { head, changed } = await look(world);
  await restorePaths(new Git(world.repo, world.env), head, changed);
  assert.deepEqual([(await look(world)).dirty, exists(`${world.repo}/src/hi.sh`)], [[], true]);
});

Deno.test("edits and commits inside a submodule change the digest; a repository that only sits there does not", async () => {
  await using world = repository();
  world.sh("git clone -q . ../library && git -c protocol.file.allow=always submodule -q add ../library lib");
  world.sh("git config submodule.lib.ignore all && git commit -qm Library");
  const clean = await look(world);
  world.sh("git clone -q ../library stranger");
  assert.equal((await look(world)).content, clean.content);
  const seen = new Set([clean.content]);
  for (
    const edit of [
      "echo one >README.md",
      "echo two >README.md",
      "echo >new",
      "git add -A; git commit -qm Edit",
    ]
  ) {
    world.sh(edit, `${world.repo}/lib`);
    const { content, dirty } = await look(world);
    assert.deepEqual([seen.has(content), dirty], [false, ["lib"]], edit);
    seen.add(content);
  }
});

Deno.test("a conflict is reported with the files as they are on disk, and stays unresolved", async () => {
  await using world = repository({ "a b": "base\n" });
  world.sh(`git switch -qc side; echo side >'a b'; git commit -qam Side; git switch -q main
    echo main >'a b'; git commit -qam Main; ! git merge -q side`);
  const { conflicted, branch, tree } = await look(world);
  assert.deepEqual([conflicted, branch], [["a b"], "main"]);
  assert.match(world.sh(`git show '${tree}:a b'`), /^<{7} /);
});
